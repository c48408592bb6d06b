//! The programs that press keys: wtype, xdotool, dotool and ydotool.

use std::time::Duration;

use stt_protocol::wire_name;

use super::keys::{Chord, SHIFT};
use super::{layout, modifiers};
use crate::config::TypingBackend as Backend;
use crate::desktop::session::Session;
use crate::system::{blocking, process};
use crate::text::summary;

const PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_A_KEY: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Program {
    pub session: Session,
    pub backend: Backend,
}

impl Program {
    pub async fn wait_for_modifiers(&self) -> Result<(), String> {
        let display = self.session.variable("DISPLAY").map(str::to_owned);
        match self.backend {
            // wtype's virtual keyboard has its own modifiers, so the user's do not matter.
            Backend::Wtype => {}
            // xdotool lifts held modifiers itself, but afterwards presses them again even if the
            // user has let go. So waiting is better, but a timeout is no error.
            Backend::Xdotool => {
                blocking(move || modifiers::released_on_x11(display.as_deref())).await;
            }
            _ => {
                let released = blocking(modifiers::released_in_kernel).await;
                if !released {
                    return Err(
                        "a modifier key is held down, which would turn the text into shortcuts"
                            .into(),
                    );
                }
            }
        }
        Ok(())
    }

    /// The text is passed on standard input, so that a leading `-` is not read as an option.
    pub async fn type_text(&self, text: &str) -> Result<(), String> {
        match self.backend {
            Backend::Wtype => self.run(&["-"], text).await,
            Backend::Xdotool => self.type_on_x11(text).await,
            Backend::Dotool if text.is_empty() => self.run(&[], "").await,
            Backend::Dotool => self.run(&[], &format!("type {text}\n")).await,
            _ => self.run(&["type", "--file", "-"], text).await,
        }
    }

    /// For a letter that no key has, xdotool remaps one. Applications need a moment to notice, and
    /// they read a capital there as a small letter unless Shift is down.
    async fn type_on_x11(&self, mut text: &str) -> Result<(), String> {
        let delay = if text.is_ascii() { "2" } else { "40" };
        loop {
            let capital = text
                .char_indices()
                .find(|(_, letter)| !letter.is_ascii() && letter.is_uppercase());
            let end = capital.map_or(text.len(), |(at, _)| at);
            let arguments = ["type", "--clearmodifiers", "--delay", delay, "--file", "-"];
            self.run(&arguments, &text[..end]).await?;
            let Some((at, letter)) = capital else {
                return Ok(());
            };
            let chord = format!("shift+U{:04X}", u32::from(letter));
            let arguments = ["key", "--clearmodifiers", "--delay", delay, &chord];
            self.run(&arguments, "").await?;
            text = &text[at + letter.len_utf8()..];
        }
    }

    pub async fn press(&self, chord: Chord, times: usize) -> Result<(), String> {
        let arguments = match self.backend {
            _ if times == 0 => return Ok(()),
            Backend::Wtype => wtype_arguments(chord, times),
            Backend::Xdotool => {
                format!(
                    "key --clearmodifiers --delay 2 --repeat {times} {}",
                    chord.x11_name()
                )
            }
            Backend::Dotool => {
                let line = format!("key {}\n", chord.kernel_name());
                return self.run(&[], &line.repeat(times)).await;
            }
            _ if self.takes_key_names().await => {
                format!("key{}", format!(" {}", chord.kernel_name()).repeat(times))
            }
            _ => {
                let motions = chord.motions(times);
                let codes =
                    motions.map(|(key, down)| format!(" {}:{}", key.code.0, u8::from(down)));
                format!("key{}", codes.collect::<String>())
            }
        };
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        let patience = PATIENCE + PATIENCE_A_KEY * times as u32;
        self.run_within(patience, &arguments, "").await
    }

    /// ydotool 0.1, which Debian 12 has, would type key codes as digits. Only it has a `recorder`.
    async fn takes_key_names(&self) -> bool {
        let mut command = self.session.command("ydotool");
        let help = tokio::time::timeout(PATIENCE, process::run(command.arg("help"), b"")).await;
        matches!(help, Ok(Ok(help)) if (help.stdout.clone() + &help.stderr).contains("recorder"))
    }

    async fn run(&self, arguments: &[&str], input: &str) -> Result<(), String> {
        let patience = PATIENCE + PATIENCE_A_KEY * input.len() as u32;
        self.run_within(patience, arguments, input).await
    }

    async fn run_within(
        &self,
        patience: Duration,
        arguments: &[&str],
        input: &str,
    ) -> Result<(), String> {
        let program = wire_name(&self.backend);
        let mut command = self.session.command(&program);
        if self.backend == Backend::Dotool {
            command.envs(layout::for_dotool(&self.session).await);
        }
        // Outside a UTF-8 locale they stop at the first accent.
        let running = process::run(
            command.args(arguments).env("LC_ALL", "C.UTF-8"),
            input.as_bytes(),
        );
        let finished = tokio::time::timeout(patience, running)
            .await
            .map_err(|_| format!("{program} hangs"))??;
        match (finished.status.success(), input.is_empty()) {
            (true, _) => Ok(()),
            (false, true) => Err(format!(
                "{program} failed: {}",
                summary(&finished.stderr, 120)
            )),
            // Its complaint may quote the text, which must stay out of logs and notifications.
            (false, false) => Err(format!(
                "{program} failed while typing ({})",
                finished.status
            )),
        }
    }
}

/// wtype's keyboard has one symbol on each key, whatever is held.
fn wtype_arguments(chord: Chord, times: usize) -> String {
    let held = |flag| {
        let names = chord
            .modifiers()
            .map(|key| key.name.replace("super", "logo"));
        names
            .map(|name| format!("{flag} {name} "))
            .collect::<String>()
    };
    let tap = match chord.key.name {
        "ctrl" => "-k Control_L ".into(),
        modifier @ ("alt" | "shift" | "super") => format!("-k {modifier}_L "),
        // `-k` knows no capitals, and two texts in a row would get a space between them.
        letter if letter.len() == 1 && chord.held == SHIFT => {
            format!("{} -s 1 ", letter.to_uppercase())
        }
        name => format!("-k {name} "),
    };
    held("-M") + &tap.repeat(times) + &held("-m")
}
