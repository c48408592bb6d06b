//! A call's arguments, from those that its phrase fixes and the values of its slots.

use serde_json::{Map, Value};

use super::spoken_time;

/// Whether a text among `args` has a place for this slot, as in `"{a} - {b}"`.
pub fn has_place(args: &Map<String, Value>, slot: &str) -> bool {
    let place = format!("{{{slot}}}");
    args.values()
        .filter_map(Value::as_str)
        .any(|text| text.contains(&place))
}

pub fn filled(fixed: &Map<String, Value>, slots: &Map<String, Value>) -> Value {
    let mut args = fixed.clone();
    for (slot, value) in slots {
        if fixed.contains_key(slot) || !has_place(fixed, slot) {
            args.insert(slot.clone(), value.clone());
            continue;
        }
        let written = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        for (name, _) in fixed.iter().filter(|(name, _)| !slots.contains_key(*name)) {
            if let Value::String(text) = &mut args[name] {
                *text = text.replace(&format!("{{{slot}}}"), &written);
            }
        }
    }
    spoken_time::join_parts(&mut args, || jiff::ZonedDateTime::now().datetime());
    args.into()
}
