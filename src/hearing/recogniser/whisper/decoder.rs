//! One greedy pass of whisper over a piece.
//!
//! The token loop is ours, not whisper.cpp's. That lets it stop a repetition as it starts, stop
//! when cancelled, and read the language and the no-speech probability from the same encoder pass.

use std::collections::VecDeque;

use stt_common::config;
use stt_whisper::{Distribution, Token, Vocabulary};

use super::lookahead::{self, MOST_GUESSES};
use super::network::{Network, NetworkError};
use super::sampling;
use crate::audio::RATE;
use crate::hearing::piece::Piece;
use crate::hearing::recogniser::languages;

/// The samples in one of the encoder's positions.
pub const POSITION: usize = RATE / 50;

const ENGLISH: i32 = 0;

/// The tokens that are used of a vocabulary, and of a prompt.
const MAX_HINT: usize = 128;

/// In log-probability: how much likelier another language must be to count as a change.
const LANGUAGE_CHANGE_MARGIN: f32 = 3.0;

/// How long a prompt is said to have taken, in timestamp tokens. Any length will do.
const PROMPT_SPAN: Token = 500;

/// Decoding ends at a timestamp this close to the end of the speech, counted in timestamp tokens.
/// Decoding on past the speech is what starts most repetitions.
const NEAR_THE_END: Token = 15;

/// Text that ends more than this many timestamp tokens before the speech does has ended early.
const FAR_FROM_THE_END: Token = 75;

/// Below this mean log-probability, whisper is guessing.
pub const UNSURE: f32 = -1.0;

#[derive(Debug, PartialEq)]
pub enum Ending {
    Complete,
    /// It began to repeat itself, or said more than fits the time.
    Looped,
    /// It stopped at this sample, well before the speech did.
    Early(usize),
    /// It described a sound, as in "[Music]".
    Caption,
}

/// The log-probabilities of a text.
pub struct Likelihood {
    pub as_beginning: f32,
    pub as_whole: f32,
}

/// What to make of words that repeat. It is nearly always a loop, but people do say things twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Repetition {
    Stop,
    /// Goes on, until it has said more than fits the time.
    Allow,
    /// Only one sentence is expected, so whatever follows it is a repetition.
    AfterSentence,
}

#[derive(Debug)]
pub struct Attempt {
    pub text: String,
    pub language: String,
    pub ending: Ending,
    /// The mean log-probability of the text's tokens, other than punctuation.
    pub confidence: f32,
}

impl Attempt {
    pub fn is_reliable(&self) -> bool {
        self.ending == Ending::Complete && self.confidence > UNSURE
    }
}

pub struct Decoder {
    pub network: Box<dyn Network>,
    pub vocabulary: Vocabulary,
    /// Its languages and vocabulary count.
    pub settings: config::Stt,
    /// Tokens that open a caption.
    caption_marks: Vec<Token>,
    /// Tokens that the decoder has been given in this attempt.
    fed: usize,
    /// The latest reading of this speech, to guess from.
    expected: Vec<Token>,
    /// Guesses at the tokens after those that were fed, each with the logits that would follow it.
    ahead: VecDeque<(Token, Vec<f32>)>,
}

impl Decoder {
    pub fn new(network: Box<dyn Network>, vocabulary: Vocabulary) -> Self {
        let opens_caption = |&token: &Token| sampling::opens_caption(vocabulary.spelling(token));
        Self {
            caption_marks: (0..vocabulary.end_of_text).filter(opens_caption).collect(),
            network,
            vocabulary,
            settings: config::Stt::default(),
            fed: 0,
            expected: Vec::new(),
            ahead: VecDeque::new(),
        }
    }

    /// What the next piece may well begin with. That saves time, and changes no result.
    pub fn expect(&mut self, text: &str) {
        self.expected = self.tokens_of(format!(" {text}").trim_end());
    }

    /// `window` is the number of encoder positions, at least those that the piece fills.
    pub fn attempt(
        &mut self,
        piece: &Piece,
        window: usize,
        repetition: Repetition,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Attempt, NetworkError> {
        self.network.encode(&piece.samples, window, abandoned)?;
        self.decode(piece, "", repetition, abandoned)
    }

    /// Reads the piece of the last attempt again, which costs no encoder pass. Whisper takes
    /// `prompt` for what was said just before.
    pub fn decode(
        &mut self,
        piece: &Piece,
        prompt: &str,
        repetition: Repetition,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Attempt, NetworkError> {
        self.write(piece, prompt, &[], repetition, abandoned)
    }

    /// Reads the piece of the last attempt again, as a text that begins with these words.
    pub fn decode_as_beginning_with(
        &mut self,
        piece: &Piece,
        words: &str,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Attempt, NetworkError> {
        let given = self.tokens_of(&format!(" {words}"));
        self.write(piece, "", &given, Repetition::Stop, abandoned)
    }

    /// The text begins with the `given` tokens, whatever whisper would have written there.
    fn write(
        &mut self,
        piece: &Piece,
        prompt: &str,
        given: &[Token],
        repetition: Repetition,
        abandoned: &dyn Fn() -> bool,
    ) -> Result<Attempt, NetworkError> {
        let expected = std::mem::take(&mut self.expected);
        let (language, mut next) = self.begin(piece, prompt, &expected)?;
        if !given.is_empty() {
            next = self.feed(given)?;
        }
        let end_of_text = self.vocabulary.end_of_text;
        let first_timestamp = self.vocabulary.first_timestamp;
        let timestamps_end = first_timestamp + Vocabulary::TIMESTAMPS;
        let sample_at = |timestamp: Token| (timestamp - first_timestamp) as usize * POSITION;
        let speech_end = first_timestamp + (piece.speech_end / POSITION) as Token;
        let context_size = self.network.text_positions();
        let most_for_duration = piece.samples.len() * 12 / RATE + 12;
        let max_tokens = most_for_duration.min(context_size - self.fed - 8);

        // Whisper writes segments: a timestamp, some text, and a closing timestamp.
        let mut tokens = given.to_vec();
        let mut scores = Vec::new();
        let mut timestamp = first_timestamp;
        let mut segment_has_text = !given.is_empty();
        let mut tokens_before_segment = 0;
        let mut loop_start = None;
        let mut ending = loop {
            if tokens.len() >= max_tokens || self.fed + 4 >= context_size || abandoned() {
                break Ending::Looped;
            }
            if tokens.is_empty() && self.caption_marks.contains(&next.best(0..end_of_text, &[])) {
                break Ending::Caption;
            }
            let token = next.best(0..end_of_text, &self.caption_marks);
            let score = next.log_probability(token);
            if segment_has_text && next.log_probability(end_of_text) > score {
                break Ending::Complete;
            }

            // The segment closes when all later timestamps together are likelier than more text.
            let closing_times = timestamp + 1..timestamps_end;
            if segment_has_text && next.mass(closing_times.clone()).ln() > score {
                timestamp = next.best(closing_times, &[]);
                if timestamp + NEAR_THE_END >= speech_end {
                    break Ending::Complete;
                }
                let after = self.feed(&[timestamp])?;
                let opening_times = timestamp..timestamps_end;
                if after.log_probability(end_of_text) > after.mass(opening_times.clone()).ln() {
                    if timestamp + FAR_FROM_THE_END >= speech_end {
                        break Ending::Complete;
                    }
                    break Ending::Early(sample_at(timestamp));
                }
                timestamp = after.best(opening_times, &[]);
                next = self.feed_guessing(&[timestamp], lookahead::guesses(&expected, &tokens))?;
                segment_has_text = false;
                tokens_before_segment = tokens.len();
                continue;
            }

            tokens.push(token);
            let bytes = self.vocabulary.spelling(token);
            if !bytes.iter().all(u8::is_ascii_punctuation) {
                scores.push(score);
            }
            if repetition == Repetition::AfterSentence
                && sampling::ends_sentence(&self.text_of(&tokens))
            {
                break Ending::Complete;
            }
            if loop_start.is_none() {
                loop_start = sampling::loop_start(&tokens);
            }
            if loop_start.is_some() && repetition != Repetition::Allow {
                break Ending::Looped;
            }
            next = self.feed_guessing(&[token], lookahead::guesses(&expected, &tokens))?;
            segment_has_text = true;
        };

        if ending == Ending::Looped {
            let good_tokens = loop_start.unwrap_or(tokens.len());
            if (1..=good_tokens).contains(&tokens_before_segment) {
                // The earlier segments are good, so the audio after them can be decoded afresh.
                ending = Ending::Early(sample_at(timestamp));
                tokens.truncate(tokens_before_segment);
            } else {
                tokens.truncate(good_tokens);
            }
        }

        let language = whisper_rs::get_lang_str(language).unwrap_or_default();
        let text = self.text_of(&tokens);
        self.expected = tokens;
        Ok(Attempt {
            text,
            language: language.to_owned(),
            ending,
            confidence: scores.iter().sum::<f32>() / scores.len().max(1) as f32,
        })
    }

    /// How likely the piece of the last attempt is to be each of these texts.
    pub fn likelihoods(
        &mut self,
        piece: &Piece,
        prompt: &str,
        texts: &[&str],
    ) -> Result<Vec<Likelihood>, NetworkError> {
        let (_, first) = self.begin(piece, prompt, &[])?;
        let after_prompt = self.fed;
        let first_timestamp = self.vocabulary.first_timestamp;
        let mut endings = vec![self.vocabulary.end_of_text];
        for mark in [".", "?", "!"] {
            endings.extend(self.tokens_of(mark));
        }
        let mut scores = Vec::new();
        for text in texts {
            self.rewind(after_prompt);
            let mut score = 0.0;
            let mut next = first.clone();
            let tokens = self.tokens_of(&format!(" {text}"));
            for (place, &token) in tokens.iter().enumerate() {
                score += next.log_probability(token);
                next = self.feed_guessing(&[token], &tokens[place + 1..])?;
            }
            let by_mark: f32 = endings
                .iter()
                .map(|&token| next.log_probability(token).exp())
                .sum();
            let by_time = next.mass(first_timestamp..first_timestamp + Vocabulary::TIMESTAMPS);
            scores.push(Likelihood {
                as_beginning: score,
                as_whole: score + (by_mark + by_time).ln(),
            });
        }
        Ok(scores)
    }

    fn text_of(&self, tokens: &[Token]) -> String {
        // A character may span tokens, so the bytes are joined first.
        let mut bytes = Vec::new();
        for &token in tokens {
            bytes.extend_from_slice(self.vocabulary.spelling(token));
        }
        let text = String::from_utf8_lossy(&bytes).replace('\u{fffd}', "");
        text.trim().to_owned()
    }

    /// The probability that the last piece held no speech.
    pub fn no_speech(&mut self) -> Result<f32, NetworkError> {
        let token = self.vocabulary.no_speech;
        Ok(self.first_distribution()?.log_probability(token).exp())
    }

    fn first_distribution(&mut self) -> Result<Distribution, NetworkError> {
        self.rewind(0);
        self.feed(&[self.vocabulary.start])
    }

    /// A short piece says little about its language, so that of the speech before it is favoured.
    fn choose_language(&mut self, piece: &Piece) -> Result<i32, NetworkError> {
        let id = |tag: &String| languages::id(tag).ok().flatten();
        let allowed = languages::allowed(&self.settings.language, piece);
        let first_token = self.vocabulary.languages.start;
        let candidates: Vec<_> = match allowed {
            _ if !self.vocabulary.is_multilingual => vec![ENGLISH],
            [] => (0..self.vocabulary.languages.end - first_token).collect(),
            tags => tags.iter().filter_map(id).collect(),
        };
        if let [only] = candidates[..] {
            return Ok(only);
        }
        let earlier = Some(&piece.earlier)
            .filter(|code| !code.is_empty())
            .and_then(id);
        let first = self.first_distribution()?;
        let score = |&language: &i32| {
            let favour = if Some(language) == earlier {
                LANGUAGE_CHANGE_MARGIN
            } else {
                0.0
            };
            first.log_probability(first_token + language) + favour
        };
        let best = candidates
            .into_iter()
            .max_by(|a, b| score(a).total_cmp(&score(b)));
        Ok(best.unwrap_or(ENGLISH))
    }

    /// Feeds the prompt, and returns the language and the belief about the first token.
    fn begin(
        &mut self,
        piece: &Piece,
        before: &str,
        guesses: &[Token],
    ) -> Result<(i32, Distribution), NetworkError> {
        let language = self.choose_language(piece)?;
        let mut prompt = self.hint(
            piece,
            whisper_rs::get_lang_str(language).unwrap_or_default(),
        );
        prompt.extend(self.tokens_of(before));
        if !prompt.is_empty() {
            // After a prompt without timestamps, whisper writes none either. In a short window it
            // then misses the end of the speech, and starts again.
            prompt.insert(0, self.vocabulary.first_timestamp);
            prompt.push(self.vocabulary.first_timestamp + PROMPT_SPAN);
            prompt.insert(0, self.vocabulary.previous);
        }
        prompt.push(self.vocabulary.start);
        if self.vocabulary.is_multilingual {
            prompt.extend([
                self.vocabulary.languages.start + language,
                self.vocabulary.transcribe,
            ]);
        }
        // With timestamps, a short window loops far less often.
        prompt.push(self.vocabulary.first_timestamp);
        self.rewind(0);
        Ok((language, self.feed_guessing(&prompt, guesses)?))
    }

    /// Text for whisper to take as what came just before.
    fn hint(&self, piece: &Piece, code: &str) -> Vec<Token> {
        let words = languages::hints(&self.settings, piece, code);
        let mut tokens = Vec::new();
        if !words.is_empty() {
            tokens = self.tokens_of(&format!(" {}.", words.join(", ")));
        }
        if let Some(example) = piece.dictation_example(code) {
            tokens.extend(self.tokens_of(&format!(" {example}")));
        }
        tokens
    }

    fn tokens_of(&self, text: &str) -> Vec<Token> {
        let mut tokens = self.vocabulary.tokens(text);
        tokens.truncate(MAX_HINT);
        tokens
    }

    /// Returns the belief about what follows.
    fn feed(&mut self, tokens: &[Token]) -> Result<Distribution, NetworkError> {
        self.feed_guessing(tokens, &[])
    }

    /// `guesses` are the tokens that may be fed next.
    fn feed_guessing(
        &mut self,
        tokens: &[Token],
        guesses: &[Token],
    ) -> Result<Distribution, NetworkError> {
        let logits = match self.ahead.pop_front() {
            Some((guess, logits)) if tokens == [guess] => logits,
            _ => {
                let guesses = &guesses[..guesses.len().min(MOST_GUESSES)];
                let mut all = self.network.decode(tokens, guesses, self.fed)?.into_iter();
                let logits = all.next().ok_or(NetworkError::Tokens)?;
                self.ahead = guesses.iter().copied().zip(all).collect();
                logits
            }
        };
        self.fed += tokens.len();
        Ok(Distribution::new(logits))
    }

    /// Forgets all but the first `kept` tokens.
    fn rewind(&mut self, kept: usize) {
        self.fed = kept;
        self.ahead.clear();
    }
}
