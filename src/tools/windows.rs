//! Windows and workspaces.

use crate::gate::tool::Tool;

pub fn tools(_: &stt_common::desktop::apps::Catalogue) -> Vec<Tool> {
    Vec::new()
}
