//! Notes, appended to one Markdown file.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;
use stt_common::config::paths;
use stt_common::system::{blocking, files};
use stt_common::text::{capitalised, printable, summary};
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Asks, Done, Output, Tool};
use crate::language::replies::{Replies, say};

/// How many notes are read out if no number is given.
const FEW: usize = 3;

pub fn tools(file: &Path) -> Vec<Tool> {
    let file = paths::home().join(paths::expand_home(file));
    vec![
        Tool::new("note_add", "Write down a note", &file, add)
            .required("text", json!({ "type": "string", "minLength": 1 }))
            .mutating()
            .cost(Cost::Local),
        Tool::new("note_read", "Read the last few notes", &file, read)
            .optional(
                "count",
                json!({ "type": "integer", "minimum": 1, "maximum": 20 }),
            )
            .asks(Asks::ForModels)
            .cost(Cost::Local),
    ]
}

async fn add(file: PathBuf, call: Approved) -> Done {
    let replies = call.replies();
    let given = call
        .optional_text("text")
        .ok_or_else(|| say!(replies, "note-empty"))?;
    let text = printable(&summary(given, usize::MAX));
    let line = format!(
        "- {} {text}\n",
        jiff::ZonedDateTime::now().strftime("%F %H:%M")
    );
    blocking(move || {
        append(&file, &line)
            .map_err(|error| failure(&replies, "notes-unwritable", &file, &error))?;
        Ok(
            Output::from(say!(replies, "note-added", text = summary(&text, 200)))
                .undone_by(blocking(move || remove(&file, &line, &replies))),
        )
    })
    .await
}

fn failure(replies: &Replies, id: &str, file: &Path, error: &io::Error) -> String {
    say!(
        replies,
        id,
        file = file.display().to_string(),
        cause = error.to_string()
    )
}

fn append(file: &Path, line: &str) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut notes = OpenOptions::new()
        .create(true)
        .read(true)
        .append(true)
        .mode(0o600)
        .open(file)?;
    let mut last = *b"\n";
    notes.read_at(&mut last, notes.metadata()?.len().saturating_sub(1))?;
    notes.write_all(
        [if last == *b"\n" { "" } else { "\n" }, line]
            .concat()
            .as_bytes(),
    )?;
    // The note outlives the daemon from here on, so the reply need not wait for a busy disk.
    tokio::task::spawn_blocking(move || notes.sync_data());
    Ok(())
}

fn remove(file: &Path, line: &str, replies: &Replies) -> Done {
    let cannot = |error: io::Error| failure(replies, "notes-unchangeable", file, &error);
    let file = file.canonicalize().map_err(cannot)?;
    let notes = fs::read_to_string(&file).map_err(cannot)?;
    let (before, after) = notes
        .rsplit_once(line)
        .ok_or_else(|| say!(replies, "note-edited"))?;
    files::write_promptly(&file, [before, after].concat().as_bytes(), 0o600).map_err(cannot)?;
    Ok(say!(replies, "note-removed").into())
}

async fn read(file: PathBuf, call: Approved) -> Done {
    let replies = call.replies();
    let count = call.args()["count"]
        .as_u64()
        .map_or(FEW, |count| count as usize);
    blocking(move || {
        let written = match fs::read(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| failure(&replies, "notes-unreadable", &file, &error))?,
        };
        let written = String::from_utf8_lossy(&written);
        let notes: Vec<_> = written
            .lines()
            .rev()
            .filter_map(note_in)
            .take(count)
            .collect();
        let sentences: Vec<_> = notes.iter().map(|note| as_sentence(note)).collect();
        let id = if notes.is_empty() {
            "notes-none"
        } else {
            "notes-last"
        };
        let text = say!(
            replies,
            id,
            count = notes.len(),
            notes = sentences.join(" ")
        );
        Ok(Output::with_data(text, json!({ "notes": notes })))
    })
    .await
}

/// A line without its bullet and its date. The user may have written other lines, such as headings.
fn note_in(line: &str) -> Option<String> {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*([-*+] )?(\[[ xX]\] )?(\d{4}-\d\d-\d\d \d\d:\d\d )?").expect("it is valid")
    });
    let note = LEAD.replace(line, "");
    let is_note = !line.starts_with('#') && note.contains(char::is_alphanumeric);
    is_note.then(|| printable(&summary(&note, 300)))
}

/// The full stop makes a voice pause between two notes.
fn as_sentence(note: &str) -> String {
    let stop = if note.ends_with(['.', '!', '?', '…', '。']) {
        ""
    } else {
        "."
    };
    capitalised(note) + stop
}
