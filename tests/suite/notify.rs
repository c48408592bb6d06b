//! `sttctl notify`: clicks on real dunst, and exact sequences on a stand-in.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use zbus::zvariant::OwnedValue;

use crate::support::desktop::{self, Service, script, xdotool};
use crate::support::home::NULL;
use crate::support::sound::Room;
use crate::support::*;

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

fn asking_daemon(home: &Home) -> Daemon {
    home.start(&format!(
        "{NULL}tools.policy.note_add = 'ask'\ntools.confirm_timeout_secs = 600"
    ))
}

#[test]
fn on_dunst_only_choosing_approve_approves() {
    let home = Home::new();
    let _bus = desktop::bus(&home, "bus");
    let _display = desktop::x11(&home);
    // dunst has no buttons. It offers a notification's actions in a menu, where this picks one.
    script(&home, "menu", "tee offered | grep Approve");
    let config = home.write("dunstrc", format!("[global]\nmarkup = full\ndmenu = {}\nmouse_left_click = do_action\nmouse_middle_click = context\nmouse_right_click = close_current", home.path("bin/menu").display()));
    let _dunst = Process::spawn(
        home.command("dunst")
            .arg("-config")
            .arg(config)
            .stderr(Stdio::null()),
    );
    let displayed = || {
        String::from_utf8(
            home.command("dunstctl")
                .args(["count", "displayed"])
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    wait_until("dunst is up", || displayed() == "0\n");
    let mut daemon = asking_daemon(&home);
    daemon.begin("note buy <milk> & eggs");
    daemon.question();

    let click = |button| {
        xdotool(
            &home,
            &format!(
                "search --sync --onlyvisible --class Dunst mousemove --window %1 30 20 click {button}"
            ),
        )
    };
    let notify = home.client("notify", &["notify"]);
    wait_until("the question is up", || displayed() == "1\n");
    click(1);
    click(3);
    wait_until("it is dismissed", || displayed() == "0\n");
    assert_eq!(daemon.cmd("status")["state"], "confirming");

    drop(notify);
    let _notify = home.client("notify", &["notify"]);
    wait_until("the question is up again", || displayed() == "1\n");
    click(2);
    assert_fields(
        &daemon.turn().result,
        json!({ "ok": true, "confirmed": true }),
    );
    assert!(home.read("offered").contains("Deny"));
}

#[derive(Clone, Debug)]
pub struct Shown {
    replaces: u32,
    summary: String,
    body: String,
    actions: Vec<String>,
}

/// The title in the log of a request to close a notification.
const CLOSED: &str = "(closed)";

type Log = Arc<Mutex<Vec<Shown>>>;

struct Server(&'static [&'static str], Log);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Server {
    fn get_capabilities(&self) -> Vec<&str> {
        self.0.to_vec()
    }

    #[expect(clippy::too_many_arguments, reason = "the specification's signature")]
    fn notify(
        &self,
        _app: &str,
        replaces: u32,
        _icon: &str,
        summary: String,
        body: String,
        actions: Vec<String>,
        _hints: HashMap<String, OwnedValue>,
        _timeout: i32,
    ) -> u32 {
        let mut log = self.1.lock().unwrap();
        log.push(Shown {
            replaces,
            summary,
            body,
            actions,
        });
        if replaces == 0 {
            log.len() as u32
        } else {
            replaces
        }
    }

    fn close_notification(&self, id: u32) {
        self.1.lock().unwrap().push(Shown {
            replaces: id,
            summary: CLOSED.into(),
            body: String::new(),
            actions: Vec::new(),
        });
    }
}

pub fn server(home: &Home, capabilities: &'static [&'static str]) -> (Service, Log) {
    let log = Log::default();
    (
        Service::new(home, "bus", |builder| {
            builder
                .serve_at(PATH, Server(capabilities, Arc::clone(&log)))?
                .name(NAME)
        }),
        log,
    )
}

/// Waits for a notification with this title, and takes all that were shown until then.
#[track_caller]
fn until(log: &Log, title: &str) -> Vec<Shown> {
    wait_until(title, || {
        log.lock()
            .unwrap()
            .last()
            .is_some_and(|shown| shown.summary.starts_with(title))
    });
    std::mem::take(&mut log.lock().unwrap())
}

/// Waits for a notification with this title, and chooses one of its actions.
pub fn click(server: &Service, log: &Log, title: &str, action: &str) {
    let all = until(log, title);
    let shown = all.last().unwrap();
    assert!(shown.actions.contains(&action.into()));
    let id = if shown.replaces == 0 {
        all.len() as u32
    } else {
        shown.replaces
    };
    server.emit(PATH, NAME, "ActionInvoked", &(id, action));
}

#[test]
fn it_updates_in_place_follows_the_capabilities_and_survives_a_restart_of_the_server() {
    let home = Home::new();
    script(&home, "pacat", "echo rang > rang");
    let _bus = desktop::bus(&home, "bus");
    let (first, log) = server(&home, &["body", "body-markup", "actions"]);
    let mut daemon = asking_daemon(&home);
    daemon.begin("note a <b> & c");
    let call = daemon.question()["call"].as_str().unwrap().to_owned();
    let _notify = home.client("notify", &["notify"]);
    let question = until(&log, "Run this?").remove(0);
    assert!(
        question
            .body
            .starts_with("note_add\ntext: “a &lt;b&gt; &amp; c”")
            && question.actions.contains(&format!("approve:{call}"))
    );
    for (id, key) in [
        (1, "default".into()),
        (1, "approve:other".into()),
        (9, format!("approve:{call}")),
        (1, format!("deny:{call}")),
    ] {
        first.emit(PATH, NAME, "ActionInvoked", &(id as u32, key));
    }
    daemon.turn().failed("denied");
    assert!(
        until(&log, "Cancelled")
            .iter()
            .all(|shown| shown.replaces == 1 && shown.actions.is_empty())
    );

    daemon.run("set a timer for 2 seconds");
    let turn = until(&log, "Done");
    assert_eq!(turn.iter().filter(|shown| shown.replaces == 0).count(), 1);
    assert_eq!(
        turn.last().unwrap().body,
        "“set a timer for 2 seconds”\n✓ timer_set\nTimer set for 2 seconds."
    );
    until(&log, "Time is up");
    home.wait_for_text("rang", "rang");

    daemon.run("start a timer");
    assert!(
        until(&log, "Question")
            .last()
            .unwrap()
            .body
            .ends_with("For how long?")
    );

    daemon.begin("note x < y");
    assert_ne!(until(&log, "Run this?")[0].replaces, 0);
    drop(first);
    home.wait_for_text("notify.err", "has gone");
    let (_second, log) = server(&home, &[]);
    let plain = until(&log, "Run this?").remove(0);
    assert!(
        plain.replaces == 0 && plain.summary.contains("x < y") && plain.actions.is_empty(),
        "{plain:?}"
    );
    daemon.cmd("cancel");
    until(&log, "Cancelled");

    for typist in ["cat", "exit 1"] {
        script(&home, "dotool", typist);
        daemon.ask(json!({ "cmd": "run", "text": "dear diary", "mode": "dictate" }));
        daemon.wait_for(json!({ "event": "result", "route": "dictate" }));
    }
    let failed = until(&log, "Dictation failed");
    assert!(
        failed.len() == 1 && !failed[0].summary.contains("diary"),
        "{failed:?}"
    );
    daemon.stop();
    until(&log, "The voice assistant is not running");
}

#[test]
fn a_missed_timer_waits_for_the_server_and_goes_when_it_is_stopped() {
    let home = Home::new();
    let _bus = desktop::bus(&home, "bus");
    let tea = json!({ "id": 1, "label": "tea", "seconds": 60, "due": 1.7e9 });
    home.write(
        ".local/state/stt-assistant/timers.json",
        json!({ "version": 1, "last_id": 1, "timers": [tea] }).to_string(),
    );
    let mut daemon = home.start(NULL);
    daemon.wait_for(json!({ "missed": true }));
    let _notify = home.client("notify", &["notify"]);
    home.wait_for_text("notify.err", "cannot show");
    let (_server, log) = server(&home, &["body"]);
    assert!(until(&log, "Missed timer")[0].body.starts_with("tea, due "));
    daemon.run("stop the timer").worked();
    wait_until("its notification is closed", || {
        let log = log.lock().unwrap();
        log.iter()
            .any(|shown| shown.summary == CLOSED && shown.replaces == 1)
    });
}

#[test]
fn a_call_that_may_be_cut_is_approved_only_in_a_terminal_that_shows_all_of_it() {
    let home = Home::new();
    let _bus = desktop::bus(&home, "bus");
    let (server, log) = server(&home, &["body", "actions"]);
    script(
        &home,
        "xdg-terminal-exec",
        "shift; echo y | \"$@\" > reviewed",
    );
    let mut daemon = asking_daemon(&home);
    let text = "milk and eggs ".repeat(12) + "and the very end";
    daemon.begin(&format!("note {text}"));
    let call = daemon.question()["call"].as_str().unwrap().to_owned();
    assert!(!home.sttctl(&["review"]).status.success());
    let _notify = home.client("notify", &["notify"]);
    let actions = until(&log, "Run this?").remove(0).actions;
    assert!(actions.contains(&"Show all".into()) && !actions.contains(&"Approve".into()));
    server.emit(
        PATH,
        NAME,
        "ActionInvoked",
        &(1_u32, format!("review:{call}")),
    );
    assert_eq!(daemon.turn().result["confirmed"], true);
    assert!(home.read("reviewed").contains(&format!("text: “{text}”")));
    assert!(!home.sttctl(&["review"]).status.success());
}

#[test]
fn a_recording_and_its_words_are_shown_unless_a_bar_shows_them() {
    let _cores = heavy();
    let home = Home::with_whisper();
    let _bus = desktop::bus(&home, "bus");
    let room = Room::new(&home);
    let (_server, log) = server(&home, &["body"]);
    let mut daemon = home.start(NULL);
    daemon.run("start a timer");
    let _notify = home.client("notify", &["notify"]);
    until(&log, "Question");
    daemon.cmd("start");
    assert_eq!(until(&log, "Recording")[0].body, "For how long?");
    room.play(&sample());
    wait_until("it shows the words", || {
        let log = log.lock().unwrap();
        log.iter().any(|shown| shown.body.contains("minutes"))
    });
    daemon.cmd("stop");
    assert!(until(&log, "Done").iter().all(|shown| shown.replaces == 1));

    let _bar = home.client("bar", &["bar", "text"]);
    home.wait_for_text("bar.out", "\n");
    daemon.cmd("start");
    daemon.cmd("stop");
    assert_eq!(until(&log, "Not done").len(), 1);
}

#[test]
fn a_timer_goes_on_ringing_until_a_bare_stop() {
    let home = Home::new();
    let _bus = desktop::bus(&home, "bus");
    let (_server, log) = server(&home, &["body"]);
    script(&home, "pacat", "cat > /dev/null; echo -n ring >> played");
    let mut daemon = home.start(NULL);
    let _notify = home.client("notify", &["notify"]);
    daemon.run("set a tea timer for two seconds").worked();
    home.wait_for_text("played", "ringring");
    assert_eq!(daemon.run("Stop!").worked(), "Stopped the tea timer.");
    wait_until("its notification is closed", || {
        log.lock()
            .unwrap()
            .iter()
            .any(|shown| shown.summary == CLOSED)
    });
    assert_eq!(daemon.run("Stop!").worked(), "");
}
