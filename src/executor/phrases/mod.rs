//! Instant phrases: commands that never wait for an LLM.
//!
//! A phrase matches the whole utterance or nothing. If none does, `guess` tries how the utterance
//! sounds and what it means. Whatever is left goes to the executor.

mod anchors;
mod answers;
mod arguments;
mod book;
mod built;
mod by_meaning;
mod clauses;
mod compiling;
mod file;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod grammar;
mod guess;
pub mod help;
mod intents;
mod kinds;
mod left_out;
mod matcher;
mod numbers;
mod samples;
mod shipped;
mod sources;
mod speller;
mod spoken_time;
mod steering;
mod taught_file;
mod teach;
mod template;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use answers::{Reading, Retry};
pub use book::{Matched, Phrasebook};
pub use built::Built;
pub use grammar::Remark;
pub use guess::{Certainty, Guess};
pub use shipped::ShippedGrammars;
pub use teach::{FORGET_TOOL, TEACH_TOOL, Teacher};
