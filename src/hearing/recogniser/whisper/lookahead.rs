//! Guesses the next tokens from an earlier reading of the same speech.
//!
//! A token takes as long as it takes to fetch the weights, so a few cost little more than one. The
//! odds after a guess are used only if whisper chooses that token itself, so no guess changes the text.

use stt_whisper::Token;

/// With the token before them, they fill one tile of the kernels.
pub const MOST_GUESSES: usize = 5;

/// What follows `written` in `expected`. After a difference, it goes on from the nearest place that
/// has the last token.
pub fn guesses<'a>(expected: &'a [Token], written: &[Token]) -> &'a [Token] {
    let Some(last) = written.last() else {
        return expected;
    };
    let places = (1..=expected.len()).filter(|&place| expected[place - 1] == *last);
    let nearest = places.min_by_key(|place| place.abs_diff(written.len()));
    nearest.map_or(&[], |place| &expected[place..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_go_on_from_the_nearest_place_with_the_last_token() {
        let expected = [1, 2, 3, 4, 2, 5];
        assert_eq!(guesses(&expected, &[]), expected);
        assert_eq!(guesses(&expected, &[1, 2]), [3, 4, 2, 5]);
        assert_eq!(guesses(&expected, &[1, 9, 4, 2]), [5]);
        assert!(guesses(&expected, &[1, 9]).is_empty());
        assert!(guesses(&[], &[1]).is_empty());
    }
}
