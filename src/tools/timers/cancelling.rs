//! Cancelling a timer or an alarm, and silencing one that rings.

use stt_common::text::capitalised;
use stt_protocol::Timer;

use super::choice::{Choice, Wanted, choose};
use super::schedule::Standing;
use super::wording::{all_of, no_such};
use super::{MAX_TIMERS, Timers};
use crate::gate::tool::{Approved, Done, Output};
use crate::language::replies::{Replies, say};

pub async fn cancel(timers: Timers, call: Approved) -> Done {
    let replies = &call.replies();
    let wanted = Wanted::by(&call, "seconds");
    let candidates = wanted.candidates(timers.with_standings());
    let of = |standings: &[Standing]| -> Vec<Timer> {
        let chosen = candidates.iter().filter(|(_, own)| standings.contains(own));
        chosen.map(|(timer, _)| timer.clone()).collect()
    };
    let (ringing, running) = match choose(wanted.label, &candidates) {
        Choice::These(Standing::Running, running) => (Vec::new(), running),
        Choice::These(Standing::Stopped, stopped) => {
            let timer = all_of(&stopped, replies);
            return Err(capitalised(&say!(replies, "timer-ended", timer = timer)));
        }
        Choice::These(_, ringing) => (ringing, Vec::new()),
        Choice::All => (
            of(&[Standing::Ringing, Standing::RingingBehind]),
            of(&[Standing::Running]),
        ),
        Choice::None => (Vec::new(), Vec::new()),
    };
    timers.dismiss(&ringing).await;
    match cancel_running(&timers, &running, replies).await {
        Some(output) => Ok(output),
        None if ringing.is_empty() => Err(no_such(&timers.running(), replies)),
        None => Ok(silenced(&ringing, timers.running(), replies).into()),
    }
}

fn silenced(ringing: &[Timer], mut running: Vec<Timer>, replies: &Replies) -> String {
    let stopped = capitalised(&say!(
        replies,
        "timer-silenced",
        timer = all_of(ringing, replies)
    ));
    running.retain(|timer| !timer.is_alarm() && timer.paused.is_none());
    if running.is_empty() {
        return stopped;
    }
    let others = all_of(&running, replies);
    let others = say!(
        replies,
        "timers-still-running",
        timers = others,
        count = running.len()
    );
    format!("{stopped} {}", capitalised(&others))
}

/// `None` if none of them runs.
pub async fn cancel_running(
    timers: &Timers,
    chosen: &[Timer],
    replies: &Replies,
) -> Option<Output> {
    let removed = timers.cancel(chosen).await;
    let cancelled: Vec<_> = removed.iter().map(|gone| gone.timer.clone()).collect();
    if cancelled.is_empty() {
        return None;
    }
    let what = all_of(&cancelled, replies);
    let output = Output::from(capitalised(&say!(
        replies,
        "timer-cancelled",
        timer = &what
    )));
    let (timers, replies) = (timers.clone(), replies.clone());
    Some(output.undone_by(async move {
        let restored = timers.restore(removed).await;
        restored.map_err(|_| say!(replies, "timers-too-many", most = MAX_TIMERS))?;
        Ok(capitalised(&say!(replies, "timer-restored", timer = what)).into())
    }))
}
