//! Noticing that whisper describes a sound, has ended a sentence, or goes in circles.

use stt_whisper::Token;

/// Whether a token starts a description of a sound, such as "(applause)" or "♪".
pub fn opens_caption(token: &[u8]) -> bool {
    // The musical notes share their first two bytes, which are a token of their own.
    let marks: [&[u8]; 5] = [b"[", b"(", b"*", b"\xe2\x99", "¶".as_bytes()];
    marks
        .iter()
        .any(|mark| token.trim_ascii_start().starts_with(mark))
}

/// A point after a digit may be a decimal one.
pub fn ends_sentence(text: &str) -> bool {
    let before_mark = text.strip_suffix(['.', '?', '!']);
    before_mark.is_some_and(|text| text.ends_with(char::is_alphabetic))
}

/// If the tokens end in more repetition than real speech has, how many came before the repetition.
pub fn loop_start(tokens: &[Token]) -> Option<usize> {
    (1..tokens.len()).find_map(|period| {
        let repeated = tokens
            .iter()
            .rev()
            .zip(tokens.iter().rev().skip(period))
            .take_while(|(a, b)| a == b)
            .count();
        // People do say "no, no, no" and repeat a few words, so it takes a good stretch.
        (repeated >= period.clamp(8, 12)).then(|| tokens.len() - repeated)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_cut_back_to_its_first_round() {
        let tokens: Vec<Token> = [9, 8].into_iter().chain([1, 2, 3, 4].repeat(3)).collect();
        assert_eq!(loop_start(&tokens), Some(6));
    }

    #[test]
    fn ordinary_repetition_is_no_loop() {
        assert_eq!(loop_start(&[1, 2, 1, 2, 1, 2, 1]), None);
        assert_eq!(loop_start(&[1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 7]), None);
    }
}
