//! What must hold for any input, for the seeded tests and for the targets in `.fuzz/`.

pub mod numbers;
pub mod templates;
