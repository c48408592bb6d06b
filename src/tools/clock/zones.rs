//! Time zones by what people call them: a city, a country, a state, or "Pacific time".

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use jiff::tz::{self, TimeZone};

/// Words that add nothing to a zone's name, as in "the eastern standard time zone".
const FILLER_WORDS: [&str; 8] = [
    "the", "time", "zone", "timezone", "standard", "daylight", "city", "state",
];

struct Place {
    /// As a reply writes it after "in".
    name: String,
    /// A place with several zones cannot give the time, but it can confirm which city is meant.
    zones: Vec<String>,
}

pub struct FoundZone {
    pub zone: TimeZone,
    /// The name of the place that was understood.
    pub place: String,
}

static PLACES: LazyLock<HashMap<String, Place>> = LazyLock::new(|| {
    let mut places = HashMap::new();
    for zone in tz::db()
        .available()
        .map(|zone| zone.as_str().to_owned())
        .filter(|zone| zone.contains('/') && !zone.starts_with("Etc/"))
    {
        let name = city(&zone);
        let zones = vec![zone];
        places.entry(key(&name)).or_insert(Place { name, zones });
    }
    let table = |file: &str| {
        std::fs::read_to_string(format!("/usr/share/zoneinfo/{file}")).unwrap_or_default()
    };
    let zones = table("zone.tab");
    for (code, country) in table("iso3166.tab")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once('\t'))
    {
        let own = zones
            .lines()
            .filter(|line| line.starts_with(code))
            .filter_map(|line| line.split('\t').nth(2));
        let place = Place {
            name: country.to_owned(),
            zones: own.map(str::to_owned).collect(),
        };
        places.insert(key(country), place);
    }
    let aliases = [
        include_str!("places_abroad.toml"),
        include_str!("places.toml"),
    ]
    .map(|file| {
        toml::from_str::<BTreeMap<String, String>>(file).expect("a test parses the places")
    });
    for (zone, names) in aliases.into_iter().flatten() {
        for name in names.split(',') {
            let spoken = name.split_once('(').map_or(name, |(spoken, _)| spoken);
            let place = Place {
                name: name.trim().to_owned(),
                zones: vec![zone.clone()],
            };
            places.insert(key(spoken), place);
        }
    }
    places
});

fn city(zone: &str) -> String {
    zone.rsplit('/').next().unwrap_or(zone).replace('_', " ")
}

fn key(name: &str) -> String {
    let folded: String = name
        .to_lowercase()
        .chars()
        .map(stt_common::text::without_accent)
        .collect();
    folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !FILLER_WORDS.contains(word))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn find_zone(name: &str) -> Option<FoundZone> {
    let with_one_zone = |place: &str| PLACES.get(place).filter(|place| place.zones.len() == 1);
    let spoken = key(name);
    // "Sydney, Australia": the town must be known, and lie in the region.
    let in_region = || {
        spoken.match_indices(' ').find_map(|(at, _)| {
            let town = with_one_zone(&spoken[..at])?;
            let region = PLACES.get(&spoken[at + 1..])?;
            region.zones.contains(&town.zones[0]).then_some(town)
        })
    };
    if let Some(place) = with_one_zone(&spoken).or_else(in_region) {
        return Some(FoundZone {
            zone: TimeZone::get(&place.zones[0]).ok()?,
            place: place.name.clone(),
        });
    }
    let zone = TimeZone::get(name).ok().filter(|_| name.contains('/'))?;
    let place = city(zone.iana_name()?);
    Some(FoundZone { zone, place })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_lead_to_their_zone_or_to_none() {
        let zone =
            |spoken| find_zone(spoken).map(|found| found.zone.iana_name().unwrap().to_owned());
        let known = [
            ("new york", "America/New_York"),
            ("asia/tokyo", "Asia/Tokyo"),
            ("São Paulo", "America/Sao_Paulo"),
            ("Japan", "Asia/Tokyo"),
            ("Nueva York", "America/New_York"),
            ("Sydney, Australia", "Australia/Sydney"),
            ("the Pacific time zone", "America/Los_Angeles"),
            ("EST", "America/New_York"),
        ];
        for (spoken, expected) in known {
            assert_eq!(zone(spoken).as_deref(), Some(expected));
        }
        for unknown in [
            "Australia",
            "Paris, Texas",
            "the morning",
            "../../etc/passwd",
        ] {
            assert_eq!(zone(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn the_place_that_was_asked_for_is_named() {
        let cases = [
            ("san francisco", "San Francisco"),
            ("Seattle", "Seattle"),
            ("Beijing, China", "Beijing"),
            ("india", "India"),
            ("UK", "the UK"),
            ("pacific standard time", "Pacific Time"),
            ("asia/tokyo", "Tokyo"),
            ("Georgia", "Georgia (the country)"),
        ];
        for (spoken, place) in cases {
            assert_eq!(find_zone(spoken).unwrap().place, place);
        }
    }

    #[test]
    fn every_listed_zone_exists() {
        assert!(
            PLACES
                .values()
                .flat_map(|place| &place.zones)
                .all(|zone| TimeZone::get(zone).is_ok())
        );
    }
}
