//! Protocol 1: the wire types that the daemon and its clients share.
//!
//! One JSON object a line, both ways. Names here are released: add, never rename or remove.

mod error;
mod event;
mod progress;
mod request;

pub use error::{ErrorCode, Failure};
pub use event::*;
pub use progress::*;
pub use request::*;

pub const VERSION: u32 = 1;

/// The longest request line, in bytes.
pub const MAX_LINE: usize = 1 << 20;

pub type TurnId = u64;

/// The word by which an enum without fields is known on the wire.
pub fn wire_name(value: &impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

/// Unix seconds, fractional.
pub fn unix_now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// Milliseconds, rounded to the microsecond.
pub fn millis(duration: std::time::Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
