//! Asks programs themselves whether they have the focus, over the bus that screen readers use.

use zbus::zvariant::OwnedObjectPath;
use zbus::{Connection, Proxy};

use super::Attempt;
use super::media::session_bus;
use super::running::program_of;

const ROOT: &str = "/org/a11y/atspi/accessible/root";
const ACTIVE: u32 = 1 << 1;

/// Those of these programs that are on the bus, each with whether a window of its has the focus.
pub async fn focus_among(programs: &[&'static str]) -> Attempt<Vec<(&'static str, bool)>> {
    let session = session_bus().await?;
    let launcher = Proxy::new(&session, "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus").await?;
    let address: String = launcher.call("GetAddress", &()).await?;
    let bus = zbus::connection::Builder::address(address.as_str())?
        .build()
        .await?;
    let names = zbus::fdo::DBusProxy::new(&bus).await?;
    let mut found = Vec::new();
    for (owner, path) in children(&bus, "org.a11y.atspi.Registry", ROOT).await? {
        let process = names
            .get_connection_unix_process_id(owner.as_str().try_into()?)
            .await?;
        let name = program_of(process);
        let Some(program) = programs
            .iter()
            .find(|program| name.as_deref() == Some(program))
        else {
            continue;
        };
        let mut is_focused = false;
        for (owner, window) in children(&bus, &owner, &path).await? {
            let window = accessible(&bus, &owner, &window).await?;
            let states: Vec<u32> = window.call("GetState", &()).await?;
            is_focused |= states.first().is_some_and(|states| states & ACTIVE != 0);
        }
        found.push((*program, is_focused));
    }
    Ok(found)
}

async fn accessible<'a>(bus: &Connection, owner: &'a str, path: &'a str) -> Attempt<Proxy<'a>> {
    Ok(Proxy::new(bus, owner, path, "org.a11y.atspi.Accessible").await?)
}

async fn children(
    bus: &Connection,
    owner: &str,
    path: &str,
) -> Attempt<Vec<(String, OwnedObjectPath)>> {
    Ok(accessible(bus, owner, path)
        .await?
        .call("GetChildren", &())
        .await?)
}
