//! The keyboard layout. dotool assumes the US one unless it is told, and the portal drops a letter
//! that the layout lacks.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt;

use crate::config::paths;
use crate::desktop::gsettings;
use crate::desktop::media::session_bus;
use crate::desktop::session::Session;
use crate::system::blocking;

/// As XKB names them.
const NOT_LATIN: [&str; 29] = [
    "af", "am", "ara", "bd", "bg", "bt", "by", "eg", "et", "ge", "gr", "il", "in", "iq", "ir",
    "kg", "kh", "kz", "la", "lk", "mk", "mm", "mn", "np", "rs", "ru", "th", "tj", "ua",
];

const LAYOUT: &str = "DOTOOL_XKB_LAYOUT";
const VARIANT: &str = "DOTOOL_XKB_VARIANT";

/// The variables to add: none if the user has set them, or if the layout is unknown.
pub async fn for_dotool(session: &Session) -> Vec<(&'static str, String)> {
    let variable = |name| {
        let value = session.variable(name).map(str::to_owned);
        value.or_else(|| std::env::var(name).ok())
    };
    if variable(LAYOUT).is_some() {
        return Vec::new();
    }
    let found = match variable("XKB_DEFAULT_LAYOUT") {
        Some(layouts) => Some((layouts, variable("XKB_DEFAULT_VARIANT").unwrap_or_default())),
        None => {
            let asking = tokio::time::timeout(Duration::from_secs(1), of_the_system());
            asking.await.ok().and_then(Result::ok)
        }
    };
    let Some((layouts, variants)) = found.filter(|(layouts, _)| !layouts.is_empty()) else {
        return Vec::new();
    };
    let first = |list: &str| list.split(',').next().unwrap_or_default().to_owned();
    vec![(LAYOUT, first(&layouts)), (VARIANT, first(&variants))]
}

/// What `localectl` shows.
async fn of_the_system() -> zbus::Result<(String, String)> {
    const NAME: &str = "org.freedesktop.locale1";
    let bus = zbus::Connection::system().await?;
    let locale = zbus::Proxy::new(&bus, NAME, "/org/freedesktop/locale1", NAME).await?;
    Ok((
        locale.get_property("X11Layout").await?,
        locale.get_property("X11Variant").await?,
    ))
}

/// Whether no layout of the X server has Latin letters. xdotool switches to one that has.
pub async fn lacks_latin_on_x11(session: &Session) -> bool {
    let display = session.variable("DISPLAY").map(str::to_owned);
    let has_latin = blocking(move || {
        let (server, _) = x11rb::connect(display.as_deref()).ok()?;
        let (first, last) = (server.setup().min_keycode, server.setup().max_keycode);
        let keys = server
            .get_keyboard_mapping(first, last - first + 1)
            .ok()?
            .reply()
            .ok()?;
        Some(keys.keysyms.contains(&u32::from('a')))
    });
    has_latin.await == Some(false)
}

/// Whether the layout in use on GNOME or KDE is known to have no Latin letters.
pub async fn lacks_latin(session: &Session) -> bool {
    let layout = if session.is("GNOME") {
        on_gnome(session).await
    } else {
        on_kde().await.or_else(only_one_on_kde)
    };
    layout.is_some_and(|layout| {
        let (name, variant) = layout.split_once('+').unwrap_or((&layout, ""));
        NOT_LATIN.contains(&name) && !variant.starts_with("latin")
    })
}

/// Both settings list pairs of a type and a name, such as `('xkb', 'rs+latin')`.
async fn on_gnome(session: &Session) -> Option<String> {
    let names = async |key| {
        let pairs = gsettings::strings(session, "org.gnome.desktop.input-sources", key).await;
        Some(
            pairs
                .ok()?
                .into_iter()
                .skip(1)
                .step_by(2)
                .collect::<Vec<_>>(),
        )
    };
    let (all, recent) = (names("sources").await?, names("mru-sources").await?);
    let current = recent.iter().find(|name| all.contains(name));
    current.or(all.first()).cloned()
}

async fn on_kde() -> Option<String> {
    let bus = session_bus().await.ok()?;
    let proxy = zbus::Proxy::new(
        &bus,
        "org.kde.keyboard",
        "/Layouts",
        "org.kde.KeyboardLayouts",
    );
    let proxy = proxy.await.ok()?;
    let current: u32 = proxy.call("getLayout", &()).await.ok()?;
    let all: Vec<(String, String, String)> = proxy.call("getLayoutsList", &()).await.ok()?;
    all.into_iter().nth(current as usize).map(|(name, ..)| name)
}

/// KWin is asked in vain unless there are several.
fn only_one_on_kde() -> Option<String> {
    let settings = std::fs::read_to_string(paths::config_home().join("kxkbrc")).ok()?;
    let list = settings
        .lines()
        .find_map(|line| line.strip_prefix("LayoutList="));
    list.map(str::to_owned)
}
