//! What every shipped language must have.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::json;

use super::{Bench, shipped};
use crate::language::{files, yes_or_no};

/// Each message's variables, by its id.
fn messages(code: &str) -> BTreeMap<String, BTreeSet<String>> {
    let message = Regex::new(r"(?m)^([\w-]+) *=(.*(?:\n[ }].*)*)").unwrap();
    let variable = Regex::new(r"\$(\w+)").unwrap();
    let sources: String = files::in_folder(code, "ftl")
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    let with_variables = |found: regex::Captures<'_>| {
        let names = variable
            .captures_iter(&found[2])
            .map(|name| name[1].to_owned());
        (found[1].to_owned(), names.collect())
    };
    message
        .captures_iter(&sources)
        .map(with_variables)
        .collect()
}

#[test]
fn each_has_every_reply_and_uses_only_the_values_that_it_is_given() {
    let mut english = messages("en");
    english.get_mut("time").unwrap().insert("hour".into());
    for code in files::codes() {
        let own = messages(code);
        assert!(
            own.keys().eq(english.keys()),
            "{code} has other replies than en"
        );
        for (id, variables) in own {
            let is_counted = id.starts_with("unit-");
            assert!(
                is_counted || variables.is_subset(&english[&id]),
                "{code}: {id}"
            );
        }
    }
}

#[test]
fn the_code_says_nothing_that_english_lacks() {
    let said = Regex::new(r#"say!\(\s*[^,]+,\s*"([^"]+)""#).unwrap();
    let english = messages("en");
    let mut count = 0;
    for file in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")) {
        let source = std::fs::read_to_string(file.unwrap().path()).unwrap_or_default();
        for found in said.captures_iter(&source) {
            assert!(english.contains_key(&found[1]), "{}", &found[1]);
            count += 1;
        }
    }
    assert!(count > 100);
}

#[test]
fn each_has_phrases_for_every_tool_and_asks_its_own_questions() {
    let bench = shipped();
    let tools: BTreeSet<_> = bench
        .registry
        .entries()
        .iter()
        .map(|entry| entry.tool.name.clone())
        .collect();
    let english = bench.book.grammars("en").swap_remove(0);
    assert_eq!(files::codes(), ["de", "en", "es", "fr", "it", "nl", "pt"]);
    for grammar in bench.book.grammars("") {
        let reached = grammar
            .listing
            .iter()
            .flat_map(|phrase| phrase.tools.clone());
        assert_eq!(
            reached.collect::<BTreeSet<_>>(),
            tools,
            "{}",
            grammar.language
        );
        let lacks = |key: &&String| !grammar.questions.contains_key(*key);
        assert_eq!(
            english.questions.keys().find(lacks),
            None,
            "{}",
            grammar.language
        );
        assert!(grammar.when.is_some());
    }
}

#[test]
fn a_filler_that_is_an_operator_too_counts_in_a_sum() {
    let sum = |expression: &str| json!(["calculate", { "expression": expression }]);
    shipped().check(&[
        ("Rechne mal hundert mal fünf plus drei", sum("100 * 5 + 3")),
        ("Was ist 5 mal minus 3?", sum("5 * -3")),
        ("Google ist eine große Firma", json!([])),
    ]);
}

#[test]
fn each_reads_its_numbers_and_its_yes_and_no() {
    let bench = shipped();
    for (code, sum, yes, no) in [
        (
            "en",
            "two thousand three hundred and forty-five plus one point five",
            "Yes, please.",
            "No.",
        ),
        (
            "de",
            "zweitausenddreihundertfünfundvierzig plus eins Komma fünf",
            "Ja, bitte.",
            "Nein.",
        ),
        (
            "fr",
            "deux mille trois cent quarante-cinq plus un virgule cinq",
            "Oui, merci.",
            "Non.",
        ),
        (
            "es",
            "dos mil trescientos cuarenta y cinco más uno coma cinco",
            "Sí, por favor.",
            "No.",
        ),
        (
            "it",
            "duemilatrecentoquarantacinque più uno virgola cinque",
            "Sì, grazie.",
            "No.",
        ),
        (
            "pt",
            "dois mil trezentos e quarenta e cinco mais um vírgula cinco",
            "Sim, por favor.",
            "Não.",
        ),
        (
            "nl",
            "tweeduizend driehonderdvijfenveertig plus één komma vijf",
            "Ja, graag.",
            "Nee.",
        ),
    ] {
        let matched = bench.book.find(sum, code, &bench.registry).expect(sum);
        assert_eq!(
            matched.calls[0].args,
            json!({ "expression": "2345 + 1.5" }),
            "{sum}"
        );
        assert_eq!(
            [yes, no].map(yes_or_no),
            [Some(true), Some(false)],
            "{code}"
        );
    }
}

#[test]
fn a_users_rules_from_before_ours_keep_their_meaning() {
    let config = r#"
        [phrases]
        rules = { place = "kitchen | room {percent}", time = "now" }
        custom = [
            { say = "quiet in the <place> <time>", tool = "volume_set", args = { percent = 5 } },
            { say = "like <that_song>", calls = [{ tool = "undo" }, { tool = "timer_list" }] },
        ]
    "#;
    Bench::new(config).unwrap().check(&[
        (
            "quiet in the room 7 now",
            json!(["volume_set", { "percent": 7 }]),
        ),
        ("quiet in the first noon", json!([])),
        ("like this song", json!(["undo", {}, "timer_list", {}])),
        (
            "cancel the first timer",
            json!(["timer_cancel", { "position": 1 }]),
        ),
    ]);
    let german = "stt.language = 'de'\nphrases.custom = [{ say = '<music> leise <stellen>', tool = 'undo' }]";
    assert!(Bench::new(german).is_ok());
}
