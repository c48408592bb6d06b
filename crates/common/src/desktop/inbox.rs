//! The messages that a desktop has sent us over the session bus.

use futures_util::{FutureExt, StreamExt};
use zbus::{Connection, MatchRule, Message, MessageStream};

use super::Attempt;
use crate::desktop::media::session_bus;

const UNREAD: usize = 1024;

pub struct Inbox {
    pub bus: Connection,
    messages: MessageStream,
    sender: &'static str,
}

impl Inbox {
    pub async fn open(sender: &'static str, rule: &'static str) -> Attempt<Self> {
        let bus = session_bus().await?;
        let rule = MatchRule::try_from(rule)?;
        Ok(Self {
            messages: MessageStream::for_match_rule(rule, &bus, Some(UNREAD)).await?,
            bus,
            sender,
        })
    }

    /// The reply to a ping comes after all that was sent before it.
    pub async fn so_far(&mut self) -> Attempt<Vec<Message>> {
        let peer = Some("org.freedesktop.DBus.Peer");
        let ping = self
            .bus
            .call_method(Some(self.sender), "/", peer, "Ping", &());
        ping.await?;
        let arrived = std::iter::from_fn(|| self.messages.next().now_or_never()?);
        Ok(arrived.collect::<Result<_, _>>()?)
    }
}
