//! An input is an utterance, a template and any number of `name = rule`, each on a line.

use std::sync::LazyLock;

use serde_json::json;
use stt_common::config::Phrase;

use crate::call::Call;
use crate::executor::phrases::file::PhraseFile;
use crate::executor::phrases::grammar::{Grammar, Schemas};
use crate::executor::phrases::matcher::{Fit, Matcher, Reach, World};
use crate::executor::phrases::template::MAX_SIZE;

const TOOL: &str = "tool";

/// A small language, since every input compiles it anew.
static LANGUAGE: LazyLock<PhraseFile> = LazyLock::new(|| {
    let source = r#"
        [words]
        ignore = ["um"]
        reserved = ["the", "to", "not"]
        qualifiers = ["if"]
        domains = ["org"]
        replace = { "%" = "percent", gonna = "going to" }
        switches = { on = true, off = false }
        [numbers]
        names = { one = 1, twenty = 20, hundred = 100 }
        compounds = ["{tens} {ones}"]
        amounts = { an = 1 }
        units = { minutes = 60, hour = 3600 }
        and = ["and"]
        and_a_half = ["and a half"]
    "#;
    toml::from_str(source).unwrap()
});

static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    let parameters = json!({
        "required": ["n"],
        "properties": {
            "n": { "type": "integer" },
            "seconds": { "type": "integer" },
            "t": { "type": "string" },
            "on": { "type": "boolean" },
            "e": { "enum": ["red", "dark_red", "", 5] },
        },
    });
    [(TOOL.to_owned(), parameters)].into()
});

struct Desktop;

impl World for Desktop {
    fn is_app(&self, name: &str) -> bool {
        name == "editor"
    }

    fn app_names(&self) -> Vec<String> {
        vec!["Editor".into()]
    }

    fn fit(&self, call: &Call) -> Fit {
        match call.args["n"].as_f64() {
            None => Fit::Incomplete,
            Some(..=100.0) => Fit::Complete,
            Some(_) => Fit::Refused,
        }
    }

    fn needs_exact_words(&self, _: &Call) -> bool {
        false
    }

    fn mutates(&self, _: &Call) -> bool {
        true
    }
}

/// Valid inputs to start from.
pub fn seeds() -> Vec<&'static str> {
    vec![
        "Dim the é to twenty one %\n(dim | lower) [<the>] é to {n} percent\nthe = the | my [own]",
        "Hey, could you wait an hour and a half and wait 5 minutes, thanks?\nwait {seconds}\n\
         opening = hey\nrequest = could you\nclosing = thanks | for me\njoiner = and [then]",
        "Note: um, I'm gonna go. Note 2\nnote [{n:negative}] [{t}]",
        "open editor at a dot org in Tokyo\nopen {t:app} at {t:url} in {t:zone}",
        "tea lamp dark red off call it the end please\n\
         {t:name} lamp {e} {on} call it {t:title}\nclosing = please",
        "make it 5 please\n(([<a>] | b) <a>) {n}\na = <b> <b> | x\nb = [c]\n\
         before_answer = make it\nafter_answer = please\nmeans_never_mind = never mind",
    ]
}

/// A template is refused or within the limit, and a match fills only the template's slots.
pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some((utterance, definitions)) = text.split_once('\n') else {
        return;
    };
    let Ok(grammar) = compile(definitions) else {
        return;
    };
    let phrase = &grammar.phrases[0];
    assert!(phrase.template.size <= 2 * MAX_SIZE);
    let Some(matcher) = Matcher::new(&grammar, utterance, &Desktop) else {
        return;
    };
    let calls = matcher.commands(false).or_else(|| matcher.commands(true));
    for call in calls.into_iter().flatten() {
        for name in call.args.as_object().unwrap().keys() {
            assert!(phrase.slots.iter().any(|(slot, _)| slot.parameter == *name));
        }
    }
    matcher.remarks();
    matcher.sound_alikes(4);
    if let Some(respelt) = matcher.respell(Reach::Far) {
        assert!((0.0..=1.0).contains(&respelt.closeness));
    }
    for (_, kind) in &phrase.slots {
        matcher.answer(kind, &["percent".into()]);
    }
}

fn compile(definitions: &str) -> Result<Grammar, String> {
    let mut lines = definitions.lines();
    let phrase = Phrase {
        say: vec![lines.next().unwrap_or_default().into()],
        tool: Some(TOOL.into()),
        ..Phrase::default()
    };
    let rules = lines
        .filter_map(|line| line.split_once('='))
        .map(|(name, rule)| (name.trim().into(), rule.into()));
    let mut file = LANGUAGE.clone();
    file.extend(PhraseFile {
        phrase: vec![phrase],
        rules: rules.collect(),
        ..PhraseFile::default()
    });
    Grammar::compile("xx", &file, &SCHEMAS)
}

#[test]
fn fuzzed_templates_are_refused_or_match_within_their_limits() {
    for seed in seeds() {
        let (_, definitions) = seed.split_once('\n').unwrap();
        assert_eq!(compile(definitions).err(), None);
    }
    stt_testing::fuzz::check_mutations(3000, &seeds(), check);
}

/// Searching anew for each slot would take minutes.
#[test]
fn a_template_of_very_many_slots_still_matches() {
    for (kind, said) in [("url", "a.org/"), ("title", "a b c ")] {
        let slots = format!("[{{t:{kind}}}] ").repeat(1000);
        let grammar = compile(&format!("go {slots} {{n}}")).unwrap();
        let utterance = format!("go {} 5", said.repeat(40));
        let matcher = Matcher::new(&grammar, &utterance, &Desktop).unwrap();
        assert_eq!(matcher.commands(false).unwrap()[0].args["n"], 5);
    }
}
