//! The built-in tools, for the unit tests of executors.

use stt_common::config::Config;

use super::ToolSpec;
use crate::gate::registry::Registry;
use crate::tools::{self, Memory};

pub fn registry() -> Registry {
    let folder = tempfile::tempdir().unwrap();
    let memory = Memory::in_folder(folder.path());
    Registry::new(
        tools::all(&Config::default(), &memory, Vec::new()).unwrap(),
        memory.remote,
    )
    .unwrap()
}

pub fn tools() -> Vec<ToolSpec> {
    static TOOLS: std::sync::LazyLock<Vec<ToolSpec>> = std::sync::LazyLock::new(|| {
        registry()
            .entries()
            .iter()
            .map(|entry| ToolSpec::of(entry))
            .collect()
    });
    TOOLS.clone()
}

pub fn tool(name: &str) -> ToolSpec {
    tools().into_iter().find(|tool| tool.name == name).unwrap()
}
