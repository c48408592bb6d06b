//! A picture of the whole screen, through the desktop's portal or a program.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use futures_util::StreamExt;
use zbus::Proxy;
use zbus::zvariant::{OwnedValue, Value};

use super::media::session_bus;
use super::session::Session;
use super::{Attempt, first_installed, portal};
use crate::config::paths;
use crate::system::process;

pub enum Failed {
    /// By the user, or by the desktop for them.
    Refused,
    Because(String),
}

impl From<String> for Failed {
    fn from(cause: String) -> Self {
        Self::Because(cause)
    }
}

pub struct Camera {
    session: Session,
    /// `None` for the portal.
    program: Option<&'static str>,
}

impl Camera {
    pub async fn find() -> Result<Self, String> {
        let session = Session::find().await;
        let (programs, lack): (&[_], _) = if session.is_wayland() {
            (&["grim"], "grim is not installed")
        } else if session.has_x11() {
            (
                &["maim", "scrot", "import"],
                "none of maim, scrot and ImageMagick is installed",
            )
        } else {
            return Err("there is no graphical session".into());
        };
        let has_own = session.is("GNOME") || session.is("KDE");
        let program = first_installed(programs).filter(|_| !(has_own && session.is_wayland()));
        if program.is_none() && !has_own && portal::version("Screenshot").await.is_none() {
            return Err(lack.into());
        }
        Ok(Self { session, program })
    }

    /// Returns the new file, which is in the folder `Screenshots` among the user's pictures.
    pub async fn take(&self) -> Result<PathBuf, Failed> {
        let folder = pictures_folder().join("Screenshots");
        let unwritable = |error| format!("cannot write in {}: {error}", folder.display());
        std::fs::create_dir_all(&folder).map_err(unwritable)?;
        // Half a picture is never left under a name of its own.
        let draft = tempfile::Builder::new()
            .suffix(".png")
            .tempfile_in(&folder)
            .map_err(unwritable)?;
        match self.program {
            Some(program) => self.run(program, draft.path()).await?,
            None => {
                let taken = ask_portal()
                    .await
                    .map_err(|cause| format!("the Screenshot portal failed: {cause}"))?;
                let taken = taken.ok_or(Failed::Refused)?;
                tokio::fs::copy(&taken, &draft).await.map_err(unwritable)?;
                let _ = std::fs::remove_file(taken);
            }
        }
        if draft.path().metadata().map_err(unwritable)?.len() == 0 {
            return Err("the screenshot came out empty".to_owned().into());
        }
        let path = free_name(&folder);
        draft
            .persist_noclobber(&path)
            .map_err(|failed| unwritable(failed.error))?;
        Ok(path)
    }

    async fn run(&self, program: &str, file: &Path) -> Result<(), String> {
        let flags: &[_] = match program {
            "scrot" => &["--overwrite"],
            "import" => &["-window", "root"],
            _ => &[],
        };
        let mut command = self.session.command(program);
        process::run(command.args(flags).arg(file), b"")
            .await?
            .success(program)
            .map(drop)
    }
}

fn free_name(folder: &Path) -> PathBuf {
    let now = jiff::ZonedDateTime::now()
        .strftime("%Y-%m-%d_%H-%M-%S")
        .to_string();
    let mut path = folder.join(format!("Screenshot_{now}.png"));
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = folder.join(format!("Screenshot_{now}_{number}.png"));
    }
    path
}

fn pictures_folder() -> PathBuf {
    paths::user_folder("XDG_PICTURES_DIR").unwrap_or_else(|| paths::home().join("Pictures"))
}

/// We give no app id, since GNOME asks for a named application's consent only while that has the
/// focus.
async fn ask_portal() -> Attempt<Option<PathBuf>> {
    let bus = session_bus().await?;
    let sender = bus.unique_name().ok_or("the bus gave no name")?;
    let sender = sender.trim_start_matches(':').replace('.', "_");
    let path = format!("{}/request/{sender}/screenshot", portal::PATH);
    let request = Proxy::new(
        &bus,
        portal::SERVICE,
        path,
        "org.freedesktop.portal.Request",
    )
    .await?;
    let mut responses = request.receive_signal("Response").await?;
    let options = HashMap::from([("handle_token", Value::from("screenshot"))]);
    let interface = Some("org.freedesktop.portal.Screenshot");
    bus.call_method(
        Some(portal::SERVICE),
        portal::PATH,
        interface,
        "Screenshot",
        &("", options),
    )
    .await?;
    let response = responses.next().await.ok_or("it hung up")?;
    let (code, results): (u32, HashMap<String, OwnedValue>) = response.body().deserialize()?;
    if code != 0 {
        return Ok(None);
    }
    let address: &str = results
        .get("uri")
        .ok_or("it named no file")?
        .downcast_ref()?;
    let file = reqwest::Url::parse(address)?.to_file_path();
    Ok(Some(file.map_err(|()| "it named no local file")?))
}
