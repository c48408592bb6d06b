//! Starting, reloading and stopping, alone and under systemd's protocols.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;

use rustix::process::Signal;

use crate::support::home::{DAEMON, NULL};
use crate::support::llm::call;
use crate::support::*;

#[test]
fn the_socket_is_private_and_has_one_owner() {
    let mut daemon = Daemon::start(NULL);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let socket = daemon.home.socket();
    assert_eq!(
        (mode(&socket), mode(socket.parent().unwrap())),
        (0o600, 0o700)
    );
    let second = daemon.home.command(DAEMON).output().unwrap();
    assert!(!second.status.success() && text(&second).contains("already running"));
    daemon.home.ctl(&["status"]);

    signal(daemon.pid(), Signal::KILL);
    daemon.process.0.wait().unwrap();
    assert!(socket.exists());
    daemon.home.start(NULL).cmd("status");
}

#[test]
fn a_file_in_the_sockets_place_is_left_alone() {
    let home = Home::new();
    let precious = home.write("precious", "keep");
    let refused = home
        .command(DAEMON)
        .arg("--socket")
        .arg(precious)
        .output()
        .unwrap();
    assert!(text(&refused).contains("not a socket") && home.read("precious") == "keep");
}

#[test]
fn a_signal_finishes_the_turns_stops_children_and_removes_the_socket() {
    for ending in [Signal::TERM, Signal::INT] {
        let (llm, mut daemon) = Llm::with_daemon(crate::tool_loop::HANG);
        llm.will([call("hang", json!({}))]);
        daemon.begin("first");
        daemon.begin("second");
        let child = crate::tool_loop::hung_child(&daemon.home);
        signal(daemon.pid(), ending);
        let interrupted = daemon.turn();
        interrupted.failed("cancelled");
        assert_eq!(interrupted.statuses(), json!(["failed"]));
        daemon.turn().failed("cancelled");
        assert!(daemon.process.0.wait().unwrap().success());
        assert!(!daemon.home.socket().exists());
        wait_until("the tool's child is gone", || !is_running(child));
    }
}

#[test]
fn a_bad_config_leaves_the_old_one_in_force() {
    let mut daemon = Daemon::start(NULL);
    let has_shell = |daemon: &mut Daemon| daemon.cmd("tools").to_string().contains("shell_run");
    daemon
        .home
        .configure(&format!("{NULL}tools.workspace = '~'"));
    signal(daemon.pid(), Signal::HUP);
    wait_until("the reload shows", || has_shell(&mut daemon));

    for (config, complaint) in [
        (
            "[tools]\nworkspce = 'x'",
            "line 2: unknown key `workspce`; did you mean `workspace`?",
        ),
        ("stt.language = 'elvish'", "elvish"),
    ] {
        daemon.home.configure(config);
        let refused = daemon.home.sttctl(&["reload"]);
        assert!(
            refused.status.code() == Some(1) && text(&refused).contains(complaint),
            "{}",
            text(&refused)
        );
        assert!(has_shell(&mut daemon));
    }
}

#[test]
fn it_notifies_systemd_and_feeds_the_watchdog() {
    let home = Home::new();
    let manager = UnixDatagram::bind(home.path("notify")).unwrap();
    manager.set_read_timeout(Some(PATIENCE)).unwrap();
    home.configure(NULL);
    let script = format!("WATCHDOG_PID=$$ exec {DAEMON}");
    let mut daemon = home.launch(
        home.command("sh")
            .args(["-c", &script])
            .env("NOTIFY_SOCKET", home.path("notify"))
            .env("WATCHDOG_USEC", "200000"),
    );
    let next = || {
        let mut message = [0; 64];
        let length = manager.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..length])
            .trim()
            .to_owned()
    };
    assert_eq!(
        [next(), next(), next()],
        ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]
    );
    signal(daemon.pid(), Signal::TERM);
    while next() != "STOPPING=1" {}
    assert!(daemon.process.0.wait().unwrap().success());
}

#[test]
fn an_activated_daemon_serves_systemds_socket_and_leaves_it() {
    let home = Home::new();
    home.configure(NULL);
    let mut activator = home.command("systemd-socket-activate");
    activator
        .args([
            "-E",
            "XDG_RUNTIME_DIR",
            "-E",
            "ALSA_CONFIG_PATH",
            "--listen",
        ])
        .arg(home.socket())
        .arg(DAEMON);
    let mut daemon = home.launch(&mut activator);
    daemon.run("anything").failed("no_executor");
    daemon.stop();
    assert!(home.socket().exists());
}

#[test]
fn the_units_pass_systemds_own_check() {
    let units: Vec<_> = std::fs::read_dir(repository("systemd"))
        .unwrap()
        .map(|unit| unit.unwrap().path())
        .collect();
    let verified = Home::new()
        .command("systemd-analyze")
        .env_remove("XDG_DATA_DIRS")
        .args(["--user", "verify"])
        .args(units)
        .output()
        .unwrap();
    assert!(
        verified.status.success() && !text(&verified).contains("stt-"),
        "{}",
        text(&verified)
    );
}

#[test]
fn whisper_has_freed_its_model_before_the_daemon_exits() {
    assert_frees_the_model_before_exit(&Home::with_whisper());
}

#[test]
fn whisper_cpp_has_freed_its_model_before_the_daemon_exits() {
    assert_frees_the_model_before_exit(&Home::with_whisper_cpp());
}

fn assert_frees_the_model_before_exit(home: &Home) {
    home.configure(NULL);
    for stage in ["loading", "idle", "decoding"] {
        let log = std::fs::File::create(home.path("log")).unwrap();
        let mut daemon = Process::spawn(home.command(DAEMON).args(["--log", "debug"]).stderr(log));
        home.wait_for_text(
            "log",
            if stage == "loading" {
                "stt: loading"
            } else {
                "on the CPU"
            },
        );
        let (mut client, _) = Client::subscribed(&home.socket(), json!(["state"]));
        if stage == "decoding" {
            client.ask(json!({ "cmd": "run", "audio": sample(), "mode": "transcribe" }));
            client.wait_for(json!({ "state": "transcribing" }));
        }
        signal(daemon.0.id(), Signal::TERM);
        assert!(daemon.0.wait().unwrap().success(), "{stage}");
        let log = home.read("log");
        let last: Vec<_> = log.lines().rev().take(2).collect();
        assert!(
            last[1].ends_with("whisper has freed its model") && last[0].ends_with("stopped"),
            "{stage}: {log}"
        );
    }
}
