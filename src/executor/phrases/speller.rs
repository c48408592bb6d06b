//! How a language cuts text into words.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use unicode_normalization::char::decompose_canonical;

use super::file::Words;

const ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';

#[derive(Debug)]
pub struct Word {
    pub text: String,
    /// Where it stands in the original.
    pub span: Range<usize>,
}

/// Cuts templates and utterances the same way, so that they meet in one spelling.
pub struct Speller {
    ignored: HashSet<String>,
    replacements: HashMap<String, Vec<String>>,
}

impl Speller {
    pub fn new(words: &Words) -> Self {
        let plain = |text: &str| {
            split(text)
                .into_iter()
                .map(|word| word.text)
                .collect::<Vec<_>>()
        };
        Self {
            ignored: words.ignore.iter().flat_map(|word| plain(word)).collect(),
            replacements: words
                .replace
                .iter()
                .map(|(word, others)| (plain(word).concat(), plain(others)))
                .collect(),
        }
    }

    pub fn words(&self, text: &str) -> Vec<Word> {
        let mut words = Vec::new();
        for word in split(text) {
            match self.replacements.get(&word.text) {
                Some(others) => words.extend(others.iter().map(|other| Word {
                    text: other.clone(),
                    span: word.span.clone(),
                })),
                None => words.push(word),
            }
        }
        words.retain(|word| !self.ignored.contains(&word.text));
        // Whisper may write both the sign and its name: "15% percent".
        words.dedup_by(|name, sign| name.text == sign.text && &text[sign.span.clone()] == "%");
        if text.contains(is_unspaced) {
            words = words.into_iter().flat_map(by_character).collect();
            words.retain(|word| !self.ignored.contains(&word.text));
        }
        words
    }

    /// Spelt words as a person would write them, with "un mute" joined again.
    pub fn written(&self, spelt: &str) -> String {
        let mut written = format!(" {spelt} ");
        for (word, parts) in &self.replacements {
            if parts.len() > 1 && parts.concat() == *word {
                written = written.replace(&format!(" {} ", parts.join(" ")), &format!(" {word} "));
            }
        }
        written.trim().to_owned()
    }

    pub fn spell(&self, text: &str) -> Vec<String> {
        self.words(text).into_iter().map(|word| word.text).collect()
    }
}

/// Whether `written` is `word`, but for its case, accents and apostrophes.
pub fn is_spelling_of(written: &str, word: &str) -> bool {
    matches!(&split(written)[..], [only] if only.text == word)
}

/// Whether it belongs to a script without spaces: Thai, kana or Han.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Nothing shows where a word of such a script ends, so each character counts as one.
fn by_character(word: Word) -> Vec<Word> {
    let is_as_written = word.text.len() == word.span.len();
    let mut parts: Vec<Word> = Vec::new();
    for (at, c) in word.text.char_indices() {
        let span = if is_as_written {
            word.span.start + at..word.span.start + at + c.len_utf8()
        } else {
            word.span.clone()
        };
        match parts.last_mut() {
            Some(part) if !is_unspaced(c) && !part.text.ends_with(is_unspaced) => {
                part.text.push(c);
                part.span.end = span.end;
            }
            _ => parts.push(Word {
                text: c.into(),
                span,
            }),
        }
    }
    parts
}

/// A letter in the one form that all its cases and accents have.
fn folded(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    let mut parts = Vec::new();
    decompose_canonical(c, |part| parts.push(part));
    let has_only_accents = parts[1..].iter().all(|part| ACCENTS.contains(part));
    let bare = if has_only_accents { parts[0] } else { c };
    match bare.to_lowercase().next().unwrap_or(bare) {
        // Only the language says which small letter a capital I or Σ stands for.
        'ı' => 'i',
        'ς' => 'σ',
        'ø' => 'o',
        letter => letter,
    }
}

/// Runs of letters, numbers with their separators, and signs that carry meaning.
/// Case, accents, apostrophes and other punctuation are dropped.
fn split(text: &str) -> Vec<Word> {
    let chars: Vec<_> = text.char_indices().collect();
    let mut words: Vec<Word> = Vec::new();
    for (index, &(at, c)) in chars.iter().enumerate() {
        let digit_next = chars
            .get(index + 1)
            .is_some_and(|(_, next)| next.is_ascii_digit());
        let touching = words.last_mut().filter(|word| word.span.end == at);
        let in_number = touching.as_ref().is_some_and(|word| {
            word.text
                .ends_with(|c: char| c.is_ascii_digit() || ".,:".contains(c))
        });
        let in_letters = touching
            .as_ref()
            .is_some_and(|word| word.text.starts_with(char::is_alphabetic));
        let is_mark = matches!(c, '\'' | '’') || ACCENTS.contains(&c);
        let joins = if in_number {
            c.is_ascii_digit() || (".,:".contains(c) && digit_next)
        } else {
            in_letters && (c.is_alphabetic() || is_mark)
        };
        let is_sign = matches!(c, '%' | '+' | '&' | '$' | '€' | '£' | '/')
            || ("-−.".contains(c) && digit_next && touching.is_none());
        let spelt = (!is_mark).then(|| folded(c)).into_iter();
        match touching {
            Some(word) if joins => {
                word.text.extend(spelt);
                word.span.end = at + c.len_utf8();
            }
            _ if c.is_alphanumeric() || is_sign => words.push(Word {
                text: spelt.collect(),
                span: at..at + c.len_utf8(),
            }),
            _ => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_cut_as_whisper_writes_it() {
        let words: Vec<_> = super::split("Don’t: a 5-minute, 1.5h -3 30%. Zwölf!")
            .into_iter()
            .map(|word| word.text)
            .collect();
        assert_eq!(
            words,
            [
                "dont", "a", "5", "minute", "1.5", "h", "-", "3", "30", "%", "zwolf"
            ]
        );
    }
}
