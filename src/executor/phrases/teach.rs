//! "Remember that as focus time": saves the last turn's calls as a phrase, in a file that users may
//! edit.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use serde_json::json;
use stt_common::config::{PhraseCall, toml_file};
use stt_common::system::{blocking, files, lock};
use stt_protocol::{CallStatus, Cost};

use super::book::Phrasebook;
use super::file::FORMAT;
use super::sources::parse_file;
use crate::executor::recent::Recent;
use crate::gate::tool::{Approved, Tool};
use crate::masking::MASK;

pub const TEACH_TOOL: &str = "phrase_teach";

const SAY_IT_ALONE: &str =
    "Nothing was saved yet; now say \"remember that as\" and the name again.";

#[derive(Clone)]
pub struct Teacher {
    file: PathBuf,
    recent: Recent,
    /// Set after the tool is made, since the book needs to know all tools first.
    book: Arc<OnceLock<Weak<Phrasebook>>>,
}

/// Two lessons at once would each write the file without the other's phrase.
static WRITING: Mutex<()> = Mutex::new(());

impl Teacher {
    pub fn new(state_folder: &Path, recent: Recent) -> Self {
        Self {
            file: state_folder.join("taught-phrases.toml"),
            recent,
            book: Arc::default(),
        }
    }

    pub fn tool(&self) -> Tool {
        let teach = |teacher: Self, call: Approved| {
            blocking(move || {
                // "That" would be those calls, which have no record until their turn has ended.
                if call.follows_other_calls() {
                    return Err(SAY_IT_ALONE.into());
                }
                teacher.teach(call.text("name")).map(Into::into)
            })
        };
        Tool::new(
            TEACH_TOOL,
            "Save the last turn's actions as an instant phrase",
            self,
            teach,
        )
        .required("name", json!({ "type": "string" }))
        .mutating()
        .cost(Cost::Local)
        .only_for_phrases()
    }

    /// Adds what has been taught to `book`, as it will whatever is taught from now on.
    pub fn attach(&self, book: &Arc<Phrasebook>) -> Result<(), String> {
        let _ = self.book.set(Arc::downgrade(book));
        if let Some(source) = toml_file::read(&self.file)? {
            book.adopt(self.compile(book, &source)?);
        }
        Ok(())
    }

    fn compile(&self, book: &Phrasebook, source: &str) -> Result<super::grammar::Grammar, String> {
        let mut file = parse_file(source, &self.file)?;
        // Teaching a name again appends to the file, and the later lesson wins.
        file.phrase.reverse();
        book.with_taught(file)
            .map_err(|cause| format!("{}: {cause}", self.file.display()))
    }

    fn teach(&self, name: &str) -> Result<String, String> {
        let book = self
            .book
            .get()
            .and_then(Weak::upgrade)
            .ok_or("The config was reloaded meanwhile; try again.")?;
        let words: Vec<_> = name
            .split(|c: char| !c.is_alphanumeric() && !"'’".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        if !(1..=12).contains(&words.len()) {
            return Err("Give the phrase a name of one to twelve words.".into());
        }
        let name = words.join(" ").to_lowercase();
        let calls = self.last_calls()?;
        let tools: Vec<_> = calls
            .iter()
            .map(|call| call.tool.replace('_', " "))
            .collect();
        let calls = toml::Value::try_from(calls)
            .map_err(|error| format!("Those arguments cannot be saved: {error}."))?;

        let _writing = lock(&WRITING);
        let heading = || {
            format!(
                "# Phrases that you have taught. After editing, run `sttctl reload`.\n\
                 version = {FORMAT}\n"
            )
        };
        let source = format!(
            "{}\n[[phrase]]\nsay = {}\ncalls = {calls}\n",
            toml_file::read(&self.file)?.unwrap_or_else(heading),
            toml::Value::from(name.as_str())
        );
        let grammar = self.compile(&book, &source)?;
        let file = self
            .file
            .canonicalize()
            .unwrap_or_else(|_| self.file.clone());
        let written = file
            .parent()
            .map_or(Ok(()), files::create_folders)
            .and_then(|()| files::write_atomic(&file, source.as_bytes(), 0o600));
        written.map_err(|error| format!("Cannot write {}: {error}.", file.display()))?;
        book.adopt(grammar);
        Ok(format!(
            "From now on, \"{name}\" will run {}.",
            tools.join(", then ")
        ))
    }

    fn last_calls(&self) -> Result<Vec<PhraseCall>, String> {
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
            return Err(
                "The last turn did nothing that I could remember; give the command first.".into(),
            );
        }
        if json!(calls).to_string().contains(MASK) {
            return Err("The last turn used a secret, which I will not save.".into());
        }
        Ok(calls)
    }
}
