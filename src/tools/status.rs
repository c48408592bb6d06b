//! How the computer is doing: battery, memory, disk and load.

use std::fs::read_to_string;

use serde_json::json;
use stt_common::config::paths;
use stt_common::system::blocking;
use stt_common::text::capitalised;
use stt_protocol::Cost;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "system_status",
            "Tell the computer's battery, memory, disk space and load",
            &(),
            |(), call: Approved| {
                blocking(move || status(call.optional_text("part"), &call.replies()))
            },
        )
        .for_phrases(
            "part",
            json!({ "type": "string", "enum": ["battery", "memory", "disk", "load"] }),
        )
        .cost(Cost::Local),
    ]
}

fn status(only: Option<&str>, replies: &Replies) -> Done {
    let is_wanted = |part| only.is_none_or(|only| only == part);
    let battery = is_wanted("battery").then(battery).flatten();
    let memory = is_wanted("memory").then(memory_used).flatten();
    let free_gb = is_wanted("disk").then(free_gigabytes).flatten();
    let load = is_wanted("load").then(load).flatten();
    let clauses = [
        battery.as_ref().map(|(percent, state)| {
            say!(
                replies,
                "status-battery",
                percent = *percent,
                state = state.replace(' ', "-")
            )
        }),
        memory.map(|percent| say!(replies, "status-memory", percent = percent)),
        free_gb.map(|free| say!(replies, "status-disk", gigabytes = free)),
        load.map(|load| {
            say!(
                replies,
                "status-load",
                load = replies.decimal(&format!("{load:.1}"))
            )
        }),
    ];
    let said = clauses.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let data = json!({
        "battery_percent": battery.map(|(percent, _)| percent),
        "memory_percent": memory,
        "disk_free_gb": free_gb,
        "load": load,
    });
    let text = match (said.is_empty(), only) {
        (false, _) => capitalised(&say!(replies, "status", clauses = said)),
        (true, Some("battery")) => say!(replies, "status-no-battery"),
        (true, Some(_)) => return Err(say!(replies, "status-part-unknown")),
        (true, None) => return Err(say!(replies, "status-unknown")),
    };
    Ok(Output::with_data(text, data))
}

fn free_gigabytes() -> Option<u64> {
    let disk = rustix::fs::statvfs(paths::home()).ok()?;
    Some(disk.f_bavail * disk.f_frsize / 1_000_000_000)
}

fn load() -> Option<f64> {
    let loads = read_to_string("/proc/loadavg").ok()?;
    loads.split(' ').next()?.parse().ok()
}

/// The charge in percent, and whether it is charging.
fn battery() -> Option<(u64, String)> {
    let supplies = std::fs::read_dir("/sys/class/power_supply").ok()?;
    for supply in supplies.flatten() {
        let field = |name: &str| {
            let text = read_to_string(supply.path().join(name)).unwrap_or_default();
            text.trim().to_lowercase()
        };
        // A mouse's battery has the scope "device".
        if field("type") == "battery"
            && field("scope") != "device"
            && let Ok(percent) = field("capacity").parse()
        {
            return Some((percent, field("status")));
        }
    }
    None
}

fn memory_used() -> Option<u64> {
    let table = read_to_string("/proc/meminfo").ok()?;
    let kib = |name: &str| {
        table
            .split(name)
            .nth(1)?
            .split_whitespace()
            .next()?
            .parse::<u64>()
            .ok()
    };
    let total = kib("MemTotal:")?;
    (total.saturating_sub(kib("MemAvailable:")?) * 100).checked_div(total)
}
