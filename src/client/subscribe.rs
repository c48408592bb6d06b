//! `sttctl subscribe`.

use std::path::Path;
use std::time::Duration;

use super::connection::Connection;
use super::{Exit, Outcome, output};

const RETRY: Duration = Duration::from_millis(500);

pub fn run(socket: &Path, events: Option<Vec<String>>, reconnect: bool) -> Outcome {
    let mut said_away = false;
    loop {
        let ended = Connection::subscribed(socket, events.clone()).and_then(|mut connection| {
            said_away = false;
            loop {
                connection.wait(false)?;
                output::json(&connection.event()?)?;
            }
        });
        match ended {
            Err(Exit::NoDaemon(_)) if reconnect => {
                if !std::mem::replace(&mut said_away, true) {
                    output::note("sttctl: waiting for the daemon");
                }
                std::thread::sleep(RETRY);
            }
            other => return other,
        }
    }
}
