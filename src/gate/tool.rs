//! What a tool declares about itself.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use stt_common::text::{clip, neutralise};
use stt_protocol::{Cost, SideEffect};

use crate::language::replies::Replies;

/// The arguments of a call that has passed the gate. They fit the tool's schema.
pub struct Approved {
    pub(super) args: Value,
    pub(super) follows_other_calls: bool,
    pub(super) replies: Replies,
}

impl Approved {
    /// In the language that was spoken.
    pub fn replies(&self) -> Replies {
        self.replies.clone()
    }

    /// Whether its turn has tried another call before it.
    pub fn follows_other_calls(&self) -> bool {
        self.follows_other_calls
    }

    pub fn args(&self) -> &Value {
        &self.args
    }

    pub fn text(&self, name: &str) -> &str {
        self.args[name].as_str().unwrap_or_default()
    }

    /// `None` if it is absent or blank.
    pub fn optional_text(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|text| !text.is_empty())
    }

    pub fn integer(&self, name: &str) -> i64 {
        self.args[name].as_i64().unwrap_or_default()
    }
}

/// Reverses an action when it is awaited.
pub type Reversal = BoxFuture<'static, Done>;

/// What a call did, or a sentence on why it failed.
pub type Done = Result<Output, String>;

#[derive(Default)]
pub struct Output {
    /// For built-in tools, one sentence fit to read aloud.
    pub text: String,
    pub structured: Option<Value>,
    /// For a call that ran to its end but did not succeed, such as a non-zero exit.
    pub failed: bool,
    /// The call changed something that other calls depend on, so one that failed before may work
    /// now.
    pub clears_failures: bool,
    pub caveat: Option<Caveat>,
    pub reversal: Option<Reversal>,
}

/// A warning that is added to the turn's reply, whatever the executor says, unless a later call
/// lifts it.
#[derive(Clone, Copy)]
pub enum Caveat {
    Raised(&'static str),
    Lifted,
}

impl Output {
    /// `reversal` is awaited only if the user says "undo".
    pub fn undone_by(self, reversal: impl Future<Output = Done> + Send + 'static) -> Self {
        Self {
            reversal: Some(reversal.boxed()),
            ..self
        }
    }

    pub fn with_data(text: impl Into<String>, structured: Value) -> Self {
        Self {
            text: text.into(),
            structured: Some(structured),
            ..Self::default()
        }
    }
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

impl From<&str> for Output {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// When a tool asks first, unless the policy says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum Asks {
    Never,
    /// Not when a phrase calls it, since then the arguments are the user's own words.
    ForModels,
    Always,
    /// Whatever the policy or an earlier approval says, for this reason.
    Forced(String),
    /// As `Forced` when a model calls it, and else as `Never`.
    ForcedForModels(String),
}

/// What a tool finds in the arguments of one call, before anyone is asked.
#[derive(Clone, Debug, PartialEq)]
pub enum Concern {
    /// It must be confirmed, for this reason.
    Dangerous(String),
    /// It cannot be taken back, so it asks at least as with [`Asks::ForModels`].
    Irreversible,
    /// This rule forbids it.
    Forbidden(String),
    /// It cannot work as it is; the caller may correct it.
    Unfit(String),
}

type Inspect = Box<dyn Fn(&Value) -> Option<Concern> + Send + Sync>;
type Probe = Box<dyn Fn() -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema for the arguments.
    pub parameters: Value,
    pub side_effect: SideEffect,
    pub asks: Asks,
    pub cost: Cost,
    pub timeout: Option<Duration>,
    pub for_models: bool,
    /// A small model is told of it only when a request has one of its cues.
    pub needs_cue: bool,
    /// Calling it again goes a step further, so "a bit more" may repeat it.
    pub is_stepwise: bool,
    /// The MCP server that it comes from.
    pub server: Option<String>,
    /// Whether a call of a mutating tool changes nothing.
    only_reads: fn(&Value) -> bool,
    /// The parameters that only phrases use.
    untold: Vec<String>,
    inspect: Option<Inspect>,
    probe: Option<Probe>,
    run: Box<dyn Fn(Approved) -> BoxFuture<'static, Done> + Send + Sync>,
}

impl Tool {
    /// A read-only tool without parameters. Each call gets a clone of `state`.
    pub fn new<S, F>(name: &str, description: &str, state: &S, run: fn(S, Approved) -> F) -> Self
    where
        S: Clone + Send + Sync + 'static,
        F: Future<Output = Done> + Send + 'static,
    {
        let state = state.clone();
        Self {
            name: name.into(),
            description: description.into(),
            parameters: json!({
                "type": "object",
                "properties": {},
                "additionalProperties": false,
            }),
            side_effect: SideEffect::ReadOnly,
            asks: Asks::Never,
            cost: Cost::Instant,
            timeout: None,
            for_models: true,
            needs_cue: false,
            is_stepwise: false,
            server: None,
            only_reads: |_| false,
            untold: Vec::new(),
            inspect: None,
            probe: None,
            run: Box::new(move |call| run(state.clone(), call).boxed()),
        }
    }

    pub fn optional(mut self, name: &str, schema: Value) -> Self {
        self.parameters["properties"][name] = schema;
        self
    }

    /// An optional parameter that models are not told of, since each makes small ones less sure.
    pub fn for_phrases(mut self, name: &str, schema: Value) -> Self {
        self.untold.push(name.to_owned());
        self.optional(name, schema)
    }

    /// The schema that models are given.
    pub fn told_parameters(&self) -> Value {
        let mut parameters = self.parameters.clone();
        if let Some(properties) = parameters
            .get_mut("properties")
            .and_then(Value::as_object_mut)
        {
            properties.retain(|name, _| !self.untold.contains(name));
        }
        parameters
    }

    pub fn required(mut self, name: &str, schema: Value) -> Self {
        let mut required = self.parameters["required"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        required.push(name.into());
        self.parameters["required"] = required.into();
        self.optional(name, schema)
    }

    pub fn mutating(self) -> Self {
        Self {
            side_effect: SideEffect::Mutating,
            ..self
        }
    }

    pub fn only_reads_if(self, only_reads: fn(&Value) -> bool) -> Self {
        Self { only_reads, ..self }
    }

    pub fn side_effect_of(&self, args: &Value) -> SideEffect {
        if (self.only_reads)(args) {
            SideEffect::ReadOnly
        } else {
            self.side_effect
        }
    }

    pub fn stepwise(self) -> Self {
        Self {
            is_stepwise: true,
            ..self
        }
    }

    pub fn asks(self, asks: Asks) -> Self {
        Self { asks, ..self }
    }

    pub fn cost(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// Models are not told of it, and must ask if they call it anyway.
    pub fn only_for_phrases(self) -> Self {
        Self {
            for_models: false,
            asks: Asks::ForModels,
            ..self
        }
    }

    pub fn inspects(
        self,
        inspect: impl Fn(&Value) -> Option<Concern> + Send + Sync + 'static,
    ) -> Self {
        Self {
            inspect: Some(Box::new(inspect)),
            ..self
        }
    }

    /// `probe` says why the tool's back end is missing. It is asked afresh, as back ends come and
    /// go.
    pub fn needs<F>(self, probe: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), String>> + Send + 'static,
    {
        Self {
            probe: Some(Box::new(move || probe().boxed())),
            ..self
        }
    }

    pub fn concern(&self, args: &Value) -> Option<Concern> {
        self.inspect.as_ref()?(args)
    }

    /// Why the tool cannot be used now, if it cannot.
    pub async fn unavailable(&self) -> Option<String> {
        let probed = tokio::time::timeout(Duration::from_secs(1), self.probe.as_ref()?()).await;
        probed
            .unwrap_or_else(|_| Err("its back end does not answer".into()))
            .err()
    }

    pub async fn call(&self, call: Approved) -> Done {
        (self.run)(call).await
    }

    /// `timer_set(seconds: integer 1..604800, label?: string)`
    pub fn signature(&self) -> String {
        self.signature_of(&self.parameters)
    }

    /// As `signature`, for a model.
    pub fn told_signature(&self) -> String {
        self.signature_of(&self.told_parameters())
    }

    fn signature_of(&self, schema: &Value) -> String {
        let required = schema["required"].as_array();
        let parameters =
            schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, schema)| {
                    let mark = if required.is_some_and(|names| names.contains(&json!(name))) {
                        ""
                    } else {
                        "?"
                    };
                    format!("{name}{mark}: {}", type_name(schema))
                });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        neutralise(&format!("{}({})", self.name, clip(&parameters, 600)))
    }
}

fn type_name(schema: &Value) -> String {
    let word = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    match (
        schema.get("enum").or(schema.get("type")),
        schema.get("minimum").zip(schema.get("maximum")),
    ) {
        (Some(Value::Array(choices)), _) => choices.iter().map(word).collect::<Vec<_>>().join("|"),
        (Some(kind), Some((least, most))) => format!("{} {least}..{most}", word(kind)),
        (Some(kind), None) if kind == "array" => format!("{}[]", type_name(&schema["items"])),
        (Some(kind), None) => word(kind),
        (None, _) => "any".into(),
    }
}
