//! The sound server's mixer: through pactl (PulseAudio, or PipeWire's stand-in for it), or wpctl.

pub mod microphone;
mod nodes;
pub mod outputs;

use super::{first_installed, session};
use crate::system::process;

const PULSE_SINK: &str = "@DEFAULT_SINK@";
const PIPEWIRE_SINK: &str = "@DEFAULT_AUDIO_SINK@";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub percent: i64,
    pub muted: bool,
}

#[derive(Clone, Copy)]
pub enum Mixer {
    Pactl,
    Wpctl,
}

impl Mixer {
    pub fn find() -> Result<Self, String> {
        let pulse = std::env::var_os("PULSE_SERVER").is_some() || session::listens("pulse/native");
        match (pulse, session::listens("pipewire-0")) {
            (true, _) if first_installed(&["pactl"]).is_some() => Ok(Self::Pactl),
            (_, true) if first_installed(&["wpctl"]).is_some() => Ok(Self::Wpctl),
            (false, false) => Err("neither PipeWire nor PulseAudio is running".into()),
            _ => Err("neither pactl nor wpctl is installed".into()),
        }
    }

    pub(super) async fn run(self, arguments: &[&str]) -> Result<String, String> {
        let program = match self {
            Self::Pactl => "pactl",
            Self::Wpctl => "wpctl",
        };
        // The output is parsed, so it must not be translated.
        process::run(
            process::command(program).args(arguments).env("LC_ALL", "C"),
            b"",
        )
        .await?
        .success(program)
    }

    pub async fn get(self) -> Result<Volume, String> {
        let read = match self {
            Self::Pactl => {
                let (volume, mute) = tokio::try_join!(
                    self.run(&["get-sink-volume", PULSE_SINK]),
                    self.run(&["get-sink-mute", PULSE_SINK])
                )?;
                let percent = volume
                    .split_whitespace()
                    .filter_map(|word| word.strip_suffix('%')?.parse().ok())
                    .max();
                percent.map(|percent| Volume {
                    percent,
                    muted: mute.contains("yes"),
                })
            }
            Self::Wpctl => {
                let printed = self.run(&["get-volume", PIPEWIRE_SINK]).await?;
                let share = printed
                    .split_whitespace()
                    .find_map(|word| word.parse::<f64>().ok());
                share.map(|share| Volume {
                    percent: (share * 100.0).round() as i64,
                    muted: printed.contains("MUTED"),
                })
            }
        };
        read.ok_or_else(|| "the sound server has no default output".into())
    }

    /// Changes only what differs, so that muting leaves the balance between the channels alone.
    pub async fn set(self, from: Volume, to: Volume) -> Result<(), String> {
        let (set_volume, set_mute, sink) = match self {
            Self::Pactl => ("set-sink-volume", "set-sink-mute", PULSE_SINK),
            Self::Wpctl => ("set-volume", "set-mute", PIPEWIRE_SINK),
        };
        if to.percent != from.percent {
            self.run(&[set_volume, sink, &format!("{}%", to.percent)])
                .await?;
        }
        if to.muted != from.muted {
            self.run(&[set_mute, sink, if to.muted { "1" } else { "0" }])
                .await?;
        }
        Ok(())
    }
}
