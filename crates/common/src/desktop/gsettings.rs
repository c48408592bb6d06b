//! GNOME's settings, through its `gsettings` program.

use super::session::Session;
use crate::system::process;

pub async fn run(session: &Session, arguments: &[&str]) -> Result<String, String> {
    let mut command = session.command("gsettings");
    process::run(command.args(arguments), b"")
        .await?
        .success("gsettings")
}

/// The strings in a setting, in their order. None of those that we read has a quote in it.
pub async fn strings(session: &Session, schema: &str, key: &str) -> Result<Vec<String>, String> {
    let value = run(session, &["get", schema, key]).await?;
    Ok(value
        .split('\'')
        .skip(1)
        .step_by(2)
        .map(str::to_owned)
        .collect())
}
