//! A phrase file, as it is written.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};
use stt_common::config::{Phrase, Place, one_or_many, toml_file};

pub const FORMAT: u32 = 1;

/// The rules that were always shipped. A user's rule of any other name may be older than ours.
const ORIGINAL_RULES: &str = "a_bit a_lot a_timer alert at_present brightness by calendar cancel closing computer credit go_to \
    heard_where in_days joiner lasting less_by listening louder lower music next_song opening percent \
    playing playlist please quieter raise request screen skip song sound span speakers start stellen \
    tell that_song the the_time this_song timer turn volume want what_day what_time will_be zone";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PhraseFile {
    pub version: u32,
    pub words: Words,
    pub numbers: Numbers,
    pub rules: BTreeMap<String, String>,
    /// Kinds of slot with fixed values: by the list's name and the value, the ways to say it.
    pub lists: BTreeMap<String, BTreeMap<String, String>>,
    /// How to ask for a missing value, by `tool.parameter` or by the kind of value.
    pub questions: BTreeMap<String, String>,
    pub phrase: Vec<Phrase>,
    /// Only shipped files have these. A user gives a phrase or a tool `examples`.
    #[serde(skip)]
    pub meanings: Vec<Meaning>,
    /// How many of the phrases, from the first on, are the user's.
    #[serde(skip)]
    pub users_phrases: usize,
    /// Where the user wrote a rule, or added to it.
    #[serde(skip)]
    pub rule_places: BTreeMap<String, Place>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Words {
    /// Dropped wherever they stand.
    pub ignore: Vec<String>,
    /// Never part of a short name, such as a timer's label.
    pub reserved: Vec<String>,
    /// Never part of a title, since they add a condition or another command.
    pub qualifiers: Vec<String>,
    /// Often dropped, added or taken for each other.
    pub articles: Vec<String>,
    /// Other short words that are easily swallowed.
    pub slight: Vec<String>,
    /// A guess never passes over these.
    pub negations: Vec<String>,
    /// Signs of a question, a condition or a report. A guess hardly ever passes over these.
    pub hedges: Vec<String>,
    /// The endings by which a spoken name is known to be a web site.
    pub domains: Vec<String>,
    /// Dropped from the start of a title, which they only lead up to, as "d'" does.
    pub elided: Vec<String>,
    /// How the signs in a web address are said.
    pub signs: BTreeMap<String, String>,
    /// May stand between the values of a slot that takes several.
    pub between: Vec<String>,
    /// Read as other words.
    pub replace: BTreeMap<String, String>,
    pub switches: BTreeMap<String, bool>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Numbers {
    pub names: BTreeMap<String, f64>,
    /// How tens and ones are joined, such as `{tens} {ones}`.
    pub compounds: Vec<String>,
    /// Counts that are only said before a unit, such as "half an".
    pub amounts: BTreeMap<String, f64>,
    /// In seconds.
    pub units: BTreeMap<String, f64>,
    /// Words that say how often, such as "twice".
    pub times: BTreeMap<String, f64>,
    pub and: Vec<String>,
    pub and_a_half: Vec<String>,
    /// Other parts that follow a count or a unit, such as "and a quarter".
    pub fractions: BTreeMap<String, f64>,
    /// `.` or `,`. With it, the other is known to group thousands.
    pub decimal_mark: Option<char>,
    /// How that mark is said.
    pub point: Vec<String>,
    /// Stands between a count and its unit, as in "five more minutes".
    pub more: Vec<String>,
    /// Whether the parts of a large number are written as one word.
    pub run_together: bool,
}

/// An entry of `phrases/meaning/CODE.toml`, which describes the keys.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meaning {
    pub tool: Option<String>,
    pub args: Map<String, Value>,
    pub wording: String,
    pub asks: bool,
    pub values: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub needs: Vec<String>,
    pub unless: Option<String>,
    pub despite: Option<String>,
    pub examples: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MeaningFile {
    rules: BTreeMap<String, String>,
    meaning: Vec<Meaning>,
}

impl PhraseFile {
    pub fn add_meanings(&mut self, source: &str) -> Result<(), toml::de::Error> {
        let file: MeaningFile = toml::from_str(source)?;
        self.rules.extend(file.rules);
        self.meanings = file.meaning;
        Ok(())
    }

    pub fn parse(source: &str, origin: &Path) -> Result<Self, String> {
        let mut file: Self = toml_file::parse(source, origin)?;
        let root = Place::of_file(source, origin);
        for (index, phrase) in file.phrase.iter_mut().enumerate() {
            phrase.place = Some(root.of("phrase").of(index));
        }
        for name in file.rules.keys() {
            let place = root.of("rules").of(name);
            file.rule_places.insert(name.clone(), place);
        }
        Ok(file)
    }

    /// Every template, of phrases and of rules.
    fn templates(&mut self) -> impl Iterator<Item = &mut String> {
        let of_phrases = self
            .phrase
            .iter_mut()
            .flat_map(|phrase| phrase.say.iter_mut().chain(&mut phrase.unless));
        let of_meanings = self.meanings.iter_mut().flat_map(|meaning| {
            let lists = meaning.values.iter_mut().chain(&mut meaning.needs);
            lists.chain(&mut meaning.unless).chain(&mut meaning.despite)
        });
        of_phrases.chain(of_meanings).chain(self.rules.values_mut())
    }

    /// A rule that the user both defines and uses is theirs alone, so ours of that name steps aside.
    pub fn make_way_for(&mut self, users: &mut Self) {
        let names: Vec<_> = users.rules.keys().cloned().collect();
        for name in names {
            let (used_as, aside) = (format!("<{name}>"), format!("shipped {name}"));
            let is_theirs = !ORIGINAL_RULES.split(' ').any(|original| original == name)
                && users
                    .templates()
                    .any(|template| template.contains(&used_as));
            if is_theirs && let Some(rule) = self.rules.remove(&name) {
                self.rules.insert(aside.clone(), rule);
                for template in self.templates() {
                    *template = template.replace(&used_as, &format!("<{aside}>"));
                }
            }
        }
    }

    /// Adds a user's file, whose phrases are tried first.
    pub fn extend(&mut self, mut more: Self) {
        self.users_phrases += more.phrase.len();
        self.phrase.splice(..0, std::mem::take(&mut more.phrase));
        self.append(more);
    }

    /// Adds a file whose phrases are tried last. Rules and the values of lists gain alternatives.
    pub fn append(&mut self, more: Self) {
        let words = &mut self.words;
        let numbers = &mut self.numbers;
        words.ignore.extend(more.words.ignore);
        words.reserved.extend(more.words.reserved);
        words.qualifiers.extend(more.words.qualifiers);
        words.articles.extend(more.words.articles);
        words.slight.extend(more.words.slight);
        words.negations.extend(more.words.negations);
        words.hedges.extend(more.words.hedges);
        words.domains.extend(more.words.domains);
        words.elided.extend(more.words.elided);
        words.signs.extend(more.words.signs);
        words.between.extend(more.words.between);
        words.replace.extend(more.words.replace);
        words.switches.extend(more.words.switches);
        numbers.names.extend(more.numbers.names);
        numbers.compounds.extend(more.numbers.compounds);
        numbers.amounts.extend(more.numbers.amounts);
        numbers.units.extend(more.numbers.units);
        numbers.times.extend(more.numbers.times);
        numbers.and.extend(more.numbers.and);
        numbers.and_a_half.extend(more.numbers.and_a_half);
        numbers.fractions.extend(more.numbers.fractions);
        numbers.decimal_mark = more.numbers.decimal_mark.or(numbers.decimal_mark);
        numbers.point.extend(more.numbers.point);
        numbers.more.extend(more.numbers.more);
        numbers.run_together |= more.numbers.run_together;
        add_alternatives(&mut self.rules, more.rules);
        for (name, list) in more.lists {
            add_alternatives(self.lists.entry(name).or_default(), list);
        }
        self.rule_places.extend(more.rule_places);
        self.questions.extend(more.questions);
        self.phrase.extend(more.phrase);
    }
}

fn add_alternatives(known: &mut BTreeMap<String, String>, more: BTreeMap<String, String>) {
    for (name, wording) in more {
        known
            .entry(name)
            .and_modify(|known| *known = format!("{known} | {wording}"))
            .or_insert(wording);
    }
}
