//! The notification and the sound of each timer that has fired, until it is dismissed.

use std::collections::VecDeque;
use std::time::Duration;

use stt_common::desktop::cues::{Cue, Playing};
use stt_protocol::Timer;
use tokio::time::Instant;

use super::server::NotificationsProxy;
use super::wording;

/// As many as can run at once.
const REMEMBERED: usize = 100;

const SOUNDS_FOR: Duration = Duration::from_secs(60);
const CHIME_EVERY: Duration = Duration::from_secs(4);

struct Ring {
    timer: Timer,
    /// The server's number for its notification, or 0 if that is not up.
    note: u32,
    /// When its sound ends. `None` once the notification has been closed.
    sounds_until: Option<Instant>,
    /// No server has shown it yet, as when this client starts before the desktop's own.
    is_unseen: bool,
    missed: bool,
}

#[derive(Default)]
pub struct Ringing {
    /// Oldest first.
    rings: VecDeque<Ring>,
    /// There is one sound, however many ring.
    sound: Option<Playing>,
    next_chime: Option<Instant>,
}

impl Ringing {
    pub async fn start(&mut self, server: &NotificationsProxy<'_>, timer: &Timer, missed: bool) {
        // A missed timer is told again after each reconnection.
        if self.rings.iter().any(|ring| ring.timer == *timer) {
            return;
        }
        self.play(Cue::Ring);
        let note = server.show(&wording::timer(timer, missed), 0).await;
        self.rings.push_back(Ring {
            timer: timer.clone(),
            note,
            // One that is long past is no longer urgent.
            sounds_until: Some(Instant::now() + if missed { CHIME_EVERY / 2 } else { SOUNDS_FOR }),
            is_unseen: note == 0,
            missed,
        });
        if self.rings.len() > REMEMBERED {
            self.rings.pop_front();
        }
    }

    pub async fn stop(&mut self, server: &NotificationsProxy<'_>, timer: &Timer) {
        let Some(place) = self
            .rings
            .iter()
            .rposition(|ring| ring.timer.id == timer.id)
        else {
            return;
        };
        if let Some(ring) = self.rings.remove(place) {
            self.end_sound_if_unneeded();
            server.close(ring.note).await;
        }
    }

    pub fn closed(&mut self, note: u32) {
        for ring in self.rings.iter_mut().filter(|ring| ring.note == note) {
            ring.note = 0;
            ring.sounds_until = None;
        }
        self.end_sound_if_unneeded();
    }

    pub fn next_chime(&self) -> Option<Instant> {
        self.next_chime
    }

    /// While the user speaks it lets one go by, or the microphone would hear that too.
    pub fn chime(&mut self, is_recording: bool) {
        self.end_sound_if_unneeded();
        match self.next_chime {
            Some(_) if is_recording => self.next_chime = Some(Instant::now() + CHIME_EVERY),
            Some(_) => self.play(Cue::Chime),
            None => {}
        }
    }

    /// Cuts short what plays now.
    pub fn hush(&mut self) {
        if let Some(sound) = self.sound.take() {
            sound.stop();
        }
    }

    fn play(&mut self, cue: Cue) {
        self.hush();
        self.sound = Some(cue.play());
        self.next_chime = Some(Instant::now() + CHIME_EVERY);
    }

    fn end_sound_if_unneeded(&mut self) {
        let sounds = |ring: &Ring| ring.sounds_until.is_some_and(|end| end > Instant::now());
        if !self.rings.iter().any(sounds) {
            self.hush();
            self.next_chime = None;
        }
    }

    pub async fn server_changed(&mut self, server: &NotificationsProxy<'_>, present: bool) {
        for ring in &mut self.rings {
            if !present {
                ring.note = 0;
            } else if ring.is_unseen {
                let note = wording::timer(&ring.timer, ring.missed);
                ring.note = server.show(&note, 0).await;
                ring.is_unseen = ring.note == 0;
            }
        }
    }
}
