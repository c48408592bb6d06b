//! The folder of stored state, and the one health report that covers all of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};
use tokio::sync::Notify;

use super::health::Reporter;
use super::spare_copy::SpareCopy;
use super::{files, lock};

#[derive(Clone)]
pub struct StateFolder {
    path: PathBuf,
    spares: Option<PathBuf>,
    faults: Arc<Mutex<Faults>>,
    written: Arc<Notify>,
    health: Reporter,
}

#[derive(Default)]
struct Faults {
    /// These stay until the daemon restarts, since no write brings the content back.
    unreadable: Vec<String>,
    /// By the name of the file.
    unwritten: BTreeMap<&'static str, String>,
}

impl StateFolder {
    pub fn new(path: &Path, health: Reporter) -> Self {
        health.ok(path.display().to_string());
        Self {
            path: path.to_owned(),
            spares: None,
            faults: Arc::default(),
            written: Arc::default(),
            health,
        }
    }

    /// `runtime_folder` gets a copy of what must not wait for a slow disk.
    pub fn with_spares_in(self, runtime_folder: &Path) -> Self {
        // Others could plant a copy in a folder that is not the user's own.
        let is_own = files::claim_private_folder(runtime_folder).is_ok();
        Self {
            spares: is_own.then(|| runtime_folder.to_owned()),
            ..self
        }
    }

    /// The name has a digest of this folder's path, as daemons may share a runtime folder.
    pub(super) fn spare_of(&self, file: &str) -> Option<SpareCopy> {
        let digest = Sha256::digest(self.path.as_os_str().as_encoded_bytes());
        let name = format!(
            "unsaved-{:08x}-{file}",
            u32::from_be_bytes(*digest.first_chunk()?)
        );
        Some(SpareCopy::at(self.spares.as_ref()?.join(name)))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn report_unreadable(&self, cause: String) {
        self.report(|faults| faults.unreadable.push(cause));
    }

    pub(super) fn report_unwritten(&self, file: &'static str, cause: String) {
        self.report(|faults| {
            faults.unwritten.insert(file, cause);
        });
    }

    pub(super) fn report_written(&self, file: &'static str) {
        self.report(|faults| {
            faults.unwritten.remove(file);
        });
        self.written.notify_waiters();
    }

    /// Waits until any file has been written, which shows that the others may be, too.
    pub(super) async fn next_write(&self) {
        self.written.notified().await;
    }

    fn report(&self, change: impl FnOnce(&mut Faults)) {
        let mut faults = lock(&self.faults);
        change(&mut faults);
        // Files that cannot be written usually share their cause.
        let causes: Vec<_> = faults
            .unwritten
            .values()
            .take(1)
            .chain(&faults.unreadable)
            .map(String::as_str)
            .collect();
        if causes.is_empty() {
            self.health.ok(self.path.display().to_string());
        } else {
            self.health.degraded(causes.join("; "));
        }
    }
}
