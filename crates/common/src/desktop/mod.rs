//! The desktop's services, one adapter each. Each looks for its back end when it is used, so the
//! daemon may start before the desktop does.

mod accessibility;
pub mod apps;
pub mod clipboard;
pub mod consent;
pub mod cues;
pub mod ducking;
pub mod focus;
mod gsettings;
mod inbox;
mod kwin_script;
pub mod launch;
pub mod lockers;
pub mod logind;
pub mod media;
pub mod player;
pub mod portal;
pub mod quiet;
mod remote_control;
mod running;
pub mod screenshot;
mod selection;
pub mod session;
pub mod typing;
pub mod volume;
pub mod windows;

use crate::system::process;

/// A talk with a display server, in which each step has errors of its own.
type Attempt<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The first of these programs that is installed.
pub fn first_installed<'a>(programs: &[&'a str]) -> Option<&'a str> {
    programs
        .iter()
        .copied()
        .find(|program| process::find_program(program).is_some())
}
