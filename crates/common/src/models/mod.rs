//! Model files: their names, and getting, converting and removing them.

mod checkpoint;
mod download;
mod embedding;
pub mod engine;
mod error;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod ggml_whisper;
mod gguf_llama;
mod hub;
mod install;
mod progress;
mod quantize;
mod staging;

use std::path::PathBuf;

pub use error::ModelError;
pub use install::pull;
pub use stt_whisper::ModelFile as WhisperFile;

use crate::config::paths;

const WHISPER_SIZES: [&str; 11] = [
    "tiny",
    "tiny.en",
    "base",
    "base.en",
    "small",
    "small.en",
    "medium",
    "medium.en",
    "large-v2",
    "large-v3",
    "large-v3-turbo",
];

/// The LLMs known by name, best first.
const LLMS: [&str; 4] = ["qwen3-4b", FALLBACK_LLM, "smollm2-1.7b", "smollm2-360m"];

/// What setup gets where the best one cannot be had.
pub const FALLBACK_LLM: &str = "smollm3-3b";

/// The sentence-embedding model, which matches commands by their meaning.
pub const MEANING_MODEL: &str = "minilm";

/// A model, as a config or `sttctl model` names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub name: String,
    pub path: PathBuf,
    /// Where to get it, in order of preference. Empty for a file of the user's own.
    sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    /// A file that is installed as it is.
    File { repo: String, file: String },
    /// A repository with a Whisper checkpoint, or with a ready-made ggml file.
    Whisper { repo: String },
    /// A repository with a SmolLM2 or SmolLM3 checkpoint.
    SmolLm { repo: String },
    /// A repository with a BERT that embeds sentences.
    Embedding { repo: String },
}

impl Model {
    pub fn named(name: &str) -> Result<Self, ModelError> {
        let name = name.trim();
        let known = name.to_lowercase();
        let file = |repo: &str, file: &str| Source::File {
            repo: repo.into(),
            file: file.into(),
        };
        let managed = |name: &str, file: String, sources| Self {
            name: name.into(),
            path: paths::models_folder().join(file),
            sources,
        };
        if WHISPER_SIZES.contains(&known.as_str()) {
            let ready_made = file("ggerganov/whisper.cpp", &format!("ggml-{known}-q8_0.bin"));
            let checkpoint = Source::Whisper {
                repo: format!("openai/whisper-{known}"),
            };
            return Ok(managed(
                &known,
                format!("{known}.bin"),
                vec![ready_made, checkpoint],
            ));
        }
        if LLMS.contains(&known.as_str()) {
            let checkpoint = |name: &str| Source::SmolLm {
                repo: format!("HuggingFaceTB/{name}"),
            };
            let source = match known.as_str() {
                FALLBACK_LLM => checkpoint("SmolLM3-3B"),
                "smollm2-1.7b" => checkpoint("SmolLM2-1.7B-Instruct"),
                "smollm2-360m" => checkpoint("SmolLM2-360M-Instruct"),
                _ => file("Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf"),
            };
            return Ok(managed(&known, format!("{known}.gguf"), vec![source]));
        }
        if known == MEANING_MODEL {
            let repo = "sentence-transformers/all-MiniLM-L6-v2".into();
            let file = format!("{known}.safetensors");
            return Ok(managed(&known, file, vec![Source::Embedding { repo }]));
        }
        let path = paths::expand_home(name);
        let plain = |part: &&str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let parts: Vec<_> = name.split('/').collect();
        let on_hub = parts.iter().all(plain) && !path.is_file();
        let is_file_name = name.ends_with(".bin") || name.ends_with(".gguf");
        let stored = parts.join("--");
        match parts.as_slice() {
            [_, _] if on_hub && !is_file_name => Ok(managed(
                name,
                format!("{stored}.bin"),
                vec![Source::Whisper { repo: name.into() }],
            )),
            [owner, repo, rest @ ..] if on_hub && is_file_name && !rest.is_empty() => Ok(managed(
                name,
                stored,
                vec![file(&format!("{owner}/{repo}"), &rest.join("/"))],
            )),
            _ if parts.len() > 1 || is_file_name || path.is_file() => Ok(Self {
                name: name.into(),
                path,
                sources: Vec::new(),
            }),
            _ => Err(ModelError::UnknownName(name.into())),
        }
    }

    /// The best known LLM that is installed, or else the best one.
    pub fn default_llm() -> Result<Self, ModelError> {
        let installed = LLMS
            .iter()
            .flat_map(|name| Self::named(name))
            .find(|model| model.path.is_file());
        installed.map_or_else(|| Self::named(LLMS[0]), Ok)
    }

    /// The model's file, or what to do to get it.
    pub fn installed(self) -> Result<PathBuf, ModelError> {
        match (self.path.is_file(), self.sources.is_empty()) {
            (true, _) => Ok(self.path),
            (false, true) => Err(ModelError::NoFile(self.path)),
            (false, false) => Err(ModelError::NotPulled(self.name)),
        }
    }

    pub fn remove(&self) -> Result<(), String> {
        if self.sources.is_empty() {
            return Err(format!(
                "{} was not installed by sttctl; remove it yourself",
                self.path.display()
            ));
        }
        std::fs::remove_file(&self.path).map_err(|error| {
            format!(
                "cannot remove `{}`: {error}; see `sttctl model list`",
                self.name
            )
        })
    }
}

/// Every model in the models folder, by name.
pub fn list() -> Vec<Model> {
    let files = std::fs::read_dir(paths::models_folder())
        .into_iter()
        .flatten()
        .flatten();
    let mut models: Vec<_> = files
        .map(|entry| entry.path())
        .filter(|path| {
            path.is_file()
                && path
                    .extension()
                    .is_some_and(|end| end == "bin" || end == "gguf" || end == "safetensors")
        })
        .map(|path| {
            let spellings = [path.file_stem(), path.file_name()].into_iter().flatten();
            let found = spellings
                .flat_map(|name| Model::named(&name.to_string_lossy().replace("--", "/")))
                .find(|model| model.path == path);
            found.unwrap_or_else(|| Model {
                name: path.display().to_string(),
                path,
                sources: Vec::new(),
            })
        })
        .collect();
    models.sort_by(|a, b| a.name.cmp(&b.name));
    models
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_sizes_repositories_or_paths() {
        let file = |name| Model::named(name).unwrap().path;
        assert_eq!(file("Base"), paths::models_folder().join("base.bin"));
        assert_eq!(
            file("me/whisper-de"),
            paths::models_folder().join("me--whisper-de.bin")
        );
        assert_eq!(
            file("me/llm/q4.gguf"),
            paths::models_folder().join("me--llm--q4.gguf")
        );
        assert_eq!(file("~/m/x.bin"), paths::home().join("m/x.bin"));
        assert_eq!(file("../x"), PathBuf::from("../x"));
        assert!(
            Model::named("bsae")
                .unwrap_err()
                .to_string()
                .contains("tiny, ")
        );
    }
}
