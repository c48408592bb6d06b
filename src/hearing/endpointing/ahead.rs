//! Decides what to decode while the person is still speaking. Samples in, steps out.
//!
//! Each pause starts a draft of the audio since the last cut. If no speech follows, the draft is
//! the final text. In long speech a pause also settles it, so that little is ever left to decode at
//! the end.

use std::ops::Range;
use std::time::Duration;

use super::cutter::{Cutter, WHOLE};
use crate::audio::samples_in;
use crate::audio::voice::{Endpointer, ONSET_FRAMES, frames};
use crate::hearing::piece::Piece;

/// The shortest pause that starts a draft. Gaps within words are shorter.
pub const DRAFT_PAUSE: Duration = Duration::from_millis(96);

/// A pause of this length settles a piece that has at least this many frames.
struct SettlingRule {
    least_frames: usize,
    pause: Duration,
}

/// These apply to long speech. Long pauses tend to end sentences, so a shorter pause counts only
/// once the piece has grown.
const SETTLING: [SettlingRule; 3] = [
    SettlingRule {
        least_frames: frames(4500),
        pause: Duration::from_millis(700),
    },
    SettlingRule {
        least_frames: frames(6500),
        pause: Duration::from_millis(400),
    },
    SettlingRule {
        least_frames: frames(9000),
        pause: Duration::from_millis(240),
    },
];

/// With no such pause, a piece of long speech is cut between these lengths.
const LONG_SPEECH_CUT: Range<usize> = frames(6000)..frames(12_000);

/// More than this is left of long speech at a release, and only what follows its last pause is decoded.
/// Cutting so short all along would cost three more errors in a hundred words.
const LONGEST_TAIL: usize = frames(4500);

/// With `drafts_without_pause`, a draft starts after this many frames at the latest.
const LONGEST_UNDRAFTED: usize = frames(2000);

/// This many distinct frames after a draft make it stale.
const NEW_SPEECH_FRAMES: usize = 2;

/// Sound spoken just before a release is still on its way through the sound server.
const IN_FLIGHT: Duration = Duration::from_millis(30);

/// After a release, this much quiet shows that the last word is complete.
const WORD_END: Duration = Duration::from_millis(128);

/// After this much quiet the speaker has clearly paused, and no word is still on its way.
const CLEAR_PAUSE: Duration = Duration::from_millis(200);

pub enum Step {
    /// Replaces any earlier draft.
    Draft(Piece),
    /// The draft's text is final.
    KeepDraft,
    /// The draft reaches up to a pause, so it is put aside in place of any other, and not dropped.
    Shelve,
    /// The text that was put aside is final, and any draft is void.
    KeepShelved,
    /// This piece's text is final, and any draft is void.
    Settle(Piece),
}

#[derive(Default)]
pub struct Planner {
    pub cutter: Cutter,
    pub endpointer: Endpointer,
    /// The frame up to which the draft reaches.
    drafted: Option<usize>,
    /// The frame in the pause after the draft, if a true one followed.
    paused_at: Option<usize>,
    /// The same for the draft that was put aside.
    shelved_at: Option<usize>,
    /// The speech has outgrown one piece.
    is_long: bool,
    release: Option<Release>,
    /// Makes drafts at intervals too. Noise can hide every pause, and then only the drafts show
    /// that no words are being added.
    pub drafts_without_pause: bool,
}

struct Release {
    samples_since: usize,
    /// The speaker had already paused when the key was released.
    was_done: bool,
    /// A release prompts at most one draft.
    draft_offered: bool,
}

impl Planner {
    pub fn push(&mut self, samples: &[f32]) {
        for &frame in self.cutter.push(samples) {
            self.endpointer.push(frame);
        }
        if let Some(release) = &mut self.release {
            release.samples_since += samples.len();
        }
        if self.drafted.is_none() {
            self.cutter.discard_leading_silence();
        }
    }

    pub fn release(&mut self) {
        let was_done = self.endpointer.heard_speech() && self.endpointer.quiet_for(CLEAR_PAUSE);
        self.release.get_or_insert(Release {
            samples_since: 0,
            was_done,
            draft_offered: false,
        });
    }

    pub fn is_released(&self) -> bool {
        self.release.is_some()
    }

    /// People let go of the key while still saying the last word, so a release waits up to `tail`
    /// for its end.
    pub fn is_over(&self, tail: Duration) -> bool {
        let Some(release) = &self.release else {
            return false;
        };
        let has_passed = |time| release.samples_since >= samples_in(time);
        let word_is_over = has_passed(tail) || self.endpointer.quiet_for(WORD_END);
        release.was_done || (has_passed(IN_FLIGHT) && word_is_over)
    }

    /// `draft_after` is the pause that starts a draft, if drafts are wanted.
    pub fn next_step(&mut self, ended: bool, draft_after: Option<Duration>) -> Option<Step> {
        let length = self.cutter.frames().len();
        let applies = |rule: &SettlingRule| {
            length >= rule.least_frames && self.endpointer.quiet_for(rule.pause)
        };
        let settles = ended || (self.is_long && SETTLING.iter().any(applies));
        let is_current = self.draft_is_current();
        if self.is_long
            && let Some(step) = self.reuse_earlier_draft(is_current, length)
        {
            return Some(step);
        }
        if (settles || length > WHOLE.end) && is_current && (ended || self.is_truly_paused()) {
            self.forget_drafts();
            self.cutter.discard(length);
            return Some(Step::KeepDraft);
        }
        // Whisper hears better with more context, so speech that fits one piece is never cut.
        let lengths = if self.is_long { LONG_SPEECH_CUT } else { WHOLE };
        if settles || length > lengths.end {
            self.forget_drafts();
            return self.cutter.next_piece(lengths, settles).map(Step::Settle);
        }
        let pause = draft_after?;
        let just_released = self.take_release_draft();
        let is_overdue =
            self.drafts_without_pause && length >= self.drafted.unwrap_or(0) + LONGEST_UNDRAFTED;
        let wants_draft = self.endpointer.quiet_for(pause)
            || is_overdue
            || (just_released && pause <= DRAFT_PAUSE);
        if is_current || !wants_draft {
            return None;
        }
        let speech = self.cutter.speech(length)?;
        self.drafted = Some(speech.with_margin.end);
        Some(Step::Draft(self.cutter.piece(speech)))
    }

    /// For when a piece is settled, which only long speech outlasts.
    fn forget_drafts(&mut self) {
        (self.drafted, self.paused_at, self.shelved_at) = (None, None, None);
        self.is_long = true;
    }

    fn reuse_earlier_draft(&mut self, is_current: bool, length: usize) -> Option<Step> {
        if is_current {
            if self.paused_at.is_none() && self.is_truly_paused() {
                self.paused_at = Some(length);
            }
            return None;
        }
        if self.paused_at.is_some() {
            self.shelved_at = self.paused_at.take();
            // Nothing is drafted now. With `None`, leading silence would be dropped and the frames shift.
            self.drafted = Some(0);
            return Some(Step::Shelve);
        }
        let shelved_at = self
            .shelved_at
            .filter(|_| self.is_released() && length > LONGEST_TAIL)?;
        self.cutter.discard(shelved_at);
        self.forget_drafts();
        Some(Step::KeepShelved)
    }

    /// True once for each release, as soon as the sound from before it has arrived. The last word
    /// most likely ended at the release, so its draft need not wait for a pause.
    fn take_release_draft(&mut self) -> bool {
        let Some(release) = &mut self.release else {
            return false;
        };
        let has_arrived =
            self.endpointer.quiet_for(IN_FLIGHT) || release.samples_since >= samples_in(IN_FLIGHT);
        if release.draft_offered || !has_arrived {
            return false;
        }
        release.draft_offered = true;
        true
    }

    /// Keeping a draft discards the audio after it. That audio must not be voiced, because a soft
    /// voice may not stand out from the room and would pass for a pause.
    fn is_truly_paused(&self) -> bool {
        let since = self
            .drafted
            .and_then(|drafted| self.cutter.frames().get(drafted..))
            .unwrap_or_default();
        let voiced = since.iter().filter(|frame| frame.is_voiced()).count();
        self.endpointer.quiet_for(CLEAR_PAUSE) && voiced < ONSET_FRAMES
    }

    fn draft_is_current(&self) -> bool {
        let frames = self.cutter.frames();
        let Some(drafted) = self.drafted else {
            return false;
        };
        let Some(speech) = self.cutter.speech(frames.len()) else {
            return false;
        };
        let since = frames
            .get(drafted..speech.with_margin.end)
            .unwrap_or_default();
        since.iter().filter(|frame| frame.is_distinct()).count() < NEW_SPEECH_FRAMES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::RATE;
    use crate::hearing::testing::{CHUNK, silence, speech};

    const TAIL: Duration = Duration::from_millis(300);

    fn feed(planner: &mut Planner, sound: &[f32], draft_after: Option<Duration>) -> Vec<Step> {
        let mut steps = Vec::new();
        for chunk in sound.chunks(CHUNK) {
            planner.push(chunk);
            steps.extend(std::iter::from_fn(|| planner.next_step(false, draft_after)));
        }
        steps
    }

    fn last_steps(planner: &mut Planner) -> Vec<Step> {
        std::iter::from_fn(|| planner.next_step(true, Some(DRAFT_PAUSE))).collect()
    }

    #[test]
    fn a_pause_starts_a_draft_which_is_kept_if_no_speech_follows() {
        let mut planner = Planner::default();
        let steps = feed(
            &mut planner,
            &[speech(), silence(600)].concat(),
            Some(DRAFT_PAUSE),
        );
        assert!(matches!(steps.last(), Some(Step::Draft(_))));
        assert!(matches!(last_steps(&mut planner)[..], [Step::KeepDraft]));
    }

    #[test]
    fn speech_after_a_draft_voids_it_and_all_is_decoded_as_one_piece() {
        let mut planner = Planner::default();
        feed(
            &mut planner,
            &[speech(), silence(600)].concat(),
            Some(DRAFT_PAUSE),
        );
        feed(&mut planner, &speech(), None);
        let steps = last_steps(&mut planner);
        assert!(
            matches!(&steps[..], [Step::Settle(piece)] if piece.samples.len() > 2 * speech().len())
        );
    }

    #[test]
    fn silence_is_never_decoded() {
        let mut planner = Planner::default();
        assert!(feed(&mut planner, &silence(25_000), Some(DRAFT_PAUSE)).is_empty());
        assert!(last_steps(&mut planner).is_empty());
    }

    #[test]
    fn long_speech_is_settled_on_the_way_and_none_of_it_is_lost() {
        let mut planner = Planner::default();
        let sentences = 20;
        let steps = feed(
            &mut planner,
            &[speech(), silence(500)].concat().repeat(sentences),
            None,
        );
        let length = |step: &Step| {
            if let Step::Settle(piece) = step {
                piece.samples.len()
            } else {
                0
            }
        };
        let left: usize = last_steps(&mut planner).iter().map(length).sum();
        assert!(left < 12 * RATE);
        assert!(steps.iter().map(length).sum::<usize>() + left >= sentences * speech().len());
    }

    #[test]
    fn at_the_end_of_long_speech_only_what_follows_the_last_pause_is_decoded() {
        let mut planner = Planner {
            is_long: true,
            ..Planner::default()
        };
        let sound = [speech(), silence(50), speech(), silence(330), speech()].concat();
        let steps = feed(
            &mut planner,
            &sound[..sound.len() - RATE / 2],
            Some(DRAFT_PAUSE),
        );
        assert!(steps.iter().any(|step| matches!(step, Step::Shelve)));
        planner.release();
        let steps = last_steps(&mut planner);
        assert!(
            matches!(&steps[..], [Step::KeepShelved, Step::Settle(rest)] if rest.samples.len() < speech().len())
        );
    }

    #[test]
    fn a_release_waits_for_the_end_of_the_word_but_not_after_a_pause() {
        let mut planner = Planner::default();
        let speech = speech();
        feed(&mut planner, &speech[..RATE / 2], None);
        planner.release();
        assert!(!planner.is_over(TAIL));
        feed(&mut planner, &speech[RATE / 2..RATE], None);
        assert!(planner.is_over(TAIL));

        let mut planner = Planner::default();
        feed(&mut planner, &[speech, silence(600)].concat(), None);
        planner.release();
        assert!(planner.is_over(TAIL));
    }
}
