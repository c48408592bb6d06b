//! The timers that fired late, or with no client to hear of it. Each new subscriber is told of them,
//! from the first that listens until a few minutes later.

use std::collections::VecDeque;
use std::time::Instant;

use stt_protocol::{Event, Timer, TimerAction};

use crate::tools::timers::{MAX_TIMERS, RINGS_FOR};

struct Missed {
    timer: Timer,
    first_told: Option<Instant>,
}

/// Oldest first.
#[derive(Default)]
pub struct MissedTimers(VecDeque<Missed>);

impl MissedTimers {
    /// `is_heard` is whether any client gets this event.
    pub fn follow(&mut self, event: &Event, is_heard: bool) {
        let Event::Timer {
            action,
            timer,
            missed,
            ..
        } = event
        else {
            return;
        };
        // The next round of a repeating alarm has the same id, and moves when the clock is set.
        if *action != TimerAction::Changed {
            self.0.retain(|missed| missed.timer.id != timer.id);
        }
        if *action == TimerAction::Fired && (*missed || !is_heard) {
            if self.0.len() == MAX_TIMERS {
                self.0.pop_front();
            }
            self.0.push_back(Missed {
                timer: timer.clone(),
                first_told: is_heard.then(Instant::now),
            });
        }
    }

    /// Their events, for a new subscriber.
    pub fn tell(&mut self, running: &[Timer]) -> Vec<Event> {
        self.0.retain_mut(|missed| {
            let first_told = missed.first_told.get_or_insert_with(Instant::now);
            first_told.elapsed() < RINGS_FOR
        });
        let event = |missed: &Missed| Event::Timer {
            action: TimerAction::Fired,
            timer: missed.timer.clone(),
            timers: running.to_vec(),
            missed: true,
        };
        self.0.iter().map(event).collect()
    }

    pub fn into_untold(self) -> Vec<Timer> {
        let untold = self
            .0
            .into_iter()
            .filter(|missed| missed.first_told.is_none());
        untold.map(|missed| missed.timer).collect()
    }
}
