//! Pressing keys, and typing.

use std::time::Duration;

use serde_json::{Value, json};
use stt_common::config::{Config, Dictation};
use stt_common::desktop::typing::{Breaks, Keys, NoShortcut, Typist};
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Asks, Concern, Done, Tool};
use crate::language::replies::say;

/// The first use of a portal waits for the user to answer its dialog.
pub const WITH_CONSENT: Duration = Duration::from_secs(150);

/// "Control C" is a command, but "a", "up" and "shift left" are only words.
const LIKE_A_CHORD: &str = r"^(ctrl|alt)\+|^(shift|super)\+(ctrl|alt|shift|super|tab|enter)\b";

pub fn tools(config: &Config) -> Vec<Tool> {
    let settings = &config.dictation;
    let keys = json!({
        "type": "string",
        "minLength": 1,
        "maxLength": 100,
        "description": "Such as enter, pagedown or ctrl+shift+t",
    });
    let shortcut = json!({
        "type": "boolean",
        "description": "True if the keys stand for their usual purpose, such as ctrl+c for copy",
    });
    let press = Tool::new(
        "keys_press",
        "Press a key or a chord in the focused window",
        settings,
        press,
    )
    .required("keys", keys)
    .optional(
        "times",
        json!({ "type": "integer", "minimum": 1, "maximum": 50 }),
    )
    .optional("shortcut", shortcut)
    .stepwise()
    .inspects(|args| {
        args["keys"]
            .as_str()?
            .parse::<Keys>()
            .err()
            .map(Concern::Unfit)
    });
    let write = Tool::new(
        "text_type",
        "Type one line of text into the focused window, without Enter",
        settings,
        write,
    )
    .required(
        "text",
        json!({ "type": "string", "minLength": 1, "maxLength": 1000 }),
    )
    .inspects(has_control_character);
    [with_bare(press), write]
        .map(|mut tool| {
            let settings = settings.clone();
            tool.timeout = Some(WITH_CONSENT);
            tool.mutating()
                .cost(Cost::Local)
                .asks(Asks::ForcedForModels(
                    "keys can run commands in a terminal".into(),
                ))
                .needs(move || {
                    let settings = settings.clone();
                    async move { Typist::is_installed(&settings).await }
                })
        })
        .into()
}

/// A phrase with no verb sets `bare`, and then matches only if its keys are like a chord, in whatever
/// language they were named. Models are not shown it.
fn with_bare(mut tool: Tool) -> Tool {
    tool.parameters["patternProperties"] = json!({ "^bare$": { "const": true } });
    tool.parameters["if"] = json!({ "required": ["bare"] });
    tool.parameters["then"] = json!({ "properties": { "keys": { "pattern": LIKE_A_CHORD } } });
    tool
}

fn has_control_character(args: &Value) -> Option<Concern> {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let why = "Only one line of plain text can be typed. Press Enter or Tab with keys_press.";
    args["text"]
        .as_str()?
        .contains(is_control)
        .then(|| Concern::Unfit(why.into()))
}

pub async fn typist(settings: &Dictation, text: &str) -> Result<Typist, String> {
    Typist::find(settings, text)
        .await
        .map_err(|none| none.to_string())
}

async fn press(settings: Dictation, call: Approved) -> Done {
    let (mut keys, replies): (Keys, _) = (call.text("keys").parse()?, call.replies());
    let typist = typist(&settings, "").await?;
    if call.args()["shortcut"] == true {
        keys = keys.as_shortcut().await.map_err(|why| {
            let id = match why {
                NoShortcut::InThisTerminal => "keys-not-in-terminal",
                NoShortcut::MayBeInTerminal => "keys-maybe-terminal",
            };
            say!(replies, id, keys = keys.to_string())
        })?;
    }
    let times = call.integer("times").max(1) as usize;
    typist.press(&keys, times).await?;
    Ok(say!(
        replies,
        "keys-pressed",
        keys = keys.to_string(),
        times = times
    )
    .into())
}

async fn write(settings: Dictation, call: Approved) -> Done {
    let text = call.text("text");
    typist(&settings, text)
        .await?
        .write(0, text, Breaks::Nowhere)
        .await?;
    Ok(say!(call.replies(), "text-typed").into())
}
