//! A connection to the daemon.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use serde_json::Value;

use super::{Exit, Outcome};
use crate::protocol::Request;

/// Every reply is quick. Slow work is reported by events.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Connection {
    stream: BufReader<UnixStream>,
    /// Events that arrived while a reply was awaited.
    early: VecDeque<Value>,
}

fn gone() -> Exit {
    Exit::NoDaemon(
        "the daemon closed the connection or stopped answering; see `systemctl --user status stt-assistant`".into(),
    )
}

impl Connection {
    pub fn open(socket: &Path) -> Outcome<Self> {
        let stream = UnixStream::connect(socket).map_err(|error| {
            Exit::NoDaemon(format!(
                "no daemon at {} ({error}); run `stt-daemon`, or `systemctl --user start stt-assistant`",
                socket.display()
            ))
        })?;
        // In a shared folder, another user could have put a socket of their own there.
        let me = rustix::process::geteuid();
        if !me.is_root() && rustix::net::sockopt::socket_peercred(&stream).is_ok_and(|peer| peer.uid != me) {
            return Err(Exit::NoDaemon(format!(
                "{} belongs to another user; choose another --socket",
                socket.display()
            )));
        }
        Ok(Self { stream: BufReader::new(stream), early: VecDeque::new() })
    }

    pub fn subscribed(socket: &Path, events: Option<Vec<String>>) -> Outcome<Self> {
        let mut connection = Self::open(socket)?;
        connection.request(&Request::Subscribe { events })?;
        Ok(connection)
    }

    pub fn request(&mut self, request: &Request) -> Outcome<Value> {
        let line = serde_json::to_string(request).map_err(|error| format!("cannot send that: {error}"))? + "\n";
        self.stream.get_mut().write_all(line.as_bytes()).map_err(|_| gone())?;
        loop {
            match self.read(Some(REPLY_TIMEOUT))? {
                event if event.get("event").is_some() => self.early.push_back(event),
                reply if reply["ok"] == true => return Ok(reply),
                reply => {
                    return Err(Exit::Failed(
                        reply["error"]["message"].as_str().unwrap_or("the request failed").into(),
                    ));
                }
            }
        }
    }

    pub fn event(&mut self) -> Outcome<Value> {
        self.early.pop_front().map_or_else(|| self.read(None), Ok)
    }

    /// Waits for an event, or for a line on standard input if `or_input`. True for an event.
    /// It also notices at once when the reader of standard output has left.
    pub fn wait(&self, or_input: bool) -> Outcome<bool> {
        let (stdin, stdout) = (std::io::stdin(), std::io::stdout());
        while self.early.is_empty() && self.stream.buffer().is_empty() {
            let mut watched = [
                PollFd::new(self.stream.get_ref(), PollFlags::IN),
                PollFd::new(&stdout, PollFlags::empty()),
                PollFd::new(&stdin, PollFlags::IN),
            ];
            let _ = poll(&mut watched[..if or_input { 3 } else { 2 }], None);
            match watched.map(|descriptor| !descriptor.revents().is_empty()) {
                [true, _, _] => break,
                [_, true, _] => return Err(Exit::PipeClosed),
                [_, _, true] => return Ok(false),
                _ => {}
            }
        }
        Ok(true)
    }

    fn read(&mut self, timeout: Option<Duration>) -> Outcome<Value> {
        let mut line = String::new();
        self.stream
            .get_ref()
            .set_read_timeout(timeout)
            .and_then(|()| self.stream.read_line(&mut line))
            .map_err(|_| gone())?;
        serde_json::from_str(&line).map_err(|_| gone())
    }
}
