mod guesses;
mod languages;
mod questions;

use std::path::Path;

use serde_json::{Value, json};
use stt_common::config::{Config, toml_file};
use stt_testing::fuzz;

use super::Phrasebook;
use crate::executor::dictation::{Desk, Rewriter};
use crate::executor::recent::Recent;
use crate::gate::registry::Registry;
use crate::tools::{self, Memory};

static SHIPPED: std::sync::LazyLock<super::ShippedGrammars> =
    std::sync::LazyLock::new(Default::default);

struct Bench {
    book: Phrasebook,
    registry: Registry,
}

impl Bench {
    fn new(config: &str) -> Result<Self, String> {
        let folder = tempfile::tempdir().unwrap();
        let config: Config = toml_file::parse(config, Path::new("config"))?;
        let memory = Memory::in_folder(folder.path());
        let built = super::Built::default();
        let mut more = vec![
            super::help::tool(&built),
            Rewriter::tool(&config, None, Desk::default()),
        ];
        more.extend(super::Teacher::new(folder.path(), Recent::default(), built).tools());
        let tools = tools::all(&config, &memory, more)?;
        Ok(Self {
            book: Phrasebook::new(&config, folder.path(), &tools, memory.apps, &SHIPPED)?,
            registry: Registry::new(tools, memory.remote)?,
        })
    }

    /// `[tool, args, tool, args, ...]`
    fn calls(&self, text: &str) -> Value {
        self.book
            .find(text, "en", &self.registry)
            .into_iter()
            .flat_map(|matched| matched.calls)
            .flat_map(|call| [call.tool.into(), call.args])
            .collect()
    }

    #[track_caller]
    fn check(&self, cases: &[(&str, Value)]) {
        let wrong: Vec<_> = cases
            .iter()
            .filter(|(text, expected)| self.calls(text) != *expected)
            .map(|(text, _)| format!("{text} -> {}", self.calls(text)))
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

fn shipped() -> Bench {
    Bench::new("").unwrap()
}

#[test]
fn every_example_leads_to_its_tool() {
    let bench = shipped();
    for listed in bench.book.listing() {
        assert!(!listed.examples.is_empty());
        for example in listed.examples {
            let calls = bench
                .book
                .find(&example, &listed.language, &bench.registry)
                .map(|matched| matched.calls)
                .unwrap_or_default();
            assert_eq!(
                calls.into_iter().map(|call| call.tool).collect::<Vec<_>>(),
                listed.tools,
                "{example}"
            );
        }
    }
}

#[test]
fn durations_are_read_as_people_say_them() {
    let cases = [
        ("Set a 5-minute timer.", 300),
        ("timer for half an hour", 1800),
        ("set a half hour timer", 1800),
        ("timer for an hour and ten", 4200),
        ("timer for an hour and a half", 5400),
        ("timer for two and a half minutes", 150),
        ("timer 1.5 hours", 5400),
        ("timer 1h30", 5400),
        ("timer for twenty-five minutes", 1500),
        ("timer for 2 hours, 5 minutes and 3 seconds", 7503),
        ("timer for a hundred and ten seconds", 110),
        (
            "Could you, um, set a timer for a quarter of an hour, please?",
            900,
        ),
        ("set a one minute timer", 60),
        ("set a minute timer", 60),
        ("set a timer for 1,500 seconds", 1500),
        ("Stell einen Timer auf fünfunddreißig Minuten", 2100),
        ("Timer anderthalb Stunden", 5400),
        ("Timer für eine Viertelstunde", 900),
        ("minuteur d'une heure et demie", 5400),
        ("mets un minuteur d'un quart d'heure", 900),
        ("minuteur de soixante-dix-sept secondes", 77),
    ];
    shipped()
        .check(&cases.map(|(text, seconds)| (text, json!(["timer_set", { "seconds": seconds }]))));
}

#[test]
fn slots_keep_their_values() {
    shipped().check(&[
        ("VOLUME THIRTY", json!(["volume_set", { "percent": 30 }])),
        (
            "Turn the volume down to 30%.",
            json!(["volume_set", { "percent": 30 }]),
        ),
        (
            "turn the volume down by twenty five",
            json!(["volume_change", { "delta": -25 }]),
        ),
        (
            "volume à quatre-vingt-douze",
            json!(["volume_set", { "percent": 92 }]),
        ),
        (
            "What time is it in Tokyo?",
            json!(["clock_now", { "zone": "Tokyo" }]),
        ),
        (
            "increase the volume 10%",
            json!(["volume_change", { "delta": 10 }]),
        ),
        (
            "volume down 20 percent",
            json!(["volume_change", { "delta": -20 }]),
        ),
        (
            "Make a note to call the dentist",
            json!(["note_add", { "text": "call the dentist" }]),
        ),
        (
            "note to self to buy stamps",
            json!(["note_add", { "text": "buy stamps" }]),
        ),
        (
            "take a note: To Kill a Mockingbird",
            json!(["note_add", { "text": "To Kill a Mockingbird" }]),
        ),
        ("cancel the current timer", json!(["timer_cancel", {}])),
        (
            "Remember that as focus time, please. Thanks!",
            json!(["phrase_teach", { "name": "focus time" }]),
        ),
        ("is it muted?", json!(["volume_get", {}])),
        (
            "set a green tea timer for 2 minutes",
            json!(["timer_set", { "label": "green tea", "seconds": 120 }]),
        ),
        (
            "Take a note: just don't pause, OK? For me.",
            json!(["note_add", { "text": "just don't pause, OK? For me" }]),
        ),
        (
            "note that the Café is closed and mute",
            json!(["note_add", { "text": "the Café is closed and mute" }]),
        ),
        (
            "Open github.com/a-b.",
            json!(["url_open", { "url": "https://github.com/a-b" }]),
        ),
        (
            "go to example dot org",
            json!(["url_open", { "url": "https://example.org" }]),
        ),
    ]);
}

#[test]
fn commands_can_be_joined() {
    let both = json!(["media_control", { "action": "pause" }, "volume_set", { "percent": 20 }]);
    shipped().check(&[
        ("Pause and set volume to twenty", both.clone()),
        ("Pause. Volume 20.", both.clone()),
        ("pause, volume 20", both.clone()),
        (
            "Could you pause the music, and then set the volume to 20?",
            both,
        ),
        (
            "skip this song and play the next one",
            json!(["media_control", { "action": "next" }]),
        ),
        (
            "timer for an hour and ten and mute",
            json!(["timer_set", { "seconds": 4200 }, "volume_mute", { "muted": true }]),
        ),
    ]);
}

#[test]
fn questions_negations_and_leftovers_trigger_nothing() {
    let passed_on = [
        "",
        "please",
        "don't pause",
        "do not mute",
        "never skip this song",
        "mute for five minutes",
        "Mute?",
        "Volume 30?",
        "can I mute it",
        "did you set a timer for 5 minutes",
        "how do I set a timer",
        "should I pause",
        "set a timer for 5",
        "volume 150",
        "volume -5",
        "volume 30.5",
        "set a timer for 5 minutes tomorrow",
        "set a timer for 1,500,0 seconds",
        "set a timer for 1:30",
        "what time is it in Narnia",
        "pause and order a pizza",
        "pause and don't mute",
        "Mute. No, wait.",
        "mute the television",
        "play some jazz",
        "open the pod bay doors",
        "open notes.txt",
        "turn off the lights",
        "why is it too loud",
        "don't note that down",
        "I don't want to skip this song",
        "cancel the timer in five minutes",
        "nicht lauter",
        "ne coupe pas le son",
        "mute and",
        "what's next",
        "save it as a PDF",
        "make a note of that",
        "remind me in 10 minutes to drink every day",
    ];
    shipped().check(&passed_on.map(|text| (text, json!([]))));
}

#[test]
fn users_add_phrases_typed_by_their_tools() {
    let bench = Bench::new(
        r#"
        phrases.rules = { song = "banger", room = "kitchen | hall" }
        phrases.custom = [{ say = "mute", tool = "volume_set", args = { percent = 1 } }]
        [[tools.command]]
        name = "lamp"
        argv = ["true"]
        phrases = ["<room> lamp ({on} | {colour})", "{who} lamp"]
        [tools.command.parameters]
        on = { type = "boolean", default = true }
        colour = { enum = ["red", "dark_blue"], optional = true }
        who = { type = "string", optional = true }
        "#,
    );
    bench.unwrap().check(&[
        (
            "skip this banger",
            json!(["media_control", { "action": "next" }]),
        ),
        ("mute", json!(["volume_set", { "percent": 1 }])),
        ("hall lamp off", json!(["lamp", { "on": false }])),
        (
            "Kitchen lamp, dark blue.",
            json!(["lamp", { "colour": "dark_blue" }]),
        ),
        ("hall lamp green", json!([])),
        ("reading lamp", json!(["lamp", { "who": "reading" }])),
        ("don't light lamp", json!([])),
    ]);
}

#[test]
fn a_bad_template_is_refused_with_its_cause() {
    let doubling: String = (0..40)
        .map(|n| format!("r{n} = '<r{0}> <r{0}>'\n", n + 1))
        .collect();
    let cases = [
        ("(a | b", "`)` is missing"),
        ("a ]", "closes nothing"),
        ("<nope>", "no rule <nope>"),
        ("<loop>", "uses itself"),
        ("[a]", "not optional"),
        ("a {pct}", "no parameter `pct`"),
        ("a {percent:colour}", "no kind of slot"),
        (&"(".repeat(9999), "deep"),
        ("<r22>", "parts"),
    ];
    for (template, cause) in cases {
        let config = format!(
            "[[phrases.custom]]\nsay = '{template}'\ntool = 'volume_set'\n\
             [phrases.rules]\nloop = 'a <loop>'\nr40 = 'a'\n{doubling}"
        );
        let refusal = Bench::new(&config).err().unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(
        Bench::new("[[phrases.custom]]\nsay = 'x'\ntool = 'volum_set'")
            .err()
            .unwrap()
            .contains("did you mean `volume_set`")
    );
}

#[test]
fn a_template_that_would_make_backtracking_explode_still_matches() {
    let template = format!("go {} {} end", "[a] ".repeat(60), "[{text}] ".repeat(20));
    let bench = Bench::new(&format!(
        "[[phrases.custom]]\nsay = '{template}'\ntool = 'note_add'"
    ))
    .unwrap();
    assert_eq!(bench.calls(&format!("go {}", "a ".repeat(120))), json!([]));
    assert_eq!(
        bench.calls(&format!("go {} b end", "a ".repeat(60)))[0],
        "note_add"
    );
}

#[test]
fn fuzzed_commands_give_only_valid_calls() {
    let bench = shipped();
    let mut matched = 0;
    let samples = [
        "set a timer for 2 hours, five minutes and 1,5 seconds",
        "timer for an hour and a half and volume 30%",
        "note that I don't know",
        "open example dot com",
        "what time is it in São Paulo?",
    ];
    fuzz::rounds(3000, |random| {
        let text = fuzz::mutated_text(random, &samples);
        for call in bench
            .book
            .find(&text, "en", &bench.registry)
            .into_iter()
            .flat_map(|matched| matched.calls)
        {
            let is_valid = bench
                .registry
                .get(&call.tool)
                .unwrap()
                .validate(&call.args)
                .is_ok();
            assert!(
                is_valid || Phrasebook::missing_parameter(&call, &bench.registry).is_some(),
                "{text}"
            );
            matched += 1;
        }
    });
    assert!(matched > 100);
}

#[test]
fn fuzzed_durations_in_digits_or_words_come_to_their_seconds() {
    let ones = "one two three four five six seven eight nine ten eleven twelve \
                thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
    let ones: Vec<_> = ones.split(' ').collect();
    let tens = ["twenty", "thirty", "forty", "fifty"];
    let bench = shipped();
    fuzz::rounds(500, |random| {
        let mut parts = Vec::new();
        let mut seconds = 0;
        let first = random.usize(..3);
        for (unit, length) in
            &[("hour", 3600), ("minute", 60), ("second", 1)][first..=random.usize(first..3)]
        {
            let count = random.usize(1..60);
            let number = match count {
                _ if random.bool() => count.to_string(),
                ..20 => ones[count - 1].into(),
                _ if count.is_multiple_of(10) => tens[count / 10 - 2].into(),
                _ => [tens[count / 10 - 2], ones[count % 10 - 1]].join(if random.bool() {
                    " "
                } else {
                    "-"
                }),
            };
            parts.push(format!(
                "{number} {unit}{}",
                if count > 1 { "s" } else { "" }
            ));
            seconds += count * length;
        }
        let text = format!(
            "Set a timer for {}.",
            parts.join(random.choice([" ", ", ", " and "]).unwrap())
        );
        bench.check(&[(&text, json!(["timer_set", { "seconds": seconds }]))]);
    });
}

#[test]
fn counts_are_small_numbers_that_are_no_length_of_time() {
    let book = Bench::new("").unwrap().book;
    for (text, language, expected) in [
        ("Skip two tracks.", "en", vec![2]),
        ("Turn it up twice, no, 3 times", "en", vec![2, 3]),
        ("two timers for five minutes", "en", vec![2]),
        ("volume twenty two, in a couple of minutes", "en", vec![]),
        ("Zweimal weiter", "auto", vec![2]),
        ("Passe deux morceaux", "fr", vec![2]),
    ] {
        assert_eq!(
            book.counts(text, language)
                .iter()
                .map(|count| count.times)
                .collect::<Vec<_>>(),
            expected,
            "{text}"
        );
    }
}
