//! Crashes, full disks and damaged files.

use std::io::Write;
use std::time::Duration;

use rustix::process::Signal;

use crate::support::home::{DAEMON, NULL};
use crate::support::*;
use crate::tool_loop::{HANG, hung_child};

const STATE: &str = ".local/state/stt-assistant";

fn state_files(home: &Home) -> Vec<String> {
    let entries = std::fs::read_dir(home.path(STATE)).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn killed_at_random_moments_it_keeps_its_state_and_its_clients_return() {
    let home = Home::new();
    let mut random = fastrand::Rng::with_seed(9);
    let _follower = home.client(
        "follower",
        &["subscribe", "--reconnect", "--events", "result"],
    );
    let mut highest = 0;
    for round in 0..25 {
        let mut daemon = home.start(NULL);
        assert_eq!(
            daemon.hello["timers"].as_array().unwrap().len(),
            round,
            "a timer that was reported as set is gone"
        );
        let turn = daemon.run("set a timer for two hours");
        turn.worked();
        let number = turn.result["turn"].as_u64().unwrap();
        assert!(number > highest, "turn {number} was used before");
        highest = daemon.begin("what time is it").as_u64().unwrap();
        // Each of these rewrites the history and the ledger.
        let flood = format!("{}\n", json!({ "cmd": "run", "text": "what time is it" })).repeat(30);
        daemon.stream.get_mut().write_all(flood.as_bytes()).unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
    }
    let mut daemon = home.start(NULL);
    daemon.wait_for_health("storage", "ok");
    assert!(
        state_files(&home)
            .iter()
            .all(|name| name.ends_with(".json")),
        "{:?}",
        state_files(&home)
    );
    wait_until("the client is back", || {
        daemon.run("the last word");
        home.read("follower.out").contains("no_executor")
    });
}

#[test]
fn no_child_or_grandchild_outlives_a_kill() {
    let server = "mcp.servers.deaf = { command = 'sh', args = ['-c', 'sleep 1000 & echo $! > deaf; wait'] }\n";
    let mut daemon = Daemon::start(&format!("{NULL}{server}{HANG}phrases = ['hang']"));
    let home = daemon.home.clone();
    daemon.begin("hang");
    home.wait_for_text("deaf", "\n");
    let grandchildren = [hung_child(&home), home.read("deaf").trim().parse().unwrap()];
    drop(daemon);
    wait_until("they are gone", || {
        !grandchildren.into_iter().any(is_running)
    });
}

#[test]
fn a_full_or_read_only_disk_is_reported_and_loses_nothing() {
    for (errno, cause) in [("ENOSPC", "No space left"), ("EROFS", "Read-only")] {
        let home = Home::new();
        home.start(NULL).run("set a timer for two hours").worked();
        let before = home.read(&format!("{STATE}/timers.json"));
        // Root may write anywhere and an ordinary user may mount nothing, so the fault is injected.
        let mut failing = home.command("strace");
        failing.args([
            "-D",
            "-f",
            "-o",
            "/dev/null",
            "-e",
            "trace=fsync",
            "-e",
            &format!("inject=fsync:error={errno}"),
            DAEMON,
        ]);
        let mut daemon = home.launch(&mut failing);
        assert!(
            daemon
                .run("set a timer for one hour")
                .worked()
                .contains("could not be saved")
        );
        assert_has(&daemon.wait_for_health("storage", "degraded"), cause);
        assert_eq!(home.read(&format!("{STATE}/timers.json")), before);
        assert!(daemon.run("list my timers").worked().contains("1 hour"));
    }
}

#[test]
fn an_orderly_restart_numbers_its_turns_on_even_without_a_history() {
    let home = Home::new();
    for expected in [1, 2] {
        let mut daemon = home.start(&format!("{NULL}history.enabled = false"));
        assert_eq!(daemon.begin("what time is it"), expected);
        daemon.stop();
    }
}

#[test]
fn storage_is_degraded_until_all_that_could_not_be_written_has_been() {
    let mut daemon = Daemon::start(NULL);
    let home = daemon.home.clone();
    let obstacles = ["timers.json", "history.json"].map(|file| format!("{STATE}/{file}"));
    for obstacle in &obstacles {
        std::fs::create_dir(home.path(obstacle)).unwrap();
    }
    daemon.run("set a timer for one hour");
    daemon.wait_for_health("storage", "degraded");

    std::fs::remove_dir(home.path(&obstacles[1])).unwrap();
    home.wait_for_text(&obstacles[1], "one hour");
    wait_until("it names the file that is left", || {
        let health = daemon.cmd("status")["health"]["storage"].take();
        assert_eq!(health["status"], "degraded");
        health["detail"].as_str().unwrap().contains("timers.json")
    });

    std::fs::remove_dir(home.path(&obstacles[0])).unwrap();
    daemon.wait_for_health("storage", "ok");
    assert!(home.read(&obstacles[0]).contains("3600"));
}

#[test]
fn a_damaged_or_later_file_is_kept_aside() {
    for file in ["history", "ledger", "timers", "ducked", "turns"] {
        for (content, cause) in [
            ("{\"version\":1,\"tu\0", "damaged"),
            (r#"{"version":2,"new":[]}"#, "later release"),
        ] {
            let home = Home::new();
            home.write(&format!("{STATE}/{file}.json"), content);
            let mut daemon = home.start(NULL);
            assert_has(&daemon.wait_for_health("storage", "degraded"), cause);
            daemon.run("set a timer for one hour").worked();
            daemon.stop();
            assert!(
                state_files(&home)
                    .iter()
                    .any(|name| home.read(&format!("{STATE}/{name}")) == content)
            );
        }
    }
}

/// From now on, and for as long as the process that is returned lives.
fn hang_the_disk(daemon: &Daemon) -> Process {
    let home = &daemon.home;
    let hanging =
        "-f -o /dev/null -e trace=fsync,fdatasync -e inject=fsync,fdatasync:delay_enter=600s";
    let log = std::fs::File::create(home.path("strace.err")).unwrap();
    let tracer = Process::spawn(
        home.command("strace")
            .args(hanging.split(' '))
            .args(["-p", &daemon.pid().to_string()])
            .stderr(log),
    );
    home.wait_for_text("strace.err", "attached");
    tracer
}

#[test]
fn notes_and_lessons_are_written_while_the_disk_hangs() {
    let mut daemon = Daemon::start(&format!("{NULL}tools.notes_file = '~/notes.md'"));
    let home = daemon.home.clone();
    let _slow_disk = hang_the_disk(&daemon);
    for command in [
        "note buy milk",
        "note buy bread",
        "undo",
        "set a timer for an hour",
    ] {
        daemon.run(command).worked();
    }
    let notes = home.read("notes.md");
    assert!(
        notes.contains("milk") && !notes.contains("bread"),
        "{notes}"
    );
    home.ctl(&["phrases", "teach", "focus", "time"]);
    let taught = home.read(&format!("{STATE}/taught-phrases.toml"));
    assert!(taught.contains("focus time"), "{taught}");
}

#[test]
fn a_timer_is_acknowledged_while_the_disk_hangs_and_survives_a_kill() {
    const TIMERS: &str = ".local/state/stt-assistant/timers.json";
    let mut daemon = Daemon::start(NULL);
    daemon.run("set a tea timer for an hour").worked();
    let home = daemon.home.clone();
    home.wait_for_text(TIMERS, "tea");
    let mut slow_disk = hang_the_disk(&daemon);

    assert_eq!(
        daemon.run("set a rice timer for an hour").worked(),
        "Timer for rice set for 1 hour."
    );
    daemon.run("cancel the tea timer").worked();
    signal(daemon.pid(), Signal::KILL);
    slow_disk.0.kill().unwrap();
    daemon.process.0.wait().unwrap();
    assert!(!home.read(TIMERS).contains("rice"));

    let mut daemon = home.start(NULL);
    let timers = daemon.hello["timers"].as_array().unwrap();
    assert_eq!((timers.len(), &timers[0]["label"]), (1, &json!("rice")));
    daemon.stop();
    assert!(home.read(TIMERS).contains("rice"));
    let mut left = std::fs::read_dir(home.path("run/stt-assistant"))
        .unwrap()
        .flatten();
    assert!(!left.any(|file| file.file_name().to_string_lossy().starts_with("unsaved")));
}
