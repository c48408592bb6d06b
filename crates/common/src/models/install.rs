//! `sttctl model pull`: download into a staging folder, convert if needed, then rename into place.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::download::download;
use super::hub::{Hub, RemoteFile};
use super::staging::Staging;
use super::{Model, Source, WhisperFile, embedding, ggml_whisper, gguf_llama};
use crate::text::printable;

type Converter = fn(&Checkpoint, &mut BufWriter<File>) -> io::Result<()>;

pub async fn pull(model: &Model) -> Result<(), String> {
    if model.sources.is_empty() {
        model.clone().installed()?;
        return Ok(());
    }
    let hub = Hub::from_env()?;
    let staging = Staging::claim(&model.path, &format!("`{}`", model.name))?;
    let unwritable = |error| staging.unwritable(&error);

    let mut refusal = String::new();
    for source in &model.sources {
        if !refusal.is_empty() {
            eprintln!(
                "{}\nTrying the original checkpoint instead.",
                printable(&refusal)
            );
        }
        match choose_files(&hub, source).await {
            Err(cause) => refusal = cause,
            Ok((repo, files, converter)) => {
                let built = build(&hub, repo, &files, converter, &staging.folder).await?;
                check_format(&built, &model.path)?;
                fs::rename(built, &model.path).map_err(unwritable)?;
                return fs::remove_dir_all(&staging.folder).map_err(unwritable);
            }
        }
    }
    // This removes the folder only if it is empty, so an earlier partial download stays.
    let _ = fs::remove_dir(&staging.folder);
    Err(refusal)
}

async fn choose_files<'a>(
    hub: &Hub,
    source: &'a Source,
) -> Result<(&'a str, Vec<RemoteFile>, Option<Converter>), String> {
    let (repo, converter): (_, Converter) = match source {
        Source::File { repo, file } => {
            let listed = hub
                .list(repo, file.rsplit_once('/').map_or("", |(folder, _)| folder))
                .await?;
            let found = listed.into_iter().find(|remote| remote.path == *file);
            return Ok((
                repo,
                vec![found.ok_or(format!("{repo} has no file {file}"))?],
                None,
            ));
        }
        Source::Whisper { repo } => (repo, ggml_whisper::convert),
        Source::SmolLm { repo } => (repo, gguf_llama::convert),
        Source::Embedding { repo } => (repo, embedding::convert),
    };
    let listed = hub.list(repo, "").await?;
    let named = |wanted: &dyn Fn(&str) -> bool| {
        listed
            .iter()
            .filter(|file| wanted(&file.path))
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut weights = named(&|path| path == "model.safetensors");
    if weights.is_empty() {
        weights = named(&|path| path.starts_with("model-0") && path.ends_with(".safetensors"));
    }
    if !weights.is_empty() {
        let mut files = named(&|path| {
            [
                "config.json",
                "vocab.json",
                "tokenizer.json",
                "tokenizer_config.json",
            ]
            .contains(&path)
        });
        files.extend(weights);
        return Ok((repo, files, Some(converter)));
    }
    let ready_made = named(&|path| path.contains("ggml") && path.ends_with(".bin"));
    if ready_made.len() == 1 {
        return Ok((repo, ready_made, None));
    }
    Err(format!(
        "{repo} has neither model.safetensors nor a single ggml file; name the file, \
         as {repo}/FILE.bin"
    ))
}

async fn build(
    hub: &Hub,
    repo: &str,
    files: &[RemoteFile],
    converter: Option<Converter>,
    staging: &Path,
) -> Result<PathBuf, String> {
    let mut downloaded = BTreeMap::new();
    for file in files {
        let path = download(file.wanted(), || hub.fetch(repo, file), staging).await?;
        downloaded.insert(file.path.clone(), path);
    }
    let Some(convert) = converter else {
        return downloaded
            .into_values()
            .next()
            .ok_or(format!("{repo} is empty"));
    };
    let target = staging.join("converted");
    let write = || {
        let mut out = BufWriter::new(File::create(&target)?);
        let mut checkpoint = Checkpoint::open(downloaded)?;
        checkpoint.show_progress(&format!("Converting {repo}"));
        convert(&checkpoint, &mut out)?;
        out.into_inner()?.sync_all()
    };
    write().map_err(|error| format!("cannot convert {repo}: {error}"))?;
    Ok(target)
}

fn check_format(built: &Path, target: &Path) -> Result<(), String> {
    if target.extension().is_some_and(|end| end == "safetensors") {
        let opened = stt_embedding::Model::open(built).map(drop);
        return opened.map_err(|error| format!("the model was not installed, since {error}"));
    }
    let is_llm = target.extension().is_some_and(|end| end == "gguf");
    let (expected, format) = if is_llm {
        (gguf_llama::MAGIC, "GGUF")
    } else {
        (WhisperFile::MAGIC, "ggml Whisper")
    };
    let mut magic = [0; 4];
    let read = File::open(built).and_then(|mut file| file.read_exact(&mut magic));
    if read.is_ok() && magic == *expected {
        return Ok(());
    }
    let _ = fs::remove_file(built);
    Err(format!(
        "the file is not a {format} model, so it was not installed; check the name"
    ))
}
