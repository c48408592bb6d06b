//! An open input device. Its callback only copies samples into a ring.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};

use super::convert::Converter;
use super::pulse;

/// Audio that the ring holds. When it is full, newer audio is dropped.
const RING_SECONDS: usize = 4;

const BUFFERS_A_SECOND: u32 = 50;

/// A device that delivers nothing for this long is gone. Bluetooth headsets need a while to wake.
const STALL: Duration = Duration::from_secs(3);

pub struct Input {
    pub name: String,
    _stream: Box<dyn std::any::Any>,
    ring: rtrb::Consumer<f32>,
    errors: mpsc::Receiver<cpal::Error>,
    converter: Converter,
    last_samples: Instant,
}

/// Finds a device by `default`, its id, or its name with or without the host.
pub fn find(wanted: &str) -> Result<cpal::Device, String> {
    let host = cpal::default_host();
    if wanted.eq_ignore_ascii_case("default") {
        return host
            .default_input_device()
            .ok_or_else(|| "there is no microphone; plug one in, or set audio.device".into());
    }
    let devices: Vec<_> = host.input_devices().map_err(|error| format!("cannot list microphones: {error}"))?.collect();
    let is_wanted = |device: &&cpal::Device| {
        let id = id_of(device);
        id == wanted
            || id.split_once(':').is_some_and(|(_, name)| name == wanted)
            || device.to_string().eq_ignore_ascii_case(wanted)
    };
    devices.iter().find(is_wanted).cloned().ok_or_else(|| {
        let known: Vec<_> = devices.iter().map(id_of).collect();
        format!("there is no microphone `{wanted}`; set audio.device to `default` or one of: {}", known.join(", "))
    })
}

pub fn id_of(device: &cpal::Device) -> String {
    device.id().map_or_else(|_| device.to_string(), |id| id.to_string())
}

/// The device and the format to open it in, without opening it.
pub fn probe(wanted: &str) -> Result<(cpal::Device, cpal::SupportedStreamConfig), String> {
    let device = find(wanted)?;
    let format = device.default_input_config().or_else(|error| {
        // The device's own format may be one that cpal cannot name, such as packed 24-bit.
        let mut offered = device.supported_input_configs().into_iter().flatten();
        let float = offered.find(|range| range.sample_format() == SampleFormat::F32);
        float.and_then(|range| range.try_with_sample_rate(48_000)).ok_or(error)
    });
    let format = format.map_err(|error| cannot_open(&device, &error))?;
    Ok((device, format))
}

fn cannot_open(device: &cpal::Device, error: &dyn std::fmt::Display) -> String {
    format!(
        "cannot open the microphone {}: {error}; check that the sound server runs, or set audio.device",
        id_of(device)
    )
}

impl Input {
    pub fn open(wanted: &str) -> Result<Self, String> {
        let (device, format) = probe(wanted)?;
        let (rate, channels) = (format.sample_rate(), usize::from(format.channels()));
        let converter = Converter::new(rate, channels)?;
        let new_ring = || rtrb::RingBuffer::new(rate as usize * channels * RING_SECONDS);
        let ((report, errors), name, buffer_frames) = (mpsc::sync_channel(1), id_of(&device), rate / BUFFERS_A_SECOND);
        let (stream, ring): (Box<dyn std::any::Any>, _) = if let Some(source) = name.strip_prefix("pulseaudio:") {
            let (producer, ring) = new_ring();
            let stream = pulse::record(source, rate, channels, buffer_frames, producer);
            (Box::new(stream.map_err(|error| cannot_open(&device, &error))?), ring)
        } else {
            let start = |buffer_size| {
                let (producer, ring) = new_ring();
                let config = StreamConfig { buffer_size, ..format.config() };
                start(&device, config, format.sample_format(), producer, report.clone()).map(|stream| (stream, ring))
            };
            let (stream, ring) = start(BufferSize::Fixed(buffer_frames)).or_else(|_| start(BufferSize::Default))?;
            (Box::new(stream), ring)
        };
        Ok(Self { name, _stream: stream, ring, errors, converter, last_samples: Instant::now() })
    }

    /// The samples that have arrived since the last call.
    pub fn read(&mut self) -> Result<Vec<f32>, String> {
        let waiting = self.ring.slots();
        let interleaved: Vec<f32> = self.ring.read_chunk(waiting).into_iter().flatten().collect();
        if !interleaved.is_empty() {
            self.last_samples = Instant::now();
        } else if let Ok(error) = self.errors.try_recv() {
            return Err(format!("the microphone failed: {error}; check that it is plugged in"));
        } else if self.ring.is_abandoned() {
            return Err("the sound server ended the recording; check that it runs".into());
        } else if self.last_samples.elapsed() > STALL {
            return Err("the microphone delivers no sound; check that it is plugged in".into());
        }
        Ok(self.converter.push(&interleaved))
    }

    pub fn flush(&mut self) -> Vec<f32> {
        self.converter.finish()
    }
}

fn start(
    device: &cpal::Device,
    config: StreamConfig,
    format: SampleFormat,
    mut ring: rtrb::Producer<f32>,
    report: mpsc::SyncSender<cpal::Error>,
) -> Result<cpal::Stream, String> {
    let copy = copier(format).ok_or_else(|| format!("the microphone's sample format {format} is not supported"))?;
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            let _ = report.try_send(error);
        }
    };
    let stream =
        device.build_input_stream_raw(config, format, move |data, _| copy(data, &mut ring), on_error, Some(STALL));
    stream.and_then(|stream| stream.play().map(|()| stream)).map_err(|error| cannot_open(device, &error))
}

type Copier = fn(&cpal::Data, &mut rtrb::Producer<f32>);

fn copier(format: SampleFormat) -> Option<Copier> {
    Some(match format {
        SampleFormat::I8 => copy::<i8>,
        SampleFormat::I16 => copy::<i16>,
        SampleFormat::I24 => copy::<cpal::I24>,
        SampleFormat::I32 => copy::<i32>,
        SampleFormat::I64 => copy::<i64>,
        SampleFormat::U8 => copy::<u8>,
        SampleFormat::U16 => copy::<u16>,
        SampleFormat::U24 => copy::<cpal::U24>,
        SampleFormat::U32 => copy::<u32>,
        SampleFormat::U64 => copy::<u64>,
        SampleFormat::F32 => copy::<f32>,
        SampleFormat::F64 => copy::<f64>,
        _ => return None,
    })
}

/// Copies a whole buffer or none of it, so that the channels stay aligned.
fn copy<T: SizedSample>(data: &cpal::Data, ring: &mut rtrb::Producer<f32>)
where
    f32: FromSample<T>,
{
    let samples = data.as_slice::<T>().unwrap_or_default();
    if let Ok(room) = ring.write_chunk_uninit(samples.len()) {
        room.fill_from_iter(samples.iter().map(|&sample| f32::from_sample_(sample)));
    }
}
