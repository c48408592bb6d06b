//! Files that are private to the user and whole after a crash.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use tempfile::NamedTempFile;

/// An idle disk takes less than this for a write, and nobody notices it.
pub(super) const QUICK_WRITE: Duration = Duration::from_millis(15);

const UNFINISHED: &str = ".stt-unfinished-";

/// Creates any missing folders of `path`, for this user alone.
pub fn create_folders(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Creates `path`, or checks that what is there is this user's own folder and closes it to others.
pub fn claim_private_folder(path: &Path) -> io::Result<()> {
    create_folders(path)?;
    let found = fs::symlink_metadata(path)?;
    if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other(format!(
            "{} is not a folder that you own",
            path.display()
        )));
    }
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Replaces `path` in one step. An existing file keeps its mode; a new one gets `new_mode`.
pub fn write_atomic(path: &Path, content: &[u8], new_mode: u32) -> io::Result<()> {
    let file = unfinished(path, content, new_mode)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    File::open(folder_of(path))?.sync_all()
}

/// The same for an action, which must not wait for a busy disk. After [`QUICK_WRITE`], the file is
/// replaced unsynced. On XFS, a power cut before the disk has caught up may then leave it empty.
pub fn write_promptly(path: &Path, content: &[u8], new_mode: u32) -> io::Result<()> {
    let file = unfinished(path, content, new_mode)?;
    let (handle, folder) = (file.as_file().try_clone()?, File::open(folder_of(path))?);
    let (tell_synced, synced) = mpsc::channel();
    let (tell_renamed, renamed) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let untold = tell_synced.send(handle.sync_all()).or_else(|late| late.0);
        let _ = renamed.recv();
        if let Err(error) = untold.and_then(|()| folder.sync_all()) {
            tracing::warn!("a changed file may not have reached the disk: {error}");
        }
    })?;
    synced.recv_timeout(QUICK_WRITE).unwrap_or(Ok(()))?;
    drop(synced);
    file.persist(path)?;
    let _ = tell_renamed.send(());
    Ok(())
}

fn unfinished(path: &Path, content: &[u8], new_mode: u32) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new()
        .prefix(UNFINISHED)
        .permissions(Permissions::from_mode(new_mode))
        .tempfile_in(folder_of(path))?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(content)?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Removes what a crash in the middle of a write left in `folder`.
pub fn remove_unfinished(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(UNFINISHED))
    {
        let _ = fs::remove_file(entry.path());
    }
}
