//! Matching by sound and by meaning.

use std::sync::LazyLock;

use serde_json::{Value, json};
use stt_common::system::health::HealthBoard;

use super::{Bench, shipped};
use crate::executor::embedder::Embedder;
use crate::executor::phrases::Certainty;
use crate::hearing::Advice;

const SHOP: &str = r#"
    [[tools.command]]
    name = "pizza"
    argv = ["echo", "{size}", "{topping}"]
    phrases = "(can i have | order) a {size} pizza with {topping}"
    examples = ["I'm starving, get some pizza delivered", "I'd like a large pizza sent over"]
    parameters.size = { enum = ["nine inch", "twelve inch", "large"] }
    parameters.topping = { enum = ["mushrooms", "mozzarella", "green peppers", "ham"] }

    [[tools.command]]
    name = "backups"
    argv = ["true"]
    side_effect = "read_only"
    examples = ["when did the last backup run", "are my files backed up"]

    [[tools.command]]
    name = "desk"
    argv = ["echo", "{number}"]
    phrases = "go to workspace {number}"
    parameters.number = { type = "integer", minimum = 1, maximum = 9 }

    [[phrases.custom]]
    say = "focus time"
    tool = "timer_set"
    args = { seconds = 1500 }
"#;

/// One for all tests, since the examples take seconds to embed.
static EMBEDDER: LazyLock<Embedder> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let embedder = Embedder::new(
        HealthBoard::default().part("meaning"),
        folder.path().join("cache"),
    );
    embedder.configure(Some(Vec::new()));
    assert!(
        embedder.compare("a", &["b"]).is_some(),
        "run `sttctl model pull minilm`"
    );
    embedder
});

impl Bench {
    /// `[tool, args]` for what would run, the wording of what would be offered, or null.
    fn guessed(&self, text: &str, embedder: &Embedder) -> Value {
        if self.calls(text) != json!([]) {
            return self.calls(text);
        }
        match self.book.guess(text, "en", &self.registry, embedder) {
            None => Value::Null,
            Some(guess) if guess.certainty == Certainty::Close => guess.wording.into(),
            Some(guess) => {
                let calls = guess.matched.calls.into_iter();
                calls
                    .flat_map(|call| [call.tool.into(), call.args])
                    .collect()
            }
        }
    }

    #[track_caller]
    fn check_guesses(&self, embedder: &Embedder, cases: &[(&str, Value)]) {
        let wrong: Vec<_> = cases
            .iter()
            .filter(|(text, expected)| self.guessed(text, embedder) != *expected)
            .map(|(text, _)| format!("{text} -> {}", self.guessed(text, embedder)))
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn what_sounds_like_a_phrase_is_that_phrase() {
    let pizza = |size, topping| json!(["pizza", { "size": size, "topping": topping }]);
    Bench::new(SHOP).unwrap().check_guesses(
        &Embedder::default(),
        &[
            (
                "Pours the music.",
                json!(["media_control", { "action": "pause" }]),
            ),
            ("on do that", json!(["undo", {}])),
            (
                "Turn it up the bit",
                json!(["volume_change", { "delta": 10 }]),
            ),
            ("Go to workstays 4", json!(["desk", { "number": 4 }])),
            ("Focused time", json!(["timer_set", { "seconds": 1500 }])),
            (
                "Set a timer four ten minutes",
                json!(["timer_set", { "seconds": 600 }]),
            ),
            (
                "Set a timer for ate minutes",
                json!(["timer_set", { "seconds": 480 }]),
            ),
            (
                "Can I have a 12-inch pizza with mush rooms?",
                pizza("twelve inch", "mushrooms"),
            ),
            (
                "Order large pizza with motzarella.",
                pizza("large", "mozzarella"),
            ),
        ],
    );
}

#[test]
fn a_like_sound_changes_no_number_and_passes_over_no_word_that_matters() {
    let others = [
        "don't pours the music",
        "he paused the music",
        "mute the call",
        "what is the weather today",
        "Pours the music?",
        "set timer for 4 dollars",
        "turn the volume down to a whisper",
        "set the volume to a quarter",
        "add five minutes to the trip",
        "stop the music plus the timer",
        "what's the date of Easter",
        "order a 10 inch pizza with ham",
        "order a large pizza without ham",
    ];
    let bench = Bench::new(SHOP).unwrap();
    for text in others {
        let guessed = bench.guessed(text, &Embedder::default());
        assert!(!guessed.is_array(), "{text} -> {guessed}");
    }
}

#[test]
fn case_fractions_and_free_text_follow_the_language() {
    let lamp = r#"
        [[phrases.custom]]
        say = ["ışıkları kapat", "включи ёлку", "[请]关灯"]
        tool = "screen_lock"
    "#;
    let lock = json!(["screen_lock", {}]);
    Bench::new(lamp).unwrap().check(&[
        ("Işıkları kapat.", lock.clone()),
        ("Включи елку", lock.clone()),
        ("请关灯。", lock.clone()),
        ("关灯", lock),
        (
            "Set a timer for 1 and a 1/2 hours",
            json!(["timer_set", { "seconds": 5400 }]),
        ),
        (
            "timer for an hour and a quarter",
            json!(["timer_set", { "seconds": 4500 }]),
        ),
        (
            "Remind me in an hour to ask Kim and Lee what they want",
            json!(["timer_set", { "seconds": 3600, "label": "ask Kim and Lee what they want" }]),
        ),
        (
            "Take a note: is the venue booked?",
            json!(["note_add", { "text": "is the venue booked?" }]),
        ),
    ]);
}

#[test]
fn whisper_is_steered_only_where_a_command_was_nearly_heard() {
    let bench = Bench::new(SHOP).unwrap();
    let advice = |text| bench.book.advise(text, "en", &bench.registry, &[]);
    for plain in [
        "Pause the music.",
        "Yes.",
        "Take a note: pours the tea",
        "Who painted the ceiling of that chapel in Rome?",
    ] {
        assert_eq!(advice(plain), None, "{plain}");
    }
    let Some(Advice::Choices(choices)) = advice("Rock my screen.") else {
        panic!("no choices");
    };
    assert_eq!(choices[0], "Lock my screen.");
    let plain = "Can I have a large pizza with grain papers?";
    let Some(Advice::Prompt(prompt)) = advice(plain) else {
        panic!("no prompt");
    };
    assert!(
        prompt.contains("mozzarella") && prompt.contains("green peppers"),
        "{prompt}"
    );

    let prefers = |steered, plain| bench.book.prefers(steered, plain, "en", &bench.registry);
    assert!(prefers(
        "Can I have a large pizza with green peppers?",
        plain
    ));
    assert!(!prefers("Mute.", plain));
    assert!(!prefers(
        "Order a large pizza with ham.",
        "Don't order a large pizza with ham."
    ));
    assert!(!prefers(
        "Take a note: mute the sound",
        "Tick a note: newt the sound"
    ));
}

#[test]
fn with_the_model_paraphrases_reach_their_tool_with_their_values() {
    shipped().check_guesses(
        &EMBEDDER,
        &[
            (
                "I can hardly hear it",
                json!(["volume_change", { "delta": 10 }]),
            ),
            (
                "Knock the sound down by 15",
                json!(["volume_change", { "delta": -15 }]),
            ),
            (
                "The baby's asleep, so keep the noise down.",
                json!(["volume_change", { "delta": -10 }]),
            ),
            (
                "Give me a shout in twenty minutes",
                json!(["timer_set", { "seconds": 1200 }]),
            ),
            ("I'd like a countdown set up", json!(["timer_set", {}])),
            (
                "Get rid of the rice timer",
                json!(["timer_cancel", { "label": "rice" }]),
            ),
            (
                "In Oslo, what's the local time?",
                json!(["clock_now", { "zone": "Oslo" }]),
            ),
            (
                "Deactivate mute",
                json!(["volume_mute", { "muted": false }]),
            ),
            (
                "This restaurant is way too loud",
                json!("turn the volume down"),
            ),
            ("Let this laptop have a nap", json!("suspend the computer")),
        ],
    );
}

#[test]
fn with_the_model_negations_questions_and_reports_change_nothing() {
    let others = [
        "Don't make it any louder",
        "Never skip this song",
        "Is the music too loud?",
        "Why did the sound cut out?",
        "My sister can hardly hear it",
        "She said, kill the sound",
        "If it gets noisy, cut the sound",
        "The oven is too hot, turn it down",
        "Turn the lights down a notch",
        "Cut the sound in ten minutes",
        "Kill the sound and email the landlord",
        "What time does the bakery open?",
        "What time is it in Narnia?",
        "Do anything but pause the music",
        "It's loud enough",
        "I can hear it just fine",
        "Lock the screen in a minute",
        "Shut down the computer at midnight",
        "Volume thirty, I mean forty",
        "Keep the volume below fifty",
        "Cancel the other timer",
        "The screen is locked",
        "The plumber locked the screen",
        "Who sings Yesterday?",
        "Make it louder and faster",
    ];
    shipped().check_guesses(&EMBEDDER, &others.map(|text| (text, Value::Null)));
}

#[test]
fn with_the_model_a_users_tool_runs_on_meaning_alone_only_if_it_changes_nothing() {
    Bench::new(SHOP).unwrap().check_guesses(
        &EMBEDDER,
        &[
            ("Have my files been backed up?", json!(["backups", {}])),
            ("I'd like a large pizza sent over", json!("pizza: large")),
            (
                "Get a twelve inch ham pizza delivered",
                json!("pizza: twelve inch, ham"),
            ),
        ],
    );
}

#[test]
fn with_the_model_no_example_leads_to_another_call_than_its_own() {
    let bench = shipped();
    let grammar = bench.book.grammars("en").remove(0);
    let mut wrong = Vec::new();
    for intent in &grammar.intents.all {
        for example in &grammar.intents.examples[intent.examples.clone()] {
            let guessed = bench.guessed(example, &EMBEDDER);
            let is_right = match intent.calls.first() {
                // The applications that are installed differ.
                Some(call) if call.tool == "app_open" => true,
                Some(call) => guessed[0] == call.tool || guessed == intent.wording,
                None => guessed.is_null(),
            };
            if !is_right {
                wrong.push(format!("{example} -> {guessed}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
