//! Listing, reading, writing and editing the workspace's files.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use stt_common::system::{blocking, files, lock, sha256};
use stt_common::text::counted;
use stt_protocol::Cost;

use super::{Workspace, search};
use crate::gate::tool::{Asks, Concern, Done, Tool};

pub const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_LISTED: usize = 500;
const REMEMBERED_READS: usize = 256;

type Action = fn(&Workspace, &Value) -> Done;

/// A change that has been worked out, and not yet made.
struct Change {
    path: PathBuf,
    /// `None` for a new file.
    before: Option<String>,
    after: String,
}

impl Change {
    /// A larger file could be neither read nor changed back.
    fn new(path: PathBuf, before: Option<String>, after: String) -> Result<Self, String> {
        if after.len() as u64 > MAX_FILE_BYTES {
            return Err("the file would be larger than 2 MiB; split it into several".into());
        }
        Ok(Self {
            path,
            before,
            after,
        })
    }
}

type Planner = fn(&Workspace, &Value) -> Result<Change, String>;

pub fn tools(workspace: &Workspace) -> Vec<Tool> {
    let text = || json!({ "type": "string" });
    let filled = || json!({ "type": "string", "minLength": 1 });
    let reader = |name, description, action: Action| {
        let state = (workspace.clone(), action);
        Tool::new(name, description, &state, |(workspace, action), call| {
            blocking(move || action(&workspace, call.args()))
        })
        .cost(Cost::Local)
    };
    // The change is planned before anyone is asked, and again after, as the file may have changed
    // meanwhile.
    let writer = |name, description, plan: Planner| {
        let state = (workspace.clone(), plan);
        let workspace = workspace.clone();
        Tool::new(name, description, &state, |(workspace, plan), call| {
            blocking(move || apply(&workspace, plan(&workspace, call.args())?))
        })
        .inspects(move |args| plan(&workspace, args).err().map(Concern::Unfit))
        .required("path", filled())
        .mutating()
        .asks(Asks::ForModels)
        .cost(Cost::Local)
    };
    vec![
        reader("file_list", "List a folder of the user's workspace", list).optional("path", text()),
        reader("file_read", "Read a text file", read).required("path", filled()),
        reader(
            "file_search",
            "Find files by name or by the text in them",
            search::search,
        )
        .required("query", filled()),
        writer(
            "file_write",
            "Create a file, or replace one that you have read",
            plan_write,
        )
        .required("content", text()),
        writer(
            "file_edit",
            "Replace one passage in a file that you have read",
            plan_edit,
        )
        .required("old", filled())
        .required("new", text()),
    ]
}

pub fn field<'a>(args: &'a Value, name: &str) -> &'a str {
    args[name].as_str().unwrap_or_default()
}

pub fn shown(workspace: &Workspace, path: &Path) -> String {
    workspace
        .root()
        .ok()
        .and_then(|root| path.strip_prefix(root).ok())
        .unwrap_or(path)
        .display()
        .to_string()
}

pub fn text_of(path: &Path) -> Result<String, String> {
    match path.metadata().map_err(|error| error.to_string())? {
        found if !found.is_file() => Err("it is not a regular file".into()),
        found if found.len() > MAX_FILE_BYTES => Err("it is larger than 2 MiB".into()),
        _ => String::from_utf8(fs::read(path).map_err(|error| error.to_string())?)
            .map_err(|_| "it is not UTF-8 text".into()),
    }
}

fn remember(workspace: &Workspace, path: &Path, content: &str) {
    let mut read = lock(&workspace.files_read);
    read.retain(|(known, _)| known != path);
    read.push_front((path.to_owned(), sha256(content.as_bytes())));
    read.truncate(REMEMBERED_READS);
}

fn list(workspace: &Workspace, args: &Value) -> Done {
    let given = field(args, "path");
    let entries = fs::read_dir(workspace.resolve(given)?)
        .map_err(|error| format!("cannot list {given}: {error}"))?;
    let name = |entry: fs::DirEntry| {
        format!(
            "{}{}",
            entry.file_name().display(),
            if entry.path().is_dir() { "/" } else { "" }
        )
    };
    let mut names: Vec<_> = entries.flatten().map(name).collect();
    names.sort();
    if names.len() > MAX_LISTED {
        let more = names.split_off(MAX_LISTED).len();
        names.push(format!("and {more} more"));
    }
    Ok(if names.is_empty() {
        "The folder is empty.".into()
    } else {
        names.join("\n").into()
    })
}

fn read(workspace: &Workspace, args: &Value) -> Done {
    let given = field(args, "path");
    let path = workspace.resolve(given)?;
    let content = text_of(&path).map_err(|cause| format!("cannot read {given}: {cause}"))?;
    remember(workspace, &path, &content);
    Ok(if content.is_empty() {
        "The file is empty.".into()
    } else {
        content.into()
    })
}

/// The file's text, provided that the caller has seen it as it is now.
fn known_text(workspace: &Workspace, path: &Path) -> Result<String, String> {
    let name = shown(workspace, path);
    let content = text_of(path).map_err(|cause| format!("cannot change {name}: {cause}"))?;
    match lock(&workspace.files_read)
        .iter()
        .find(|(known, _)| known == path)
    {
        None => Err(format!(
            "{name} exists and has not been read; read it with file_read first"
        )),
        Some((_, seen)) if *seen != sha256(content.as_bytes()) => Err(format!(
            "{name} has changed since it was read; read it again"
        )),
        Some(_) => Ok(content),
    }
}

fn plan_write(workspace: &Workspace, args: &Value) -> Result<Change, String> {
    let path = workspace.resolve(field(args, "path"))?;
    let before = path
        .exists()
        .then(|| known_text(workspace, &path))
        .transpose()?;
    Change::new(path, before, field(args, "content").to_owned())
}

fn plan_edit(workspace: &Workspace, args: &Value) -> Result<Change, String> {
    let path = workspace.resolve(field(args, "path"))?;
    let before = known_text(workspace, &path)?;
    let old = field(args, "old");
    match before.matches(old).count() {
        0 => Err("the old text is not in the file; copy it exactly".into()),
        1 => {
            let after = before.replacen(old, field(args, "new"), 1);
            Change::new(path, Some(before), after)
        }
        count => Err(format!(
            "the old text is in the file {count} times; include more of what surrounds it"
        )),
    }
}

fn apply(
    workspace: &Workspace,
    Change {
        path,
        before,
        after,
    }: Change,
) -> Done {
    let name = shown(workspace, &path);
    let written = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| files::write_promptly(&path, after.as_bytes(), 0o666));
    written.map_err(|error| format!("cannot write {name}: {error}"))?;
    remember(workspace, &path, &after);
    let lines = counted(after.lines().count() as u64, "line");
    let output = super::checks::after_change(format!("Wrote {name}, now {lines}.").into());
    Ok(output.undone_by(blocking(move || {
        revert(
            &name,
            &Change {
                path,
                before,
                after,
            },
        )
    })))
}

fn revert(
    name: &str,
    Change {
        path,
        before,
        after,
    }: &Change,
) -> Done {
    if text_of(path).as_ref() != Ok(after) {
        return Err(format!("{name} has changed since, so I left it."));
    }
    let (reverted, done) = match before {
        Some(text) => (
            files::write_promptly(path, text.as_bytes(), 0o666),
            "Restored",
        ),
        None => (fs::remove_file(path), "Removed"),
    };
    reverted.map_err(|error| format!("cannot change {name}: {error}"))?;
    Ok(super::checks::after_change(
        format!("{done} {name}.").into(),
    ))
}
