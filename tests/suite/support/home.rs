//! A user's home and session, of one test's own, and the daemon in it.

use std::ffi::OsStr;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex};

use rustix::process::Signal;

use super::*;

pub const DAEMON: &str = env!("CARGO_BIN_EXE_stt-daemon");
pub const STTCTL: &str = env!("CARGO_BIN_EXE_sttctl");
pub const NULL: &str = "executor.kind = 'null'\n";

#[derive(Clone)]
pub struct Home {
    folder: Arc<tempfile::TempDir>,
    variables: Arc<Mutex<Vec<(String, String)>>>,
}

impl Home {
    pub fn new() -> Self {
        let home = Self {
            folder: Arc::new(tempfile::tempdir().unwrap()),
            variables: Arc::default(),
        };
        std::fs::create_dir(home.path("run")).unwrap();
        home
    }

    pub fn with_whisper() -> Self {
        let home = Self::new();
        home.install("base.bin");
        home
    }

    /// The model goes to whisper.cpp, as on a GPU. That ignores the version in the file type, and
    /// our kernels take only the one that they know.
    pub fn with_whisper_cpp() -> Self {
        const FILE_TYPE_AT: usize = 44;
        const UNVERSIONED_EIGHT_BIT: u32 = 7;
        let home = Self::new();
        let mut bytes = std::fs::read(model("base.bin")).unwrap();
        bytes[FILE_TYPE_AT..][..4].copy_from_slice(&UNVERSIONED_EIGHT_BIT.to_le_bytes());
        home.write(".local/share/stt-assistant/models/base.bin", bytes);
        home
    }

    pub fn install(&self, file: &str) {
        let folder = self.path(".local/share/stt-assistant/models");
        std::fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(model(file), folder.join(file)).unwrap();
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn socket(&self) -> PathBuf {
        self.path("run/stt-assistant/daemon.sock")
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Empty if there is no such file.
    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap_or_default()
    }

    pub fn configure(&self, config: &str) {
        self.write(".config/stt-assistant/config.toml", config);
    }

    pub fn set(&self, name: &str, value: impl AsRef<OsStr>) {
        self.variables
            .lock()
            .unwrap()
            .push((name.into(), value.as_ref().to_str().unwrap().into()));
    }

    /// A program that sees nothing of the real session: not its display, buses or sound devices.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let path = format!(
            "{}:{}",
            self.path("bin").display(),
            std::env::var("PATH").unwrap()
        );
        command
            .env_clear()
            .env("PATH", path)
            .env("LANG", "C.UTF-8")
            .env("HOME", self.path(""))
            .env("XDG_RUNTIME_DIR", self.path("run"));
        command
            .env("XDG_DATA_DIRS", self.path("share"))
            .env("ALSA_CONFIG_PATH", self.path("alsa.conf"));
        command.env(
            "DBUS_SYSTEM_BUS_ADDRESS",
            format!("unix:path={}", self.path("run/system_bus").display()),
        );
        command.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", self.path("run/bus").display()),
        );
        // Setup looks for servers and for llama.cpp's release. Nothing can listen on port 0.
        command
            .env("OLLAMA_HOST", "127.0.0.1:0")
            .env("LLAMA_ARG_PORT", "0")
            .env("STT_ENGINE_MIRROR", "http://127.0.0.1:0");
        command
            .envs(self.variables.lock().unwrap().clone())
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
    }

    pub fn sttctl(&self, arguments: &[&str]) -> Output {
        self.command(STTCTL).args(arguments).output().unwrap()
    }

    /// The output of an `sttctl` that must succeed.
    #[track_caller]
    pub fn ctl(&self, arguments: &[&str]) -> String {
        stdout(self.command(STTCTL).args(arguments))
    }

    /// An `sttctl` that keeps running. What it prints goes to the files `NAME.out` and `NAME.err`.
    pub fn client(&self, name: &str, arguments: &[&str]) -> Process {
        let file = |ending| std::fs::File::create(self.path(&format!("{name}.{ending}"))).unwrap();
        Process::spawn(
            self.command(STTCTL)
                .args(arguments)
                .stdout(file("out"))
                .stderr(file("err")),
        )
    }

    #[track_caller]
    pub fn wait_for_text(&self, file: &str, text: &str) {
        let start = std::time::Instant::now();
        while !self.read(file).contains(text) {
            assert!(
                start.elapsed() < PATIENCE,
                "{text:?} never came in {file}: {:?}",
                self.read(file)
            );
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    pub fn start(&self, config: &str) -> Daemon {
        self.configure(config);
        self.launch(&mut self.command(DAEMON))
    }

    pub fn launch(&self, command: &mut Command) -> Daemon {
        let mut process =
            Process::spawn(command.stderr(std::fs::File::create(self.path("daemon.log")).unwrap()));
        wait_until("the daemon listens", || {
            assert!(
                process.0.try_wait().unwrap().is_none(),
                "the daemon ended: {}",
                self.read("daemon.log")
            );
            UnixStream::connect(self.socket()).is_ok()
        });
        let (client, hello) = Client::subscribed(&self.socket(), json!(null));
        Daemon {
            client,
            hello,
            process,
            home: self.clone(),
        }
    }
}

/// A running daemon. It dereferences to a client that is subscribed to it.
pub struct Daemon {
    pub client: Client,
    pub hello: Value,
    pub process: Process,
    pub home: Home,
}

impl Daemon {
    pub fn start(config: &str) -> Self {
        Home::new().start(config)
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    pub fn peak_kib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap()
    }

    pub fn stop(&mut self) {
        signal(self.pid(), Signal::TERM);
        assert!(self.process.0.wait().unwrap().success());
    }

    #[track_caller]
    pub fn wait_for_health(&mut self, part: &str, status: &str) -> Value {
        let mut health = Value::Null;
        wait_until(&format!("{part} is {status}"), || {
            health = self.ask(json!({ "cmd": "status" }))["health"][part].take();
            health["status"] == status
        });
        health["detail"].take()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.home.read("daemon.log"));
        }
    }
}

impl std::ops::Deref for Daemon {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl std::ops::DerefMut for Daemon {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}
