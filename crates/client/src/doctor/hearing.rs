//! The microphone, the speech model, and what whisper runs on.

use std::net::TcpStream;
use std::time::Duration;

use stt_common::config;
use stt_common::models::engine::has_gpu;
use stt_common::models::{self, MEANING_MODEL, Model};
use stt_common::sound::device::{Device, Input};
use stt_common::sound::{DeviceError, RATE, rms};
use stt_common::system::ggml::{features, has_vector_instructions};

use super::Check;
use crate::installed_program;

pub fn microphone(settings: &config::Audio) -> Check {
    let listen = || {
        let mut input = Input::open(Device::find(&settings.device)?, false)?;
        let mut samples = Vec::new();
        while samples.len() < RATE {
            std::thread::sleep(Duration::from_millis(50));
            samples.extend(input.read()?);
        }
        Ok::<_, DeviceError>((input.name, samples))
    };
    let (name, samples) = match listen() {
        Ok(heard) => heard,
        Err(cause) => return Check::failing("microphone", &cause, "set audio.device"),
    };
    let decibels = 20.0 * rms(&samples).log10();
    let clipped = samples.iter().filter(|sample| sample.abs() > 0.98).count();
    let level = format!("{name}, at {decibels:.0} dBFS over a second");
    if decibels < -100.0 {
        Check::warn(
            "microphone",
            format!("{name} is completely silent"),
            "unmute it, or choose another with audio.device",
        )
    } else if clipped * 100 > samples.len() {
        Check::warn(
            "microphone",
            format!("{level}, and clipping"),
            "lower its input volume",
        )
    } else {
        Check::ok("microphone", level)
    }
}

/// Without it, commands still match by their words and their sound.
pub fn meaning() -> Check {
    match Model::named(MEANING_MODEL).and_then(Model::installed) {
        Ok(path) => Check::ok("meaning", path.display().to_string()),
        Err(cause) => Check::failing("meaning", &cause, "run `sttctl setup`").optional(),
    }
}

pub fn model(settings: &config::Stt) -> Check {
    if let Some(url) = settings
        .url
        .as_ref()
        .and_then(|url| reqwest::Url::parse(url).ok())
    {
        let address = url.origin().ascii_serialization();
        let places = url.socket_addrs(|| None).unwrap_or_default();
        let answers = places
            .iter()
            .any(|place| TcpStream::connect_timeout(place, Duration::from_secs(3)).is_ok());
        return if answers {
            Check::ok("model", address)
        } else {
            Check::fail(
                "model",
                format!("cannot reach {address}"),
                "start the server, or correct stt.url",
            )
        };
    }
    match Model::named(&settings.model).and_then(Model::installed) {
        Ok(path) if models::WhisperFile::open(&path).is_ok() => {
            Check::ok("model", path.display().to_string())
        }
        Ok(path) => Check::fail(
            "model",
            format!("{} is not a whole ggml Whisper model", path.display()),
            "run `sttctl model pull --force`",
        ),
        Err(cause) => Check::failing("model", &cause, "run `sttctl model pull`"),
    }
}

pub fn cpu() -> Check {
    const REBUILD: &str = "build it again on this machine, with GGML_LLAMAFILE=ON";
    let asked = installed_program("stt-daemon").and_then(|daemon| {
        std::process::Command::new(daemon)
            .arg("--cpu-features")
            .output()
            .ok()
    });
    let info = match asked {
        None => {
            return Check::fail(
                "cpu",
                "stt-daemon is not installed",
                "install it beside sttctl",
            );
        }
        Some(output) if !output.status.success() => {
            let said = String::from_utf8_lossy(&output.stderr);
            let cause = format!("stt-daemon does not run here ({})", output.status);
            return Check::fail(
                "cpu",
                said.trim().strip_prefix("stt-daemon: ").unwrap_or(&cause),
                REBUILD,
            );
        }
        Some(output) => String::from_utf8_lossy(&output.stdout).into_owned(),
    };
    let used = features(&info);
    let detail = format!("whisper uses {}", used.join(" "));
    if has_vector_instructions(&used) && used.contains(&"LLAMAFILE") {
        Check::ok("cpu", detail)
    } else {
        Check::warn(
            "cpu",
            format!("{detail}, which is not the tuned path"),
            REBUILD,
        )
    }
}

/// `None` if the daemon does not run here, which `cpu` reports.
pub fn device() -> Option<Check> {
    let mut daemon = std::process::Command::new(installed_program("stt-daemon")?);
    let answer = daemon
        .arg("--device")
        .output()
        .ok()
        .filter(|answer| answer.status.success())?;
    let device = String::from_utf8_lossy(&answer.stdout);
    let detail = format!("whisper runs on {}", device.trim());
    Some(match detail.split_once("; ") {
        Some((cause, next_step)) => Check::warn("device", cause, next_step),
        None if detail.ends_with("the CPU") && has_gpu() => Check::ok(
            "device",
            format!("{detail}; the manual's page on installing has builds for this machine's GPU"),
        ),
        None => Check::ok("device", detail),
    })
}
