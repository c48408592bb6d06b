//! The time and date, here or in another zone.

use jiff::tz::{self, TimeZone};
use serde_json::json;

use super::gate::Approved;
use super::tool::{Done, Output, Tool};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("clock_now", "Tell the current time and date", &(), now)
            .optional("zone", json!({ "type": "string", "description": "City or time zone; omit for here" })),
    ]
}

async fn now((): (), call: Approved) -> Done {
    let asked = call.optional_text("zone").filter(|zone| !["local", "here"].contains(&zone.to_lowercase().as_str()));
    let zone = match asked {
        Some(name) => find_zone(name)
            .ok_or(format!("I don't know the time zone of {name}; name a major city, or a zone such as Asia/Tokyo."))?,
        None => TimeZone::system(),
    };
    let now = jiff::Timestamp::now().to_zoned_datetime(zone);
    let place = asked.and(now.time_zone().iana_name()).map(|name| format!(" in {}", city(name))).unwrap_or_default();
    let data = json!({ "time": now.strftime("%FT%T%:z").to_string(), "zone": now.time_zone().iana_name() });
    Ok(Output::with_data(format!("It is {}{place}.", now.strftime("%H:%M on %A, %-d %B %Y")), data))
}

fn city(zone: &str) -> String {
    zone.rsplit('/').next().unwrap_or(zone).replace('_', " ")
}

/// A zone by its name, or by the city that it is named after.
pub fn find_zone(name: &str) -> Option<TimeZone> {
    let by_city = || {
        tz::db()
            .available()
            .filter(|zone| city(zone.as_str()).eq_ignore_ascii_case(name))
            .find_map(|zone| TimeZone::get(zone.as_str()).ok())
    };
    TimeZone::get(name).ok().or_else(by_city)
}

#[cfg(test)]
mod tests {
    #[test]
    fn zones_are_found_by_city() {
        let name = |spoken| super::find_zone(spoken).map(|zone| zone.iana_name().unwrap().to_owned());
        assert_eq!(name("new york").as_deref(), Some("America/New_York"));
        assert_eq!(name("asia/tokyo").as_deref(), Some("Asia/Tokyo"));
        assert_eq!(name("../../etc/passwd"), None);
    }
}
