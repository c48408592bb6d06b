//! Keys and chords, in the names that each back end has for them.

use evdev::KeyCode;

use crate::config::PasteKeys;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// As X names it. A modifier has the short name that the typing programs take.
    pub name: &'static str,
    /// Its place on the keyboard.
    pub code: KeyCode,
    /// What it writes, if another layout may have that in another place.
    pub character: Option<char>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chord {
    /// Which of [`MODIFIERS`] are held.
    pub held: [bool; 4],
    pub key: Key,
}

pub const MODIFIERS: [Key; 4] = [
    key("ctrl", KeyCode::KEY_LEFTCTRL),
    key("alt", KeyCode::KEY_LEFTALT),
    key("shift", KeyCode::KEY_LEFTSHIFT),
    key("super", KeyCode::KEY_LEFTMETA),
];

pub const ALONE: [bool; 4] = [false; 4];
const CTRL: [bool; 4] = [true, false, false, false];
pub const SHIFT: [bool; 4] = [false, false, true, false];
const CTRL_SHIFT: [bool; 4] = [true, false, true, false];

const INSERT: Key = key("Insert", KeyCode::KEY_INSERT);
const V: Key = character_key("v", KeyCode::KEY_V, 'v');

pub const ERASE: Chord = chord(ALONE, key("BackSpace", KeyCode::KEY_BACKSPACE));
pub const RIGHT: Chord = chord(ALONE, key("Right", KeyCode::KEY_RIGHT));
pub const SELECT_LEFT: Chord = chord(SHIFT, key("Left", KeyCode::KEY_LEFT));

/// Unlike Ctrl+C, it stops no program in a terminal.
pub const COPY: Chord = chord(CTRL, INSERT);

/// It works under any layout. A terminal pastes the primary selection for it.
pub const PASTE_ANYWHERE: Chord = chord(SHIFT, INSERT);

/// A terminal pastes nothing for it.
pub const PASTE_IN_FIELDS: Chord = chord(CTRL, V);

pub const fn key(name: &'static str, code: KeyCode) -> Key {
    Key {
        name,
        code,
        character: None,
    }
}

pub const fn character_key(name: &'static str, code: KeyCode, character: char) -> Key {
    Key {
        name,
        code,
        character: Some(character),
    }
}

const fn chord(held: [bool; 4], key: Key) -> Chord {
    Chord { held, key }
}

/// X numbers the keys as the kernel does, but from here on.
const FIRST_X11_CODE: u16 = 8;

impl Key {
    /// A letter that is meant by its place has only a number.
    fn x11_name(self) -> String {
        match (self.character, self.name.len()) {
            (None, 1) => (self.code.0 + FIRST_X11_CODE).to_string(),
            _ => self.name.into(),
        }
    }

    /// As dotool and ydotool name it, which is how the kernel does.
    fn kernel_name(self) -> String {
        if MODIFIERS.contains(&self) {
            return self.name.into();
        }
        format!("{:?}", self.code)
            .trim_start_matches("KEY_")
            .to_lowercase()
    }
}

impl Chord {
    pub fn modifiers(self) -> impl DoubleEndedIterator<Item = Key> + Clone {
        let each = MODIFIERS.into_iter().zip(self.held);
        each.filter_map(|(key, is_held)| is_held.then_some(key))
    }

    /// As in `ctrl+Insert`.
    pub fn x11_name(self) -> String {
        let keys = self.modifiers().chain([self.key]);
        keys.map(Key::x11_name).collect::<Vec<_>>().join("+")
    }

    pub fn kernel_name(self) -> String {
        let keys = self.modifiers().chain([self.key]);
        keys.map(Key::kernel_name).collect::<Vec<_>>().join("+")
    }

    /// Each key that goes down or up, with true for down. The modifiers are held throughout.
    pub fn motions(self, times: usize) -> impl Iterator<Item = (Key, bool)> {
        let modifiers = self.modifiers();
        let taps = std::iter::repeat_n([(self.key, true), (self.key, false)], times).flatten();
        let down = modifiers.clone().map(|key| (key, true));
        down.chain(taps)
            .chain(modifiers.rev().map(|key| (key, false)))
    }
}

impl From<PasteKeys> for Chord {
    fn from(keys: PasteKeys) -> Self {
        match keys {
            PasteKeys::CtrlV => PASTE_IN_FIELDS,
            PasteKeys::CtrlShiftV => chord(CTRL_SHIFT, V),
            PasteKeys::ShiftInsert => PASTE_ANYWHERE,
        }
    }
}
