//! The running timers, and those that ring.
//!
//! A timer counts elapsed time. It is stored by its wall-clock deadline, so that it survives a
//! restart, and that deadline moves along when the clock is set. An alarm goes by the local clock, and its
//! deadline is worked out from that.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use stt_common::system::lock;
use stt_common::system::state_folder::StateFolder;
use stt_common::system::store::{Document, Store};
use stt_protocol::{Event, Timer, TimerAction, unix_now};
use tokio::sync::mpsc;

use super::calendar;
use super::stopwatch::Stopwatch;
use super::waker::{Waker, boot_time, seconds_since_boot};

/// For this long after a timer has fired, "stop the timer" means that one.
pub const RINGS_FOR: Duration = Duration::from_secs(300);

pub const MAX_TIMERS: usize = 100;

/// A timer that fires later than this has been missed, as in a suspend.
const LATE_SECS: f64 = 60.0;

/// A smaller change of the clock is the noise of reading it.
const CLOCK_STEP_SECS: f64 = 0.2;

/// Nothing announces a change of the time zone, so alarms are looked at this often.
const ZONE_CHECK_SECS: f64 = 600.0;

#[derive(Default, Serialize, Deserialize)]
struct Running {
    last_id: u64,
    /// Soonest first, and the paused ones last.
    timers: Vec<Timer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stopwatch: Option<Stopwatch>,
}

impl Running {
    fn sort(&mut self) {
        self.timers.sort_by(|a, b| {
            let by_pause = a.paused.is_some().cmp(&b.paused.is_some());
            by_pause.then(a.due.total_cmp(&b.due))
        });
    }
}

impl Document for Running {
    const FILE: &str = "timers.json";
    const VERSION: u32 = 1;
}

struct Unstored {
    /// When the machine started, on the clock that the deadlines go by.
    boot_time: f64,
    /// The clock has been set, and the clients still have the old deadlines.
    has_moved: bool,
    /// Oldest first.
    fired: VecDeque<Fired>,
}

struct Fired {
    timer: Timer,
    at: Instant,
    standing: Standing,
}

/// In the order in which "the timer" means them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Ringing,
    Running,
    /// Nobody has stopped it, but another has been set since.
    RingingBehind,
    Stopped,
}

/// A timer that has been taken off the schedule, and can be put back.
pub struct Removed {
    pub timer: Timer,
    /// In seconds since the machine started, which no setting of the clock changes.
    deadline: f64,
}

pub struct TooMany;

#[derive(Clone)]
pub struct Timers {
    store: Arc<Store<Running>>,
    unstored: Arc<Mutex<Unstored>>,
    waker: Arc<Waker>,
    /// In seconds since the machine started.
    opened: f64,
    events: mpsc::Sender<Event>,
}

impl Timers {
    pub fn open(folder: &StateFolder, events: mpsc::Sender<Event>) -> std::io::Result<Self> {
        let unstored = Unstored {
            boot_time: boot_time(),
            has_moved: false,
            fired: VecDeque::new(),
        };
        Ok(Self {
            store: Store::open(folder),
            unstored: Arc::new(unstored.into()),
            waker: Waker::spawn()?,
            opened: seconds_since_boot(),
            events,
        })
    }

    /// Soonest first.
    pub fn running(&self) -> Vec<Timer> {
        self.follow_clock();
        let mut timers = self.store.read(|running| running.timers.clone());
        for timer in &mut timers {
            timer.due = timer.paused.map_or(timer.due, |left| unix_now() + left);
        }
        timers
    }

    /// Those that run, and those that have fired lately.
    pub fn with_standings(&self) -> Vec<(Timer, Standing)> {
        let running = self.running().into_iter();
        let unstored = lock(&self.unstored);
        let fired = unstored
            .fired
            .iter()
            .filter(|fired| fired.at.elapsed() < RINGS_FOR)
            .map(|fired| (fired.timer.clone(), fired.standing));
        running
            .map(|timer| (timer, Standing::Running))
            .chain(fired)
            .collect()
    }

    /// Fires each timer when it is due, for as long as it is awaited.
    pub async fn ring(&self) {
        loop {
            self.follow_zone();
            let running = self.running();
            let has_moved = std::mem::take(&mut lock(&self.unstored).has_moved);
            if has_moved {
                self.announce(TimerAction::Changed, &running).await;
            }
            self.fire_those_due().await;
            self.waker.gone_off().await;
        }
    }

    async fn fire_those_due(&self) {
        let now = seconds_since_boot();
        let is_due = |timer: &Timer, deadline| timer.paused.is_none() && deadline <= now;
        let due = self.take(is_due, calendar::next_round);
        if due.is_empty() {
            return;
        }
        // A timer is saved as fired before it is announced, so that no crash makes it fire twice.
        let _ = self.secure().await;
        for Removed { timer, deadline } in due {
            self.note_fired(timer.clone());
            let missed = deadline < self.opened || now - deadline > LATE_SECS;
            self.send(TimerAction::Fired, timer, missed).await;
        }
    }

    fn note_fired(&self, timer: Timer) {
        let fired = &mut lock(&self.unstored).fired;
        if fired.len() == MAX_TIMERS {
            fired.pop_front();
        }
        fired.push_back(Fired {
            timer,
            at: Instant::now(),
            standing: Standing::Ringing,
        });
    }

    /// `timer` is given its id here, and a countdown its deadline.
    pub async fn add(&self, mut timer: Timer) -> Result<Timer, TooMany> {
        self.change(|running, now| {
            if running.timers.len() >= MAX_TIMERS {
                return Err(TooMany);
            }
            running.last_id += 1;
            timer.id = running.last_id;
            if !timer.is_alarm() {
                timer.due = now + timer.seconds as f64;
            }
            running.timers.push(timer.clone());
            Ok(())
        })?;
        // From now on, "the timer" is the new one.
        for fired in &mut lock(&self.unstored).fired {
            fired.standing = fired.standing.max(Standing::RingingBehind);
        }
        self.send(TimerAction::Set, timer.clone(), false).await;
        Ok(timer)
    }

    /// `edit` also gets the time. Returns those that still ran, as they are now.
    pub async fn edit(&self, chosen: &[Timer], edit: impl Fn(&mut Timer, f64)) -> Vec<Timer> {
        let edited: Vec<_> = self.change(|running, now| {
            let found = running
                .timers
                .iter_mut()
                .filter(|timer| is_among(timer, chosen));
            let edited = found.map(|timer| {
                edit(timer, now);
                timer.clone()
            });
            edited.collect()
        });
        self.announce(TimerAction::Changed, &edited).await;
        let _ = self.secure().await;
        edited
    }

    /// The stopwatch, and the time to read it by.
    pub fn stopwatch(&self) -> (Option<Stopwatch>, f64) {
        self.follow_clock();
        (self.store.read(|running| running.stopwatch), unix_now())
    }

    pub async fn set_stopwatch(&self, stopwatch: Option<Stopwatch>) {
        self.change(|running, _| running.stopwatch = stopwatch);
        let _ = self.secure().await;
    }

    pub async fn cancel(&self, chosen: &[Timer]) -> Vec<Removed> {
        let removed = self.take(|timer, _| is_among(timer, chosen), |_| None);
        for Removed { timer, .. } in &removed {
            self.send(TimerAction::Cancelled, timer.clone(), false)
                .await;
        }
        let _ = self.secure().await;
        removed
    }

    pub async fn restore(&self, removed: Vec<Removed>) -> Result<(), TooMany> {
        let restored = self.change(|running, now| {
            if running.timers.len() + removed.len() > MAX_TIMERS {
                return Err(TooMany);
            }
            let with_deadline = |Removed { timer, deadline }| Timer {
                due: calendar::due(&timer).unwrap_or(now - seconds_since_boot() + deadline),
                ..timer
            };
            let restored: Vec<_> = removed.into_iter().map(with_deadline).collect();
            running.timers.extend(restored.clone());
            Ok(restored)
        })?;
        self.announce(TimerAction::Set, &restored).await;
        let _ = self.secure().await;
        Ok(())
    }

    pub async fn dismiss(&self, chosen: &[Timer]) {
        for fired in &mut lock(&self.unstored).fired {
            if chosen.contains(&fired.timer) {
                fired.standing = Standing::Stopped;
            }
        }
        self.announce(TimerAction::Dismissed, chosen).await;
    }

    /// For the daemon's end: these have fired unheard, so the next start is to announce them.
    pub fn keep_for_next_start(&self, unheard: Vec<Timer>) {
        if !unheard.is_empty() {
            self.store.update(|running| {
                // The next round of one that repeats is on the schedule already.
                let once = |timer| Timer {
                    repeat: None,
                    ..timer
                };
                running.timers.splice(..0, unheard.into_iter().map(once));
            });
        }
    }

    pub async fn secure(&self) -> std::io::Result<()> {
        self.store.secure().await
    }

    pub async fn flush(&self) -> std::io::Result<()> {
        self.store.flush().await
    }

    /// `is_chosen` also gets each timer's deadline, in seconds since the machine started. What
    /// `follow_up` makes of a timer takes its place, in the same write.
    fn take(
        &self,
        is_chosen: impl Fn(&Timer, f64) -> bool,
        follow_up: impl Fn(&Timer) -> Option<Timer>,
    ) -> Vec<Removed> {
        self.follow_clock();
        let unstored = lock(&self.unstored);
        let deadline = |timer: &Timer| timer.due - unstored.boot_time;
        let is_chosen = |timer: &Timer| is_chosen(timer, deadline(timer));
        let mut taken = Vec::new();
        // An update would write the file, also if nothing is taken.
        if self
            .store
            .read(|running| running.timers.iter().any(is_chosen))
        {
            self.store.update(|running| {
                taken.extend(running.timers.extract_if(.., |timer| is_chosen(timer)));
                running.timers.extend(taken.iter().filter_map(follow_up));
                running.sort();
            });
        }
        self.set_waker(unstored.boot_time);
        let with_deadline = |timer| Removed {
            deadline: deadline(&timer),
            timer,
        };
        taken.into_iter().map(with_deadline).collect()
    }

    /// `change` also gets the time, on the clock that the deadlines go by.
    fn change<R>(&self, change: impl FnOnce(&mut Running, f64) -> R) -> R {
        self.follow_clock();
        let unstored = lock(&self.unstored);
        let outcome = self.store.update(|running| {
            let outcome = change(running, unstored.boot_time + seconds_since_boot());
            running.sort();
            outcome
        });
        self.set_waker(unstored.boot_time);
        outcome
    }

    fn set_waker(&self, boot_time: f64) {
        let soonest = self.store.read(|running| {
            let counting = running.timers.iter().filter(|timer| timer.paused.is_none());
            let has_alarm = running.timers.iter().any(Timer::is_alarm);
            counting
                .map(|timer| timer.due - boot_time)
                .chain(has_alarm.then(|| seconds_since_boot() + ZONE_CHECK_SECS))
                .min_by(f64::total_cmp)
        });
        self.waker.set(soonest);
    }

    /// If the wall clock has been set, moves each countdown's deadline by as much.
    fn follow_clock(&self) {
        let mut unstored = lock(&self.unstored);
        let step = boot_time() - unstored.boot_time;
        if step.abs() < CLOCK_STEP_SECS {
            return;
        }
        unstored.boot_time += step;
        if self
            .store
            .read(|running| running.timers.is_empty() && running.stopwatch.is_none())
        {
            return;
        }
        self.store.update(|running| {
            for timer in running.timers.iter_mut().filter(|timer| !timer.is_alarm()) {
                timer.due += step;
            }
            running.stopwatch = running.stopwatch.map(|watch| watch.shifted(step));
            running.sort();
        });
        unstored.has_moved = true;
        self.waker.go_off();
    }

    /// If the time zone has changed, moves each alarm to its time there.
    fn follow_zone(&self) {
        let has_moved = |timer: &Timer| calendar::due(timer).is_some_and(|due| due != timer.due);
        if self
            .store
            .read(|running| running.timers.iter().any(has_moved))
        {
            self.change(|running, _| {
                for timer in &mut running.timers {
                    timer.due = calendar::due(timer).unwrap_or(timer.due);
                }
            });
            lock(&self.unstored).has_moved = true;
        }
    }

    async fn announce(&self, action: TimerAction, timers: &[Timer]) {
        for timer in timers {
            self.send(action, timer.clone(), false).await;
        }
    }

    async fn send(&self, action: TimerAction, timer: Timer, missed: bool) {
        let event = Event::Timer {
            action,
            timer,
            timers: self.running(),
            missed,
        };
        let _ = self.events.send(event).await;
    }
}

fn is_among(timer: &Timer, others: &[Timer]) -> bool {
    others.iter().any(|other| other.id == timer.id)
}
