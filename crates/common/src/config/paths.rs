//! Where things live, following the XDG base directories.

use std::path::{Path, PathBuf};

const APP: &str = "stt-assistant";

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/".into())
}

/// The specification says to ignore a value that is empty or relative.
fn from_env(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
}

fn base(variable: &str, default: &str) -> PathBuf {
    from_env(variable).unwrap_or_else(|| home().join(default))
}

pub fn config_home() -> PathBuf {
    base("XDG_CONFIG_HOME", ".config")
}

pub fn config_file() -> PathBuf {
    config_home().join(APP).join("config.toml")
}

pub fn data_home() -> PathBuf {
    base("XDG_DATA_HOME", ".local/share")
}

pub fn models_folder() -> PathBuf {
    data_home().join(APP).join("models")
}

pub fn engine_folder() -> PathBuf {
    data_home().join(APP).join("engine")
}

pub fn cache_folder() -> PathBuf {
    base("XDG_CACHE_HOME", ".cache").join(APP)
}

pub fn state_folder() -> PathBuf {
    base("XDG_STATE_HOME", ".local/state").join(APP)
}

pub fn socket(given: Option<PathBuf>) -> PathBuf {
    given.unwrap_or_else(stt_protocol::default_socket)
}

pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.strip_prefix("~")
        .map_or_else(|_| path.to_owned(), |rest| home().join(rest))
}

/// One of `user-dirs.dirs`, such as `XDG_PICTURES_DIR`.
pub fn user_folder(variable: &str) -> Option<PathBuf> {
    let settings = std::fs::read_to_string(config_home().join("user-dirs.dirs")).ok()?;
    let mut lines = settings.lines().rev();
    let quoted = lines.find_map(|line| line.trim().strip_prefix(variable)?.strip_prefix('='))?;
    let path = PathBuf::from(shlex::split(quoted)?.first()?);
    Some(home().join(path.strip_prefix("$HOME").unwrap_or(&path)))
}
