//! How the question whether to run a call is worded aloud.

use serde_json::Value;
use stt_common::text::summary;
use stt_protocol::ToolCall;

use crate::language::replies::{Replies, say};

const VALUE_CHARS: usize = 200;

/// Values are marked as code, so that a `*` in a command is read out and not taken for emphasis.
pub fn approval_question(call: &ToolCall, replies: &Replies) -> String {
    let describe = |(name, value): (&String, &Value)| {
        let value = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
            .replace('`', " backtick ");
        let more = if value.chars().count() > VALUE_CHARS {
            format!(" {}", say!(replies, "approve-unread"))
        } else {
            String::new()
        };
        format!(", {name} ` {} `{more}", summary(&value, VALUE_CHARS))
    };
    let (id, tool, args) = match &call.undoes {
        Some(undone) => ("approve-undo", &undone.tool, &undone.args),
        None => ("approve-run", &call.tool, &call.args),
    };
    let arguments: String = args
        .as_object()
        .into_iter()
        .flatten()
        .map(describe)
        .collect();
    let question = say!(
        replies,
        id,
        tool = tool.replace('_', " "),
        values = arguments
    );
    match call.warning() {
        Some(warning) => format!("{warning}. {question}"),
        None => question,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn it_names_the_tool_and_reads_values_as_code() {
        let call = serde_json::from_value(json!({
            "call": "c", "tool": "shell_run", "args": { "command": "ls *" },
            "requires_confirmation": true,
            "side_effect": "mutating", "policy": "", "cost": "local", "queue_position": 0,
        }));
        assert_eq!(
            super::approval_question(&call.unwrap(), &Default::default()),
            "Shall I run shell run, command ` ls * `?"
        );
    }
}
