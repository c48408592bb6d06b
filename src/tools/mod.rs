//! The families of tools. They run only through the gate.
//!
//! To add a family, write one file with a `tools` function and list it in [`all`].

mod calculate;
mod clipboard;
pub mod clock;
mod command;
mod folders;
mod keys;
mod machine;
pub mod mcp;
mod media;
mod microphone;
mod notes;
mod open;
mod outputs;
mod screen;
mod seek;
mod status;
pub mod timers;
mod undo;
mod volume;
pub mod web_address;
mod windows;
mod workspace;

use stt_common::config::Config;
use stt_common::desktop::apps::Catalogue;
use stt_common::desktop::volume::microphone::MuteSwitch;
use timers::Timers;

use crate::gate::tool::Tool;
use crate::gate::trail::Trail;
use crate::language::lexicon;

/// No config has ever been free to use these names.
const RESERVED: [&str; 28] = [
    "app_open",
    "brightness_change",
    "brightness_set",
    "clipboard_read",
    "clipboard_write",
    "clock_now",
    "file_edit",
    "file_list",
    "file_read",
    "file_search",
    "file_write",
    "media_control",
    "media_status",
    "note_add",
    "phrase_teach",
    "power",
    "screen_lock",
    "shell_run",
    "system_status",
    "timer_cancel",
    "timer_list",
    "timer_set",
    "undo",
    "url_open",
    "volume_change",
    "volume_get",
    "volume_mute",
    "volume_set",
];

/// What the tools remember. It outlives a reload.
#[derive(Clone)]
pub struct Memory {
    pub timers: Timers,
    pub apps: Catalogue,
    pub remote: mcp::RemoteTools,
    microphone: MuteSwitch,
    trail: Trail,
    last_player: media::LastPlayer,
    files_read: workspace::FilesRead,
}

impl Memory {
    pub fn new(timers: Timers, trail: Trail, microphone: MuteSwitch) -> Self {
        Self {
            timers,
            apps: Catalogue::default(),
            remote: mcp::RemoteTools::default(),
            microphone,
            trail,
            last_player: media::LastPlayer::default(),
            files_read: workspace::FilesRead::default(),
        }
    }

    #[cfg(test)]
    pub fn in_folder(folder: &std::path::Path) -> Self {
        let storage = stt_common::system::health::HealthBoard::default().part("storage");
        let state = stt_common::system::state_folder::StateFolder::new(folder, storage);
        let (events, _) = tokio::sync::mpsc::channel(1);
        Self::new(
            Timers::open(&state, events).unwrap(),
            Trail::default(),
            MuteSwitch::open(&state),
        )
    }
}

/// `more` are the built-in tools that need an executor's parts.
pub fn all(config: &Config, memory: &Memory, more: Vec<Tool>) -> Result<Vec<Tool>, String> {
    let families = [
        clock::tools(),
        timers::tools(&memory.timers),
        volume::tools(),
        media::tools(&memory.last_player),
        open::tools(&memory.apps, &config.tools.search_url)?,
        machine::tools(config.tools.backlight.as_deref()),
        status::tools(),
        clipboard::tools(),
        notes::tools(&config.tools.notes_file),
        undo::tools(&memory.trail),
        workspace::tools(&config.tools, &memory.files_read),
        calculate::tools(),
        windows::tools(&memory.apps),
        keys::tools(config),
        screen::tools(),
        seek::tools(&memory.last_player),
        microphone::tools(&memory.microphone),
        outputs::tools(),
        folders::tools(),
    ];
    let mut tools: Vec<_> = families.into_iter().flatten().chain(more).collect();
    tools.retain(|tool| !is_replaced(tool, config));
    for tool in &mut tools {
        tool.needs_cue = lexicon().told_on.contains_key(&tool.name);
    }
    tools.extend(command::tools(&config.tools.command)?);
    Ok(tools)
}

/// Whether a user's tool has this built-in's name and wins over it. The config may be older than
/// the built-in.
fn is_replaced(tool: &Tool, config: &Config) -> bool {
    let name = tool.name.as_str();
    !RESERVED.contains(&name) && config.tools.command.iter().any(|own| own.name == name)
}
