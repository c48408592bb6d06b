//! The capture thread. It holds the device open only while a recording, or pre-roll, needs it.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::device::{Device, Input};
use super::voice::{Detector, Endpointer};
use super::{Chunk, Stream, rms, samples_in};
use crate::config;
use crate::system::health::Reporter;

/// How often the ring is emptied while the device is open.
const TICK: Duration = Duration::from_millis(10);

/// Sound spoken just before a stop is still on its way through the sound server.
const IN_FLIGHT: Duration = Duration::from_millis(50);

/// After a stop, this much quiet shows that the last word is complete.
const WORD_END: Duration = Duration::from_millis(100);

/// How long a recording that ends at a pause waits for the first word.
const FIRST_WORD: Duration = Duration::from_secs(6);

const LEVEL_SPAN: usize = samples_in(Duration::from_millis(50));

pub enum Signal {
    /// Samples began or ceased to flow.
    Open(bool),
    Level(f32),
    /// The speaker of this recording has paused, or never began.
    Pause(u64),
}

enum Command {
    Record(Box<Recording>),
    Configure(config::Audio),
}

pub struct Microphone {
    /// Holds a command or two at most: the thread takes each at once, unless it is opening the device.
    commands: mpsc::Sender<Command>,
}

impl Microphone {
    pub fn spawn(
        settings: config::Audio,
        health: Reporter,
        signal: impl Fn(Signal) + Send + 'static,
    ) -> std::io::Result<Self> {
        let (commands, inbox) = mpsc::channel();
        std::thread::Builder::new().name("capture".into()).spawn(move || {
            let signal = Box::new(signal);
            Capture {
                settings,
                health,
                signal,
                input: None,
                flowing: false,
                pre_roll: VecDeque::new(),
                recording: None,
            }
            .run(&inbox);
        })?;
        Ok(Self { commands })
    }

    pub fn configure(&self, settings: config::Audio) {
        let _ = self.commands.send(Command::Configure(settings));
    }

    /// Records until `stop` is cancelled or the stream is dropped.
    pub fn record(&self, id: u64, stop: CancellationToken) -> Stream {
        // Room for the longest recording allowed, should the model be slow to load.
        let (sink, stream) = tokio::sync::mpsc::channel(3600 * 100);
        let (detector, endpointer) = Default::default();
        let recording =
            Recording { id, sink, stop, stopped_at: None, detector, endpointer, level: Vec::new(), paused: false };
        let _ = self.commands.send(Command::Record(Box::new(recording)));
        stream
    }
}

struct Recording {
    id: u64,
    sink: tokio::sync::mpsc::Sender<Chunk>,
    stop: CancellationToken,
    stopped_at: Option<Instant>,
    detector: Detector,
    endpointer: Endpointer,
    level: Vec<f32>,
    paused: bool,
}

impl Recording {
    fn push(&mut self, samples: Vec<f32>, pause: Duration, signal: &dyn Fn(Signal)) {
        self.detector.score(&samples).into_iter().for_each(|score| self.endpointer.push(score));
        self.level.extend(&samples);
        if self.level.len() >= LEVEL_SPAN {
            signal(Signal::Level(rms(&std::mem::take(&mut self.level))));
        }
        if !self.paused && self.endpointer.quiet_for(if self.endpointer.heard_speech() { pause } else { FIRST_WORD }) {
            self.paused = true;
            signal(Signal::Pause(self.id));
        }
        let _ = self.sink.try_send(Ok(samples));
    }

    /// People let go of the key while still saying the last word, so a stop waits for its end.
    fn is_over(&mut self, tail: Duration) -> bool {
        if self.sink.is_closed() || !self.stop.is_cancelled() {
            return self.sink.is_closed();
        }
        let since_stop = self.stopped_at.get_or_insert_with(Instant::now).elapsed();
        since_stop >= IN_FLIGHT && (since_stop >= tail || self.endpointer.quiet_for(WORD_END))
    }
}

struct Capture {
    settings: config::Audio,
    health: Reporter,
    signal: Box<dyn Fn(Signal)>,
    input: Option<Input>,
    flowing: bool,
    pre_roll: VecDeque<f32>,
    recording: Option<Box<Recording>>,
}

impl Capture {
    fn run(mut self, inbox: &mpsc::Receiver<Command>) {
        self.check_device();
        loop {
            let command =
                if self.input.is_some() { inbox.recv_timeout(TICK) } else { inbox.recv().map_err(Into::into) };
            match command {
                Ok(Command::Record(recording)) => self.begin(recording),
                Ok(Command::Configure(settings)) => {
                    self.settings = settings;
                    if self.recording.is_none() {
                        self.close();
                        self.check_device();
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.pump();
        }
    }

    fn check_device(&mut self) {
        if self.settings.pre_roll_ms > 0 {
            return self.open();
        }
        match Device::find(&self.settings.device) {
            Ok(found) => self.health.ok(found.name()),
            Err(cause) => self.health.degraded(cause),
        }
    }

    fn begin(&mut self, recording: Box<Recording>) {
        if recording.sink.is_closed() {
            return;
        }
        let _ = recording.sink.try_send(Ok(std::mem::take(&mut self.pre_roll).into()));
        self.recording = Some(recording);
        if self.input.is_none() {
            self.open();
        }
    }

    fn open(&mut self) {
        match Input::open(&self.settings.device) {
            Ok(input) => {
                self.health.ok(&input.name);
                self.input = Some(input);
            }
            Err(cause) => self.fail(cause),
        }
    }

    fn close(&mut self) {
        self.input = None;
        self.pre_roll.clear();
        if std::mem::take(&mut self.flowing) {
            (self.signal)(Signal::Open(false));
        }
    }

    fn fail(&mut self, cause: String) {
        self.health.degraded(&cause);
        if let Some(recording) = self.recording.take() {
            let _ = recording.sink.try_send(Err(cause));
        }
        self.close();
    }

    fn pump(&mut self) {
        let Some(input) = &mut self.input else { return };
        let samples = match input.read() {
            Ok(samples) => samples,
            Err(cause) => return self.fail(cause),
        };
        if !samples.is_empty() && !std::mem::replace(&mut self.flowing, true) {
            (self.signal)(Signal::Open(true));
        }
        let Some(recording) = &mut self.recording else {
            self.pre_roll.extend(samples);
            let surplus =
                self.pre_roll.len().saturating_sub(samples_in(Duration::from_millis(self.settings.pre_roll_ms)));
            self.pre_roll.drain(..surplus);
            return;
        };
        if !samples.is_empty() {
            recording.push(samples, Duration::from_millis(self.settings.pause_ms), &self.signal);
        }
        if recording.is_over(Duration::from_millis(self.settings.tail_ms)) {
            let _ = recording.sink.try_send(Ok(input.flush()));
            self.recording = None;
            if self.settings.pre_roll_ms == 0 {
                self.close();
            }
        }
    }
}
