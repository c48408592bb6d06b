//! How many threads whisper.cpp gets. They spin while they wait for each other, so on a busy machine
//! several are many times slower than one.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A token that takes this many times the best time was held up.
const HELD_UP_FACTOR: u32 = 6;

/// Two tokens held up within this time show that other programs are using the cores.
const HELD_UP_WINDOW: Duration = Duration::from_millis(500);

/// After this, all threads are tried again.
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// For this long after their work, our own threads still spin, and would count as other programs.
const STILL_SPINNING: Duration = Duration::from_millis(50);

/// The cores that nothing else wants just now. Both numbers are the whole machine's, also in a container.
pub fn free_cores() -> Option<usize> {
    static CORES: LazyLock<usize> = LazyLock::new(|| {
        let table = std::fs::read_to_string("/proc/stat").unwrap_or_default();
        table
            .lines()
            .skip(1)
            .take_while(|line| line.starts_with("cpu"))
            .count()
    });
    let load = std::fs::read_to_string("/proc/loadavg").ok()?;
    let (running, _) = load.split(' ').nth(3)?.split_once('/')?;
    let others = running.parse::<usize>().ok()?.saturating_sub(1);
    (*CORES > 0).then(|| CORES.saturating_sub(others))
}

pub struct Threads {
    most: usize,
    /// As many as had a core to themselves at the last look.
    fitting: usize,
    last_token: Option<Instant>,
    best: Duration,
    last_held_up: Option<Instant>,
    /// Fewer threads, and until when.
    reduced: Option<(usize, Instant)>,
}

impl Threads {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            fitting: most,
            last_token: None,
            best: Duration::MAX,
            last_held_up: None,
            reduced: None,
        }
    }

    pub fn count(&self, now: Instant) -> usize {
        self.reduced
            .filter(|&(_, until)| now < until)
            .map_or(self.fitting, |(fewer, _)| fewer.min(self.fitting))
    }

    /// Before an encoder pass, which would be over before its tokens showed a hold-up.
    pub fn look_at_the_load(
        &mut self,
        now: Instant,
        mut free_cores: impl FnMut() -> Option<usize>,
    ) {
        if self
            .last_token
            .is_some_and(|last| now - last < STILL_SPINNING)
        {
            return;
        }
        self.fitting = 1;
        // The sound server and our own tasks come and go within a millisecond.
        for _ in 0..3 {
            self.fitting = free_cores()
                .unwrap_or(self.most)
                .clamp(self.fitting, self.most);
            if self.fitting == self.most {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn token_took(&mut self, time: Duration, now: Instant) {
        self.last_token = Some(now);
        self.best = self.best.min(time);
        let count = self.count(now);
        if count > 1 && time > self.best * HELD_UP_FACTOR {
            let again = self
                .last_held_up
                .is_some_and(|last| now - last < HELD_UP_WINDOW + time);
            self.last_held_up = Some(now);
            if again {
                self.reduced = Some((count / 2, now + RETRY_AFTER));
                self.last_held_up = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cores_that_stay_taken_are_left_alone() {
        for (looks, expected) in [([0, 0, 0], 1), ([1, 2, 1], 2), ([0, 8, 0], 4)] {
            let (mut threads, mut looks, now) =
                (Threads::new(4), looks.into_iter(), Instant::now());
            threads.look_at_the_load(now, || looks.next());
            assert_eq!(threads.count(now), expected);
        }
    }

    #[test]
    fn repeated_hold_ups_halve_the_threads_for_a_while() {
        let mut threads = Threads::new(4);
        let now = Instant::now();
        let mut after = |milliseconds| {
            threads.token_took(Duration::from_millis(milliseconds), now);
            threads.count(now)
        };
        assert_eq!(
            [3, 4, 90, 90, 5, 90, 90, 90, 90].map(&mut after),
            [4, 4, 4, 2, 2, 2, 1, 1, 1]
        );
        assert_eq!(threads.count(now + RETRY_AFTER), 4);
    }
}
