//! A copy of a stored document in the runtime folder, which is in memory. It stands in while the
//! disk is slow: it outlives a kill of the daemon, though not a power cut.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{files, lock};

/// Counts the changes to a document.
pub type Revision = u64;

pub struct SpareCopy {
    path: PathBuf,
    revisions: Mutex<Revisions>,
}

struct Revisions {
    on_disk: Revision,
    /// `None` while there is no copy.
    spare: Option<Revision>,
}

impl SpareCopy {
    /// A copy that is there is what the last run did not get to the disk.
    pub fn at(path: PathBuf) -> Self {
        let spare = path.exists().then_some(0);
        Self {
            path,
            revisions: Mutex::new(Revisions { on_disk: 0, spare }),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        lock(&self.revisions).spare.map(|_| self.path.as_path())
    }

    pub fn write(&self, revision: Revision, content: &[u8]) -> io::Result<()> {
        let mut revisions = lock(&self.revisions);
        if revisions.on_disk >= revision || revisions.spare >= Some(revision) {
            return Ok(());
        }
        let folder = self.path.parent().unwrap_or(Path::new("."));
        files::claim_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.persist(&self.path)?;
        revisions.spare = Some(revision);
        Ok(())
    }

    /// Removes the copy once the disk has caught up, so that one is never the older.
    pub fn note_on_disk(&self, revision: Revision) {
        let mut revisions = lock(&self.revisions);
        revisions.on_disk = revision;
        if revisions
            .spare
            .take_if(|spare| *spare <= revision)
            .is_some()
        {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
