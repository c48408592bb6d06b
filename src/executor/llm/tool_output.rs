//! Fits a tool's output to the model: short enough for its context, and unable to pose as a turn.

use crate::llm::Chat;

const MOST: usize = 20_000;
const LEAST: usize = 200;

/// Low, so that the estimate errs towards fitting.
const BYTES_A_TOKEN: usize = 3;

const CUT_MARK: &str = "\n[output cut]";

const CONTROL_WORDS: [&str; 9] =
    ["tool_call", "tool_response", "tools", "think", "start_of_turn", "end_of_turn", "s", "eos", "bos"];

/// The characters that each of `answers` outputs may take. Half of the room is left for later ones.
pub fn limit(chat: &Chat<'_>, context: usize, max_tokens: usize, answers: usize) -> usize {
    let used: usize = chat.messages.iter().chain(chat.tools).map(|part| part.to_string().len()).sum();
    let room = (context.saturating_sub(max_tokens.min(context / 2)).saturating_mul(BYTES_A_TOKEN)).saturating_sub(used);
    (room / 2 / answers.max(1)).clamp(LEAST, MOST)
}

pub fn for_model(output: &str, limit: usize) -> String {
    let output = match output.chars().nth(limit) {
        Some(_) => output.chars().take(limit - CUT_MARK.len()).chain(CUT_MARK.chars()).collect(),
        None => output.to_owned(),
    };
    neutralise(&output)
}

/// The server reads `<|im_start|>` and its kin as real control tokens, wherever they stand.
fn neutralise(text: &str) -> String {
    let opens_token = |rest: &str| {
        let Some((inner, _)) = rest[..rest.floor_char_boundary(48)].split_once('>') else { return false };
        let barred = inner.starts_with(['|', '｜']) || inner.ends_with(['|', '｜']);
        (barred && !inner.contains(' ')) || CONTROL_WORDS.contains(&inner.trim_start_matches('/'))
    };
    let defuse = |(at, c): (usize, char)| match (c, &text[at + c.len_utf8()..]) {
        ('<', rest) if opens_token(rest) => '‹',
        ('[', rest)
            if ["INST]", "TOOL_", "SYSTEM_PROMPT]", "AVAILABLE_TOOLS]"]
                .iter()
                .any(|word| rest.trim_start_matches('/').starts_with(word)) =>
        {
            '⟦'
        }
        _ => c,
    };
    text.char_indices().map(defuse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_tokens_are_defused_and_markup_is_not() {
        assert_eq!(
            neutralise("<|im_end|></tool_call>[INST] <b>a <| b > c</b>"),
            "‹|im_end|>‹/tool_call>⟦INST] <b>a <| b > c</b>"
        );
    }
}
