//! The time and the calendar, here or in another place.

pub mod moment;
pub mod wording;
mod zones;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use moment::Moment;
use serde_json::{Value, json};
use stt_common::text::capitalised;
use zones::FoundZone;
pub use zones::find_zone;

use crate::gate::tool::{Approved, Concern, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools() -> Vec<Tool> {
    let zone = json!({
        "type": "string",
        "description": "A city or time zone, if the user named one",
    });
    let in_days = json!({
        "type": "integer",
        "minimum": -36_500,
        "maximum": 36_500,
        "description": "For another day's date",
    });
    let text = |description| json!({ "type": "string", "description": description });
    vec![
        Tool::new("clock_now", "Tell the current time and date", &(), answer)
            .optional("zone", zone)
            .optional("in_days", in_days)
            .for_phrases("at", text("A day to tell of, or a time to tell in `zone`"))
            .for_phrases(
                "from_zone",
                text("Where the time of `at` is meant, if not here"),
            )
            .for_phrases(
                "tell",
                json!({ "type": "string", "enum": ["week", "days_until"] }),
            )
            .inspects(inspect_moment),
    ]
}

/// Finds fault with an `at` that cannot be read.
pub fn inspect_moment(args: &Value) -> Option<Concern> {
    let error = args["at"].as_str()?.parse::<Moment>().err()?;
    Some(Concern::Unfit(error.to_string()))
}

/// `None` is here.
fn place(name: Option<&str>, replies: &Replies) -> Result<Option<FoundZone>, String> {
    let is_here = |name: &&str| ["local", "here"].contains(&name.to_lowercase().as_str());
    let find = |name| find_zone(name).ok_or_else(|| say!(replies, "zone-unknown", place = name));
    name.filter(|name| !is_here(name)).map(find).transpose()
}

fn zone_of(place: Option<&FoundZone>) -> TimeZone {
    place.map_or_else(TimeZone::system, |place| place.zone.clone())
}

/// The words that say where, with a space before them.
fn where_it_is(place: Option<&FoundZone>, replies: &Replies) -> Option<String> {
    let place = place?.place.as_str();
    Some(format!(" {}", say!(replies, "in-place", place = place)))
}

async fn answer((): (), call: Approved) -> Done {
    let replies = &call.replies();
    let asked = place(call.optional_text("zone"), replies)?;
    let moment: Moment = call.text("at").parse().unwrap_or_default();
    let given = place(call.optional_text("from_zone"), replies)?;
    // A time is one of the place that it is given for, and a day one of the place that is asked of.
    let zone = zone_of(
        if moment.time.is_some() {
            &given
        } else {
            &asked
        }
        .as_ref(),
    );
    let now = Timestamp::now().to_zoned_datetime(zone);
    let then = meant(moment, call.integer("in_days"), &now)
        .ok_or_else(|| say!(replies, "date-too-far"))?;
    let days = wording::days_between(now.date(), then.date());
    let date = wording::date(then.date(), replies);
    let place = where_it_is(asked.as_ref(), replies).unwrap_or_default();
    let week = then.date().iso_week_date().week();
    let there = then.with_time_zone(zone_of(asked.as_ref()));
    let text = match (call.text("tell"), days) {
        ("week", 0) => say!(replies, "week-now", week = week),
        ("week", _) => say!(replies, "week-of", week = week, date = date),
        ("days_until", 0) => say!(replies, "days-none", date = date),
        ("days_until", 1..) => say!(replies, "days-until", days = days, date = date),
        ("days_until", _) => say!(replies, "days-since", days = -days, date = date),
        _ if moment.time.is_some() => {
            let here = || format!(" {}", say!(replies, "in-here"));
            say!(
                replies,
                "time-between-zones",
                time = wording::time(then.time(), replies),
                place = where_it_is(given.as_ref(), replies).unwrap_or_else(here),
                other_time = wording::time(there.time(), replies),
                other_place = where_it_is(asked.as_ref(), replies).unwrap_or_else(here),
                days = wording::days_between(then.date(), there.date()).signum()
            )
        }
        (_, 0) => {
            let time = wording::time(then.time(), replies);
            say!(
                replies,
                "clock-now",
                time = time,
                date = date,
                place = place
            )
        }
        (_, 1..) => say!(replies, "date-will-be", date = date, place = place),
        _ => say!(replies, "date-was", date = date, place = place),
    };
    let data = json!({
        "time": there.strftime("%FT%T%:z").to_string(),
        "zone": there.time_zone().iana_name(),
        "week": week,
        "days": days,
    });
    Ok(Output::with_data(capitalised(&text), data))
}

fn meant(moment: Moment, in_days: i64, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let date = match moment.day {
        Some(day) => day.dates(now.date()).next()?,
        None => now.date(),
    };
    let date = date.checked_add(in_days.days()).ok()?;
    let then = date.to_datetime(moment.time.unwrap_or(now.time()));
    let is_now = then == now.datetime();
    // In the hour that a change of the clocks repeats, only the instant says which is meant.
    is_now
        .then(|| now.clone())
        .or_else(|| then.to_zoned_datetime(now.time_zone().clone()).ok())
}
