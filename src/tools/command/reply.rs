//! What a user's tool says when it has worked.

use serde_json::Value;
use stt_common::config::CommandTool;

use super::placeholders::{Part, parse};

/// Stands for what the program printed, unless a parameter has this name.
const OUTPUT: &str = "output";

pub struct Reply(Vec<Part>);

impl Reply {
    pub fn new(settings: &CommandTool) -> Result<Option<Self>, String> {
        let Some(reply) = &settings.reply else {
            return Ok(None);
        };
        let is_parameter = |name: &str| settings.parameters.contains_key(name);
        let parts = parse(reply, &|name| is_parameter(name) || name == OUTPUT)
            .map_err(|cause| format!("in its reply, {cause}"))?;
        let is_output =
            |part: &Part| matches!(part, Part::Placeholder { name, .. } if !is_parameter(name));
        if settings.detach && parts.iter().any(is_output) {
            return Err("a detached program has no {output}; take it out of the reply".into());
        }
        Ok(Some(Self(parts)))
    }

    /// `values` has every parameter, with null for one that is absent.
    pub fn fill(&self, values: &Value, printed: &str) -> String {
        let printed = Value::from(printed);
        let text = |part: &Part| match part {
            Part::Literal(text) => Some(text.clone()),
            Part::Placeholder { name, form } => form.write(values.get(name).unwrap_or(&printed)),
        };
        self.0.iter().filter_map(text).collect()
    }
}
