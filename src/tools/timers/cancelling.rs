//! Cancelling a timer or an alarm, and silencing one that rings.

use stt_common::text::capitalised;
use stt_protocol::Timer;

use super::choice::{Choice, Wanted, choose};
use super::schedule::Standing;
use super::wording::{all_of, name, no_such};
use super::{MAX_TIMERS, Timers, calendar};
use crate::gate::tool::{Approved, Done, Output};
use crate::language::replies::{Replies, say};
use crate::tools::clock::moment::Day;

pub async fn cancel(timers: Timers, call: Approved) -> Done {
    let replies = &call.replies();
    let wanted = Wanted::by(&call, "seconds", &timers.with_standings());
    let mut candidates = wanted.candidates(timers.with_standings());
    if wanted.may_be_several() {
        narrow_to_one(&mut candidates, wanted.kind == Some("alarm"), replies)?;
    }
    let of = |standings: &[Standing]| -> Vec<Timer> {
        let chosen = candidates.iter().filter(|(_, own)| standings.contains(own));
        chosen.map(|(timer, _)| timer.clone()).collect()
    };
    let (ringing, running) = match choose(wanted.label, &candidates) {
        Choice::These(Standing::Running, running) => match wanted.at.and_then(|at| at.day) {
            Some(day) if running[0].repeat.is_some() => {
                return skip_round(timers, &running[0], day, replies).await;
            }
            _ => (Vec::new(), running),
        },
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

/// "The alarm" is the one that has just gone off, or its snooze, and never that one's later rounds.
/// With several others, a guess could leave someone asleep.
fn narrow_to_one(
    candidates: &mut Vec<(Timer, Standing)>,
    is_alarm: bool,
    replies: &Replies,
) -> Result<(), String> {
    let mut prefer = |is_preferred: &dyn Fn(&(Timer, Standing)) -> bool| {
        if candidates.iter().any(is_preferred) {
            candidates.retain(is_preferred);
        }
    };
    prefer(&|(timer, standing)| {
        *standing == Standing::Ringing
            || timer.snoozed
            || (timer.is_alarm() && *standing != Standing::Running)
    });
    prefer(&|(timer, standing)| {
        *standing != Standing::Running || !is_alarm || timer.label.is_none()
    });
    if candidates.len() > 1
        && candidates
            .iter()
            .all(|(_, standing)| *standing == Standing::Running)
    {
        let names = candidates.iter().map(|(timer, _)| name(timer, replies));
        return Err(say!(replies, "timers-which", timers = replies.list(names)));
    }
    Ok(())
}

/// "Cancel tomorrow's alarm" leaves the other days of a repeating one. Only the next can be left out.
async fn skip_round(timers: Timers, alarm: &Timer, day: Day, replies: &Replies) -> Done {
    let is_next = day.dates(calendar::now().date()).next()
        == calendar::time_of(alarm).map(|then| then.date());
    let later = calendar::next_round(alarm).filter(|_| is_next);
    let later =
        later.ok_or_else(|| say!(replies, "alarm-only-next", timer = name(alarm, replies)))?;
    let round = name(
        &Timer {
            repeat: None,
            ..alarm.clone()
        },
        replies,
    );
    let (before, replies) = (alarm.clone(), replies.clone());
    timers
        .edit(std::slice::from_ref(alarm), |timer, _| {
            timer.clone_from(&later)
        })
        .await;
    let output = Output::from(capitalised(&say!(
        replies,
        "timer-cancelled",
        timer = &round
    )));
    Ok(output.undone_by(async move {
        let restored = timers
            .edit(&[later], |timer, _| timer.clone_from(&before))
            .await;
        restored
            .first()
            .ok_or_else(|| say!(replies, "timer-gone"))?;
        Ok(capitalised(&say!(replies, "timer-restored", timer = round)).into())
    }))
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
