//! Keywords that a request must have before a very small model may act on it. They rule out indirect requests.

use std::collections::HashMap;
use std::sync::LazyLock;

static CUES: LazyLock<HashMap<String, String>> =
    LazyLock::new(|| toml::from_str(include_str!("cues.toml")).expect("a test parses the cues"));

/// Only the models that they are measured to help get them.
pub fn are_for(model: &str) -> bool {
    model.to_lowercase().contains("smollm2")
}

/// Whether an English request has anything to do with a tool. A tool that has no cues is always allowed.
pub fn is_cued(tool: &str, request: &str) -> bool {
    CUES.get(tool).is_none_or(|cues| has_any(request, cues))
}

/// Whether a word of `text` starts with one of `stems`, which have spaces between them.
pub fn has_any(text: &str, stems: &str) -> bool {
    let text = text.to_lowercase();
    stems.split_whitespace().any(|stem| text.split(|c: char| !c.is_alphanumeric()).any(|word| word.starts_with(stem)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_needs_its_cue_unless_it_has_none() {
        assert!(is_cued("timer_set", "Remind me later") && is_cued("users_own", "anything"));
        assert!(!is_cued("timer_set", "when is the next train"));
    }
}
