//! A loaded model, and the policy for a piece: a short window first, a wider one if that went wrong.

use whisper_rs::{WhisperContext, WhisperContextParameters};

use super::Transcript;
use super::decoder::{Attempt, Decoder, Ending, Repetition};
use super::pieces::Piece;
use crate::audio::RATE;
use crate::config;
use crate::models::{self, Model};

/// Whisper's encoder has 50 positions a second, and 1500 in all.
pub const POSITION: usize = RATE / 50;
const FULL_WINDOW: usize = 1500;

/// The first and the second window: the positions added to the audio, and the fewest in all.
const WINDOWS: [(usize, usize); 2] = [(48, 128), (256, 512)];

/// Below this mean log-probability, whisper is guessing.
const UNSURE: f32 = -1.0;

/// What whisper writes for a cough or a creak, and under noise from the subtitles that it was trained on.
const STOCK_PHRASES: [&str; 13] = [
    "oh",
    "ah",
    "uh",
    "ugh",
    "hmm",
    "mm",
    "huh",
    "you",
    "thank you",
    "thanks for watching",
    "thank you for watching",
    "thank you very much",
    "bye",
];

pub struct Engine {
    decoder: Decoder,
}

/// `None` stands for `auto`.
pub fn language_id(language: &str) -> Result<Option<i32>, String> {
    let code = language.split(['-', '_']).next().unwrap_or_default();
    let known =
        || Some(code).filter(|code| code.chars().all(|c| c.is_ascii_alphabetic())).and_then(whisper_rs::get_lang_id);
    match code {
        "auto" => Ok(None),
        _ => known().map(Some).ok_or(format!(
            "stt.language: whisper does not know `{language}`; use `auto` or a code such as `en` or `de`"
        )),
    }
}

impl Engine {
    pub fn load(settings: &config::Stt) -> Result<Self, String> {
        let path = Model::named(&settings.model)?.installed()?;
        let unusable = || {
            format!(
                "{} is not a whole ggml Whisper model; get it again with `sttctl model pull --force`",
                path.display()
            )
        };
        // whisper.cpp aborts on some damaged files, and loads others with weights missing.
        models::verify_whisper(&path).map_err(|_| unusable())?;
        whisper_rs::install_logging_hooks();
        let mut parameters = WhisperContextParameters::default();
        // Flash attention is slower on a CPU, and in a short window it attends to stale padding.
        parameters.flash_attn(false);
        let context = WhisperContext::new_with_params(&path, parameters).map_err(|_| unusable())?;
        let threads = match settings.threads {
            0 => std::thread::available_parallelism().map_or(2, usize::from).min(4),
            chosen => chosen,
        };
        let mut decoder = Decoder::new(context, threads, language_id(&settings.language)?, &settings.vocabulary)
            .map_err(|_| unusable())?;
        // The first pass faults its buffers in, which should not fall on the first command.
        decoder
            .attempt(&Piece { samples: vec![0.0; RATE], speech_end: 0 }, 256, Repetition::Stop, &|| true)
            .map_err(|_| unusable())?;
        Ok(Self { decoder })
    }

    pub fn threads(&self) -> usize {
        self.decoder.threads
    }

    pub fn transcribe(&mut self, mut piece: Piece, abandoned: &dyn Fn() -> bool) -> Result<Transcript, String> {
        let peak = piece.samples.iter().fold(1e-4, |peak: f32, sample| peak.max(sample.abs()));
        piece.samples.iter_mut().for_each(|sample| *sample *= 0.5 / peak);
        let mut transcript = Transcript::default();
        loop {
            let attempt = self.best_attempt(&piece, abandoned).map_err(|error| format!("whisper failed: {error}"))?;
            if is_speech(&attempt) {
                transcript.append(Transcript { text: attempt.text, language: attempt.language });
            }
            match attempt.ending {
                Ending::Early(reached) if (RATE / 2..piece.speech_end).contains(&reached) && !abandoned() => {
                    piece.samples.drain(..reached);
                    piece.speech_end -= reached;
                }
                _ => return Ok(transcript),
            }
        }
    }

    fn best_attempt(
        &mut self,
        piece: &Piece,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Attempt, whisper_rs::WhisperError> {
        let filled = piece.samples.len().div_ceil(POSITION);
        // The matrix kernels work in tiles of eight.
        let [short, wide] =
            WINDOWS.map(|(added, fewest)| (filled + added).max(fewest).next_multiple_of(8).min(FULL_WINDOW));
        let first = self.decoder.attempt(piece, short, Repetition::Stop, abandoned)?;
        if (first.ending == Ending::Complete && first.confidence > UNSURE) || abandoned() {
            return Ok(first);
        }
        tracing::debug!("decoding again: {:?} at confidence {:.2}", first.ending, first.confidence);
        self.decoder.attempt(piece, wide, Repetition::Allow, abandoned)
    }
}

/// The probability of no speech is high for many a lone word too, so it only counts with other signs.
fn is_speech(attempt: &Attempt) -> bool {
    let words = attempt.text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let is_stock = STOCK_PHRASES.contains(&words.as_str()) && attempt.no_speech > 0.2;
    let is_guess = attempt.no_speech > 0.6 && attempt.confidence < UNSURE;
    !(words.is_empty() || is_stock || is_guess)
}
