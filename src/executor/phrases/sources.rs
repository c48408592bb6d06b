//! Reads the files of each language: the shipped ones, and those beside the user's config.

use std::path::{Path, PathBuf};

use stt_common::config::toml_file;

use super::file::{FORMAT, PhraseFile};
use crate::language;
use crate::language::replies::Catalogue;

pub fn parse_file(source: &str, origin: &Path) -> Result<PhraseFile, String> {
    // The version is read alone first, since a later format may have keys that this one lacks.
    let version = toml_file::parse::<toml::Table>(source, origin)?
        .get("version")
        .and_then(toml::Value::as_integer);
    match version {
        Some(later) if later > FORMAT.into() => Err(format!(
            "{} is from a later release (format {later})",
            origin.display()
        )),
        _ => PhraseFile::parse(source, origin),
    }
}

/// Empty for a language that is not shipped. What leads to a tool that `is_replaced` is left out,
/// since the tool of that name is the user's, with parameters and a purpose of its own.
pub fn shipped_file(code: &str, is_replaced: impl Fn(&str) -> bool) -> Result<PhraseFile, String> {
    let main_file = language::main_files()
        .iter()
        .find(|(known, _)| *known == code);
    let Some((_, table)) = main_file else {
        return Ok(PhraseFile::default());
    };
    let mut file: PhraseFile = table
        .clone()
        .try_into()
        .map_err(|error| format!("phrases/{code}.toml: {error}"))?;
    for (path, source) in language::family_files(code) {
        file.append(toml::from_str(source).map_err(|error| format!("{path}: {error}"))?);
    }
    if let Some(source) = language::meaning_file(code) {
        file.add_meanings(source)
            .map_err(|error| format!("phrases/meaning/{code}.toml: {error}"))?;
    }
    let is_kept = |tool: &Option<String>| !tool.as_deref().is_some_and(&is_replaced);
    file.phrase.retain(|phrase| is_kept(&phrase.tool));
    file.meanings.retain(|meaning| is_kept(&meaning.tool));
    Ok(file)
}

/// Each with its language.
pub fn user_files(folder: &Path) -> Result<Vec<(String, PhraseFile)>, String> {
    let read = |(language, path): (String, PathBuf)| {
        let source = toml_file::read(&path)?.unwrap_or_default();
        Ok((language, parse_file(&source, &path)?))
    };
    by_language(folder, "toml").into_iter().map(read).collect()
}

/// The shipped replies, under those in the user's folder.
pub fn replies(folder: &Path) -> Result<Catalogue, String> {
    let mut catalogue = Catalogue::shipped();
    for (language, path) in by_language(folder, "ftl") {
        let source = toml_file::read(&path)?.unwrap_or_default();
        let source = source.trim_start_matches('\u{feff}').to_owned();
        catalogue.add(&language, [(path.display().to_string(), source)])?;
    }
    Ok(catalogue)
}

/// The files with this extension, each named after its language.
fn by_language(folder: &Path, extension: &str) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case(extension))
    });
    paths.sort();
    let with_language = |path: PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        (stem.to_string_lossy().to_lowercase(), path)
    };
    paths.into_iter().map(with_language).collect()
}
