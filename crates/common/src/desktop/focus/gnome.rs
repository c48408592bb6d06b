//! GNOME names the focused window to its own portal alone. It tells everyone when another
//! application gets the focus, starts or ends.

use async_trait::async_trait;

use super::{Attempt, Seen, Watcher};
use crate::desktop::inbox::Inbox;

const CHANGES: &str = "type='signal',interface='org.gnome.Shell.Introspect',\
                       member='RunningApplicationsChanged'";

pub struct Shell {
    inbox: Inbox,
    seen: Seen,
}

pub async fn connect() -> Attempt<Shell> {
    Ok(Shell {
        inbox: Inbox::open("org.gnome.Shell", CHANGES).await?,
        seen: Seen::default(),
    })
}

#[async_trait]
impl Watcher for Shell {
    async fn look(&mut self) -> Attempt<Seen> {
        self.seen.moves += self.inbox.so_far().await?.len() as u64;
        Ok(self.seen.clone())
    }
}
