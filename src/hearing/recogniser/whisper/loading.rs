//! Loads the model on the best that there is: a GPU, our own kernels, or whisper.cpp on the CPU.

use std::io::{self, ErrorKind};

use stt_common::config;
use stt_common::models::Model;
use stt_whisper::{ModelFile, Vocabulary};

use super::decoder::Decoder;
use super::gpu::{self, Device};
use super::network::Network;
use super::whisper_cpp::WhisperCpp;

/// What `stt.threads = 0` takes at most.
const USUAL_THREADS: usize = 4;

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
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => unusable(),
        _ => format!("cannot load {}: {error}", path.display()),
    };
    let file = ModelFile::open(&path).map_err(failed)?;
    let vocabulary = Vocabulary::of(&file).map_err(failed)?;
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    let threads = cores.min(match settings.threads {
        0 => USUAL_THREADS,
        chosen => chosen,
    });
    let loaded = |network: Box<dyn Network>, how: &str, device: &Device| Loaded {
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
    if let Some(model) = stt_whisper::Model::load(file, threads).map_err(failed)? {
        return Ok(loaded(Box::new(model), "", &device));
    }
    let network = WhisperCpp::load(&path, false, threads).map_err(|_| unusable())?;
    Ok(loaded(Box::new(network), " of whisper.cpp", &device))
}
