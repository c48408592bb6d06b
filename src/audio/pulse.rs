//! A recording stream on a PulseAudio or PipeWire server, for a device that cpal has found there.
//!
//! cpal offers only two kinds of stream on these servers. Its default delivers every two seconds.
//! A fixed buffer size also caps the server's queue at that size, and then the server drops
//! whatever does not fit, on an idle machine too. This one has small buffers and a long queue.

use std::ffi::CString;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, RecordStreamParams, SampleFormat, SampleSpec};
use pulseaudio::{Client, RecordStream};

pub struct Stream {
    _stream: RecordStream,
    _client: Client,
}

/// Records in the source's own rate and channels, which are `rate` and `channels`.
pub fn record(
    source: &str,
    rate: u32,
    channels: usize,
    buffer_frames: u32,
    mut ring: rtrb::Producer<f32>,
) -> Result<Stream, Box<dyn std::error::Error>> {
    let (client, source) = (Client::from_env(c"stt-assistant")?, CString::new(source)?);
    let frame_bytes = channels * size_of::<f32>();
    let mut unread = Vec::with_capacity(rate as usize * frame_bytes);
    let copy = move |bytes: &[u8]| {
        unread.extend(bytes);
        let whole = unread.len() - unread.len() % frame_bytes;
        let samples = unread[..whole].as_chunks().0;
        if let Ok(room) = ring.write_chunk_uninit(samples.len()) {
            room.fill_from_iter(samples.iter().map(|&sample| f32::from_le_bytes(sample)));
        }
        unread.drain(..whole);
    };
    futures_executor::block_on(async {
        let info = client.source_info_by_name(source).await?;
        let parameters = RecordStreamParams {
            sample_spec: SampleSpec {
                format: SampleFormat::Float32Le,
                channels: u8::try_from(channels)?,
                sample_rate: rate,
            },
            channel_map: info.channel_map,
            source_index: Some(info.index),
            buffer_attr: BufferAttr { fragment_size: buffer_frames * frame_bytes as u32, ..BufferAttr::default() },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            props: properties(),
            ..RecordStreamParams::default()
        };
        Ok(Stream { _stream: client.create_record_stream(parameters, copy).await?, _client: client.clone() })
    })
}

fn properties() -> protocol::Props {
    let mut properties = protocol::Props::new();
    properties.set(protocol::Prop::MediaName, c"Voice commands");
    properties
}
