//! A local voice assistant for the Linux desktop.
//!
//! Most people want the two programs, `stt-daemon` and `sttctl`. As a library, this crate runs the
//! daemon with an [`Executor`] of your own, which decides what a command does:
//!
//! ```no_run
#![doc = include_str!("../examples/custom_executor.rs")]
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs)]

// Each module imports only from the groups above its own.
#[cfg(test)]
mod fuzz;
mod protocol;
mod text;

mod config;
mod system;

mod turn;

mod audio;
mod models;

mod desktop;
mod llm;
mod mcp;
mod stt;

mod speech;

mod tools;

mod executor;

mod client;
mod daemon;

/// The attribute that an implementation of [`Executor`] needs.
pub use async_trait::async_trait;
#[doc(hidden)]
pub use client::main as sttctl_main;
pub use daemon::{Daemon, StartError};
pub use executor::{Context, Executor, ToolSpec};
pub use protocol::{ErrorCode, Failure};
#[doc(hidden)]
pub use stt::cpu_features;
pub use tools::gate::{Answer, Call};
