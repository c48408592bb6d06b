//! The focus on KDE.

use async_trait::async_trait;

use super::{Attempt, Seen, Watcher};
use crate::desktop::kwin_script::{RETRY, Script};

pub struct KWin {
    script: Script,
    seen: Seen,
}

pub async fn connect() -> Attempt<KWin> {
    let mut kwin = KWin {
        script: Script::start("stt-assistant-focus", include_str!("kwin.js")).await?,
        seen: Seen::default(),
    };
    while kwin.look().await?.window.is_none() {
        tokio::time::sleep(RETRY).await;
    }
    Ok(kwin)
}

#[async_trait]
impl Watcher for KWin {
    async fn look(&mut self) -> Attempt<Seen> {
        for (window, application) in self.script.reports().await? {
            self.seen.note(window, application);
        }
        Ok(self.seen.clone())
    }

    async fn close(&mut self) {
        self.script.unload().await;
    }
}
