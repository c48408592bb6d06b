//! Speech to text.
//!
//! `endpointing` cuts sound into pieces and says when a speaker has finished. A `recogniser` turns
//! a piece into words. `live` joins the two for the microphone and `file` for files, and `wake`
//! spots the wake phrase.

mod endpointing;
pub mod file;
mod guide;
pub mod live;
mod piece;
pub mod recogniser;
#[cfg(test)]
mod testing;
mod transcript;
pub mod wake;

pub use guide::{Advice, Guide};
pub use recogniser::{cpu_features, whisper_device};
pub use transcript::Transcript;
