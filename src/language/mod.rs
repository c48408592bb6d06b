//! All that the daemon knows of a language is in that language's files, under `phrases/`.
//!
//! This module reads the `[lexicon]` and `[sounds]` of each `phrases/CODE.toml`, and the replies. The rest is
//! for `executor::phrases`.

mod answers;
pub mod dictation;
pub mod files;
pub mod replies;
pub mod sounds;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

pub use answers::{is_stop, yes_or_no};
use serde::Deserialize;
use sounds::Sounds;

/// Words that matter outside of phrases, in lower case. They are needed before the language is
/// known for sure, so those of all languages count at once.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lexicon {
    yes: BTreeSet<String>,
    no: BTreeSet<String>,
    /// May go with a yes.
    courtesy: BTreeSet<String>,
    stop: BTreeSet<String>,
    /// May go with a stop.
    around_stop: BTreeSet<String>,
    /// No sentence ends in one of these.
    pub leads_on: BTreeSet<String>,
    /// What people put before a name.
    pub greetings: BTreeSet<String>,
    /// What whisper writes for a cough or a creak, and under noise from the subtitles that it was
    /// trained on.
    pub stock_phrases: BTreeSet<String>,
    /// By these a request points at the clock, or at the state of this computer.
    pub present: BTreeSet<String>,
    /// The groups of words that give ground for some calls of a small model.
    pub grounds: BTreeMap<String, Vec<String>>,
    /// For each tool, the stems of the words that ask for it.
    pub tool_cues: BTreeMap<String, Vec<String>>,
    /// The tools that a small model is told of only on a cue, each with the starts of the words
    /// that are one.
    pub told_on: BTreeMap<String, Vec<String>>,
}

impl Lexicon {
    fn extend(&mut self, more: Self) {
        self.yes.extend(more.yes);
        self.no.extend(more.no);
        self.courtesy.extend(more.courtesy);
        self.stop.extend(more.stop);
        self.around_stop.extend(more.around_stop);
        self.leads_on.extend(more.leads_on);
        self.greetings.extend(more.greetings);
        self.stock_phrases.extend(more.stock_phrases);
        self.present.extend(more.present);
        for (group, words) in more.grounds {
            self.grounds.entry(group).or_default().extend(words);
        }
        for (tool, stems) in more.tool_cues {
            self.tool_cues.entry(tool).or_default().extend(stems);
        }
        for (tool, stems) in more.told_on {
            self.told_on.entry(tool).or_default().extend(stems);
        }
    }
}

struct Shipped {
    lexicon: Lexicon,
    sounds: BTreeMap<&'static str, Sounds>,
    main_files: Vec<(&'static str, toml::Table)>,
}

static SHIPPED: LazyLock<Shipped> = LazyLock::new(|| {
    let mut shipped = Shipped {
        lexicon: Lexicon::default(),
        sounds: BTreeMap::new(),
        main_files: Vec::new(),
    };
    for code in files::codes() {
        let source = files::read(&format!("{code}.toml")).unwrap_or_default();
        let mut file: toml::Table =
            toml::from_str(source).expect("the tests parse the shipped files");
        if let Some(lexicon) = file.remove("lexicon") {
            shipped.lexicon.extend(
                lexicon
                    .try_into()
                    .expect("the tests parse the shipped files"),
            );
        }
        if let Some(sounds) = file.remove("sounds") {
            let sounds = sounds
                .try_into()
                .expect("the tests parse the shipped files");
            shipped.sounds.insert(code, sounds);
        }
        shipped.main_files.push((code, file));
    }
    shipped
});

pub fn lexicon() -> &'static Lexicon {
    &SHIPPED.lexicon
}

/// Whether a request calls for one of the tools of `told_on`. So does the tool's own name, by which
/// a follow-up recalls it.
pub fn has_cue_for(tool: &str, request: &str) -> bool {
    let said = request
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), " ");
    let said = format!(" {said} ");
    let mut cues = lexicon().told_on.get(tool).into_iter().flatten();
    request.contains(tool) || cues.any(|cue| said.contains(&format!(" {cue}")))
}

pub fn has_sounds(code: &str) -> bool {
    SHIPPED.sounds.contains_key(code)
}

/// A language without `[sounds]` is taken to be spoken as it is spelt.
pub fn sounds_of(code: &str) -> &'static Sounds {
    static AS_SPELT: LazyLock<Sounds> = LazyLock::new(Sounds::default);
    SHIPPED.sounds.get(code).unwrap_or(&AS_SPELT)
}

/// Each language's `CODE.toml`, less the lexicon and the sounds.
pub fn main_files() -> &'static [(&'static str, toml::Table)] {
    &SHIPPED.main_files
}

/// The path and the text of each further phrase file of a language. Those in `all` hold what is
/// said alike everywhere.
pub fn family_files(code: &str) -> Vec<(String, &'static str)> {
    [code, "all"]
        .map(|folder| files::in_folder(folder, "toml"))
        .concat()
}

/// The sentences by which commands in this language are matched by their meaning.
pub fn meaning_file(code: &str) -> Option<&'static str> {
    files::read(&format!("meaning/{code}.toml"))
}

pub fn is_written_without_spaces(code: &str) -> bool {
    matches!(code, "ja" | "zh" | "yue" | "th")
}

#[cfg(test)]
mod tests {
    use super::has_cue_for;

    #[test]
    fn a_longer_word_with_another_meaning_is_no_cue() {
        for (tool, cue, other) in [
            ("keys_press", "press enter", "my blood pressure"),
            ("timer_pause", "freeze the timer", "what is in the freezer"),
            ("window_focus", "bring it to the front", "a frontier town"),
            ("media_seek", "seek to the chorus", "I am seeking a job"),
            ("calculate", "convert 5 miles", "rent a convertible"),
        ] {
            assert!(has_cue_for(tool, cue), "{cue}");
            assert!(!has_cue_for(tool, other), "{other}");
        }
    }
}
