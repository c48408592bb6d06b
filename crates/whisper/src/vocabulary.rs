//! The tokens: how text is spelled in them, and the special ones that steer the decoder.

use std::io;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::file::{ModelFile, damaged};

pub type Token = i32;

/// The tokens of a model for English alone. Others have more.
const ENGLISH_ONLY: usize = 51_864;

/// No token reaches across two of these.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)'(s|t|re|ve|m|ll|d)| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s";
    Regex::new(pattern).expect("the pattern is valid")
});

pub struct Vocabulary {
    spellings: Vec<Vec<u8>>,
    /// The tokens of text, sorted by their spelling.
    sorted: Vec<Token>,
    pub is_multilingual: bool,
    /// The tokens before this one are text.
    pub end_of_text: Token,
    pub start: Token,
    pub languages: std::ops::Range<Token>,
    pub transcribe: Token,
    /// Opens a prompt.
    pub previous: Token,
    pub no_speech: Token,
    pub first_timestamp: Token,
}

impl Vocabulary {
    pub fn of(file: &ModelFile) -> io::Result<Self> {
        let tokens = file.tokens;
        let is_multilingual = tokens > ENGLISH_ONLY;
        let end_of_text = 50_256 + Token::from(is_multilingual);
        if !(ENGLISH_ONLY..2 * ENGLISH_ONLY).contains(&tokens) {
            return Err(damaged("the vocabulary"));
        }
        let mut spellings = file.spellings.clone();
        spellings.resize(end_of_text as usize, Vec::new());
        let mut sorted: Vec<_> = (0..end_of_text).collect();
        sorted.sort_by_key(|&token| &spellings[token as usize]);

        // Models differ in their number of languages, so what follows those is counted from the end.
        let first_timestamp = tokens as Token - Self::TIMESTAMPS;
        Ok(Self {
            spellings,
            sorted,
            is_multilingual,
            end_of_text,
            start: end_of_text + 1,
            languages: end_of_text + 2..first_timestamp - 6,
            transcribe: first_timestamp - 5,
            previous: first_timestamp - 3,
            no_speech: first_timestamp - 2,
            first_timestamp,
        })
    }

    /// There is one for every 20 ms from 0 to 30 s.
    pub const TIMESTAMPS: Token = 1501;

    /// It may be part of a character, and is empty for a special token.
    pub fn spelling(&self, token: Token) -> &[u8] {
        self.spellings
            .get(token as usize)
            .map_or(&[], Vec::as_slice)
    }

    /// Takes the longest token that fits at each point.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for word in WORD.find_iter(text.as_bytes()) {
            let mut rest = word.as_bytes();
            while !rest.is_empty() {
                let longest = (1..=rest.len())
                    .rev()
                    .find_map(|length| self.find(&rest[..length]));
                rest = &rest[longest.map_or(1, |token| self.spelling(token).len())..];
                tokens.extend(longest);
            }
        }
        tokens
    }

    fn find(&self, spelling: &[u8]) -> Option<Token> {
        let found = self
            .sorted
            .binary_search_by_key(&spelling, |&token| self.spelling(token));
        found.ok().map(|index| self.sorted[index])
    }
}
