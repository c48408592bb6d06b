//! Media players, through MPRIS on the session bus.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use zbus::Connection;
use zbus::zvariant::{DynamicType, OwnedValue};

const PREFIX: &str = "org.mpris.MediaPlayer2.";
const PATH: &str = "/org/mpris/MediaPlayer2";
const APPLICATION: &str = "org.mpris.MediaPlayer2";
const INTERFACE: &str = "org.mpris.MediaPlayer2.Player";

/// A frozen player must not hold up the others.
const PLAYER_TIMEOUT: Duration = Duration::from_millis(700);

type Properties = HashMap<String, OwnedValue>;

pub async fn session_bus() -> Result<Connection, String> {
    Connection::session()
        .await
        .map_err(|error| format!("there is no session bus ({error})"))
}

pub struct Player {
    bus: Connection,
    pub bus_name: String,
    properties: Properties,
}

impl Player {
    /// The one that is playing; else the `preferred` one; else one that is paused; else any.
    /// With `called`, only players of that name count.
    pub async fn choose(
        called: Option<&str>,
        preferred: Option<&str>,
    ) -> Result<Option<Self>, String> {
        let bus = session_bus().await?;
        let listed = async { zbus::fdo::DBusProxy::new(&bus).await?.list_names().await }.await;
        let names = listed.map_err(|error| format!("cannot list the media players: {error}"))?;
        // playerctld only mirrors another player.
        let players = names.iter().filter(|name| {
            name.strip_prefix(PREFIX)
                .is_some_and(|player| player != "playerctld")
        });
        let read = async |name: &str| {
            let player = Self::read(&bus, name).await.ok()?;
            match called {
                Some(called) => player.is_called(called).await.then_some(player),
                None => Some(player),
            }
        };
        let answers =
            join_all(players.map(|name| tokio::time::timeout(PLAYER_TIMEOUT, read(name)))).await;
        let rank = |player: &Self| {
            (
                player.is_playing(),
                Some(player.bus_name.as_str()) == preferred,
                player.status() == "Paused",
                player.bus_name.clone(),
            )
        };
        Ok(answers.into_iter().flatten().flatten().max_by_key(rank))
    }

    async fn read(bus: &Connection, name: &str) -> zbus::Result<Self> {
        Ok(Self {
            bus: bus.clone(),
            bus_name: name.to_owned(),
            properties: properties(bus, name, INTERFACE).await?,
        })
    }

    /// The same player as it is now, unless it has gone.
    pub async fn afresh(&self) -> Option<Self> {
        let read = Self::read(&self.bus, &self.bus_name);
        tokio::time::timeout(PLAYER_TIMEOUT, read).await.ok()?.ok()
    }

    /// Chrome is `chromium` on the bus, so the name that it shows counts too.
    async fn is_called(&self, wanted: &str) -> bool {
        let words = |text: &str| {
            let lower = text.to_lowercase();
            let words = lower.split(|c: char| !c.is_alphanumeric());
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            format!(" {} ", words.join(" "))
        };
        let fits = |name: &str| words(name).contains(&words(wanted));
        if fits(self.bus_name.trim_start_matches(PREFIX)) {
            return true;
        }
        let shown = properties(&self.bus, &self.bus_name, APPLICATION).await;
        let identity = shown.ok().and_then(|mut all| all.remove("Identity"));
        identity.is_some_and(|name| name.downcast_ref().is_ok_and(fits))
    }

    /// "mpv" for `org.mpris.MediaPlayer2.mpv.instance7`.
    pub fn name(&self) -> &str {
        self.bus_name
            .trim_start_matches(PREFIX)
            .split('.')
            .next()
            .unwrap_or_default()
    }

    /// `Playing`, `Paused` or `Stopped`.
    pub fn status(&self) -> &str {
        self.properties
            .get("PlaybackStatus")
            .and_then(|status| status.downcast_ref().ok())
            .unwrap_or("Stopped")
    }

    pub fn is_playing(&self) -> bool {
        self.status() == "Playing"
    }

    /// A player silently ignores a command that it cannot do, so callers must check this first.
    pub fn can(&self, ability: &str) -> bool {
        self.properties
            .get(ability)
            .and_then(|able| able.downcast_ref().ok())
            .unwrap_or(true)
    }

    /// Seconds into the track, if the player tells.
    pub fn position(&self) -> Option<f64> {
        let microseconds: i64 = self.properties.get("Position")?.downcast_ref().ok()?;
        // While mpv seeks, it tells where it was asked to go, even if that is before the start.
        Some(microseconds.max(0) as f64 / 1e6)
    }

    /// The track's seconds, if the player tells.
    pub fn length(&self) -> Option<f64> {
        let length = self.metadata().remove("mpris:length")?;
        let signed = length.downcast_ref::<i64>().map(|count| count as f64);
        let microseconds =
            signed.or_else(|_| length.downcast_ref::<u64>().map(|count| count as f64));
        Some(microseconds.ok()? / 1e6).filter(|seconds| *seconds > 0.0)
    }

    fn metadata(&self) -> Properties {
        self.properties
            .get("Metadata")
            .and_then(|all| Properties::try_from(all.try_clone().ok()?).ok())
            .unwrap_or_default()
    }

    /// The title and the artists, as far as the player knows them.
    pub fn track(&self) -> (Option<String>, Vec<String>) {
        let mut metadata = self.metadata();
        let title = metadata
            .remove("xesam:title")
            .and_then(|title| String::try_from(title).ok());
        let mut artists = metadata
            .remove("xesam:artist")
            .and_then(|artists| Vec::<String>::try_from(artists).ok())
            .unwrap_or_default();
        artists.retain(|artist| !artist.is_empty());
        (title.filter(|title| !title.is_empty()), artists)
    }

    pub async fn send(&self, method: &str) -> Result<(), String> {
        self.call(method, &()).await
    }

    /// Negative goes back.
    pub async fn seek(&self, seconds: i64) -> Result<(), String> {
        self.call("Seek", &seconds.saturating_mul(1_000_000)).await
    }

    async fn call(
        &self,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<(), String> {
        let name = Some(self.bus_name.as_str());
        let sent = self
            .bus
            .call_method(name, PATH, Some(INTERFACE), method, arguments)
            .await;
        sent.map(drop)
            .map_err(|error| format!("{} refused: {error}", self.name()))
    }
}

async fn properties(bus: &Connection, name: &str, interface: &str) -> zbus::Result<Properties> {
    let of_properties = Some("org.freedesktop.DBus.Properties");
    let reply = bus
        .call_method(Some(name), PATH, of_properties, "GetAll", &interface)
        .await?;
    reply.body().deserialize()
}
