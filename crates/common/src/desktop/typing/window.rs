//! The focused window, as far as keys and borrowed selections reach it. A paste counts only once
//! the window has read it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::keys::{self, Chord};
use super::program::Program;
use crate::desktop::remote_control::RemoteControl;
use crate::desktop::selection::{Contents, Reads, Selection};

/// Clipboard managers read a new selection at once. After this much quiet, a read is the window's.
const MANAGERS_QUIET: Duration = Duration::from_millis(100);

/// A window may read the text several times for one paste.
const WINDOW_QUIET: Duration = Duration::from_millis(250);

const LONGEST_SETTLING: Duration = Duration::from_secs(1);
const ANSWER_TIME: Duration = Duration::from_millis(700);
const COPY_POLL: Duration = Duration::from_millis(40);
const EMPTY_PASTES: usize = 5;

const NOT_TAKEN: &str = "the focused window took no text; click into a text field, and let go of the keys after dictating";

#[derive(Debug, thiserror::Error)]
pub enum Failed {
    /// The window is as it was, so another way may be tried.
    #[error("{0}")]
    Harmlessly(String),
    #[error("{0}")]
    Midway(String),
}

impl From<String> for Failed {
    fn from(cause: String) -> Self {
        Self::Harmlessly(cause)
    }
}

impl From<Failed> for String {
    fn from(failed: Failed) -> Self {
        failed.to_string()
    }
}

/// What presses the keys.
pub enum Hands {
    Program(Program),
    Portal(Arc<RemoteControl>),
}

impl Hands {
    pub async fn press(&self, chord: Chord, times: usize) -> Result<(), String> {
        match self {
            Self::Program(program) => program.press(chord, times).await,
            Self::Portal(control) => press_through(control, chord, times).await,
        }
    }
}

pub struct Selections {
    pub clipboard: Arc<dyn Selection>,
    /// Most terminals paste from this one.
    pub primary: Option<Arc<dyn Selection>>,
}

impl Selections {
    pub fn of([clipboard, primary]: [impl Selection + 'static; 2], with_primary: bool) -> Self {
        Self {
            clipboard: Arc::new(clipboard),
            primary: with_primary.then(|| Arc::new(primary) as _),
        }
    }

    fn each(&self) -> impl Iterator<Item = &Arc<dyn Selection>> {
        std::iter::once(&self.clipboard).chain(&self.primary)
    }

    /// Runs `work`, and then gives both their contents back.
    pub async fn borrow<T>(
        &self,
        work: impl Future<Output = Result<T, Failed>>,
    ) -> Result<T, Failed> {
        let mut saved = vec![self.clipboard.contents().await?];
        if let Some(primary) = &self.primary {
            // It is lost at any click, so it is no reason not to type.
            saved.push(primary.contents().await.unwrap_or_default());
        }
        let done = work.await;
        for (selection, contents) in self.each().zip(saved) {
            if let Err(cause) = selection.offer(contents, None).await {
                tracing::warn!("a selection was not restored: {cause}");
            }
        }
        // The desktop's own manager takes its copy, which outlasts the session.
        sleep(MANAGERS_QUIET).await;
        done
    }
}

/// The selection that a window has pasted.
#[derive(Clone, Copy, PartialEq)]
pub enum Taken {
    Clipboard,
    Primary,
}

/// What the clipboard and the primary selection hold for a paste.
pub type Offer = [Contents; 2];

pub struct Window {
    pub hands: Hands,
    pub selections: Selections,
    /// When the user has probably let go of the modifiers.
    pub keys_up: Instant,
    pub cancel: CancellationToken,
}

impl Window {
    pub async fn press(&self, chord: Chord, times: usize) -> Result<(), Failed> {
        sleep_until(self.keys_up).await;
        if self.cancel.is_cancelled() {
            return Err(Failed::Midway("it was cancelled".into()));
        }
        self.hands.press(chord, times).await.map_err(Failed::Midway)
    }

    /// A paste that nobody reads has met a held modifier, or a busy window. It is tried once more.
    pub async fn paste(&self, chord: Chord, offer: &Offer) -> Result<Taken, Failed> {
        if let Some(taken) = self.try_paste(chord, offer).await? {
            return Ok(taken);
        }
        self.wait_until_ready(chord).await?;
        let taken = self.try_paste(chord, offer).await?;
        taken.ok_or_else(|| NOT_TAKEN.to_owned().into())
    }

    /// Empty pastes show when the window takes keys as they are sent. They cannot double a text if
    /// it works them off late.
    pub async fn wait_until_ready(&self, chord: Chord) -> Result<(), Failed> {
        let nothing = ["", ""].map(Contents::passing_text);
        for _ in 0..EMPTY_PASTES {
            if self.try_paste(chord, &nothing).await?.is_some() {
                return Ok(());
            }
        }
        Err(NOT_TAKEN.to_owned().into())
    }

    pub async fn try_paste(&self, chord: Chord, offer: &Offer) -> Result<Option<Taken>, Failed> {
        let reads = [Reads::new(()), Reads::new(())];
        let mut news = News(reads.each_ref().map(Reads::subscribe));
        for ((selection, contents), reads) in self.selections.each().zip(offer).zip(&reads) {
            selection
                .offer(contents.clone(), Some(reads.clone()))
                .await?;
        }
        sleep_until(self.keys_up - MANAGERS_QUIET).await;
        news.settle(MANAGERS_QUIET).await;
        self.press(chord, 1).await?;
        let taken = timeout(ANSWER_TIME, news.next()).await.ok();
        if taken.is_some() {
            news.settle(WINDOW_QUIET).await;
        }
        Ok(taken)
    }

    /// What the window has selected, if that is text.
    pub async fn copy(&self) -> Result<Option<Contents>, Failed> {
        let clipboard = &self.selections.clipboard;
        clipboard.offer(Contents::passing_text(""), None).await?;
        self.press(keys::COPY, 1).await?;
        let deadline = Instant::now() + ANSWER_TIME;
        while Instant::now() < deadline {
            sleep(COPY_POLL).await;
            // A read fails if the owner changes in the middle of it.
            let copied = clipboard.contents().await.unwrap_or_default();
            if !copied.as_text().is_empty() {
                // The owner may have changed after the list of formats was read.
                return Ok(Some(clipboard.contents().await.unwrap_or(copied)));
            }
        }
        Ok(None)
    }
}

/// Tells of each read of the clipboard and the primary selection.
struct News([watch::Receiver<()>; 2]);

impl News {
    async fn next(&mut self) -> Taken {
        let [clipboard, primary] = &mut self.0;
        tokio::select! {
            _ = clipboard.changed() => Taken::Clipboard,
            _ = primary.changed() => Taken::Primary,
        }
    }

    /// Waits until nothing has been read for the length of `quiet`.
    async fn settle(&mut self, quiet: Duration) {
        let settling = async { while timeout(quiet, self.next()).await.is_ok() {} };
        let _ = timeout(LONGEST_SETTLING, settling).await;
    }
}

async fn press_through(control: &RemoteControl, chord: Chord, times: usize) -> Result<(), String> {
    for (key, is_down) in chord.motions(times) {
        match key.character {
            // In the place of a letter, another layout has another letter.
            Some(letter) => control.move_letter(letter, is_down).await?,
            None => control.move_key(key.code, is_down).await?,
        }
    }
    Ok(())
}
