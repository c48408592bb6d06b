//! Wakes the timers. The runtime's own would stand still during a suspend.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::time::{
    ClockId, Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, clock_gettime,
    timerfd_create, timerfd_settime,
};
use stt_protocol::unix_now;
use tokio::sync::Notify;

const NEVER: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 0,
};

/// When the machine started, by the wall clock. It moves only when that clock is set.
pub fn boot_time() -> f64 {
    // A thread that is held up between the two readings must not look like a change of the clock.
    loop {
        let before = seconds_since_boot();
        let now = unix_now();
        if seconds_since_boot() - before < 0.05 {
            return now - before;
        }
    }
}

/// Time in a suspend counts.
pub fn seconds_since_boot() -> f64 {
    let time = clock_gettime(ClockId::Boottime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// It goes off at its deadline, and whenever the wall clock is set.
pub struct Waker {
    deadline: OwnedFd,
    clock_watch: OwnedFd,
    gone_off: Notify,
}

impl Waker {
    pub fn spawn() -> io::Result<Arc<Self>> {
        let flags = TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK;
        let waker = Arc::new(Self {
            deadline: timerfd_create(TimerfdClockId::Boottime, flags)?,
            clock_watch: timerfd_create(TimerfdClockId::Realtime, flags)?,
            gone_off: Notify::new(),
        });
        // It never expires, and the kernel cancels it each time that the clock is set.
        let far_future = Timespec {
            tv_sec: i64::from(u32::MAX) * 2,
            tv_nsec: 0,
        };
        let on_set = TimerfdTimerFlags::ABSTIME | TimerfdTimerFlags::CANCEL_ON_SET;
        timerfd_settime(&waker.clock_watch, on_set, &once(far_future))?;
        let watched = Arc::clone(&waker);
        std::thread::Builder::new()
            .name("alarm".into())
            .spawn(move || watched.watch())?;
        Ok(waker)
    }

    fn watch(&self) {
        let timers = [&self.deadline, &self.clock_watch];
        let mut waiting = timers.map(|timer| PollFd::new(timer, PollFlags::IN));
        while rustix::io::retry_on_intr(|| poll(&mut waiting, None)).is_ok() {
            for timer in timers {
                let _ = rustix::io::read(timer, &mut [0; 8]);
            }
            self.gone_off.notify_one();
        }
    }

    /// The deadline is in seconds since the machine started.
    pub fn set(&self, deadline: Option<f64>) {
        let time = deadline.map_or(NEVER, |seconds| {
            // Zero would disarm it, and a little late is better than waking to find nothing due.
            let seconds = seconds.max(0.0) + 0.001;
            Timespec {
                tv_sec: seconds as i64,
                tv_nsec: (seconds.fract() * 1e9) as _,
            }
        });
        if let Err(error) = timerfd_settime(&self.deadline, TimerfdTimerFlags::ABSTIME, &once(time))
        {
            tracing::error!("cannot arm the timer: {error}");
        }
    }

    pub fn go_off(&self) {
        self.gone_off.notify_one();
    }

    pub async fn gone_off(&self) {
        self.gone_off.notified().await;
    }
}

fn once(time: Timespec) -> Itimerspec {
    Itimerspec {
        it_interval: NEVER,
        it_value: time,
    }
}
