//! KWin tells of its windows only to its scripts, so it is lent one that reports to us.

use std::time::Duration;

use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use zbus::Proxy;
use zbus::zvariant::Type;

use super::Attempt;
use super::inbox::Inbox;
use super::session::runtime_path;

const KWIN: &str = "org.kde.KWin";
const REPORTS: &str = "type='method_call',interface='local.stt_assistant.Script',member='Report'";

pub const RETRY: Duration = Duration::from_millis(5);

pub struct Script {
    name: &'static str,
    inbox: Inbox,
    scripting: Proxy<'static>,
    /// KWin reads it some time after the start.
    _file: NamedTempFile,
}

impl Script {
    /// `source` may call `send(...)`. It takes the place of an earlier script of this name.
    pub async fn start(name: &'static str, source: &str) -> Attempt<Self> {
        let inbox = Inbox::open(KWIN, REPORTS).await?;
        let scripting =
            Proxy::new(&inbox.bus, KWIN, "/Scripting", "org.kde.kwin.Scripting").await?;
        let listener = inbox.bus.unique_name().ok_or("the bus gave no name")?;
        let address = format!(r#""{listener}", "/", "local.stt_assistant.Script", "Report""#);
        let send = format!("function send(...values) {{ callDBus({address}, ...values); }}");
        let file = NamedTempFile::new_in(runtime_path("").ok_or("no runtime folder")?)?;
        std::fs::write(&file, format!("{send}\n{source}"))?;
        let path = file.path().to_string_lossy().into_owned();
        let script = Self {
            name,
            inbox,
            scripting,
            _file: file,
        };
        // A daemon that was killed has left its script there.
        script.unload().await;
        let named = (path, name);
        while script
            .scripting
            .call::<_, _, i32>("loadScript", &named)
            .await?
            < 0
        {
            tokio::time::sleep(RETRY).await;
        }
        // A script's own number may be given twice, so it is not started by that.
        script.scripting.call_method("start", &()).await?;
        Ok(script)
    }

    /// What it has sent since this was last asked.
    pub async fn reports<T: DeserializeOwned + Type>(&mut self) -> Attempt<Vec<T>> {
        let mut reports = Vec::new();
        for message in self.inbox.so_far().await? {
            self.inbox.bus.reply(&message.header(), &()).await?;
            reports.push(message.body().deserialize()?);
        }
        Ok(reports)
    }

    pub async fn unload(&self) {
        let _ = self.scripting.call_method("unloadScript", &self.name).await;
    }
}
