//! whisper.cpp runs the model on a GPU, on other CPUs, and at any precision but 8 bits.

use std::path::Path;
use std::time::{Duration, Instant};

use stt_whisper::Token;
use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperError,
    WhisperState,
};

use super::network::{Network, NetworkError};
use super::threads::{Threads, free_cores};

pub struct WhisperCpp {
    context: WhisperContext,
    state: WhisperState,
    threads: Threads,
    /// What the last encoder pass took for one position.
    encoding: Duration,
}

impl WhisperCpp {
    pub fn load(path: &Path, on_gpu: bool, threads: usize) -> Result<Self, WhisperError> {
        let mut parameters = WhisperContextParameters::default();
        parameters.use_gpu(on_gpu);
        // Flash attention is slower on a CPU, and in a short window it attends to stale padding.
        parameters.flash_attn(false);
        let context = WhisperContext::new_with_params(path, parameters)?;
        Ok(Self {
            state: context.create_state()?,
            context,
            threads: Threads::new(threads),
            encoding: Duration::ZERO,
        })
    }
}

impl Network for WhisperCpp {
    fn encode(
        &mut self,
        samples: &[f32],
        window: usize,
        _: &dyn Fn() -> bool,
    ) -> Result<(), NetworkError> {
        // Only `full` can set the window. Asked for 100 ms, it does that, makes the spectrogram
        // of all the samples, and returns without running the model.
        self.threads.look_at_the_load(Instant::now(), free_cores);
        let threads = self.threads.count(Instant::now());
        let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        parameters.set_duration_ms(100);
        parameters.set_audio_ctx(window as i32);
        parameters.set_n_threads(threads as i32);
        parameters.set_temperature_inc(0.0);
        self.state.full(parameters, samples)?;
        let begun = Instant::now();
        self.state.encode(0, threads)?;
        self.encoding = begun.elapsed() / window as u32;
        Ok(())
    }

    fn decode(
        &mut self,
        tokens: &[Token],
        _: &[Token],
        kept: usize,
    ) -> Result<Vec<Vec<f32>>, NetworkError> {
        // Logits can be read only for the first token of a batch, so the last goes in alone, and
        // guesses would save nothing.
        let (&last, before) = tokens.split_last().ok_or(NetworkError::Tokens)?;
        let threads = self.threads.count(Instant::now());
        if !before.is_empty() {
            self.state.decode(before, kept, threads)?;
        }
        let begun = Instant::now();
        self.state.decode(&[last], kept + before.len(), threads)?;
        self.threads.token_took(begun.elapsed(), Instant::now());
        Ok(vec![self.state.get_logits()?.to_vec()])
    }

    fn text_positions(&self) -> usize {
        self.context.n_text_ctx() as usize
    }

    fn time_to_stop(&self) -> Duration {
        self.encoding
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use stt_common::models;
    use stt_whisper::{Distribution, Model, ModelFile, Vocabulary};

    use super::super::engine::sample_audio;
    use super::*;

    fn base() -> std::path::PathBuf {
        models::Model::named("base").unwrap().installed().unwrap()
    }

    fn vocabulary() -> Vocabulary {
        Vocabulary::of(&ModelFile::open(&base()).unwrap()).unwrap()
    }

    fn load(path: &Path) -> std::io::Result<Option<Model>> {
        Model::load(ModelFile::open(path)?, 2)
    }

    #[test]
    fn with_the_model_our_kernels_give_the_odds_that_whisper_cpp_gives() {
        let words = vocabulary();
        let opening = [
            words.start,
            words.languages.start,
            words.transcribe,
            words.first_timestamp,
        ];
        let (said, other) = (
            words.tokens(" Set a timer for five minutes."),
            words.tokens(" Let us"),
        );
        let odds = |network: &mut dyn Network| {
            let mut odds = Vec::new();
            // A narrower window follows a wider one, and must find nothing left of it.
            for window in [208, 128] {
                network
                    .encode(&sample_audio().unwrap(), window, &|| false)
                    .unwrap();
                odds.extend(network.decode(&opening[..1], &[], 0).unwrap());
                odds.extend(
                    network
                        .decode(&[&opening[..], &other].concat(), &[], 0)
                        .unwrap(),
                );
                for (kept, &token) in (opening.len()..).zip(&said) {
                    odds.extend(network.decode(&[token], &[], kept).unwrap());
                }
            }
            odds.into_iter().map(Distribution::new)
        };
        let ours = odds(&mut load(&base()).unwrap().unwrap());
        let theirs = odds(&mut WhisperCpp::load(&base(), false, 2).unwrap());
        for (step, (ours, theirs)) in ours.zip(theirs).enumerate() {
            let tokens = 0..words.first_timestamp + Vocabulary::TIMESTAMPS;
            let gap = |token| (ours.mass(token..token + 1) - theirs.mass(token..token + 1)).abs();
            let misplaced = tokens.map(gap).sum::<f32>() / 2.0;
            assert!(
                misplaced < 0.1,
                "{misplaced} of the probability differs at step {step}"
            );
        }
    }

    #[test]
    fn with_the_model_our_tokens_are_those_of_whisper_cpp() {
        let ours = vocabulary();
        let theirs = WhisperCpp::load(&base(), false, 1).unwrap().context;
        for text in [
            " It's 12:30,  isn't it?",
            " Grüße, Kubernetes!",
            " 这段话用简体中文写。",
        ] {
            assert_eq!(
                ours.tokens(text),
                theirs.tokenize(text, 99).unwrap(),
                "{text}"
            );
        }
        assert_eq!(
            [
                ours.end_of_text,
                ours.start,
                ours.transcribe,
                ours.previous,
                ours.no_speech,
                ours.first_timestamp
            ],
            [
                theirs.token_eot(),
                theirs.token_sot(),
                theirs.token_transcribe(),
                theirs.token_prev(),
                theirs.token_nosp(),
                theirs.token_beg()
            ]
        );
        assert_eq!(
            ours.languages,
            theirs.token_lang(0)..theirs.token_translate()
        );
    }

    #[test]
    fn with_the_model_our_encoder_stops_when_told_and_leaves_nothing_to_decode() {
        let start = vocabulary().start;
        let mut model = load(&base()).unwrap().unwrap();
        assert!(model.encode(&[], 16, &|| false));
        assert!(model.decode(&[start], &[], 0).is_some());
        for (tokens, kept) in [
            (vec![], 0),
            (vec![-1], 0),
            (vec![60_000], 0),
            (vec![start], 2),
            (vec![start; 449], 0),
        ] {
            assert!(model.decode(&tokens, &[], kept).is_none());
        }
        assert_eq!(
            model.decode(&[start; 446], &[start; 5], 0).unwrap().len(),
            3
        );
        assert!(!model.encode(&sample_audio().unwrap(), 128, &|| true));
        assert!(model.decode(&[start], &[], 0).is_none());
    }

    #[test]
    fn with_the_model_a_wrong_size_in_the_header_is_no_panic_for_our_loader() {
        use std::os::unix::fs::FileExt;

        let copy = tempfile::NamedTempFile::new().unwrap();
        let whole = std::fs::read(base()).unwrap();
        std::fs::write(&copy, &whole).unwrap();
        // These are all the numbers between the magic one and the mel filters.
        for field in 1..=13 {
            let at = field * 4;
            for size in [0, 1, 99_999, u32::MAX] {
                copy.as_file()
                    .write_all_at(&size.to_le_bytes(), at as u64)
                    .unwrap();
                assert!(
                    !matches!(load(copy.path()), Ok(Some(_))),
                    "{size} in field {field}"
                );
            }
            copy.as_file()
                .write_all_at(&whole[at..at + 4], at as u64)
                .unwrap();
        }
        copy.as_file().set_len(whole.len() as u64 - 1).unwrap();
        assert!(load(copy.path()).is_err());
    }
}
