//! What must hold for any text of a model, for the seeded test and for the target in `.fuzz/`.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::dialect::Dialect;
use super::grammar::Grammar;
use super::schema::Schema;
use super::written_calls;
use crate::executor::ToolSpec;

const CONTEXT: usize = 4096;

/// Three tools that have verbs, and one of the user's.
static TOOLS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
    let properties = json!({ "seconds": { "type": "integer" }, "label": { "type": "string" } });
    let tool = |name: &str| ToolSpec {
        name: name.into(),
        description: String::new(),
        parameters: json!({ "type": "object", "properties": properties }),
        signature: format!("{name}(seconds, label)"),
        server: None,
        mutates: true,
        needs_cue: false,
        closeness: 0.0,
    };
    ["timer_set", "volume_change", "undo", "Lock"]
        .map(tool)
        .into()
});
static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(TOOLS.clone(), "", CONTEXT, |_| true));
static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(TOOLS.clone(), "", CONTEXT, |_| true));

const SEEDS: [&str; 13] = [
    r#"{"name": "timer_set", "arguments": "{\"seconds\": 60}"}"#,
    r#"{"tool_calls": [{"function": {"name": "undo", "parameters": null}}]}"#,
    "Sure {now}:\n```json\n{\"timer_set\": {\"seconds\": 60}}\n```\nDone!",
    r#"<tool_call>[{"name": "timer_set", "seconds": 60}]</tool_call>"#,
    r#"<function=timer_set>{"seconds": 60}</function>"#,
    r#"[TOOL_CALLS]timer_set[ARGS]{"seconds": 60}"#,
    "I will call timer_set(seconds=None, label=[True]) now.",
    "They ask.\nanswer \"It is \\\"é\\\" \\ud83d\\ude42.\"",
    "timer 1.5 hours 5 seconds \"x\"\nLock(1, 'a')",
    "quieter 25\ntime \"Lisbon\" -3",
    "done",
    r#"{"need": "Tea.", "tool": "timer_set", "args": {"seconds": 60}}"#,
    r#"{ "reply": "It is \"é\"." }"#,
];

/// With the seeds of the layer below, which reads a server's answer.
#[cfg(fuzzing)]
pub fn seeds() -> Vec<&'static str> {
    [&SEEDS[..], &stt_common::llm::fuzzing::SEEDS].concat()
}

/// Tries `input` as a server's answer, and as the text of its model.
#[cfg(fuzzing)]
pub fn check(input: &[u8]) {
    stt_common::llm::fuzzing::check(input);
    check_text(input);
}

fn check_text(input: &[u8]) {
    let written = String::from_utf8_lossy(input);
    let half_written = &written[..written.floor_char_boundary(written.len() / 2)];

    // Text is held back wherever it has a call.
    let said = written_calls::before_any(&written, &TOOLS);
    assert_eq!(written_calls::find(said, &TOOLS), []);
    let calls = written_calls::find(&written, &TOOLS);
    assert!(said.len() < written.len() || calls.is_empty());
    written_calls::talked_of(&written, "", &TOOLS);

    // Nothing is said on the way that is not in the reply.
    let step = GRAMMAR.read(&written);
    let said = GRAMMAR.speech(half_written);
    assert!(step.verbatim.is_none() || step.text.starts_with(&*said));
    let said = SCHEMA.speech(half_written);
    let said_in_the_end = SCHEMA.speech(&written);
    assert!(said_in_the_end.is_empty() || said_in_the_end.starts_with(&*said));

    // Whatever was read can be written into the conversation, also without its own wording.
    let dialects: [&dyn Dialect; 2] = [&*GRAMMAR, &*SCHEMA];
    for dialect in dialects {
        let mut step = dialect.read(&written);
        step.verbatim = None;
        let outputs = vec![String::new(); step.calls.len()];
        let messages = dialect.exchange(&step, &outputs);
        assert!(messages.iter().all(Value::is_object) && !messages.is_empty());
    }
}

#[test]
fn fuzzed_replies_say_nothing_that_is_a_call_or_is_not_in_their_text() {
    stt_testing::fuzz::check_mutations(5000, &SEEDS, check_text);
}
