//! Transcribes the microphone while it records, so that the text is ready when the recording ends.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use stt_protocol::{ErrorCode, Failure};
use tokio_util::sync::CancellationToken;

use super::endpointing::ending::{self, Ending};
use super::endpointing::{Planner, Step};
use super::piece::Piece;
use super::recogniser::{Decoding, Recogniser};
use super::transcript::Transcript;
use super::wake::Phrase;
use super::{Advice, Guide};
use crate::audio;
use crate::turn::{Hearing, Opening};

/// How much longer a pause may get while its words are still being decoded.
const SLOW_DECODE: Duration = Duration::from_secs(1);

pub enum News {
    /// All that has been heard so far. Its end may yet change.
    Partial(Transcript),
    /// The speaker has paused.
    Pause,
    /// The speaker has not begun. It is told again every second.
    Silence,
}

pub struct Settings {
    pub tail: Duration,
    pub pause: Duration,
    pub decode_ahead: bool,
    /// For a hands-free recording.
    pub wake: Option<(Phrase, Opening)>,
    /// For a command.
    pub guide: Option<Arc<dyn Guide>>,
}

impl Settings {
    /// What was said, without the wake phrase. The text is empty if the recording should begin with
    /// the phrase and does not, because then the assistant was woken by mistake.
    fn command(&self, mut heard: Transcript) -> Transcript {
        let Some((phrase, opening)) = &self.wake else {
            return heard;
        };
        let expects_phrase = *opening == Opening::Phrase;
        match phrase.at_start(&heard.text) {
            Some(found) if expects_phrase || found.is_same() => heard.text = found.rest.to_owned(),
            None if expects_phrase => heard.text.clear(),
            _ => {}
        }
        heard
    }

    /// The wake phrase, if the recording begins with it. Given as a hint, whisper would take it
    /// as said already, and often leave it out.
    fn opening_phrase(&self) -> Option<String> {
        match &self.wake {
            Some((phrase, Opening::Phrase)) => Some(phrase.text.clone()),
            _ => None,
        }
    }
}

/// The guide judges the command alone, without the wake phrase before it.
impl Guide for Settings {
    fn advise(&self, plain: &Transcript) -> Option<Advice> {
        let command = self.command(plain.clone());
        let mut advice = self.guide.as_ref()?.advise(&command)?;
        if let Advice::Choices(choices) = &mut advice {
            let wake_phrase = plain.text.strip_suffix(&command.text)?;
            for choice in choices {
                choice.insert_str(0, wake_phrase);
            }
        }
        Some(advice)
    }

    fn prefers(&self, steered: &str, plain: &Transcript) -> bool {
        let steered = self.command(Transcript {
            text: steered.to_owned(),
            language: plain.language.clone(),
        });
        let prefers =
            |guide: &Arc<dyn Guide>| guide.prefers(&steered.text, &self.command(plain.clone()));
        self.guide.as_ref().is_some_and(prefers)
    }
}

enum Part {
    Decoding(Decoding),
    Done(Result<Transcript, String>),
}

#[derive(Default)]
struct Parts {
    heard: Transcript,
    /// A failed piece does not stop the others, so that as little as possible is lost.
    fault: Option<Failure>,
    /// Final pieces that are not yet part of `heard`.
    settled: VecDeque<Part>,
    draft: Option<Part>,
    /// Kept for a second try, should the draft fail.
    draft_audio: Piece,
    /// The text of the last draft that was finished.
    drafted: String,
    /// An earlier draft, and its audio.
    shelved: Option<(Part, Piece)>,
}

impl Parts {
    fn take_step(&mut self, step: Step, recogniser: &dyn Recogniser, settings: &Arc<Settings>) {
        let draft = self.draft.take();
        if let Some(Part::Done(Ok(finished))) = &draft {
            self.drafted.clone_from(&finished.text);
        }
        let is_first = self.heard.text.is_empty() && self.settled.is_empty();
        let guide: Arc<dyn Guide> = settings.clone();
        let decode = |piece| {
            Part::Decoding(recogniser.decode(Piece {
                earlier: self.heard.language.clone(),
                drafted: self.drafted.clone(),
                wake_phrase: settings.opening_phrase().filter(|_| is_first),
                guide: is_first.then_some(guide),
                ..piece
            }))
        };
        match step {
            Step::Draft(piece) => {
                self.draft_audio = piece.clone();
                self.draft = Some(decode(piece));
            }
            Step::KeepDraft if matches!(draft, Some(Part::Done(Err(_)))) => {
                let piece = std::mem::take(&mut self.draft_audio);
                self.settled.push_back(decode(piece));
            }
            Step::KeepDraft => self.settled.extend(draft),
            Step::Shelve => {
                self.shelved = draft.map(|draft| (draft, std::mem::take(&mut self.draft_audio)))
            }
            Step::KeepShelved => match self.shelved.take() {
                Some((Part::Done(Err(_)), piece)) => self.settled.push_back(decode(piece)),
                shelved => self.settled.extend(shelved.map(|(part, _)| part)),
            },
            Step::Settle(piece) => self.settled.push_back(decode(piece)),
        }
        self.gather();
    }

    /// Moves finished parts into `heard`, in the order in which they were spoken.
    fn gather(&mut self) {
        while let Some(Part::Done(done)) = self
            .settled
            .pop_front_if(|part| matches!(part, Part::Done(_)))
        {
            match done {
                Ok(transcript) => self.heard.append(transcript),
                Err(cause) => self.fault = Some(Failure::new(ErrorCode::SttError, cause)),
            }
        }
    }

    fn is_decoding(&self) -> bool {
        !self.settled.is_empty() || matches!(self.draft, Some(Part::Decoding(_)))
    }

    fn has_failed(&self) -> bool {
        self.fault.is_some() || matches!(self.draft, Some(Part::Done(Err(_))))
    }

    /// Waits for the oldest decode. `None` if there is none.
    async fn advance(&mut self) -> Option<()> {
        let part = self.settled.front_mut().or(self.draft.as_mut())?;
        let Part::Decoding(decoding) = part else {
            return None;
        };
        *part = Part::Done(decoding.await);
        self.gather();
        Some(())
    }

    fn so_far(&self) -> Transcript {
        let mut all = self.heard.clone();
        if let Some(Part::Done(Ok(draft))) = &self.draft {
            all.append(draft.clone());
        }
        all
    }
}

/// Listens until `stop` and the end of the last word, or until the microphone fails.
pub async fn listen<F: Future<Output = ()>>(
    recogniser: &dyn Recogniser,
    stream: audio::Stream,
    stop: CancellationToken,
    settings: Settings,
    mut tap: impl FnMut(&[f32]),
    tell: impl Fn(News) -> F,
) -> Hearing {
    let settings = Arc::new(settings);
    let mut planner = Planner::default();
    let mut parts = Parts::default();
    let mut stream = Some(stream);
    planner.drafts_without_pause = settings.wake.is_some();
    let mut fault = None;
    let mut last_partial = String::new();
    let mut paused = false;
    let mut ending = Ending::default();
    // These count samples.
    let mut silence_told = 0;
    let mut recorded = 0;
    let mut sent_to_decode = 0;
    while stream.is_some() || !parts.settled.is_empty() {
        let next_chunk = OptionFuture::from(stream.as_mut().map(audio::Stream::recv));
        tokio::select! {
            biased;
            Some(chunk) = next_chunk => match chunk {
                Some(Ok(samples)) => {
                    tap(&samples);
                    planner.push(&samples);
                    recorded += samples.len();
                }
                Some(Err(cause)) => fault = Some(Failure::new(ErrorCode::AudioError, cause)),
                None => stream = None,
            },
            () = stop.cancelled(), if !planner.is_released() => planner.release(),
            Some(()) = parts.advance() => {
                let so_far = settings.command(parts.so_far());
                if !parts.is_decoding() {
                    ending.drafted(&so_far.text, sent_to_decode);
                }
                let is_new = !so_far.text.is_empty() && so_far.text != last_partial;
                if is_new && !planner.is_released() {
                    last_partial.clone_from(&so_far.text);
                    tell(News::Partial(so_far)).await;
                }
            }
        }
        if planner.is_over(settings.tail) {
            stream = None;
        }
        let draft_after = if settings.decode_ahead || settings.wake.is_some() {
            Some(recogniser.pause_worth_a_draft(planner.cutter.frames().len()))
        } else {
            None
        };
        while let Some(step) = planner.next_step(stream.is_none(), draft_after) {
            sent_to_decode = recorded;
            parts.take_step(step, recogniser, &settings);
        }
        let sound = &planner.endpointer;
        let has_ended = match draft_after.filter(|_| !parts.has_failed()) {
            None => ending::by_sound_alone(sound, settings.pause),
            Some(_) if parts.is_decoding() => {
                ending::by_sound_alone(sound, settings.pause + SLOW_DECODE)
            }
            Some(draft_after) => ending.has_come(sound, recorded, settings.pause.max(draft_after)),
        };
        let has_begun = match draft_after {
            Some(_) => parts.is_decoding() || parts.has_failed() || ending.has_words(),
            None => sound.heard_speech(),
        };
        if has_ended && has_begun && !paused {
            tell(News::Pause).await;
        } else if has_ended && !has_begun && recorded >= silence_told + audio::RATE {
            silence_told = recorded;
            tell(News::Silence).await;
        }
        paused = has_ended && has_begun;
    }
    // A room may well be silent after a bare wake phrase.
    let had_sound = planner.cutter.heard_any_sound() || settings.wake.is_some();
    settings
        .command(parts.heard)
        .concluded(fault.or(parts.fault), had_sound)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::hearing::testing::{CHUNK, Scripted, silence, speech};

    fn by_key(decode_ahead: bool) -> Settings {
        Settings {
            tail: Duration::from_millis(300),
            pause: Duration::from_millis(900),
            decode_ahead,
            guide: None,
            wake: None,
        }
    }

    /// Also returns the news: each partial's text, and "(pause)".
    async fn hear(
        recogniser: &Scripted,
        settings: Settings,
        sound: &[f32],
        fault: Option<&str>,
    ) -> (Hearing, Vec<String>) {
        let (microphone, stream) = tokio::sync::mpsc::channel(1);
        let play = async move {
            for chunk in sound
                .chunks(CHUNK)
                .map(|chunk| Ok(chunk.to_vec()))
                .chain(fault.map(|cause| Err(cause.into())))
            {
                microphone.send(chunk).await.unwrap();
                tokio::task::yield_now().await;
            }
        };
        let news = RefCell::new(Vec::new());
        let tell = |latest| {
            news.borrow_mut().push(match latest {
                News::Partial(so_far) => so_far.text,
                News::Pause => "(pause)".to_owned(),
                News::Silence => "(silence)".to_owned(),
            });
            std::future::ready(())
        };
        let (hearing, ()) = tokio::join!(
            listen(
                recogniser,
                stream,
                CancellationToken::new(),
                settings,
                |_| {},
                tell
            ),
            play
        );
        (hearing, news.take())
    }

    fn sentence() -> Vec<f32> {
        [speech(), silence(1500)].concat()
    }

    #[tokio::test]
    async fn the_text_is_told_once_before_the_pause_and_is_then_the_transcript() {
        let (hearing, news) = hear(
            &Scripted::new(&[Ok("Mute.")]),
            by_key(true),
            &sentence(),
            None,
        )
        .await;
        assert_eq!((hearing.text.as_str(), hearing.fault), ("Mute.", None));
        assert_eq!(news, ["Mute.", "(pause)"]);
    }

    #[tokio::test]
    async fn without_decoding_ahead_there_is_one_decode_and_no_text_before_the_pause() {
        let recogniser = Scripted::new(&[Ok("Mute.")]);
        let (hearing, news) = hear(&recogniser, by_key(false), &sentence(), None).await;
        assert_eq!((hearing.text.as_str(), recogniser.decodes()), ("Mute.", 1));
        assert_eq!(news[0], "(pause)");
    }

    #[tokio::test]
    async fn a_draft_that_failed_is_decoded_again() {
        let counting = Scripted::new(&[Ok("Mute.")]);
        hear(&counting, by_key(true), &sentence(), None).await;
        let mut answers = vec![Err("the server is away"); counting.decodes()];
        answers.push(Ok("Mute."));
        let (hearing, _) = hear(&Scripted::new(&answers), by_key(true), &sentence(), None).await;
        assert_eq!((hearing.text.as_str(), hearing.fault), ("Mute.", None));
    }

    #[tokio::test]
    async fn a_draft_is_told_what_the_one_before_it_heard() {
        let recogniser = Scripted::new(&[Ok("Set a"), Ok("Set a timer.")]);
        hear(&recogniser, by_key(true), &sentence().repeat(2), None).await;
        let pieces = recogniser.pieces.lock().unwrap();
        assert_eq!([&pieces[0].drafted, &pieces[1].drafted], ["", "Set a"]);
    }

    #[tokio::test]
    async fn a_failing_microphone_keeps_what_was_said() {
        let (hearing, _) = hear(
            &Scripted::new(&[Ok("Dear")]),
            by_key(true),
            &speech(),
            Some("unplugged"),
        )
        .await;
        assert_eq!(
            (hearing.text.as_str(), hearing.fault.unwrap().code),
            ("Dear", ErrorCode::AudioError)
        );
    }

    #[tokio::test]
    async fn a_hands_free_command_loses_its_wake_phrase_and_is_nothing_without_it() {
        for (heard, command) in [("Computer, mute.", "mute."), ("Pass the salt.", "")] {
            let settings = Settings {
                wake: Some((Phrase::new("computer"), Opening::Phrase)),
                ..by_key(true)
            };
            let recogniser = Scripted::new(&[Ok(heard)]);
            let (hearing, _) = hear(&recogniser, settings, &sentence(), None).await;
            assert_eq!(hearing.text, command);
            let piece = recogniser.pieces.lock().unwrap().pop().unwrap();
            assert_eq!(piece.wake_phrase.as_deref(), Some("Computer"));
            assert_eq!(piece.hint, None);
        }
    }
}
