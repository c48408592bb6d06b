//! Pressing keys, and typing.

use crate::gate::tool::Tool;

pub fn tools(_: &stt_common::config::Config) -> Vec<Tool> {
    Vec::new()
}
