//! KDE on Wayland, through a script that KWin runs once for each request.

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{Attempt, BackEnd, Change, Layout, Window};
use crate::desktop::kwin_script::{RETRY, Script};

/// A second script of the same name would end the first.
static RUNNING: Mutex<()> = Mutex::const_new(());

pub struct KWin;

async fn run(request: Value) -> Attempt<Layout> {
    let _only_script = RUNNING.lock().await;
    // JSON is a JavaScript literal, so the request stays data.
    let source = format!("const request = {request};\n{}", include_str!("kwin.js"));
    let mut script = Script::start("stt-assistant-windows", &source).await?;
    let report = loop {
        match script.reports::<String>().await?.pop() {
            Some(report) => break report,
            None => tokio::time::sleep(RETRY).await,
        }
    };
    script.unload().await;
    Ok(serde_json::from_str::<Result<Layout, String>>(&report)??)
}

#[async_trait]
impl BackEnd for KWin {
    async fn look(&self) -> Attempt<Layout> {
        run(json!({})).await
    }

    async fn change(&self, window: &Window, change: Change) -> Attempt<()> {
        run(json!({ "window": window.id, "change": change }))
            .await
            .map(drop)
    }

    async fn go_to(&self, workspace: u32) -> Attempt<()> {
        run(json!({ "workspace": workspace })).await.map(drop)
    }
}
