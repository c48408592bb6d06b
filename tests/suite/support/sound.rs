//! A PulseAudio server with a room: what is played into `room` reaches the microphone `mic`.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::*;

pub struct Room {
    pub server: Process,
    _helpers: Vec<Process>,
    home: Home,
}

impl Room {
    pub fn new(home: &Home) -> Self {
        Self::with_format(home, "rate=48000")
    }

    pub fn with_format(home: &Home, format: &str) -> Self {
        let mut command = home.command("pulseaudio");
        command.args([
            "-n",
            "--daemonize=no",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            "-L",
            "module-native-protocol-unix",
        ]);
        command.args([
            "-L",
            &format!("module-null-sink sink_name=room norewinds=1 {format}"),
        ]);
        command.args([
            "-L",
            "module-remap-source source_name=mic master=room.monitor",
        ]);
        let server = Process::spawn(command.stderr(Stdio::null()));
        wait_until("the sound server is up", || {
            home.command("pactl")
                .args(["set-default-source", "mic"])
                .output()
                .unwrap()
                .status
                .success()
        });
        Self {
            server,
            _helpers: Vec::new(),
            home: home.clone(),
        }
    }

    /// Its microphone is `room.monitor`.
    pub fn on_pipewire(home: &Home) -> Self {
        for stale in ["run/pipewire-0", "run/bus"] {
            let _ = std::fs::remove_file(home.path(stale));
        }
        let helpers = pipewire(home);
        let server = Process::spawn(home.command("pipewire-pulse").stderr(Stdio::null()));
        wait_until("its pulse socket is up", || {
            home.command("pactl")
                .arg("info")
                .output()
                .unwrap()
                .status
                .success()
        });
        Self {
            server,
            _helpers: helpers,
            home: home.clone(),
        }
    }

    pub fn pactl(&self, arguments: &[&str]) -> String {
        stdout(self.home.command("pactl").args(arguments))
    }

    pub fn play(&self, clip: &Path) {
        stdout(
            self.home
                .command("paplay")
                .args(["-d", "room", "--latency-msec=300"])
                .arg(clip),
        );
    }

    pub fn microphone_is_open(&self) -> bool {
        self.pactl(&["list", "short", "source-outputs"])
            .contains("protocol-native")
    }

    /// How many connections the daemon has to the server.
    pub fn connections(&self) -> usize {
        self.pactl(&["list", "clients"])
            .matches(r#"application.name = "stt-assistant""#)
            .count()
    }

    /// Sends a request that starts a recording, and waits until samples flow.
    pub fn press(&self, daemon: &mut Client, request: Value) {
        daemon.ask(request);
        // No event comes if it is still open from the turn before.
        wait_until("the microphone opens", || {
            daemon.cmd("status")["microphone_open"] == true
        });
    }

    /// Holds the key for the length of a clip.
    pub fn say(&self, daemon: &mut Daemon, clip: &Path) {
        self.press(daemon, json!({ "cmd": "start" }));
        self.play(clip);
        daemon.cmd("stop");
    }
}

pub fn fixture(name: &str) -> PathBuf {
    repository("tests/fixtures").join(format!("{name}.flac"))
}

/// Runs ffmpeg with `arguments`, which are split at spaces, and returns the file that it wrote.
pub fn ffmpeg(home: &Home, input: &Path, arguments: &str, output: &str) -> PathBuf {
    stdout(
        home.command("ffmpeg")
            .args(["-v", "error", "-y", "-i"])
            .arg(input)
            .args(arguments.split_whitespace())
            .arg(output),
    );
    home.path(output)
}

/// What the assistant is told, from eSpeak NG.
pub fn spoken(home: &Home, text: &str) -> PathBuf {
    stdout(
        home.command("espeak-ng")
            .args(["-v", "en-us", "-s", "140", "-w", "spoken.wav", text]),
    );
    home.path("spoken.wav")
}

/// PipeWire and its session manager, with a sink `room`.
pub fn pipewire(home: &Home) -> Vec<Process> {
    let sink = "factory.name = support.null-audio-sink, node.name = room, media.class = Audio/Sink, audio.position = [ FL FR ]";
    home.write(
        ".config/pipewire/pipewire.conf.d/room.conf",
        format!("context.objects = [ {{ factory = adapter, args = {{ {sink} }} }} ]"),
    );
    let spawn = |program| {
        Process::spawn(
            home.command(program)
                .env_remove("XDG_DATA_DIRS")
                .stderr(Stdio::null()),
        )
    };
    let mut servers = vec![desktop::bus(home, "bus"), spawn("pipewire")];
    wait_until("PipeWire listens", || home.path("run/pipewire-0").exists());
    servers.push(spawn("wireplumber"));
    let volume = || {
        home.command("wpctl")
            .args(["get-volume", "@DEFAULT_AUDIO_SINK@"])
            .output()
            .unwrap()
            .stdout
    };
    wait_until("the sink is the default", || {
        volume().starts_with(b"Volume")
    });
    servers
}
