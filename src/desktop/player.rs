//! Plays 16 kHz mono samples through whichever player the desktop has.

use super::first_installed;
use crate::audio::file::to_pcm;
use crate::system::process;

/// The name by which the sound server knows our streams.
pub const CLIENT: &str = "stt-assistant";

/// A program that plays 16-bit samples from its standard input, and its arguments.
pub fn find() -> Option<(&'static str, Vec<String>)> {
    let program = first_installed(&["pacat", "pw-play", "aplay"])?;
    let arguments = match program {
        "pacat" => &format!("--format=s16le --rate=16000 --channels=1 --latency-msec=80 --client-name={CLIENT}"),
        "pw-play" => "--format=s16 --rate=16000 --channels=1 -",
        _ => "--quiet --format=S16_LE --rate=16000 --channels=1",
    };
    Some((program, arguments.split(' ').map(str::to_owned).collect()))
}

/// Ends when the sound does. Dropping the future silences it.
pub async fn play(samples: &[f32]) -> Result<(), String> {
    let (program, arguments) = find().ok_or("there is no player; install pacat, pw-play or aplay")?;
    process::run(process::command(program).args(arguments), &to_pcm(samples)).await?.success(program).map(drop)
}
