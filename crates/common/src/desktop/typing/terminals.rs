//! The usual shortcuts, as a terminal takes them. There Ctrl+C ends a program and Ctrl+S freezes it.

use std::time::Duration;

use tokio::time::timeout;

use super::Keys;
use crate::desktop::focus::{Focus, is_terminal};
use crate::desktop::running::{parent_among, running_among};
use crate::desktop::{accessibility, windows};

const PATIENCE: Duration = Duration::from_secs(1);

/// As the kernel names their processes.
#[rustfmt::skip]
const PROGRAMS: [&str; 30] = [
    "gnome-terminal-", "kgx", "ptyxis", "konsole", "yakuake", "foot", "kitty", "alacritty", "wezterm-gui",
    "ghostty", "xterm", "urxvt", "urxvtd", "rxvt", "st", "tilix", "terminator", "guake", "tilda", "sakura",
    "xfce4-terminal", "mate-terminal", "qterminal", "lxterminal", "terminology", "blackbox", "contour",
    "cosmic-term", "warp", "tabby",
];

/// These may run all day without a window.
const SERVERS: [&str; 2] = ["foot", "urxvtd"];

/// A usual shortcut, and what a terminal takes for it.
type Swaps = &'static [(&'static str, &'static str)];

const SCROLLING: Swaps = &[("pagedown", "shift+pagedown"), ("pageup", "shift+pageup")];

const ZOOMING: Swaps = &[
    ("ctrl+plus", "ctrl+plus"),
    ("ctrl+minus", "ctrl+minus"),
    ("ctrl+0", "ctrl+0"),
];

const PASTING: Swaps = &[("ctrl+v", "ctrl+shift+v")];

/// With nothing selected, some pass Ctrl+Shift+C on as Ctrl+C.
const CAUTIOUS_COPYING: Swaps = &[("ctrl+c", "ctrl+insert")];

const COPYING: Swaps = &[("ctrl+c", "ctrl+shift+c")];

const TABS: Swaps = &[
    ("ctrl+t", "ctrl+shift+t"),
    ("ctrl+w", "ctrl+shift+w"),
    ("ctrl+pagedown", "ctrl+pagedown"),
    ("ctrl+pageup", "ctrl+pageup"),
];

const FINDING: Swaps = &[("ctrl+f", "ctrl+shift+f")];

const KITTY: Swaps = &[
    ("ctrl+pagedown", "ctrl+shift+right"),
    ("ctrl+pageup", "ctrl+shift+left"),
    ("pagedown", "ctrl+shift+pagedown"),
    ("pageup", "ctrl+shift+pageup"),
    ("ctrl+plus", "ctrl+shift+equal"),
    ("ctrl+minus", "ctrl+shift+minus"),
    ("ctrl+0", "ctrl+shift+backspace"),
];

/// By parts of their names, with the keys that they come with. The first that fits counts.
const FAMILIES: [(&str, &[Swaps]); 5] = [
    (
        "gnome-terminal gnome.terminal gnome.console kgx ptyxis konsole xfce4-terminal mate-terminal",
        &[CAUTIOUS_COPYING, PASTING, TABS, FINDING, ZOOMING, SCROLLING],
    ),
    (
        "ghostty",
        &[CAUTIOUS_COPYING, PASTING, TABS, ZOOMING, SCROLLING],
    ),
    (
        "wezterm",
        &[COPYING, PASTING, TABS, FINDING, ZOOMING, SCROLLING],
    ),
    ("kitty", &[KITTY, COPYING, PASTING, TABS]),
    ("foot alacritty", &[COPYING, PASTING, ZOOMING, SCROLLING]),
];

/// Why a shortcut is not pressed.
#[derive(Debug, PartialEq)]
pub enum NoShortcut {
    InThisTerminal,
    MayBeInTerminal,
}

enum Focused {
    /// By its name, in lower case.
    Terminal(String),
    Other,
    Unknown,
}

impl Keys {
    /// The keys that do in the focused window what these do in most.
    pub async fn as_shortcut(&self) -> Result<Self, NoShortcut> {
        self.for_window(&focused().await)
    }

    fn for_window(&self, window: &Focused) -> Result<Self, NoShortcut> {
        let is_control_character = self
            .0
            .iter()
            .any(|chord| chord.held[0] && chord.key.character.is_some_and(char::is_alphabetic));
        match window {
            Focused::Terminal(name) => {
                let family = FAMILIES
                    .iter()
                    .find(|(parts, _)| parts.split(' ').any(|part| name.contains(part)));
                // xterm and its like have no keys for the clipboard.
                let swaps = family.map_or(&[SCROLLING][..], |(_, swaps)| swaps);
                self.swapped(swaps).ok_or(NoShortcut::InThisTerminal)
            }
            Focused::Unknown if is_control_character => self
                .swapped(&[CAUTIOUS_COPYING])
                .ok_or(NoShortcut::MayBeInTerminal),
            Focused::Unknown | Focused::Other => Ok(self.clone()),
        }
    }

    fn swapped(&self, swaps: &[Swaps]) -> Option<Self> {
        let mut all = swaps.iter().copied().flatten();
        let (_, own) = all.find(|(usual, _)| usual.parse().as_ref() == Ok(self))?;
        own.parse().ok()
    }
}

async fn focused() -> Focused {
    let focus = Focus::now().await;
    let class = focus.application().map(str::to_owned);
    // A terminal can be started under any class, so its process counts first.
    let program = windows::focused_program().await;
    if program.is_none() && class.is_none() {
        return by_asking_terminals().await;
    }
    let terminal = program.iter().chain(&class).find(|name| is_terminal(name));
    terminal.map_or(Focused::Other, |name| {
        Focused::Terminal(name.to_lowercase())
    })
}

/// GNOME does not tell which window has the focus, but its own terminals tell whether they have.
async fn by_asking_terminals() -> Focused {
    if !may_have_a_window(&PROGRAMS) {
        return Focused::Other;
    }
    let Ok(Ok(answers)) = timeout(PATIENCE, accessibility::focus_among(&PROGRAMS)).await else {
        return Focused::Unknown;
    };
    if let Some((program, _)) = answers.iter().find(|(_, is_focused)| *is_focused) {
        return Focused::Terminal((*program).into());
    }
    let mut silent = PROGRAMS.to_vec();
    silent.retain(|program| !answers.contains(&(program, false)));
    match may_have_a_window(&silent) {
        true => Focused::Unknown,
        false => Focused::Other,
    }
}

fn may_have_a_window(terminals: &[&'static str]) -> bool {
    let (servers, others): (Vec<_>, Vec<_>) =
        terminals.iter().partition(|name| SERVERS.contains(name));
    parent_among(&servers)
        .or_else(|| running_among(&others))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(usual: &str, window: &Focused) -> Result<String, NoShortcut> {
        let keys: Keys = usual.parse().unwrap();
        keys.for_window(window).map(|keys| keys.to_string())
    }

    #[test]
    fn no_terminal_gets_ctrl_and_a_letter() {
        let terminals = PROGRAMS.map(|name| Focused::Terminal(name.into()));
        for window in terminals.iter().chain([&Focused::Unknown]) {
            for letter in 'A'..='Z' {
                let usual = format!("Ctrl+{letter}");
                assert_ne!(sent(&usual, window), Ok(usual));
            }
        }
        assert!(PROGRAMS.into_iter().all(is_terminal));
    }

    #[test]
    fn a_terminal_gets_only_the_keys_that_it_has() {
        let terminal = |name: &str| Focused::Terminal(name.into());
        assert_eq!(
            sent("ctrl+t", &terminal("org.kde.konsole")).unwrap(),
            "Ctrl+Shift+T"
        );
        assert_eq!(
            sent("pageup", &terminal("kitty")).unwrap(),
            "Ctrl+Shift+PageUp"
        );
        assert_eq!(
            sent("ctrl+t", &terminal("foot")),
            Err(NoShortcut::InThisTerminal)
        );
        assert_eq!(
            sent("ctrl+c", &terminal("xterm")),
            Err(NoShortcut::InThisTerminal)
        );
        assert_eq!(
            sent("ctrl+s", &Focused::Unknown),
            Err(NoShortcut::MayBeInTerminal)
        );
        assert_eq!(sent("f5", &Focused::Unknown).unwrap(), "F5");
        assert_eq!(sent("ctrl+s", &Focused::Other).unwrap(), "Ctrl+S");
    }

    #[test]
    fn every_swap_names_keys() {
        for (usual, own) in FAMILIES.iter().flat_map(|(_, swaps)| swaps.concat()) {
            assert!(
                usual.parse::<Keys>().is_ok() && own.parse::<Keys>().is_ok(),
                "{usual}"
            );
        }
    }
}
