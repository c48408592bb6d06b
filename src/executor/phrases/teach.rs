//! "Remember that as focus time" saves the last turn's calls as a phrase, and "forget focus time"
//! removes it.

use std::path::Path;

use serde_json::{Value, json};
use stt_common::config::PhraseCall;
use stt_common::system::blocking;
use stt_common::text::summary;
use stt_protocol::{CallStatus, Cost};

use super::taught_file::{Change, TaughtFile, plain_name, with_phrase, without_phrase};
use super::{Built, Matched, Phrasebook};
use crate::executor::recent::Recent;
use crate::gate::tool::{Approved, Concern, Done, Output, Tool};
use crate::language::replies::{Replies, say};
use crate::language::{is_stop, yes_or_no};
use crate::masking::MASK;

pub const TEACH_TOOL: &str = "phrase_teach";
pub const FORGET_TOOL: &str = "phrase_forget";

const NAME_WORDS: usize = 12;
const NO_WORD: &str = "qzxv";

#[derive(Clone)]
pub struct Teacher {
    file: TaughtFile,
    recent: Recent,
    built: Built,
}

impl Teacher {
    pub fn new(state_folder: &Path, recent: Recent, built: Built) -> Self {
        Self {
            file: TaughtFile::in_folder(state_folder),
            recent,
            built,
        }
    }

    pub fn tools(&self) -> [Tool; 2] {
        let teach = |teacher: Self, call: Approved| blocking(move || teacher.teach(&call));
        let forget = |teacher: Self, call: Approved| blocking(move || teacher.forget(&call));
        let teacher = self.clone();
        let tools = [
            Tool::new(
                TEACH_TOOL,
                "Save the last turn's actions as an instant phrase",
                self,
                teach,
            )
            .inspects(move |args| teacher.shadowing(args["name"].as_str()?)),
            Tool::new(FORGET_TOOL, "Remove a phrase that was taught", self, forget),
        ];
        tools.map(|tool| {
            tool.required("name", json!({ "type": "string" }))
                .mutating()
                .cost(Cost::Local)
                .only_for_phrases()
        })
    }

    /// Adds what has been taught to `book`.
    pub fn load_into(&self, book: &Phrasebook) -> Result<(), String> {
        self.file.load_into(book)
    }

    /// A name that means something already needs a yes. A new lesson may replace an old one.
    fn shadowing(&self, name: &str) -> Option<Concern> {
        let (book, gate) = self.built.get().ok()?;
        let replies = book.replies("");
        self.last_calls(&replies).ok()?;
        let name = plain_name(name);
        let find = |text: &str| book.find_untaught(text, &gate.registry);
        // "Focus" and any word is a command, and "focus time" takes nothing from that.
        let takes_any_words = |matched: &Matched| {
            let values = matched
                .calls
                .iter()
                .filter_map(|call| call.args.as_object())
                .flat_map(|args| args.values());
            let mut said = values
                .filter_map(Value::as_str)
                .filter(|value| name.ends_with(&format!(" {value}")));
            said.any(|value| {
                find(&format!("{}{NO_WORD}", &name[..name.len() - value.len()])).is_some()
            })
        };
        let reason = match find(&name).filter(|matched| !takes_any_words(matched)) {
            Some(matched) => {
                let tools = matched.calls.iter().map(|call| call.tool.as_str());
                say!(
                    replies,
                    "teach-shadows",
                    name = &name,
                    tools = in_order(tools, &replies)
                )
            }
            None if is_stop(&name)
                || yes_or_no(&name) == Some(true)
                || !book.remarks(&name, &gate.registry).is_empty() =>
            {
                say!(replies, "teach-shadows-remark", name = &name)
            }
            None => return None,
        };
        (!name.is_empty()).then_some(Concern::Dangerous(reason))
    }

    fn teach(&self, call: &Approved) -> Done {
        let replies = call.replies();
        // "That" would be those calls, which have no record until their turn has ended.
        if call.follows_other_calls() {
            return Err(say!(replies, "teach-alone"));
        }
        let (book, _) = self.built.get()?;
        let name = plain_name(call.text("name"));
        if !(1..=NAME_WORDS).contains(&name.split_whitespace().count()) {
            return Err(say!(replies, "teach-name"));
        }
        let calls = self.last_calls(&replies)?;
        let change = self
            .file
            .edit(&book, |source| with_phrase(source, &name, &calls))?;
        let tools = in_order(calls.iter().map(|call| call.tool.as_str()), &replies);
        let text = say!(replies, "taught", name = name, tools = tools);
        Ok(self.reversible(text, change, replies))
    }

    fn forget(&self, call: &Approved) -> Done {
        let replies = call.replies();
        let (book, _) = self.built.get()?;
        let wanted = plain_name(call.text("name"));
        let names = self.file.names()?;
        let mut named = names
            .iter()
            .filter(|name| plain_name(name) == wanted)
            .peekable();
        if named.peek().is_none() {
            return Err(say!(replies, "forget-unknown", name = summary(&wanted, 80)));
        }
        let without_all = |source: &str| {
            named.try_fold(source.to_owned(), |source, name| {
                without_phrase(&source, name)
            })
        };
        let change = self.file.edit(&book, without_all)?;
        Ok(self.reversible(say!(replies, "forgotten", name = &wanted), change, replies))
    }

    fn reversible(&self, text: String, change: Change, replies: Replies) -> Output {
        let teacher = self.clone();
        let undo = move || {
            let (book, _) = teacher.built.get()?;
            teacher.file.edit(&book, |source| {
                let is_untouched = source == change.after;
                is_untouched
                    .then_some(change.before)
                    .ok_or_else(|| say!(replies, "taught-edited"))
            })?;
            Ok(say!(replies, "taught-restored").into())
        };
        Output::from(text).undone_by(async move { blocking(undo).await })
    }

    fn last_calls(&self, replies: &Replies) -> Result<Vec<PhraseCall>, String> {
        let last = self.recent.last_command();
        let worked = last
            .iter()
            .flat_map(|turn| &turn.calls)
            .filter(|call| call.status == CallStatus::Worked)
            .map(|call| &call.announced);
        let calls: Vec<_> = worked
            .map(|call| PhraseCall {
                tool: call.tool.clone(),
                args: call.args.as_object().cloned().unwrap_or_default(),
            })
            .collect();
        if calls.is_empty() {
            return Err(say!(replies, "teach-nothing"));
        }
        if json!(calls).to_string().contains(MASK) {
            return Err(say!(replies, "teach-secret"));
        }
        Ok(calls)
    }
}

/// "volume set, then screen lock"
fn in_order<'a>(tools: impl Iterator<Item = &'a str>, replies: &Replies) -> String {
    let names = tools.map(|tool| tool.replace('_', " "));
    let joined = names.reduce(|first, next| say!(replies, "and-then", first = first, next = next));
    joined.unwrap_or_default()
}
