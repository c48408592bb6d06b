//! What a client can ask of the daemon.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::TurnId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "cmd", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    Subscribe {
        events: Option<Vec<String>>,
    },
    Status,
    Start(Start),
    Toggle(Start),
    Stop,
    Cancel {
        turn: Option<TurnId>,
    },
    Run(Run),
    Approve {
        call: Option<String>,
        scope: Option<Scope>,
    },
    Deny {
        call: Option<String>,
    },
    Tools,
    History {
        turn: Option<TurnId>,
        limit: Option<usize>,
        clear: Option<bool>,
    },
    Reload,
    Phrases,
    Last,
    Teach {
        name: String,
    },
    Forget {
        name: String,
    },
    Listen {
        action: Option<Switch>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    On,
    Off,
    Toggle,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Start {
    pub mode: Option<Mode>,
    pub until: Option<Until>,
    /// Takes the place of `stt.language`, for this turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

impl Start {
    pub fn new(mode: Option<Mode>, until: Option<Until>) -> Self {
        Self {
            mode,
            until,
            language: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Run {
    pub text: Option<String>,
    pub audio: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub executor: Option<String>,
    pub dry_run: Option<bool>,
    /// Takes the place of `stt.language`, for this turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

impl Run {
    /// Takes `text` as if it had been heard.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: Some(text.into()),
            ..Self::default()
        }
    }

    /// Takes the speech in a file. The path must be absolute.
    pub fn audio(path: impl Into<PathBuf>) -> Self {
        Self {
            audio: Some(path.into()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Act on what was said
    #[default]
    Command,
    /// Type it into the focused window
    Dictate,
    /// Only publish the text
    Transcribe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Until {
    /// Record until `stop`
    #[default]
    Stop,
    /// Also stop when the speaker pauses
    Pause,
    /// Also stop when this client goes away
    Disconnect,
    /// Dictate piece by piece, through pauses, until a long silence
    Silence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Once,
    Session,
}
