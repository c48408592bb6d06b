//! What the assistant can do, and the one gate through which it does it.
//!
//! To add a family of tools, write one file with a `tools` function and list it in [`registry`].

mod clock;
mod command;
pub mod gate;
pub mod ledger;
mod policy;
pub mod redact;
pub mod registry;
pub mod timers;
mod tool;
mod workspace;

use std::path::Path;

use ledger::Ledger;
use registry::Registry;
use timers::Timers;
pub use tool::Tool;

use crate::config::Config;
use crate::system::health::Reporter;

/// What tools and the gate remember. It outlives a reload.
#[derive(Clone)]
pub struct Memory {
    pub timers: Timers,
    pub ledger: Ledger,
    grants: policy::Grants,
    files_read: workspace::FilesRead,
}

impl Memory {
    pub fn open(state_folder: &Path, timers: Timers, storage: Reporter) -> Self {
        let (grants, files_read) = Default::default();
        Self { timers, ledger: Ledger::open(state_folder, storage), grants, files_read }
    }
}

pub fn registry(config: &Config, memory: &Memory) -> Result<Registry, String> {
    let families = [
        clock::tools(),
        timers::tools(&memory.timers),
        workspace::tools(&config.tools, &memory.files_read),
        command::tools(&config.tools.command)?,
    ];
    Registry::new(families.into_iter().flatten())
}
