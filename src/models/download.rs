//! One file from the hub: resumed where it stopped, and checked against the hub's hash.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{StatusCode, header};
use sha2::Digest;

use super::hub::{Hub, RemoteFile};
use crate::system::{hex, sha256};
use crate::text::{printable, root_cause};

/// Tries in a row that bring no new bytes.
const FRUITLESS_TRIES: u32 = 3;

pub async fn download(hub: &Hub, repo: &str, file: &RemoteFile, folder: &Path) -> Result<PathBuf, String> {
    // Named after the content, so that a file that changed upstream is not resumed.
    let target = folder.join(sha256(expected_hash(file).as_bytes()));
    let name = printable(&file.path);
    let bar = ProgressBar::new(file.size).with_message(name.clone());
    if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta}") {
        bar.set_style(style);
    }
    let length = || target.metadata().map_or(0, |found| found.len());
    if bar.is_hidden() {
        eprintln!("Downloading {name} ({} of {} bytes to go)", file.size.saturating_sub(length()), file.size);
    }
    let mut fruitless = 0;
    while length() < file.size {
        let before = length();
        let outcome = append(hub, repo, file, &target, before, &bar).await;
        fruitless = if length() > before { 0 } else { fruitless + 1 };
        if fruitless == FRUITLESS_TRIES {
            bar.abandon();
            let cause = outcome.err().map_or_else(|| "the server sent too little".into(), |error| root_cause(&*error));
            return Err(format!("downloading {name} stopped: {cause}; run the command again to resume"));
        }
    }
    bar.finish();
    if actual_hash(file, &target).map_err(|error| format!("cannot read {name}: {error}"))? != expected_hash(file) {
        let _ = fs::remove_file(&target);
        return Err(format!(
            "{name} arrived corrupted (its checksum differs) and was discarded; run the command again"
        ));
    }
    Ok(target)
}

async fn append(
    hub: &Hub,
    repo: &str,
    file: &RemoteFile,
    target: &Path,
    have: u64,
    bar: &ProgressBar,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut response =
        hub.fetch(repo, file).header(header::RANGE, format!("bytes={have}-")).send().await?.error_for_status()?;
    let mut out = OpenOptions::new().create(true).append(true).open(target)?;
    // A server that ignores the range starts again from the first byte.
    let mut position = if response.status() == StatusCode::PARTIAL_CONTENT { have } else { 0 };
    out.set_len(position)?;
    while let Some(chunk) = response.chunk().await?.filter(|_| position <= file.size) {
        out.write_all(&chunk)?;
        position += chunk.len() as u64;
        bar.set_position(position);
    }
    Ok(out.sync_all()?)
}

fn expected_hash(file: &RemoteFile) -> &str {
    file.lfs.as_ref().map_or(&file.oid, |large| &large.oid)
}

fn actual_hash(file: &RemoteFile, path: &Path) -> io::Result<String> {
    match file.lfs {
        Some(_) => hash(sha2::Sha256::new(), path),
        None => hash(sha1::Sha1::new_with_prefix(format!("blob {}\0", file.size)), path),
    }
}

fn hash(mut hasher: impl Digest, path: &Path) -> io::Result<String> {
    let (mut file, mut chunk) = (File::open(path)?, vec![0; 1 << 20]);
    while let count @ 1.. = file.read(&mut chunk)? {
        hasher.update(&chunk[..count]);
    }
    Ok(hex(&hasher.finalize()))
}
