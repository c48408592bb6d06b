//! What must hold for any answer of a server, for the seeded test and for the target in `.fuzz/`.

use std::convert::Infallible;
use std::sync::LazyLock;

use futures_util::stream;
use tokio::runtime::{Builder, Runtime};

use super::response::{self, Hold};
use super::thinking::ThinkingFilter;
use super::{Completion, structured};
use crate::config;

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());

pub const SEEDS: [&str; 6] = [
    concat!(
        "data: {\"choices\":[{\"delta\":{\"content\":\"<think>é</th\"}}]}\n\n: ping\n\n",
        "data: {\"choices\":[{\"delta\":{\"content\":\"ink> Yes\"},\"finish_reason\":\"stop\"}],",
        "\"timings\":{\"cache_n\":1,\"prompt_n\":2,\"predicted_n\":3}}\r\n\r\ndata: [DONE]\n\n",
    ),
    concat!(
        r#"data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","#,
        r#""function":{"name":"undo","arguments":"{"}}]}}]}"#,
        "\n\n",
        r#"data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"#,
        r#""finish_reason":"length"}]}"#,
    ),
    concat!(
        r#"{"choices":[{"message":{"content":"Hm.[/THINK]Yes","tool_calls":[{"function":"#,
        r#"{"name":"undo","arguments":{}}}]}}],"usage":{"prompt_tokens":1,"#,
        r#""completion_tokens":2,"prompt_tokens_details":{"cached_tokens":1}}}"#,
    ),
    r#"data: {"error":{"message":"full","type":"exceed_context_size_error"}}"#,
    " <thinking>a < b</thinking>\nWrite <think> and </think>.",
    "Use {step_1} [1]:\n```json\n[{\"a\":\"}\"}]\n```",
];

/// Tries `input` as the body of an answer, and as the text in one.
pub fn check(input: &[u8]) {
    // An answer is the same however the network cuts it up.
    let whole = read(input, input.len().max(1));
    let in_pieces = read(input, 61);
    if let (Some(whole), Some(in_pieces)) = (whole, in_pieces) {
        assert_eq!(whole.text, in_pieces.text);
        assert_eq!(whole.calls, in_pieces.calls);
    }

    // So is the reasoning, however the model does.
    let text = String::from_utf8_lossy(input);
    let mut at_once = ThinkingFilter::default();
    at_once.push(&text);
    let mut by_words = ThinkingFilter::default();
    let mut said = String::new();
    for word in text.split_inclusive([' ', 'i', '/']) {
        by_words.push(word);
        said += &by_words.take_new();
    }
    assert_eq!(by_words.reply(), at_once.reply());
    assert!(said.ends_with(at_once.reply()));

    let recovered = structured::recover(&text);
    assert!(recovered.is_none_or(|value| value.is_object() || value[0].is_object()));
}

/// Reads an answer that arrives in pieces of `piece_length` bytes.
fn read(body: &[u8], piece_length: usize) -> Option<Completion> {
    let kind = if body.starts_with(b"{") {
        "application/json"
    } else {
        "text/event-stream"
    };
    let pieces: Vec<Result<_, Infallible>> = body
        .chunks(piece_length)
        .map(|piece| Ok(piece.to_vec()))
        .collect();
    let answer = http::Response::builder()
        .header("content-type", kind)
        .body(reqwest::Body::wrap_stream(stream::iter(pieces)))
        .unwrap();
    let settings = config::Llm::default();
    let mut said = String::new();
    let on_text = |text: String| {
        said += &text;
        std::future::ready(())
    };
    let reading = response::read(answer.into(), &settings, Hold::UntilReasoningEnds, on_text);
    let completion = RUNTIME.block_on(reading).ok()?;
    assert_eq!(said, completion.text);
    Some(completion)
}

#[test]
fn fuzzed_answers_are_the_same_however_they_are_cut_up() {
    assert_eq!(read(SEEDS[0].as_bytes(), 1).unwrap().text, "Yes");
    assert_eq!(read(SEEDS[1].as_bytes(), 1).unwrap().calls.len(), 1);
    stt_testing::fuzz::check_mutations(3000, &SEEDS, check);
}
