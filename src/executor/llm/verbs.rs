//! One-word commands for the built-in tools, such as `skip` and `timer 10 minutes`.
//!
//! A model writes one in a third of the tokens of a call in JSON. It also chooses better between
//! `louder` and `quieter` than between the signs of a number, and need not turn hours into seconds.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};
use stt_common::text::spoken_duration;

use super::{gbnf, notation};
use crate::call::Call;

pub const RULES: &str = r#"
length ::= amount (" " amount)? (" " amount)?
amount ::= whole ("." [0-9]{1,2})? " " ("day" | "hour" | "minute" | "second") "s"?
"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    name: String,
    pub tool: String,
    about: String,
    /// Arguments that the verb itself stands for. A slot's value replaces its own.
    #[serde(default)]
    args: Map<String, Value>,
    #[serde(default)]
    takes: Vec<Slot>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Slot {
    parameter: String,
    kind: Kind,
    #[serde(default)]
    optional: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Text,
    Percent,
    /// A percentage that is taken away.
    Less,
    /// A length of time, for a parameter in seconds.
    Length,
    /// A number with its sign.
    Days,
}

pub fn all() -> &'static [Verb] {
    #[derive(Deserialize)]
    struct File {
        verbs: Vec<Verb>,
    }
    static FILE: LazyLock<File> = LazyLock::new(|| {
        toml::from_str(include_str!("verbs.toml")).expect("a test parses the verbs")
    });
    &FILE.verbs
}

/// Whether `tool` has verbs, which makes it a built-in one.
pub fn cover(tool: &str) -> bool {
    all().iter().any(|verb| verb.tool == tool)
}

/// The call that a line stands for, if it starts with a verb.
pub fn read(line: &str) -> Option<Call> {
    let (name, values) = notation::split_name(line);
    all().iter().find(|verb| verb.name == name)?.read(values)
}

impl Verb {
    /// `timer LENGTH ["label"]: start a timer`
    pub fn usage(&self) -> String {
        let slot = |slot: &Slot| {
            let shown = match slot.kind {
                Kind::Text => format!("\"{}\"", slot.parameter),
                Kind::Percent | Kind::Less => "PERCENT".into(),
                Kind::Length => "LENGTH".into(),
                Kind::Days => "+DAYS".into(),
            };
            if slot.optional {
                format!(" [{shown}]")
            } else {
                format!(" {shown}")
            }
        };
        format!(
            "{}{}: {}",
            self.name,
            self.takes.iter().map(slot).collect::<String>(),
            self.about
        )
    }

    pub fn grammar(&self) -> String {
        let slot = |slot: &Slot| {
            let rule = match slot.kind {
                Kind::Text => "string",
                Kind::Percent | Kind::Less => "whole",
                Kind::Length => "length",
                Kind::Days => "[+-] whole",
            };
            format!(" (\" \" {rule}){}", if slot.optional { "?" } else { "" })
        };
        gbnf::literal(&self.name) + &self.takes.iter().map(slot).collect::<String>()
    }

    /// `values` is what follows the verb on its line.
    fn read(&self, values: &str) -> Option<Call> {
        let mut args = self.args.clone();
        let mut rest = values;
        for slot in &self.takes {
            match slot.kind.read(rest.trim_start()) {
                Some((value, after)) => {
                    args.insert(slot.parameter.clone(), value);
                    rest = after;
                }
                None if slot.optional => {}
                None => return None,
            }
        }
        rest.trim()
            .is_empty()
            .then(|| Call::new(&self.tool, args.into()))
    }

    /// `None` if this verb cannot say `call`.
    pub fn write(&self, call: &Call) -> Option<String> {
        let mut values = String::new();
        for slot in &self.takes {
            let given = call
                .args
                .get(&slot.parameter)
                .filter(|&value| self.args.get(&slot.parameter) != Some(value));
            if let Some(value) = given {
                values += &format!(" {}", slot.kind.write(value)?);
            }
        }
        (self.read(&values)? == *call).then(|| format!("{}{values}", self.name))
    }
}

impl Kind {
    fn read(self, text: &str) -> Option<(Value, &str)> {
        let (word, after) = text.split_once(' ').unwrap_or((text, ""));
        match self {
            Self::Text => notation::leading_json(text).filter(|(value, _)| value.is_string()),
            Self::Percent => Some((word.parse::<u64>().ok()?.into(), after)),
            Self::Less => {
                let amount = i64::try_from(word.parse::<u64>().ok()?).ok()?;
                Some((Value::from(-amount), after))
            }
            Self::Days => Some((word.parse::<i64>().ok()?.into(), after)),
            Self::Length => {
                let (length, after) = text.split_at(text.find('"').unwrap_or(text.len()));
                Some((seconds_in(length)?.into(), after))
            }
        }
    }

    fn write(self, value: &Value) -> Option<String> {
        Some(match self {
            Self::Text | Self::Percent => value.to_string(),
            Self::Less => value.as_i64()?.checked_neg()?.to_string(),
            Self::Length => spoken_duration(value.as_u64()?),
            Self::Days => format!("{:+}", value.as_i64()?),
        })
    }
}

/// Adds up pairs such as "1.5 hours", in any order.
fn seconds_in(length: &str) -> Option<i64> {
    let words: Vec<_> = length.split_whitespace().collect();
    let seconds = |pair: &[&str]| {
        let unit = match pair.get(1)?.trim_end_matches('s') {
            "day" => 86_400.0,
            "hour" => 3600.0,
            "minute" => 60.0,
            "second" => 1.0,
            _ => return None,
        };
        Some(pair[0].parse::<f64>().ok()? * unit)
    };
    let total: f64 = words.chunks(2).map(seconds).sum::<Option<_>>()?;
    (!words.is_empty()).then_some(total.round() as i64)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::executor::tests::registry;

    #[test]
    fn a_line_is_read_as_its_call_and_written_back() {
        for (line, tool, args) in [
            ("skip", "media_control", json!({ "action": "next" })),
            ("quieter", "volume_change", json!({ "delta": -10 })),
            ("quieter 25", "volume_change", json!({ "delta": -25 })),
            (
                "timer 1 hour 30 minutes \"a \\\"b\\\"\"",
                "timer_set",
                json!({ "seconds": 5400, "label": "a \"b\"" }),
            ),
            (
                "cancel 10 minutes",
                "timer_cancel",
                json!({ "seconds": 600 }),
            ),
            (
                "time \"Lisbon\" -1",
                "clock_now",
                json!({ "zone": "Lisbon", "in_days": -1 }),
            ),
        ] {
            let call = read(line).unwrap();
            assert_eq!(call, Call::new(tool, args));
            assert_eq!(
                all().iter().find_map(|verb| verb.write(&call)).unwrap(),
                line
            );
        }
        assert_eq!(
            [
                seconds_in("30 minutes 1 hour"),
                seconds_in("1.5 days"),
                seconds_in("soon")
            ],
            [Some(5400), Some(129_600), None]
        );
    }

    #[test]
    fn every_verb_fits_its_tool_and_together_they_reach_every_parameter_and_choice() {
        let registry = registry();
        for verb in all() {
            let entry = registry.get(&verb.tool).unwrap();
            let sample = |slot: &Slot| match slot.kind {
                Kind::Text => " \"x\"",
                Kind::Length => " 5 minutes",
                Kind::Percent | Kind::Less | Kind::Days => " 5",
            };
            let values: String = verb.takes.iter().map(sample).collect();
            let call = verb.read(&values).unwrap();
            entry.validate(&call.args).unwrap();

            let siblings: Vec<_> = all()
                .iter()
                .filter(|other| other.tool == verb.tool)
                .collect();
            for (name, schema) in entry.plain_parameters["properties"].as_object().unwrap() {
                let is_slot = verb.takes.iter().any(|slot| slot.parameter == *name);
                let choices = schema["enum"]
                    .as_array()
                    .cloned()
                    .unwrap_or(vec![json!(true), json!(false)]);
                let has_verb = |choice| {
                    siblings
                        .iter()
                        .any(|verb| verb.args.get(name) == Some(choice))
                };
                assert!(
                    is_slot || choices.iter().all(has_verb),
                    "{}: {name}",
                    verb.name
                );
            }
        }
    }
}
