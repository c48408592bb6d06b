//! Changing a timer that runs, and snoozing one that has gone off.

use serde_json::json;
use stt_protocol::Timer;

use super::choice::{Choice, Wanted, choose};
use super::schedule::Standing;
use super::wording::{name, no_such, standings};
use super::{MAX_SECONDS, Timers, setting};
use crate::gate::tool::{Approved, Done, Output};
use crate::language::replies::{Replies, say};

const SNOOZE_SECONDS: u64 = 300;

/// The countdowns that are meant, of those that `fits`.
fn countdowns(timers: &Timers, wanted: &Wanted<'_>, fits: impl Fn(&Timer) -> bool) -> Vec<Timer> {
    let mut all = timers.with_standings();
    all.retain(|(timer, standing)| *standing == Standing::Running && !timer.is_alarm());
    let mut candidates = wanted.candidates(all);
    candidates.retain(|(timer, _)| fits(timer));
    match choose(wanted.label, &candidates) {
        Choice::These(_, chosen) => chosen,
        Choice::All => candidates.into_iter().map(|(timer, _)| timer).collect(),
        Choice::None => Vec::new(),
    }
}

/// Says how they stand now.
fn report(edited: &[Timer], replies: &Replies) -> Done {
    if edited.is_empty() {
        return Err(say!(replies, "timer-gone"));
    }
    let text = standings(edited, replies);
    Ok(Output::with_data(text, json!({ "timers": edited })))
}

pub async fn change(timers: Timers, call: Approved) -> Done {
    let replies = call.replies();
    let step = call.integer("seconds");
    let wanted = Wanted::by(&call, "length", &timers.with_standings());
    // "Five more minutes" means the one that has just gone off.
    if let Choice::These(Standing::Ringing, ringing) =
        choose(wanted.label, &wanted.candidates(timers.with_standings()))
        && step > 0
    {
        return put_off(timers, &ringing, step.unsigned_abs(), replies).await;
    }
    let chosen = countdowns(&timers, &wanted, |_| true);
    if chosen.is_empty() {
        return Err(no_such(&timers.running(), &replies));
    }
    for timer in &chosen {
        let (timer, left) = (name(timer, &replies), timer.left());
        match left.checked_add_signed(step) {
            None | Some(0) => {
                return Err(say!(
                    replies,
                    "timer-too-short",
                    timer = timer,
                    left = replies.duration(left)
                ));
            }
            Some(longer) if longer > MAX_SECONDS => return Err(say!(replies, "timer-too-long")),
            Some(_) => {}
        }
    }
    let edited = timers.edit(&chosen, |timer, _| lengthen(timer, step)).await;
    Ok(report(&edited, &replies)?.undone_by(async move {
        report(
            &timers
                .edit(&edited, |timer, _| lengthen(timer, -step))
                .await,
            &replies,
        )
    }))
}

/// It keeps its `seconds`, by which people know it.
fn lengthen(timer: &mut Timer, step: i64) {
    timer.due += step as f64;
    timer.paused = timer.paused.map(|left| left + step as f64);
}

pub async fn pause(timers: Timers, call: Approved) -> Done {
    let replies = call.replies();
    let pauses = call.args()["paused"] == true;
    let wanted = Wanted::by(&call, "seconds", &timers.with_standings());
    let chosen = countdowns(&timers, &wanted, |timer| timer.paused.is_some() != pauses);
    if chosen.is_empty() {
        let as_wanted = countdowns(&timers, &wanted, |_| true);
        return report(&as_wanted, &replies).map_err(|_| no_such(&timers.running(), &replies));
    }
    let edited = timers
        .edit(&chosen, |timer, now| set_paused(timer, pauses, now))
        .await;
    Ok(report(&edited, &replies)?.undone_by(async move {
        let edited = timers
            .edit(&edited, |timer, now| set_paused(timer, !pauses, now))
            .await;
        report(&edited, &replies)
    }))
}

fn set_paused(timer: &mut Timer, pauses: bool, now: f64) {
    let left = timer.paused.unwrap_or(timer.due - now);
    timer.due = now + left;
    timer.paused = pauses.then_some(left);
}

pub async fn snooze(timers: Timers, call: Approved) -> Done {
    let replies = call.replies();
    let mut fired = timers.with_standings();
    fired.retain(|(_, standing)| *standing != Standing::Running);
    let Choice::These(_, chosen) = choose(None, &fired) else {
        return Err(say!(replies, "snooze-nothing"));
    };
    let seconds = call.args()["seconds"].as_u64().unwrap_or(SNOOZE_SECONDS);
    put_off(timers, &chosen, seconds, replies).await
}

/// Silences them, and has one timer go off for all.
async fn put_off(timers: Timers, fired: &[Timer], seconds: u64, replies: Replies) -> Done {
    let labels = replies.list(fired.iter().filter_map(|timer| timer.label.clone()));
    let label = Some(labels).filter(|labels| !labels.is_empty());
    let text = say!(replies, "snoozed", length = replies.duration(seconds));
    let again = Timer {
        label,
        seconds,
        snoozed: true,
        ..Timer::default()
    };
    let output = setting::add(timers.clone(), again, text, replies).await?;
    timers.dismiss(fired).await;
    Ok(output)
}
