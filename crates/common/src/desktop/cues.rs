//! Short sounds, made here and played by whichever player the desktop has.

use std::f32::consts::{PI, TAU};
use std::io::Write;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::player;
use crate::sound::{RATE, to_pcm};
use crate::system::process;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Start,
    Stop,
    Failure,
    Ring,
    /// A shorter, lower ring, for as long as nobody has heeded the first.
    Chime,
}

impl Cue {
    /// Each note's pitch in hertz (0 is a rest), and its length in milliseconds.
    fn notes(self) -> Vec<(f32, usize)> {
        match self {
            // The microphone hears this cue, so it is too short for the voice detector to take as
            // speech.
            Self::Start => vec![(1320.0, 70)],
            Self::Stop => vec![(880.0, 70)],
            Self::Failure => vec![(440.0, 110), (330.0, 160)],
            Self::Ring => [(1047.0, 160), (1319.0, 160), (1568.0, 320), (0.0, 400)].repeat(3),
            Self::Chime => vec![(784.0, 200), (1047.0, 400)],
        }
    }

    fn pcm(self) -> Vec<u8> {
        let mut samples = Vec::new();
        for (pitch, milliseconds) in self.notes() {
            let length = milliseconds * RATE / 1000;
            for n in 0..length {
                let tone = (TAU * pitch * n as f32 / RATE as f32).sin();
                let envelope = (PI * n as f32 / length as f32).sin();
                samples.push(tone * envelope / 4.0);
            }
        }
        to_pcm(&samples)
    }

    /// Returns at once. Without a player or a sound server, there is simply no sound.
    pub fn play(self) -> Playing {
        let (stop, stopped) = mpsc::channel();
        std::thread::spawn(move || {
            let (program, arguments) = player::find().ok_or(std::io::ErrorKind::NotFound)?;
            let mut player = process::command(program)
                .into_std()
                .args(arguments)
                .stdin(Stdio::piped())
                .spawn()?;
            if let Some(mut input) = player.stdin.take() {
                std::thread::spawn(move || input.write_all(&self.pcm()));
            }
            if stopped.recv_timeout(self.length()).is_ok() {
                player.kill()?;
            }
            player.wait()
        });
        Playing(stop)
    }

    fn length(self) -> Duration {
        let milliseconds: usize = self.notes().iter().map(|(_, length)| length).sum();
        Duration::from_millis(milliseconds as u64)
    }
}

/// A cue plays to its end if this is dropped.
pub struct Playing(mpsc::Sender<()>);

impl Playing {
    pub fn stop(self) {
        let _ = self.0.send(());
    }
}
