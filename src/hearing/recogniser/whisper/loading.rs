//! Loads the model on the best that there is: a GPU, our own kernels, or whisper.cpp on the CPU.

use std::path::Path;

use stt_common::config;
use stt_common::models::{self, Model};
use stt_whisper::Vocabulary;

use super::decoder::Decoder;
use super::gpu::{self, Device};
use super::network::Network;
use super::whisper_cpp::WhisperCpp;

/// What `stt.threads = 0` takes at most.
const MOST_THREADS: usize = 4;

pub struct Loaded {
    pub decoder: Decoder,
    /// For the health board.
    pub description: String,
}

pub fn load(settings: &config::Stt) -> Result<Loaded, String> {
    super::cpu::check()?;
    let path = Model::named(&settings.model)?.installed()?;
    let unusable = || {
        format!(
            "{} is not a whole ggml Whisper model; \
             get it again with `sttctl model pull --force`",
            path.display()
        )
    };
    // whisper.cpp aborts on some damaged files, and loads others with weights missing.
    models::verify_whisper(&path).map_err(|_| unusable())?;
    let vocabulary = Vocabulary::read(&path).map_err(|_| unusable())?;
    let threads = match settings.threads {
        0 => std::thread::available_parallelism()
            .map_or(2, usize::from)
            .min(MOST_THREADS),
        chosen => chosen,
    };
    let loaded = |network, how: &str, device: &Device| Loaded {
        decoder: Decoder::new(network, vocabulary),
        description: format!("{threads} threads{how}, on {device}"),
    };

    let mut device = gpu::device().clone();
    if let Device::Gpu(name) = &device {
        if let Ok(network) = WhisperCpp::load(&path, true, threads) {
            return Ok(loaded(Box::new(network), "", &device));
        }
        device = Device::CpuInstead(format!(
            "the model did not load on {name}; free some of its memory, or take a smaller model"
        ));
    }
    if matches!(device, Device::CpuInstead(_)) {
        tracing::warn!("whisper runs on {device}");
    }
    let (network, how) = on_cpu(&path, threads).ok_or_else(unusable)?;
    Ok(loaded(network, how, &device))
}

/// Also gives words for the description, if this is the slower way.
fn on_cpu(path: &Path, threads: usize) -> Option<(Box<dyn Network>, &'static str)> {
    Some(match stt_whisper::Model::open(path, threads).ok()? {
        Some(model) => (Box::new(model), ""),
        None => (
            Box::new(WhisperCpp::load(path, false, threads).ok()?),
            " of whisper.cpp",
        ),
    })
}
