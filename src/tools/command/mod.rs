//! `[[tools.command]]`: the user's own programs as tools.

mod argv;
mod placeholders;
mod reply;

use std::sync::Arc;
use std::time::Duration;

use argv::Argv;
use reply::Reply;
use serde_json::{Map, Value, json};
use stt_common::config::CommandTool;
use stt_common::desktop::launch;
use stt_common::system::process::{self, Finished};
use stt_protocol::{Cost, SideEffect};

use crate::gate::tool::{Approved, Asks, Concern, Done, Output, Tool};
use crate::language::replies::say;

pub const SHELLS: [&str; 8] = ["sh", "bash", "dash", "zsh", "ksh", "fish", "csh", "tcsh"];

struct Command {
    argv: Argv,
    reply: Option<Reply>,
    detaches: bool,
    defaults: Map<String, Value>,
}

impl Command {
    fn new(settings: &CommandTool) -> Result<Self, String> {
        let parameters = settings.parameters.iter();
        Ok(Self {
            argv: Argv::new(settings)?,
            reply: Reply::new(settings)?,
            detaches: settings.detach,
            defaults: parameters
                .map(|(name, schema)| (name.clone(), schema["default"].clone()))
                .collect(),
        })
    }

    fn values(&self, args: &Value) -> Value {
        let mut values = self.defaults.clone();
        values.extend(args.as_object().cloned().unwrap_or_default());
        values.into()
    }
}

pub fn tools(commands: &[CommandTool]) -> Result<Vec<Tool>, String> {
    commands
        .iter()
        .map(|command| {
            build(command).map_err(|cause| format!("tools.command `{}`: {cause}", command.name))
        })
        .collect()
}

fn build(settings: &CommandTool) -> Result<Tool, String> {
    let name = &settings.name;
    if !(1..=64).contains(&name.len())
        || !name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    {
        return Err("a name is 1 to 64 letters, digits, `_` or `-`".into());
    }
    let command = Arc::new(Command::new(settings)?);
    let mut tool = Tool::new(name, &settings.description, &command, run).cost(Cost::External);
    for (name, schema) in &settings.parameters {
        let mut schema = schema.as_object().cloned().ok_or(format!(
            "give the parameter `{name}` a table, such as {{ type = \"string\" }}"
        ))?;
        let optional =
            schema.remove("optional") == Some(json!(true)) || schema.contains_key("default");
        tool = if optional {
            tool.optional(name, schema.into())
        } else {
            tool.required(name, schema.into())
        };
    }
    tool.side_effect = settings.side_effect;
    // "A bit more" may turn a lamp up again, but must not send a message twice.
    let is_free_text = |schema: &Value| {
        schema["enum"].is_null()
            && !matches!(
                schema["type"].as_str(),
                Some("integer" | "number" | "boolean")
            )
    };
    tool.is_stepwise = !settings.parameters.values().any(is_free_text);
    tool.timeout = settings
        .timeout_secs
        .map(|seconds| Duration::from_secs(seconds.get().into()));
    let asks = settings
        .requires_confirmation
        .unwrap_or(settings.side_effect == SideEffect::Mutating);
    let program = command.argv.program.clone();
    let installed = move || {
        std::future::ready(
            process::find_program(&program)
                .map(drop)
                .ok_or(format!("{} is not installed", program.display())),
        )
    };
    Ok(tool
        .asks(if asks { Asks::Always } else { Asks::Never })
        .needs(installed)
        .inspects(move |args| {
            command
                .argv
                .fill(&command.values(args))
                .err()
                .map(Concern::Unfit)
        }))
}

async fn run(command: Arc<Command>, call: Approved) -> Done {
    let values = command.values(call.args());
    let program = &command.argv.program;
    let mut arguments = command.argv.fill(&values)?;
    let own_reply = |printed| Some(command.reply.as_ref()?.fill(&values, printed));
    if command.detaches {
        arguments.insert(0, program.to_string_lossy().into());
        launch::detached(&arguments, None).await?;
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let text =
            own_reply("").unwrap_or_else(|| say!(call.replies(), "app-started", name = name));
        return Ok(text.into());
    }
    let finished = process::run(process::command(program).args(arguments), b"").await?;
    if !finished.status.success() {
        return Ok(exit_report(&finished));
    }
    let printed = finished.stdout.trim();
    let mut text = own_reply(printed).unwrap_or_else(|| printed.to_owned());
    if text.is_empty() {
        text = say!(call.replies(), "command-done");
    }
    Ok(Output::with_data(text, json!({ "exit_code": 0 })))
}

/// The exit status, then all that the program printed.
pub fn exit_report(finished: &Finished) -> Output {
    let code = finished.status.code();
    let status = code.map_or_else(
        || format!("ended by {}", finished.status),
        |code| format!("exit code {code}"),
    );
    let parts = [
        status.as_str(),
        finished.stdout.trim_end(),
        finished.stderr.trim_end(),
    ];
    let text = parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    Output {
        failed: !finished.status.success(),
        ..Output::with_data(text, json!({ "exit_code": code }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_examples_load() {
        let examples: Vec<_> =
            std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/config/tools"))
                .unwrap()
                .collect();
        assert_eq!(examples.len(), 4);
        for example in examples {
            let config = stt_common::config::Config::load(Some(&example.unwrap().path())).unwrap();
            assert!(
                !crate::gate::registry::Registry::new(
                    tools(&config.tools.command).unwrap(),
                    crate::tools::mcp::RemoteTools::default()
                )
                .unwrap()
                .entries()
                .is_empty()
            );
        }
    }
}
