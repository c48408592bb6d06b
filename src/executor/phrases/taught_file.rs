//! `taught-phrases.toml`. Users may edit it, so a change leaves all the rest of its text as it is.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use stt_common::config::{PhraseCall, toml_file};
use stt_common::system::{files, lock};
use toml_edit::DocumentMut;

use super::book::Phrasebook;
use super::file::FORMAT;
use super::grammar::Grammar;
use super::sources::parse_file;

/// The list that has the taught names, for phrases such as "forget focus time".
const NAMES: &str = "taught";

/// Two lessons at once would each write the file without the other's phrase.
static WRITING: Mutex<()> = Mutex::new(());

#[derive(Clone)]
pub struct TaughtFile(PathBuf);

/// The file's text on either side of a change.
pub struct Change {
    pub before: String,
    pub after: String,
}

/// A name as it is saved: its words, in lower case.
pub fn plain_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ").to_lowercase()
}

impl TaughtFile {
    pub fn in_folder(state_folder: &Path) -> Self {
        Self(state_folder.join("taught-phrases.toml"))
    }

    pub fn load_into(&self, book: &Phrasebook) -> Result<(), String> {
        if let Some(source) = toml_file::read(&self.0)? {
            book.adopt(self.compile(book, &source)?);
        }
        Ok(())
    }

    /// The latest comes last.
    pub fn names(&self) -> Result<Vec<String>, String> {
        let source = toml_file::read(&self.0)?.unwrap_or_default();
        let phrases = parse_file(&source, &self.0)?.phrase.into_iter();
        Ok(phrases.flat_map(|phrase| phrase.say).collect())
    }

    fn compile(&self, book: &Phrasebook, source: &str) -> Result<Grammar, String> {
        let mut file = parse_file(source, &self.0)?;
        // Teaching a name again appends to the file, and the later lesson wins.
        file.phrase.reverse();
        let names = file.phrase.iter().flat_map(|phrase| &phrase.say);
        let names = names.filter(|say| plain_name(say) == say.to_lowercase());
        let names: Vec<_> = names.map(|name| (name.clone(), name.clone())).collect();
        file.lists.entry(NAMES.into()).or_default().extend(names);
        book.with_taught(file)
            .map_err(|cause| format!("{}: {cause}", self.0.display()))
    }

    /// The phrases change only once the file has.
    pub fn edit(
        &self,
        book: &Phrasebook,
        edit: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<Change, String> {
        let _writing = lock(&WRITING);
        let heading = || {
            format!(
                "# Phrases that you have taught. After editing, run `sttctl reload`.\n\
                 version = {FORMAT}\n"
            )
        };
        let before = toml_file::read(&self.0)?.unwrap_or_else(heading);
        let after = edit(&before)?;
        let grammar = self.compile(book, &after)?;
        let file = self.0.canonicalize().unwrap_or_else(|_| self.0.clone());
        let written = file
            .parent()
            .map_or(Ok(()), files::create_folders)
            .and_then(|()| files::write_promptly(&file, after.as_bytes(), 0o600));
        written.map_err(|error| format!("Cannot write {}: {error}.", file.display()))?;
        book.adopt(grammar);
        Ok(Change { before, after })
    }
}

pub fn with_phrase(source: &str, name: &str, calls: &[PhraseCall]) -> Result<String, String> {
    let calls = toml::Value::try_from(calls)
        .map_err(|error| format!("Those arguments cannot be saved: {error}."))?;
    let say = toml::Value::from(name);
    Ok(format!(
        "{source}\n[[phrase]]\nsay = {say}\ncalls = {calls}\n"
    ))
}

/// Without every lesson of this name. A phrase that has other wordings too keeps those.
pub fn without_phrase(source: &str, name: &str) -> Result<String, String> {
    let mut document = source
        .parse::<DocumentMut>()
        .map_err(|error| error.to_string())?;
    let phrases = document
        .get_mut("phrase")
        .and_then(|item| item.as_array_of_tables_mut());
    let phrases =
        phrases.ok_or("The file's phrases are no [[phrase]] tables; remove it by hand.")?;
    for phrase in phrases.iter_mut() {
        if let Some(wordings) = phrase.get_mut("say").and_then(|say| say.as_array_mut()) {
            wordings.retain(|say| say.as_str() != Some(name));
        }
    }
    phrases.retain(|phrase| {
        phrase.get("say").is_none_or(|say| {
            say.as_str() != Some(name)
                && !say.as_array().is_some_and(|wordings| wordings.is_empty())
        })
    });
    Ok(document.to_string())
}
