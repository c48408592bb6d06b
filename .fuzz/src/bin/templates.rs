#![no_main]

use stt_assistant::fuzzing::templates::{check, seeds};

libfuzzer_sys::fuzz_target!(
    init: stt_fuzz::seed_corpus(env!("CARGO_BIN_NAME"), seeds()),
    |input: &[u8]| check(input)
);
