use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Failure, TurnId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "cmd", rename_all = "snake_case")]
pub enum Request {
    Subscribe { events: Option<Vec<String>> },
    Status,
    Start(Start),
    Toggle(Start),
    Stop,
    Cancel { turn: Option<TurnId> },
    Run(Run),
    Approve { call: Option<String>, scope: Option<Scope> },
    Deny { call: Option<String> },
    Tools,
    History { turn: Option<TurnId>, limit: Option<usize>, clear: Option<bool> },
    Reload,
    Phrases,
    Last,
    Teach { name: String },
    Listen { action: Option<Switch> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    On,
    Off,
    Toggle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Start {
    pub mode: Option<Mode>,
    pub until: Option<Until>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Run {
    pub text: Option<String>,
    pub audio: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub executor: Option<String>,
    pub dry_run: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Act on what was said
    #[default]
    Command,
    /// Type it into the focused window
    Dictate,
    /// Only publish the text
    Transcribe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Until {
    /// Record until `stop`
    #[default]
    Stop,
    /// Also stop when the speaker pauses
    Pause,
    /// Also stop when this client goes away
    Disconnect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Once,
    Session,
}

/// The fields of a successful reply, or why there is none.
pub type Reply = Result<Value, Failure>;

/// Reads a request line. The `id` survives a bad request, so that its refusal can be matched.
pub fn parse_request(line: &[u8]) -> (Option<Value>, Result<Request, Failure>) {
    let refuse =
        |cause: String| Failure::bad_request(format!(r#"{cause}; send one object a line, such as {{"cmd":"status"}}"#));
    match serde_json::from_slice::<Value>(line) {
        Ok(object @ Value::Object(_)) => {
            let id = object.get("id").cloned();
            (id, serde_json::from_value(object).map_err(|error| refuse(error.to_string())))
        }
        Ok(_) => (None, Err(refuse("not a JSON object".into()))),
        Err(error) => (None, Err(refuse(format!("not JSON: {error}")))),
    }
}

pub fn render_reply(id: Option<Value>, reply: Reply) -> String {
    let mut line = serde_json::Map::new();
    line.extend(id.map(|id| ("id".into(), id)));
    line.insert("ok".into(), reply.is_ok().into());
    match reply {
        Ok(Value::Object(fields)) => line.extend(fields),
        Ok(_) => {}
        Err(failure) => line.extend([("error".into(), json!(failure))]),
    }
    Value::Object(line).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz;

    #[test]
    fn fuzzed_requests_get_a_reply_of_one_line_and_mean_the_same_when_written_again() {
        let samples = [
            r#"{"cmd":"run","id":[1,{"a":null}],"text":"é\n","mode":"dictate","dry_run":true}"#,
            r#"{"cmd":"history","id":7,"turn":12,"limit":3}"#,
            r#"{"cmd":"subscribe","events":["state"]}"#,
            r#"{"cmd":"start","until":"pause"}"#,
        ];
        fuzz::rounds(5000, |random| {
            let (id, request) = parse_request(&fuzz::mutated(random, &samples));
            if let Ok(request) = &request {
                assert_eq!(parse_request(json!(request).to_string().as_bytes()).1.as_ref(), Ok(request));
            }
            let reply = render_reply(id, request.map(|_| Value::Null));
            assert!(!reply.contains('\n') && serde_json::from_str::<Value>(&reply).unwrap()["ok"].is_boolean());
        });
    }
}
