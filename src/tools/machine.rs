//! The screen's brightness, the lock, and power.

use std::path::{Path, PathBuf};

use serde_json::json;
use stt_common::desktop::logind::{self, Backlight};
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Asks, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools(backlight: Option<&Path>) -> Vec<Tool> {
    let backlight = &backlight.map(stt_common::config::paths::expand_home);
    let between = |least: i64| json!({ "type": "integer", "minimum": least, "maximum": 100 });
    let needs_backlight = |tool: Tool| {
        let device = backlight.clone();
        tool.needs(move || {
            let found = Backlight::find(device.as_deref());
            async { found.and(logind::present().await) }
        })
    };
    let tools = [
        needs_backlight(
            Tool::new(
                "brightness_set",
                "Set the screen's brightness",
                backlight,
                set_brightness,
            )
            .required("percent", between(0)),
        ),
        needs_backlight(
            Tool::new(
                "brightness_change",
                "Make the screen brighter (positive) or darker (negative)",
                backlight,
                change_brightness,
            )
            .required("delta", between(-100))
            .stepwise(),
        ),
        Tool::new("screen_lock", "Lock the screen", &(), lock).needs(logind::present),
        Tool::new(
            "power",
            "Suspend, restart or shut down the computer",
            &(),
            power,
        )
        .required(
            "action",
            json!({ "type": "string", "enum": ["suspend", "hibernate", "reboot", "poweroff"] }),
        )
        .asks(Asks::Forced(
            "it interrupts everything that is running".into(),
        ))
        .needs(logind::present),
    ];
    tools.map(|tool| tool.mutating().cost(Cost::Local)).into()
}

async fn set_brightness(device: Option<PathBuf>, call: Approved) -> Done {
    adjust_brightness(device, call.replies(), |_| call.integer("percent")).await
}

async fn change_brightness(device: Option<PathBuf>, call: Approved) -> Done {
    adjust_brightness(device, call.replies(), |now| now + call.integer("delta")).await
}

async fn adjust_brightness(
    device: Option<PathBuf>,
    replies: Replies,
    wanted: impl FnOnce(i64) -> i64,
) -> Done {
    let backlight = Backlight::find(device.as_deref())?;
    let before = backlight.level()?;
    let step = f64::from(backlight.most) / 100.0;
    let percent_of = move |level: u32| (f64::from(level) / step).round() as i64;
    // At level 0 many screens go black, and then nobody can see to bring them back.
    let level = ((wanted(percent_of(before)).clamp(0, 100) as f64 * step).round() as u32).max(1);
    backlight.set(level).await?;
    let report =
        move |level| Output::from(say!(replies, "brightness", percent = percent_of(level)));
    Ok(
        report(level)
            .undone_by(async move { backlight.set(before).await.map(|()| report(before)) }),
    )
}

/// logind only passes the request on, so the reply cannot claim that it was carried out.
async fn lock((): (), call: Approved) -> Done {
    logind::lock_screen().await?;
    Ok(say!(call.replies(), "lock-asked").into())
}

async fn power((): (), call: Approved) -> Done {
    let (method, done) = match call.text("action") {
        "suspend" => ("Suspend", "power-suspend"),
        "hibernate" => ("Hibernate", "power-hibernate"),
        "reboot" => ("Reboot", "power-reboot"),
        _ => ("PowerOff", "power-off"),
    };
    logind::power(method).await?;
    Ok(say!(call.replies(), done).into())
}
