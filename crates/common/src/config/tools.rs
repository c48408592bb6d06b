//! The `[tools]` section.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use stt_protocol::SideEffect;

use super::toml_file::{any_case, within};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tools {
    pub stop_on_error: bool,
    pub parallel: bool,
    #[serde(deserialize_with = "within::<1, 64, _, _>")]
    pub max_calls_per_iteration: usize,
    #[serde(deserialize_with = "within::<1, 86_400, _, _>")]
    pub timeout_secs: u64,
    #[serde(deserialize_with = "within::<1, 86_400, _, _>")]
    pub confirm_timeout_secs: u64,
    pub auto_approve: bool,
    pub allow_when_locked: Vec<String>,
    pub secrets: Vec<String>,
    pub secret_env: Vec<String>,
    pub workspace: Option<PathBuf>,
    pub safe_mode: bool,
    pub notes_file: PathBuf,
    pub search_url: String,
    pub backlight: Option<PathBuf>,
    pub policy: BTreeMap<String, PolicyEntry>,
    pub command: Vec<CommandTool>,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            stop_on_error: false,
            parallel: true,
            max_calls_per_iteration: 8,
            timeout_secs: 20,
            confirm_timeout_secs: 30,
            auto_approve: false,
            allow_when_locked: Vec::new(),
            secrets: Vec::new(),
            secret_env: Vec::new(),
            workspace: None,
            safe_mode: true,
            notes_file: "~/notes.md".into(),
            search_url: "https://duckduckgo.com/?q={query}".into(),
            backlight: None,
            policy: BTreeMap::new(),
            command: Vec::new(),
        }
    }
}

/// Ordered from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PolicyEntry(#[serde(deserialize_with = "any_case")] pub Permission);

/// A `[[tools.command]]` entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandTool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub argv: Vec<String>,
    #[serde(default)]
    pub parameters: Map<String, Value>,
    #[serde(default = "mutating", deserialize_with = "any_case")]
    pub side_effect: SideEffect,
    /// If unset, the tool asks for confirmation when it is mutating.
    pub requires_confirmation: Option<bool>,
    pub timeout_secs: Option<std::num::NonZeroU32>,
    /// What to say when it has worked, in place of its output.
    pub reply: Option<String>,
    /// The program is started and left running.
    #[serde(default)]
    pub detach: bool,
    #[serde(default, deserialize_with = "super::one_or_many")]
    pub phrases: Vec<String>,
    /// Sentences that ask for it. Others of like meaning lead to it too.
    #[serde(default, deserialize_with = "super::one_or_many")]
    pub examples: Vec<String>,
    #[serde(skip)]
    pub place: Option<super::Place>,
}

fn mutating() -> SideEffect {
    SideEffect::Mutating
}
