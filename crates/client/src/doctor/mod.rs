//! `sttctl doctor`: checks each part by itself, so it works with the daemon down.

mod desktop;
mod hearing;
mod llm;
mod mcp;

use std::path::Path;

use serde::Serialize;
use serde_json::json;
use stt_common::config::Config;
use stt_common::explain::{Explain, Explanation};
use stt_protocol::{Client, wire_name};

use crate::{Exit, Outcome, block_on, output};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Ok,
    /// It works less well, or a part that not everyone needs is missing.
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Verdict,
    detail: String,
    fix: Option<String>,
}

impl Check {
    fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            status: Verdict::Ok,
            detail: detail.into(),
            fix: None,
        }
    }

    fn warn(name: &str, detail: impl Into<String>, fix: &str) -> Self {
        Self {
            status: Verdict::Warn,
            fix: Some(fix.into()),
            ..Self::ok(name, detail)
        }
    }

    fn fail(name: &str, detail: impl Into<String>, fix: &str) -> Self {
        Self {
            status: Verdict::Fail,
            ..Self::warn(name, detail, fix)
        }
    }

    /// `otherwise` is the fix for an error that names none.
    fn failing(name: &str, error: &impl Explain, otherwise: &str) -> Self {
        let Explanation { cause, next_step } = error.explain();
        Self::fail(name, cause, next_step.as_deref().unwrap_or(otherwise))
    }

    fn optional(self) -> Self {
        Self {
            status: Verdict::Warn,
            ..self
        }
    }
}

pub fn run(socket: &Path, config_file: Option<&Path>, json: bool) -> Outcome {
    let (config, config_check) = match Config::load(config_file) {
        Ok(config) => (config, Check::ok("config", "valid")),
        Err(cause) => (
            Config::default(),
            Check::fail(
                "config",
                cause,
                "correct that; the other checks use the defaults",
            ),
        ),
    };
    let daemon = Client::connect(socket)
        .and_then(|mut client| client.status())
        .ok();
    let daemon_check = match &daemon {
        Some(daemon) => Check::ok(
            "daemon",
            format!("version {}, {}", daemon.version, wire_name(&daemon.state)),
        ),
        None => Check::warn(
            "daemon",
            format!("not running at {}", socket.display()),
            "run `sttctl setup`, or `stt-daemon`",
        ),
    };
    let mut checks = vec![
        config_check,
        daemon_check,
        hearing::microphone(&config.audio),
        hearing::model(&config.stt),
        hearing::cpu(),
    ];
    checks.extend(config.stt.url.is_none().then(hearing::device).flatten());
    checks.extend(config.executor.meaning.then(hearing::meaning));
    block_on(async {
        checks.extend(llm::checks(&config, daemon.as_ref()).await);
        checks.extend(mcp::checks(&config.mcp).await);
        checks.extend(desktop::checks(&config, daemon.as_ref()).await);
        Ok(())
    })?;

    let healthy = checks.iter().all(|check| check.status != Verdict::Fail);
    if json {
        output::json(&json!({ "ok": healthy, "checks": checks }))?;
    } else {
        for check in &checks {
            let status = wire_name(&check.status);
            output::line(&format!("{status:<5} {:<14} {}", check.name, check.detail))?;
            if let Some(fix) = &check.fix {
                output::line(&format!("{:<20} fix: {fix}", ""))?;
            }
        }
    }
    if healthy {
        Ok(())
    } else {
        Err(Exit::Failed(String::new()))
    }
}
