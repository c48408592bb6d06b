//! A local voice assistant for the Linux desktop.
//!
//! Most people want the two programs, `stt-daemon` and `sttctl`. As a library, this crate runs the
//! daemon with an [`Executor`] of your own, which decides what a command does:
//!
//! ```no_run
#![doc = include_str!("../examples/custom_executor.rs")]
//! ```

#![warn(missing_docs)]

// Each module imports only from the groups above its own.
mod call;
mod failure;
mod language;
mod masking;

mod audio;
mod turn;

mod gate;
mod hearing;
mod speech;

mod tools;

mod executor;

mod daemon;

/// The checks and seeds of the targets in `.fuzz/`. No ordinary build has them.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::daemon::wire::fuzzing as requests;
    pub use crate::executor::llm::fuzzing as replies;
    pub use crate::executor::phrases::fuzzing::{numbers, templates};
}

/// The attribute that an implementation of [`Executor`] needs.
pub use async_trait::async_trait;
pub use call::{Answer, Call};
pub use daemon::{Daemon, StartError};
pub use executor::{Context, Executor, ToolSpec};
#[doc(hidden)]
pub use hearing::{cpu_features, whisper_device};
#[doc(hidden)]
pub use stt_client::main as sttctl_main;
pub use stt_protocol::{ErrorCode, Failure};
pub use turn::Exchange;
