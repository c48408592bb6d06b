//! The tools by name, and validation against their schemas.

use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;
use stt_common::text::clip;

use super::loose_values::as_meant;
use super::plain_schema::plain;
use super::tool::Tool;

const MAX_ERRORS: usize = 32;
const ERRORS_NAMED: usize = 3;

pub struct Registry {
    /// In a fixed order, which keeps the model's prompt the same from turn to turn.
    entries: Vec<Arc<Entry>>,
    remote: Box<dyn RemoteSource>,
}

/// Tools that come and go with their servers.
pub trait RemoteSource: Send + Sync {
    fn entries(&self) -> Vec<Arc<Entry>>;

    /// Each server that is down, and why.
    fn unavailable_servers(&self) -> Vec<(String, String)>;
}

/// Why a tool does not take some arguments.
#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("the arguments are not a JSON object")]
    NotAnObject,
    /// All that was given fits, but required parameters were left out. `first` names the first of
    /// them.
    #[error("{detail}")]
    Missing { first: String, detail: String },
    #[error("{0}")]
    Unfit(String),
}

pub struct Entry {
    pub tool: Tool,
    /// The parameters as a model is shown them.
    pub plain_parameters: Value,
    validator: Validator,
}

impl Registry {
    pub fn new(
        tools: impl IntoIterator<Item = Tool>,
        remote: impl RemoteSource + 'static,
    ) -> Result<Self, String> {
        let mut registry = Self {
            entries: Vec::new(),
            remote: Box::new(remote),
        };
        for tool in tools {
            if registry
                .entries
                .iter()
                .any(|entry| entry.tool.name == tool.name)
            {
                return Err(format!(
                    "there are two tools named `{}`; rename yours",
                    tool.name
                ));
            }
            registry.entries.push(Entry::new(tool)?);
        }
        Ok(registry)
    }

    pub fn get(&self, name: &str) -> Option<Arc<Entry>> {
        let is_named = |entry: &&Arc<Entry>| entry.tool.name == name;
        self.entries
            .iter()
            .find(is_named)
            .cloned()
            .or_else(|| self.remote.entries().iter().find(is_named).cloned())
    }

    pub fn entries(&self) -> Vec<Arc<Entry>> {
        [self.entries.clone(), self.remote.entries()].concat()
    }

    /// Each MCP server that is down, and why.
    pub fn unavailable_servers(&self) -> Vec<(String, String)> {
        self.remote.unavailable_servers()
    }
}

impl Entry {
    pub fn new(tool: Tool) -> Result<Arc<Self>, String> {
        let validator = jsonschema::validator_for(&tool.parameters);
        let validator = validator.map_err(|error| {
            format!(
                "the parameters of `{}` are not a valid JSON Schema: {error}",
                tool.name
            )
        })?;
        Ok(Arc::new(Self {
            plain_parameters: plain(&tool.told_parameters()),
            tool,
            validator,
        }))
    }

    /// The arguments as the tool will get them, or what is wrong with them.
    pub fn validate(&self, args: &Value) -> Result<Value, ArgumentError> {
        let given = args.as_object().ok_or(ArgumentError::NotAnObject)?;
        let args = Value::Object(as_meant(given, &self.tool.parameters));
        let errors: Vec<_> = self.validator.iter_errors(&args).take(MAX_ERRORS).collect();
        if errors.is_empty() {
            return Ok(args);
        }
        let detail = errors
            .iter()
            .take(ERRORS_NAMED)
            .map(describe)
            .collect::<Vec<_>>()
            .join("; ");
        let missing: Option<Vec<_>> = errors.iter().map(missing_parameter).collect();
        match missing {
            Some(names) => Err(ArgumentError::Missing {
                first: names[0].to_owned(),
                detail,
            }),
            None => Err(ArgumentError::Unfit(detail)),
        }
    }
}

/// It leaves out the value, which may be a secret.
fn describe(error: &ValidationError<'_>) -> String {
    let place = error.instance_path().to_string();
    clip(
        &error
            .masked_with(place.strip_prefix('/').unwrap_or("the call"))
            .to_string(),
        200,
    )
}

fn missing_parameter<'e>(error: &'e ValidationError<'_>) -> Option<&'e str> {
    match error.kind() {
        ValidationErrorKind::Required { property }
            if error.instance_path().to_string().is_empty() =>
        {
            property.as_str()
        }
        _ => None,
    }
}
