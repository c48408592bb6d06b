//! One JSON document of state, with a format version, replaced atomically.
//!
//! A file that is damaged or comes from a later release is kept aside, never overwritten. A write
//! that fails is tried again until it works.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::backoff::Backoff;
use super::spare_copy::{Revision, SpareCopy};
use super::state_folder::StateFolder;
use super::{blocking, files, lock};

const LONGEST_RETRY: Duration = Duration::from_secs(10);

pub trait Document: Default + Serialize + DeserializeOwned + Send + 'static {
    const FILE: &str;
    const VERSION: u32;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    body: T,
}

pub struct Store<T> {
    path: PathBuf,
    value: Mutex<T>,
    /// It changes only while `value` is locked.
    revision: AtomicU64,
    spare: Option<SpareCopy>,
    dirty: AtomicBool,
    /// Held while writing. True if the last write failed.
    failing: Mutex<bool>,
    /// The file could be neither read nor moved aside, so it must not be replaced.
    protected: bool,
    folder: StateFolder,
}

impl<T: Document> Store<T> {
    pub fn open(folder: &StateFolder) -> Arc<Self> {
        let path = folder.path().join(T::FILE);
        let mut protected = false;
        let value = load(&path).unwrap_or_else(|cause| {
            let aside = folder.path().join(format!(
                "{}.kept-{}",
                T::FILE,
                jiff::Timestamp::now().as_millisecond()
            ));
            protected = std::fs::rename(&path, &aside).is_err();
            let kept = if protected { &path } else { &aside };
            folder.report_unreadable(format!(
                "{} {cause}; it is kept as {}",
                T::FILE,
                kept.display()
            ));
            T::default()
        });
        let spare = folder.spare_of(T::FILE);
        let unsaved = spare.as_ref().and_then(|spare| load(spare.path()?).ok());
        let store = Arc::new(Self {
            path,
            value: value.into(),
            revision: 0.into(),
            spare,
            dirty: false.into(),
            failing: false.into(),
            protected,
            folder: folder.clone(),
        });
        if let Some(unsaved) = unsaved {
            store.update(|value| *value = unsaved);
        }
        store
    }

    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&lock(&self.value))
    }

    /// Changes the value now and writes it in the background. Changes made meanwhile share a write.
    pub fn update<R>(self: &Arc<Self>, change: impl FnOnce(&mut T) -> R) -> R {
        let mut value = lock(&self.value);
        let result = change(&mut value);
        self.revision.fetch_add(1, Ordering::SeqCst);
        drop(value);
        let was_dirty = self.dirty.swap(true, Ordering::SeqCst);
        if !was_dirty {
            let store = Arc::clone(self);
            tokio::task::spawn_blocking(move || store.write());
        }
        result
    }

    /// Waits until every change so far is on disk.
    pub async fn flush(self: &Arc<Self>) -> io::Result<()> {
        let store = Arc::clone(self);
        blocking(move || store.write()).await
    }

    /// Waits until every change so far would survive a kill of this process. That takes no longer
    /// when the disk is busy, unless there is no runtime folder.
    pub async fn secure(self: &Arc<Self>) -> io::Result<()> {
        let mut flush = std::pin::pin!(self.flush());
        if let Ok(flushed) = tokio::time::timeout(files::QUICK_WRITE, &mut flush).await {
            return flushed;
        }
        let store = Arc::clone(self);
        match blocking(move || store.write_spare()).await {
            Ok(()) => Ok(()),
            Err(_) => flush.await,
        }
    }

    fn write_spare(&self) -> io::Result<()> {
        let spare = self.spare.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let (revision, json) = self.serialised()?;
        spare.write(revision, &json)
    }

    fn serialised(&self) -> io::Result<(Revision, Vec<u8>)> {
        self.read(|body| {
            let json = serde_json::to_vec(&Versioned {
                version: T::VERSION,
                body,
            })?;
            Ok((self.revision.load(Ordering::SeqCst), json))
        })
    }

    /// As `flush`, where there is no task to wait in.
    pub fn write(self: &Arc<Self>) -> io::Result<()> {
        let mut failing = lock(&self.failing);
        let was_dirty = self.dirty.swap(false, Ordering::SeqCst);
        if !was_dirty && !*failing {
            return Ok(());
        }
        let written = self.replace_file();
        match &written {
            Ok(()) => self.folder.report_written(T::FILE),
            Err(error) => {
                let cause = format!("cannot write {}: {error}", self.path.display());
                self.folder.report_unwritten(T::FILE, cause);
                if !*failing && !self.protected {
                    tokio::spawn(Arc::clone(self).retry());
                }
            }
        }
        *failing = written.is_err();
        written
    }

    async fn retry(self: Arc<Self>) {
        let mut backoff = Backoff::default();
        loop {
            let delay = backoff.next_delay().min(LONGEST_RETRY);
            let _ = tokio::time::timeout(delay, self.folder.next_write()).await;
            if self.flush().await.is_ok() {
                return;
            }
        }
    }

    fn replace_file(&self) -> io::Result<()> {
        if self.protected {
            return Err(io::Error::other(
                "the file there could not be read or moved aside",
            ));
        }
        let (revision, json) = self.serialised()?;
        if let Some(folder) = self.path.parent() {
            files::create_folders(folder)?;
        }
        files::write_atomic(&self.path, &json, 0o600)?;
        if let Some(spare) = &self.spare {
            spare.note_on_disk(revision);
        }
        Ok(())
    }
}

fn load<T: Document>(path: &Path) -> Result<T, String> {
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        Err(error) => return Err(format!("cannot be read ({error})")),
    };
    let damaged = |error| format!("is damaged ({error})");
    let stored: Versioned<serde_json::Value> = serde_json::from_slice(&bytes).map_err(damaged)?;
    if stored.version > T::VERSION {
        return Err(format!(
            "is from a later release (format {})",
            stored.version
        ));
    }
    serde_json::from_value(stored.body).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::health::HealthBoard;

    #[derive(Default, Serialize, Deserialize)]
    struct Counter {
        count: u32,
    }

    impl Document for Counter {
        const FILE: &str = "counter.json";
        const VERSION: u32 = 1;
    }

    #[tokio::test]
    async fn unreadable_files_are_kept_aside() {
        for content in [r#"{"version":1,"cou"#, r#"{"version":2,"count":7}"#] {
            let folder = tempfile::tempdir().unwrap();
            let state = StateFolder::new(folder.path(), HealthBoard::default().part("storage"));
            let open = || Store::<Counter>::open(&state);
            std::fs::write(folder.path().join(Counter::FILE), content).unwrap();
            let store = open();
            store.update(|counter| counter.count += 1);
            store.flush().await.unwrap();
            assert_eq!(open().read(|counter| counter.count), 1);
            let mut files = std::fs::read_dir(folder.path()).unwrap();
            assert!(
                files.any(|file| std::fs::read_to_string(file.unwrap().path()).unwrap() == content)
            );
        }
    }
}
