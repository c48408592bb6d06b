//! Which programs run in the user's session.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// One of these programs that runs in this session.
pub fn running_among(programs: &[&'static str]) -> Option<&'static str> {
    first_among(programs, |_| true)
}

/// The same, of those that have started another program which still runs.
pub fn parent_among(programs: &[&'static str]) -> Option<&'static str> {
    first_among(programs, |process| {
        let id = process.file_name().unwrap_or_default();
        let children = std::fs::read(process.join("task").join(id).join("children"));
        !children.is_ok_and(|list| list.is_empty())
    })
}

fn first_among(programs: &[&'static str], counts: fn(&Path) -> bool) -> Option<&'static str> {
    let processes = std::fs::read_dir("/proc").ok()?.flatten();
    processes
        .filter(|entry| entry.file_name().as_bytes()[0].is_ascii_digit())
        .find_map(|entry| program_at(&entry.path(), programs).filter(|_| counts(&entry.path())))
}

/// The kernel keeps the first 15 bytes of the name.
pub fn program_of(process: u32) -> Option<String> {
    let name = std::fs::read_to_string(format!("/proc/{process}/comm")).ok()?;
    Some(name.trim_end().to_owned())
}

fn program_at(process: &Path, programs: &[&'static str]) -> Option<&'static str> {
    let name = std::fs::read_to_string(process.join("comm")).ok()?;
    let program = programs
        .iter()
        .find(|program| **program == name.trim_end())?;
    is_of_this_session(process).then_some(program)
}

/// A program may hide its environment. Then it counts if this user has started it.
fn is_of_this_session(process: &Path) -> bool {
    let status = std::fs::read_to_string(process.join("status")).unwrap_or_default();
    let user = rustix::process::getuid().as_raw();
    if !status.contains(&format!("\nUid:\t{user}\t")) || status.contains("\nState:\tZ") {
        return false;
    }
    let ours = std::env::var_os("XDG_RUNTIME_DIR");
    let environment = std::fs::read(process.join("environ")).unwrap_or_default();
    let theirs = environment
        .split(|&byte| byte == 0)
        .find_map(|variable| variable.strip_prefix(b"XDG_RUNTIME_DIR="));
    theirs
        .zip(ours)
        .is_none_or(|(theirs, ours)| theirs == ours.as_bytes())
}
