//! An input is an utterance, which is read with the numbers of each shipped language.

use std::sync::LazyLock;

use crate::executor::phrases::file::PhraseFile;
use crate::executor::phrases::matcher::MAX_WORDS;
use crate::executor::phrases::numbers::Counting;
use crate::executor::phrases::speller::Speller;
use crate::language;

static LANGUAGES: LazyLock<Vec<(Speller, Counting)>> = LazyLock::new(|| {
    let compile = |table: &toml::Table| {
        let file: PhraseFile = table.clone().try_into().unwrap();
        let speller = Speller::new(&file.words);
        let counting = Counting::new(&file.numbers, &speller);
        (speller, counting)
    };
    let files = language::main_files().iter();
    files.map(|(_, table)| compile(table)).collect()
});

/// Valid inputs to start from.
pub fn seeds() -> Vec<&'static str> {
    vec![
        "2 hours, five minutes and 1,5 seconds",
        "an hour and a half, three quarters of an hour and ten",
        "two hundred and twenty-five thousand, twice",
        "1h30 1 1/2 min -3 999999999999 0.25 1:30",
        "zweimal fünfunddreißig Minuten, anderthalb Stunden",
        "une heure et demie, quatre-vingt-douze secondes",
    ]
}

/// Each reading takes some of the words, and has a value that a tool could be given.
pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for (speller, counting) in LANGUAGES.iter() {
        let mut words = speller.spell(&text);
        words.truncate(MAX_WORDS);
        for start in 0..=words.len() {
            let numbers = counting.number(&words, start);
            let durations = counting.duration(&words, start);
            for (end, value) in numbers.into_iter().chain(durations) {
                assert!(start < end && end <= words.len());
                assert!(value.is_finite() && value >= 0.0, "{value}");
            }
        }
        for count in counting.repeats(&words) {
            assert!(count.times >= 2 && words.contains(&count.word));
        }
    }
}

#[test]
fn fuzzed_numbers_stay_within_their_words() {
    stt_testing::fuzz::check_mutations(1000, &seeds(), check);
}
