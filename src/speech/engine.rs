//! The programs that turn text into sound. Text only ever reaches them as data.

use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use stt_common::config::{self, SpeechEngine, paths};
use stt_common::system::process::{self, Group, find_program};
use stt_common::system::{blocking, lock};
use stt_common::text::summary;
use stt_protocol::wire_name;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::audio;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_AUDIO: u64 = 32 << 20;

pub struct Engine {
    kind: SpeechEngine,
    argv: Vec<String>,
    /// Where `argv` names the language, unless the user has chosen a voice.
    language_at: Option<usize>,
    /// piper takes a second to load its voice, so one is started before it is needed.
    spare: Mutex<Option<Group>>,
}

impl Engine {
    pub fn find(settings: &config::Speech, language: &str) -> Result<Self, String> {
        let model = settings
            .voice
            .as_ref()
            .filter(|voice| voice.ends_with(".onnx"))
            .map(paths::expand_home);
        let kind = match settings.engine {
            SpeechEngine::Auto if !settings.command.is_empty() => SpeechEngine::Command,
            SpeechEngine::Auto if model.is_some() => SpeechEngine::Piper,
            SpeechEngine::Auto
                if find_program("espeak-ng").is_none() && find_program("spd-say").is_some() =>
            {
                SpeechEngine::SpeechDispatcher
            }
            SpeechEngine::Auto => SpeechEngine::EspeakNg,
            chosen => chosen,
        };
        let language = if language == "auto" { "en" } else { language };
        let voice = settings.voice.as_deref();
        let mut argv: Vec<String> = match (kind, model) {
            (SpeechEngine::Command, _) => settings.command.clone(),
            (SpeechEngine::Piper, Some(model)) if model.is_file() => {
                // Some distributions keep the plain name for a mouse tool.
                let program = if find_program("piper-tts").is_some() {
                    "piper-tts"
                } else {
                    "piper"
                };
                let model = model.to_string_lossy();
                owned(&[program, "--model", &model, "--output_file", "-"])
            }
            (SpeechEngine::Piper, _) => {
                return Err("piper has no voice; put its .onnx file in speech.voice".into());
            }
            (SpeechEngine::SpeechDispatcher, _) => {
                let (flag, value) = match voice {
                    Some(voice) => ("--synthesis-voice", voice),
                    None => ("--language", language),
                };
                owned(&["spd-say", "--wait", flag, value, "--"])
            }
            _ => {
                let voice = voice.unwrap_or(language);
                owned(&["espeak-ng", "--stdout", "-b1", "-v", voice])
            }
        };
        let program = argv
            .first_mut()
            .ok_or("speech.command is empty; name a program in it")?;
        let found = find_program(paths::expand_home(&*program));
        *program = found
            .ok_or(format!(
                "{program} is not installed; install it, or set speech.engine"
            ))?
            .display()
            .to_string();
        let goes_by_language = voice.is_none() && kind != SpeechEngine::Command;
        let language_at = argv.iter().position(|entry| entry == language);
        Ok(Self {
            kind,
            language_at: language_at.filter(|_| goes_by_language),
            argv,
            spare: Mutex::default(),
        })
    }

    /// `None` if it has only the one voice.
    pub fn in_language(&self, language: &str) -> Option<Self> {
        let mut argv = self.argv.clone();
        argv[self.language_at?] = language.to_owned();
        Some(Self {
            argv,
            spare: Mutex::default(),
            ..*self
        })
    }

    pub fn name(&self) -> String {
        wire_name(&self.kind)
    }

    pub fn get_ready(&self) {
        let mut spare = lock(&self.spare);
        if self.kind == SpeechEngine::Piper
            && spare.is_none()
            && let Ok(group) = self.start(None)
        {
            group.yield_cores();
            *spare = Some(group);
        }
    }

    fn start(&self, argument: Option<&str>) -> std::io::Result<Group> {
        let mut command = process::command(&self.argv[0]);
        command.args(&self.argv[1..]).args(argument);
        Group::spawn(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped()),
        )
    }

    /// The sound of one line of text, or none if the engine has played it itself.
    pub async fn voice(&self, text: &str) -> Result<Vec<f32>, String> {
        let name = self.name();
        let mut silencer = Silencer { program: None };
        if self.kind == SpeechEngine::SpeechDispatcher {
            silencer.program = Some(&self.argv[0]);
        }
        let written = tokio::time::timeout(TIMEOUT, self.run(text))
            .await
            .unwrap_or(Err("it did not finish".into()));
        // This call was not cancelled, so there is nothing to silence.
        silencer.program = None;
        let bytes = written
            .map_err(|cause| format!("{name} failed: {cause}; check the [speech] settings"))?;
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        blocking(|| audio::file::from_bytes(bytes))
            .await
            .map_err(|cause| format!("{name}'s output: {cause}"))
    }

    async fn run(&self, text: &str) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
        let spare = lock(&self.spare).take();
        let argument = (self.kind == SpeechEngine::SpeechDispatcher).then_some(text);
        let mut group = match spare {
            Some(group) => group,
            None => self.start(argument)?,
        };
        let child = &mut group.child;
        let (mut input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or("it has no pipes")?;
        let _ = input.write_all(format!("{text}\n").as_bytes()).await;
        drop(input);
        let mut output = output.take(MAX_AUDIO);
        let mut sound = Vec::new();
        let mut complaint = Vec::new();
        tokio::select! {
            read = output.read_to_end(&mut sound) => read?,
            never = async {
                let _ = process::drain(child.stderr.take(), &mut complaint).await;
                std::future::pending().await
            } => never,
        };
        drop(output);
        let status = child.wait().await?;
        let last_line = String::from_utf8_lossy(&complaint)
            .lines()
            .next_back()
            .map(|line| summary(line, 200));
        if status.success() {
            Ok(sound)
        } else {
            Err(last_line.unwrap_or(status.to_string()).into())
        }
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// Stops speech-dispatcher when dropped. Ending `spd-say` is not enough, because the dispatcher
/// plays the message itself.
struct Silencer<'a> {
    /// The path of `spd-say`, while a message is playing.
    program: Option<&'a str>,
}

impl Drop for Silencer<'_> {
    fn drop(&mut self) {
        if let Some(program) = self.program {
            let _ = process::command(program).arg("--stop").spawn();
        }
    }
}
