//! The kinds of slot: those that are built in, and a language's lists.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::file::PhraseFile;
use super::speller::Speller;

/// Each way to say a value, and that value.
pub type Choices = Arc<[(Vec<String>, Value)]>;

/// What a slot takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// A number, made negative.
    Negative,
    Duration,
    /// A duration, made negative.
    NegativeDuration,
    /// A duration with a word such as "more" inside.
    MoreDuration,
    /// A whole number within these bounds.
    Between(i64, i64),
    /// A time in digits, such as 7:30.
    Clock,
    /// Arithmetic, as a text for the calculator.
    Sum(Arc<Operators>),
    /// The same, or just a number.
    Amount(Arc<Operators>),
    OneOf(Choices),
    /// One or more of them. The values are joined by `+`.
    Several(Choices),
    /// Up to three words, none of them reserved or a number.
    Name,
    /// Up to twelve words, none of them a qualifier, without the politeness around them.
    Title,
    Text,
    App,
    Zone,
    Url,
}

/// The lists `sum_before`, `sum_between` and `sum_after`. In a value, `_` stands for the number.
#[derive(Clone, Debug, PartialEq)]
pub struct Operators {
    pub before: Choices,
    pub between: Choices,
    pub after: Choices,
    /// Operators that are fillers too, as German "mal" is, and so are found only between the words.
    pub ignored: Arc<[(String, String)]>,
}

const BUILT_IN: [(&str, Kind); 11] = [
    ("number", Kind::Number),
    ("negative", Kind::Negative),
    ("duration", Kind::Duration),
    ("negative_duration", Kind::NegativeDuration),
    ("more_duration", Kind::MoreDuration),
    ("name", Kind::Name),
    ("title", Kind::Title),
    ("text", Kind::Text),
    ("app", Kind::App),
    ("zone", Kind::Zone),
    ("url", Kind::Url),
];

struct List {
    as_text: Choices,
    /// With numbers and booleans for the values that spell one.
    typed: Choices,
    /// The wordings that `ignore` leaves nothing of, each with its value.
    ignored: Arc<[(String, String)]>,
}

pub struct Kinds {
    lists: BTreeMap<String, List>,
    switches: Choices,
}

impl Kinds {
    pub fn new(file: &PhraseFile, speller: &Speller) -> Self {
        let switches = file.words.switches.iter();
        let lists = file.lists.iter();
        Self {
            lists: lists
                .map(|(name, values)| (name.to_lowercase(), List::new(values, speller)))
                .collect(),
            switches: switches
                .map(|(word, on)| (speller.spell(word), Value::Bool(*on)))
                .collect(),
        }
    }

    /// The kind that a template gives after a colon.
    pub fn named(&self, name: &str, schema: &Value) -> Result<Kind, String> {
        if let Some((_, kind)) = BUILT_IN.iter().find(|(known, _)| *known == name) {
            return Ok(kind.clone());
        }
        match self.lists.get(name.trim_end_matches('+')) {
            _ if name == "sum" => Ok(Kind::Sum(self.operators().into())),
            _ if name == "amount" => Ok(Kind::Amount(self.operators().into())),
            Some(list) if name.ends_with('+') => Ok(Kind::Several(list.as_text.clone())),
            Some(list) if schema["type"] == "string" => Ok(Kind::OneOf(list.as_text.clone())),
            Some(list) => Ok(Kind::OneOf(list.typed.clone())),
            None => Err(format!(
                "`{name}` is no kind of slot; use {}, sum, amount or the name of a list",
                BUILT_IN.map(|(known, _)| known).join(", ")
            )),
        }
    }

    fn operators(&self) -> Operators {
        let list = |name: &str| self.lists.get(name).map(|list| list.as_text.clone());
        Operators {
            before: list("sum_before").unwrap_or_default(),
            between: list("sum_between").unwrap_or_default(),
            after: list("sum_after").unwrap_or_default(),
            ignored: self
                .lists
                .get("sum_between")
                .map(|list| list.ignored.clone())
                .unwrap_or_default(),
        }
    }

    pub fn by_schema(&self, parameter: &str, schema: &Value, speller: &Speller) -> Kind {
        let spoken = |value: &Value| {
            let written = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            (speller.spell(&written), value.clone())
        };
        match (schema["type"].as_str(), schema["enum"].as_array()) {
            (Some("integer" | "number"), _) if parameter.ends_with("seconds") => Kind::Duration,
            (Some("integer" | "number"), _) => Kind::Number,
            (_, Some(choices)) => Kind::OneOf(choices.iter().map(spoken).collect()),
            (Some("boolean"), _) => Kind::OneOf(self.switches.clone()),
            _ => Kind::Text,
        }
    }
}

impl List {
    fn new(values: &BTreeMap<String, String>, speller: &Speller) -> Self {
        let mut as_text = Vec::new();
        let mut typed = Vec::new();
        let mut ignored = Vec::new();
        for (value, wordings) in values {
            for wording in wordings
                .split('|')
                .map(str::trim)
                .filter(|wording| !wording.is_empty())
            {
                let words = speller.spell(wording);
                if words.is_empty() {
                    ignored.push((wording.to_lowercase(), value.clone()));
                    continue;
                }
                let text = Value::from(value.as_str());
                typed.push((words.clone(), value.parse().unwrap_or(text.clone())));
                as_text.push((words, text));
            }
        }
        Self {
            as_text: as_text.into(),
            typed: typed.into(),
            ignored: ignored.into(),
        }
    }
}
