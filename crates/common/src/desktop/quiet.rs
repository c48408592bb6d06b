//! Do not disturb. There is no standard for it, so each notification server is told in its own way.

use std::time::Duration;

use zbus::proxy::{Builder, CacheProperties};
use zbus::{Connection, Proxy};

use super::media::session_bus;
use super::session::Session;
use super::{Attempt, first_installed, gsettings};
use crate::config::paths;
use crate::system::process;

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

const GNOME_SCHEMA: &str = "org.gnome.desktop.notifications";
const KDE_WRITERS: [&str; 2] = ["kwriteconfig6", "kwriteconfig5"];

/// Plasma learns of the change through its settings file.
const POLL: Duration = Duration::from_millis(50);
const POLLS: usize = 40;

enum Kind {
    Gnome,
    Kde,
    Dunst,
    /// With the name of the mode that its config has for this.
    Mako(&'static str),
    Swaync,
}

pub struct Notifications {
    bus: Connection,
    kind: Kind,
}

impl Notifications {
    pub async fn find() -> Result<Self, String> {
        let bus = session_bus().await?;
        let asking = bus.call_method(
            Some(SERVICE),
            PATH,
            Some(SERVICE),
            "GetServerInformation",
            &(),
        );
        let about = asking.await.and_then(|reply| reply.body().deserialize());
        let (name, ..): (String, String, String, String) =
            about.map_err(|_| "no notification server is running")?;
        let kind = match name.as_str() {
            "gnome-shell" => Kind::Gnome,
            "Plasma" => Kind::Kde,
            "dunst" => Kind::Dunst,
            "mako" => Kind::Mako(mako_mode()?),
            "SwayNotificationCenter" => Kind::Swaync,
            _ => {
                return Err(
                    "the notification server is none of GNOME, KDE, dunst, mako and swaync".into(),
                );
            }
        };
        Ok(Self { bus, kind })
    }

    /// Whether it holds back critical notifications too, as our approvals and timers are.
    pub fn hides_all(&self) -> bool {
        matches!(self.kind, Kind::Dunst | Kind::Mako(_))
    }

    pub async fn is_quiet(&self) -> Result<bool, String> {
        self.read()
            .await
            .map_err(|cause| format!("cannot read do not disturb: {cause}"))
    }

    /// Returns whether it was seen to happen.
    pub async fn set_quiet(&self, is_on: bool) -> Result<bool, String> {
        self.write(is_on)
            .await
            .map_err(|cause| format!("cannot set do not disturb: {cause}"))?;
        for _ in 0..POLLS {
            if self.is_quiet().await? == is_on {
                return Ok(true);
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(false)
    }

    async fn proxy(&self) -> zbus::Result<Proxy<'static>> {
        let (service, path, interface) = match self.kind {
            Kind::Gnome | Kind::Kde => (SERVICE, PATH, SERVICE),
            Kind::Dunst => (SERVICE, PATH, "org.dunstproject.cmd0"),
            Kind::Mako(_) => (SERVICE, "/fr/emersion/Mako", "fr.emersion.Mako"),
            Kind::Swaync => (
                "org.erikreider.swaync.cc",
                "/org/erikreider/swaync/cc",
                "org.erikreider.swaync.cc",
            ),
        };
        let builder = Builder::new(&self.bus)
            .destination(service)?
            .path(path)?
            .interface(interface)?;
        builder.cache_properties(CacheProperties::No).build().await
    }

    async fn read(&self) -> Attempt<bool> {
        let server = self.proxy().await?;
        Ok(match self.kind {
            Kind::Gnome => {
                let arguments = ["get", GNOME_SCHEMA, "show-banners"];
                gsettings::run(&Session::find().await, &arguments)
                    .await?
                    .trim()
                    == "false"
            }
            Kind::Kde => server.get_property("Inhibited").await?,
            Kind::Dunst => server.get_property("paused").await?,
            Kind::Mako(quiet) => {
                let modes: Vec<String> = server.call("ListModes", &()).await?;
                modes.iter().any(|mode| mode == quiet)
            }
            Kind::Swaync => server.call("GetDnd", &()).await?,
        })
    }

    async fn write(&self, is_on: bool) -> Attempt<()> {
        let server = self.proxy().await?;
        match self.kind {
            Kind::Gnome => {
                let arguments = ["set", GNOME_SCHEMA, "show-banners", &(!is_on).to_string()];
                gsettings::run(&Session::find().await, &arguments).await?;
            }
            Kind::Kde => write_on_kde(is_on).await?,
            Kind::Dunst => server.set_property("paused", is_on).await?,
            Kind::Mako(quiet) => {
                let mut modes: Vec<String> = server.call("ListModes", &()).await?;
                modes.retain(|mode| mode != quiet);
                modes.extend(is_on.then(|| quiet.to_owned()));
                server.call_method("SetModes", &(modes,)).await?;
            }
            Kind::Swaync => server.call("SetDnd", &is_on).await?,
        }
        Ok(())
    }
}

/// As Plasma's own switch does it: "until turned off" is a date far ahead.
async fn write_on_kde(is_on: bool) -> Result<(), String> {
    let writer = first_installed(&KDE_WRITERS).ok_or("kwriteconfig6 is not installed")?;
    let year = if is_on {
        jiff::ZonedDateTime::now().year() + 2
    } else {
        2000
    };
    let mut command = Session::find().await.command(writer);
    command.args([
        "--notify",
        "--file",
        "plasmanotifyrc",
        "--group",
        "DoNotDisturb",
        "--key",
        "Until",
    ]);
    let written = process::run(command.arg(format!("{year},1,1,0,0,0")), b"").await?;
    written.success(writer).map(drop)
}

/// mako accepts any mode, but hides nothing unless its config says so.
fn mako_mode() -> Result<&'static str, String> {
    let files = [
        paths::home().join(".mako/config"),
        paths::config_home().join("mako/config"),
    ];
    let read = |file| std::fs::read_to_string(file).ok();
    let mut config = files.into_iter().find_map(read).unwrap_or_default();
    let included = config
        .lines()
        .filter_map(|line| line.strip_prefix("include="));
    let included: Vec<_> = included.map(paths::expand_home).filter_map(read).collect();
    config = format!("{config}\n{}", included.join("\n"));
    let has_section = |mode: &&str| {
        config
            .lines()
            .any(|line| line.trim() == format!("[mode={mode}]"))
    };
    let mode = ["do-not-disturb", "dnd"].into_iter().find(has_section);
    mode.ok_or(
        "mako has no mode for it; add `[mode=do-not-disturb]` and `invisible=1` to its config"
            .into(),
    )
}
