//! Presses keys that were asked for by name.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::keys::{ALONE, Chord};
use super::window::{Failed, Hands};
use super::{Keys, Typist, layout, modifiers, portal, to_its_end};
use crate::config::TypingBackend as Backend;
use crate::system::blocking;

/// The next chord should meet the window or workspace that this one has brought up.
const BETWEEN_CHORDS: Duration = Duration::from_millis(60);

impl Typist {
    /// A cancel takes effect between two chords, so that no modifier stays down.
    pub async fn press(&self, keys: &Keys, times: usize) -> Result<(), String> {
        let (typist, chords) = (self.clone(), self.for_layout(keys).await.repeat(times));
        let pressing = to_its_end(|cancel| async move {
            if typist.keyboard == Backend::Portal {
                return typist.press_through_portal(chords, &cancel).await;
            }
            typist.program().wait_for_modifiers().await?;
            press_each(&Hands::Program(typist.program()), chords, &cancel).await
        });
        Ok(pressing.await?)
    }

    /// Where the layout lacks a letter, the key in its place is pressed, as a person would do.
    async fn for_layout(&self, keys: &Keys) -> Vec<Chord> {
        let mut chords = keys.0.clone();
        let lacks_latin = match self.keyboard {
            Backend::Portal => layout::lacks_latin(&self.session).await,
            Backend::Xdotool => layout::lacks_latin_on_x11(&self.session).await,
            _ => return chords,
        };
        for chord in &mut chords {
            // A French layout would add Shift to reach a digit, which makes another shortcut.
            let is_digit = chord
                .key
                .character
                .is_some_and(|sign| sign.is_ascii_digit());
            if lacks_latin || (is_digit && chord.held != ALONE) {
                chord.key.character = None;
            }
        }
        chords
    }

    async fn press_through_portal(
        &self,
        chords: Vec<Chord>,
        cancel: &CancellationToken,
    ) -> Result<(), Failed> {
        let (hands, _) = portal::open(&self.session, false, cancel).await?;
        let pressed = if blocking(modifiers::released_in_kernel).await {
            press_each(&hands, chords, cancel).await
        } else {
            Err("a modifier key is held down; let go of it"
                .to_owned()
                .into())
        };
        if let Hands::Portal(control) = &hands {
            portal::close(control);
        }
        pressed
    }
}

async fn press_each(
    hands: &Hands,
    chords: Vec<Chord>,
    cancel: &CancellationToken,
) -> Result<(), Failed> {
    for run in chords.chunk_by(PartialEq::eq) {
        if cancel.is_cancelled() {
            return Err(Failed::Midway("it was cancelled".into()));
        }
        hands
            .press(run[0], run.len())
            .await
            .map_err(Failed::Midway)?;
        tokio::time::sleep(BETWEEN_CHORDS).await;
    }
    Ok(())
}
