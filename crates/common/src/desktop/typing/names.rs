//! Keys by their names, as people, models and GNOME's settings write them.

use std::fmt;
use std::str::FromStr;

use evdev::KeyCode;

use super::keys::{ALONE, Chord, Key, MODIFIERS, character_key, key};
use crate::text::{capitalised, summary};

const MOST_CHORDS: usize = 8;

const CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789";

const FUNCTION_KEYS: [&str; 12] = [
    "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
];

/// Each key with its names beside that of X. The first is the one that is shown.
#[rustfmt::skip]
const NAMED: [(Key, &str); 33] = [
    (MODIFIERS[0], "Ctrl control primary ctl"),
    (MODIFIERS[1], "Alt option mod1"),
    (MODIFIERS[2], "Shift"),
    (MODIFIERS[3], "Super meta win windows logo mod4"),
    (key("Return", KeyCode::KEY_ENTER), "Enter"),
    (key("Escape", KeyCode::KEY_ESC), "Escape esc"),
    (key("Tab", KeyCode::KEY_TAB), "Tab"),
    (key("space", KeyCode::KEY_SPACE), "Space spacebar"),
    (key("BackSpace", KeyCode::KEY_BACKSPACE), "Backspace"),
    (key("Delete", KeyCode::KEY_DELETE), "Delete del"),
    (key("Insert", KeyCode::KEY_INSERT), "Insert ins"),
    (key("Home", KeyCode::KEY_HOME), "Home"),
    (key("End", KeyCode::KEY_END), "End"),
    (key("Prior", KeyCode::KEY_PAGEUP), "PageUp pgup"),
    (key("Next", KeyCode::KEY_PAGEDOWN), "PageDown pgdn pgdown"),
    (key("Up", KeyCode::KEY_UP), "Up arrowup uparrow"),
    (key("Down", KeyCode::KEY_DOWN), "Down arrowdown downarrow"),
    (key("Left", KeyCode::KEY_LEFT), "Left arrowleft leftarrow"),
    (key("Right", KeyCode::KEY_RIGHT), "Right arrowright rightarrow"),
    (key("Menu", KeyCode::KEY_COMPOSE), "Menu"),
    (key("Print", KeyCode::KEY_SYSRQ), "Print printscreen prtsc"),
    (key("Caps_Lock", KeyCode::KEY_CAPSLOCK), "CapsLock"),
    // The keypad has these two in one place under every layout.
    (character_key("plus", KeyCode::KEY_KPPLUS, '+'), "Plus"),
    (character_key("minus", KeyCode::KEY_KPMINUS, '-'), "Minus dash hyphen"),
    (character_key("equal", KeyCode::KEY_EQUAL, '='), "Equal equals"),
    (character_key("comma", KeyCode::KEY_COMMA, ','), "Comma"),
    (character_key("period", KeyCode::KEY_DOT, '.'), "Period dot"),
    (character_key("slash", KeyCode::KEY_SLASH, '/'), "Slash"),
    (character_key("backslash", KeyCode::KEY_BACKSLASH, '\\'), "Backslash"),
    (character_key("semicolon", KeyCode::KEY_SEMICOLON, ';'), "Semicolon"),
    (character_key("grave", KeyCode::KEY_GRAVE, '`'), "Backtick"),
    (character_key("bracketleft", KeyCode::KEY_LEFTBRACE, '['), "["),
    (character_key("bracketright", KeyCode::KEY_RIGHTBRACE, ']'), "]"),
];

/// One chord or several, to be pressed in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(pub(super) Vec<Chord>);

fn key_called(name: &str) -> Option<Key> {
    let is_it = |known: &str| known.eq_ignore_ascii_case(name);
    let named = NAMED.iter().find(|(key, names)| {
        let is_its_sign = key.character.is_some_and(|sign| name.chars().eq([sign]));
        is_its_sign || is_it(key.name) || names.split(' ').any(is_it)
    });
    if let Some((key, _)) = named {
        return Some(*key);
    }
    let code = format!("KEY_{}", name.to_uppercase()).parse().ok()?;
    if let Some(name) = FUNCTION_KEYS.into_iter().find(|known| is_it(known)) {
        return Some(key(name, code));
    }
    let at = CHARACTERS
        .find(&name.to_lowercase())
        .filter(|_| name.len() == 1)?;
    Some(character_key(
        &CHARACTERS[at..=at],
        code,
        CHARACTERS.as_bytes()[at].into(),
    ))
}

/// A sign after a name only parts it from the next. Any other is a key, as in `ctrl++`.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text.trim();
    while let Some(first) = rest.chars().next() {
        let name_end = rest
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(rest.len());
        let (word, after) = rest.split_at(name_end.max(first.len_utf8()));
        words.push(word);
        let after = after.trim_start();
        let parted = after
            .strip_prefix(['+', '-', '_', ','])
            .map(str::trim_start);
        rest = parted.filter(|next| !next.is_empty()).unwrap_or(after);
    }
    words
}

fn keys_in(text: &str) -> Result<Vec<Key>, String> {
    let mut keys = Vec::new();
    let mut words = words(text).into_iter().peekable();
    while let Some(word) = words.next() {
        // "Page down" is one key.
        let joined = words.peek().filter(|next| next.len() > 1);
        let joined = joined.and_then(|next| key_called(&format!("{word}{next}")));
        if joined.is_some() {
            words.next();
        }
        keys.push(joined.or_else(|| key_called(word)).ok_or_else(|| {
            let word = summary(word, 30);
            format!(
                "No key is called {word:?}. Name keys as in enter, pagedown, f5 or ctrl+shift+t."
            )
        })?);
    }
    Ok(keys)
}

impl FromStr for Keys {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut keys = keys_in(text)?;
        let modifier = |key: &Key| MODIFIERS.iter().position(|modifier| modifier == key);
        if keys.iter().filter(|key| modifier(key).is_none()).count() == 1 {
            // Its modifiers may be named after it.
            keys.sort_by_key(|key| modifier(key).is_none());
        }
        let (mut chords, mut held) = (Vec::new(), ALONE);
        for (at, key) in keys.iter().enumerate() {
            match modifier(key).filter(|_| at + 1 < keys.len()) {
                Some(which) => held[which] = true,
                None => chords.push(Chord {
                    held: std::mem::take(&mut held),
                    key: *key,
                }),
            }
        }
        match chords.len() {
            0 => Err("Name a key, such as enter or ctrl+shift+t.".into()),
            1..=MOST_CHORDS => Ok(Self(chords)),
            _ => Err(format!("Name at most {MOST_CHORDS} keys at a time.")),
        }
    }
}

impl Keys {
    /// These, and then `next` so many times.
    pub fn then(mut self, next: &Self, times: usize) -> Self {
        self.0.extend(next.0.repeat(times));
        self
    }

    pub(in crate::desktop) fn is_one_chord(&self) -> bool {
        self.0.len() == 1
    }
}

impl fmt::Display for Keys {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = |key: Key| {
            let names = NAMED.iter().find(|(known, _)| *known == key);
            let shown = names.and_then(|(_, names)| names.split(' ').next());
            capitalised(shown.unwrap_or(key.name))
        };
        let chords = self.0.iter().map(|chord| {
            let labels: Vec<_> = chord.modifiers().chain([chord.key]).map(label).collect();
            labels.join("+")
        });
        out.write_str(&chords.collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_however_they_are_written() {
        for (written, shown) in [
            ("Ctrl+Shift+T", "Ctrl+Shift+T"),
            ("shift + control + t", "Ctrl+Shift+T"),
            ("t+shift+ctrl", "Ctrl+Shift+T"),
            ("ctrl-alt-Del", "Ctrl+Alt+Delete"),
            ("Return", "Enter"),
            ("page down", "PageDown"),
            ("Page_Up", "PageUp"),
            ("ArrowLeft", "Left"),
            ("ctrl++", "Ctrl+Plus"),
            ("ctrl+-", "Ctrl+Minus"),
            ("ctrl -", "Ctrl+Minus"),
            ("ctrl+,", "Ctrl+Comma"),
            ("f12", "F12"),
            ("f+1", "F, 1"),
            ("win", "Super"),
            ("Ctrl+K Ctrl+C", "Ctrl+K, Ctrl+C"),
            ("down, down, enter", "Down, Down, Enter"),
        ] {
            assert_eq!(written.parse::<Keys>().unwrap().to_string(), shown);
        }
    }

    #[test]
    fn what_is_no_key_is_refused() {
        let too_many = "a ".repeat(MOST_CHORDS + 1);
        for written in [
            "", " ", "ab", "power", "f13", "ctrl+ж", "ſ", "--file", "a\0", &too_many,
        ] {
            assert!(written.parse::<Keys>().is_err(), "{written:?}");
        }
    }
}
