//! Screenshots, and do not disturb.

use crate::gate::tool::Tool;

pub fn tools() -> Vec<Tool> {
    Vec::new()
}
