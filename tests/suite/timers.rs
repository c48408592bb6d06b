//! Timers and the clock.

use rustix::process::Signal;

use crate::support::home::{DAEMON, NULL};
use crate::support::llm::call;
use crate::support::*;

#[test]
fn a_timer_survives_being_killed_and_fires_once() {
    let (llm, mut daemon) = Llm::with_daemon("");
    llm.will([
        calls(&[
            ("timer_set", json!({ "seconds": 600 })),
            ("timer_set", json!({ "seconds": 4, "label": "eggs" })),
        ]),
        says("Set."),
    ]);
    daemon.run("two of them").worked();
    signal(daemon.pid(), Signal::KILL);
    daemon.process.0.wait().unwrap();

    let mut daemon = llm.daemon(&daemon.home, "");
    assert_eq!(
        daemon.wait_for(json!({ "event": "timer", "action": "fired" }))["label"],
        "eggs"
    );
    daemon.stop();
    let timers = llm.daemon(&daemon.home, "").hello["timers"].take();
    assert_eq!(
        (timers.as_array().unwrap().len(), &timers[0]["seconds"]),
        (1, &json!(600))
    );
}

#[test]
fn timers_are_listed_and_cancelled_by_name() {
    let (llm, mut daemon) = Llm::with_daemon("");
    llm.will([
        calls(&[
            ("timer_set", json!({ "seconds": 3600, "label": "Bread" })),
            ("timer_set", json!({ "seconds": 7200.0, "label": null })),
            ("timer_cancel", json!({ "label": "soup" })),
            ("timer_cancel", json!({ "label": "bread" })),
            ("timer_list", json!({})),
        ]),
        says("Done."),
    ]);
    let turn = daemon.run("juggle");
    assert_eq!(
        turn.statuses(),
        json!(["worked", "worked", "failed", "worked", "worked"])
    );
    assert_has(
        &turn.field("tool_result", "output")[4],
        "left on the timer for 2 hours.",
    );
}

fn labels(daemon: &mut Daemon) -> Value {
    let timers = daemon.cmd("status")["timers"].take();
    let timers = timers.as_array().unwrap();
    timers.iter().map(|timer| timer["label"].clone()).collect()
}

#[test]
fn stop_means_the_timer_that_rings_and_then_one_that_runs() {
    let mut daemon = Daemon::start(NULL);
    let (mut timers, _) = Client::subscribed(&daemon.home.socket(), json!(["timer"]));
    let mut ring_tea = |daemon: &mut Daemon| {
        daemon.run("set a tea timer for one second").worked();
        let fired = timers.wait_for(json!({ "action": "fired" }));
        assert_eq!(fired.get("missed"), None);
    };
    daemon.run("set a laundry timer for an hour").worked();
    for command in [
        "Stop the timer.",
        "turn the timer off",
        "stop the tea timer",
    ] {
        ring_tea(&mut daemon);
        let turn = daemon.run(command);
        assert_eq!(
            turn.worked(),
            "Stopped the tea timer. The laundry timer is still running."
        );
        assert_eq!(labels(&mut daemon), json!(["laundry"]));
    }

    ring_tea(&mut daemon);
    daemon.run("set a rice timer for ten minutes").worked();
    for name in ["rice", "laundry"] {
        assert_eq!(
            daemon.run("stop the timer").worked(),
            format!("Cancelled the {name} timer.")
        );
    }
}

#[test]
fn a_timer_is_cancelled_by_the_name_that_it_was_set_by() {
    let mut daemon = Daemon::start(NULL);
    for (set, cancel) in [
        ("Set an egg timer for 5 minutes", "Cancel the egg timer"),
        ("egg timer, 5 minutes", "cancel the timer for my eggs"),
        ("start a ten minute kitchen timer", "stop the kitchen timer"),
        (
            "set a timer for 9 minutes for the eggs",
            "cancel the egg timer",
        ),
        (
            "set another egg timer for 2 minutes",
            "cancel the egg timer",
        ),
        (
            "set a kitchen timer for 10 minutes for the pasta",
            "cancel the pasta timer",
        ),
        ("start a 3 minute countdown", "stop the 3 minute countdown"),
    ] {
        daemon.run(set).worked();
        daemon.run("set a decoy timer for an hour").worked();
        daemon.run(cancel).worked();
        assert_eq!(labels(&mut daemon), json!(["decoy"]), "{cancel}");
        daemon.run("cancel the countdown").worked();
    }
}

#[test]
fn one_that_came_due_while_the_daemon_was_down_is_announced_to_late_clients() {
    let home = Home::new();
    let tea = json!({ "id": 7, "label": "tea", "seconds": 60, "due": 1.7e9 });
    home.write(
        ".local/state/stt-assistant/timers.json",
        json!({ "version": 1, "last_id": 7, "timers": [tea] }).to_string(),
    );
    // A start that no client hears of does not use the announcement up.
    home.configure(NULL);
    let mut unheard = Process::spawn(
        home.command(DAEMON)
            .args(["--log", "debug"])
            .stderr(std::fs::File::create(home.path("unheard.log")).unwrap()),
    );
    home.wait_for_text("unheard.log", "action=fired");
    signal(unheard.0.id(), Signal::TERM);
    unheard.0.wait().unwrap();

    let mut daemon = home.start(NULL);
    let missed = json!({ "event": "timer", "action": "fired", "label": "tea", "missed": true });
    daemon.wait_for(missed.clone());
    let (mut late, _) = Client::subscribed(&home.socket(), json!(["timer", "result"]));
    assert_fields(&late.event(), missed);

    assert_eq!(
        daemon.run("stop the timer").worked(),
        "Stopped the tea timer."
    );
    late.wait_for(json!({ "action": "dismissed", "id": 7 }));
    let (mut later, _) = Client::subscribed(&home.socket(), json!(["timer", "result"]));
    daemon.run("what time is it");
    assert_eq!(later.event()["event"], "result");
}

#[test]
fn setting_the_clock_changes_no_timers_length() {
    for (shift, seconds) in [("-1h", -3600.0), ("+2h", 7200.0)] {
        let home = Home::new();
        let clock = home.write("clock", "+0");
        let library =
            stdout(
                home.command("faketime")
                    .args(["-m", "now", "printenv", "LD_PRELOAD"]),
            );
        home.configure(NULL);
        let mut daemon = home.launch(
            home.command(DAEMON)
                .env("LD_PRELOAD", library.trim())
                .env("FAKETIME_TIMESTAMP_FILE", &clock)
                .env("FAKETIME_NO_CACHE", "1")
                .env("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        );
        let due = |timer: &Value| timer["due"].as_f64().unwrap();
        daemon.run("set a bread timer for an hour").worked();
        let before = due(&daemon.cmd("status")["timers"][0]);
        let (mut timers, _) = Client::subscribed(&home.socket(), json!(["timer"]));
        daemon.run("set a tea timer for three seconds").worked();
        std::fs::rename(home.write("new clock", shift), &clock).unwrap();

        let fired = timers.wait_for(json!({ "action": "fired" }));
        assert_eq!(
            (&fired["label"], fired.get("missed")),
            (&json!("tea"), None)
        );
        daemon.stop();
        let stored = home.read(".local/state/stt-assistant/timers.json");
        let stored: Value = serde_json::from_str(&stored).unwrap();
        let moved = due(&stored["timers"][0]) - before;
        assert!((moved - seconds).abs() < 1.0, "it moved by {moved} s");
    }
}

#[test]
fn the_clock_knows_other_cities() {
    let (llm, mut daemon) = Llm::with_daemon("");
    llm.will([call("clock_now", json!({ "zone": "Tokyo" })), says("Late.")]);
    assert_has(
        &daemon.run("over there").all("tool_result")[0]["structured"]["time"],
        "+09:00",
    );
}

/// A daemon in Berlin whose clock runs on from `start`.
fn in_berlin(home: &Home, start: &str) -> Daemon {
    let library = stdout(
        home.command("faketime")
            .args(["-m", "now", "printenv", "LD_PRELOAD"]),
    );
    let start: jiff::Timestamp = start.parse().unwrap();
    let shift = start.as_second() - jiff::Timestamp::now().as_second();
    home.configure(NULL);
    home.launch(
        home.command(DAEMON)
            .env("TZ", "Europe/Berlin")
            .env("LD_PRELOAD", library.trim())
            .env("FAKETIME", format!("{shift:+}"))
            .env("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    )
}

fn due(timer: &Value) -> String {
    jiff::Timestamp::from_second(timer["due"].as_f64().unwrap() as i64)
        .unwrap()
        .to_string()
}

#[test]
fn a_daily_alarm_keeps_its_hour_over_daylight_saving_and_days_of_being_down() {
    let home = Home::new();
    let mut daemon = in_berlin(&home, "2027-03-26T22:00:00+01:00");
    assert_eq!(
        daemon.run("Wake me up at seven every day.").worked(),
        "The alarm will ring every day at 07:00."
    );
    daemon
        .run("remind me on Sunday at 2:30 a.m. to wind the clock")
        .worked();
    let timers = daemon.cmd("status")["timers"].take();
    // The clocks skip from two to three on that Sunday.
    assert_eq!(
        [due(&timers[0]), due(&timers[1])],
        ["2027-03-27T06:00:00Z", "2027-03-28T01:30:00Z"]
    );
    daemon.stop();

    let mut daemon = in_berlin(&home, "2027-03-30T12:00:00+02:00");
    for id in [1, 2] {
        daemon.wait_for(json!({ "event": "timer", "action": "fired", "id": id, "missed": true }));
    }
    assert_eq!(daemon.run("stop").worked(), "Stopped 2 alarms.");
    let timers = daemon.cmd("status")["timers"].take();
    assert_eq!(timers.as_array().unwrap().len(), 1);
    assert_eq!(due(&timers[0]), "2027-03-31T05:00:00Z");
}

#[test]
fn an_alarm_rings_once_in_the_hour_that_comes_twice_and_can_be_snoozed() {
    let home = Home::new();
    let mut daemon = in_berlin(&home, "2027-10-31T02:29:52+02:00");
    let (mut timers, _) = Client::subscribed(&home.socket(), json!(["timer"]));
    daemon
        .run("remind me every day at 2:30 a.m. to feed the cat")
        .worked();
    let fired = timers.wait_for(json!({ "action": "fired", "label": "feed the cat" }));
    assert_eq!(due(&fired["timers"][0]), "2027-11-01T01:30:00Z");

    assert_eq!(
        daemon.run("snooze for one second").worked(),
        "Snoozed for 1 second."
    );
    timers.wait_for(json!({ "action": "dismissed", "id": 1 }));
    timers.wait_for(json!({ "action": "fired", "id": 2, "label": "feed the cat" }));
    daemon.run("stop the alarm").worked();
    daemon.run("turn off the alarm").failed("tool_error");
    assert_eq!(labels(&mut daemon), json!(["feed the cat"]));
}

#[test]
fn a_reminder_asks_when_and_the_timer_never_means_an_alarm() {
    let home = Home::new();
    let mut daemon = in_berlin(&home, "2026-12-30T10:00:00+01:00");
    assert_eq!(
        daemon.run("remind me to send the report").result["result"],
        "For when?"
    );
    assert_eq!(
        daemon.run("On Friday at half past two.").worked(),
        "I will remind you on Friday at 14:30: send the report."
    );
    daemon.run("set an alarm for 6:45 tomorrow").worked();
    for in_vain in [
        "cancel the timer",
        "cancel all timers",
        "set an alarm for today at 9 a.m.",
    ] {
        assert_eq!(daemon.run(in_vain).result["ok"], false, "{in_vain}");
    }
    assert_eq!(
        daemon.run("cancel the quarter to seven alarm").worked(),
        "Cancelled the alarm tomorrow at 06:45."
    );
    daemon.run("delete the reminder about the report").worked();
    assert_eq!(labels(&mut daemon), json!([]));
    daemon.run("undo that").worked();
    assert_eq!(
        due(&daemon.cmd("status")["timers"][0]),
        "2027-01-01T13:30:00Z"
    );
}

#[test]
fn a_paused_timer_stands_still_over_a_restart_and_takes_changes() {
    let mut daemon = Daemon::start(NULL);
    daemon.run("set a tea timer for ten minutes").worked();
    daemon.run("set a timer for an hour").worked();
    assert_has(
        &daemon.run("pause the first timer").result["result"],
        "The tea timer is paused",
    );
    let left = |daemon: &mut Daemon| {
        daemon.cmd("status")["timers"][1]["paused"]
            .as_f64()
            .unwrap()
    };
    let before = left(&mut daemon);
    daemon.stop();

    let mut daemon = daemon.home.start(NULL);
    daemon
        .run("add two more minutes to the ten minute timer")
        .worked();
    daemon.run("take 30 seconds off the tea timer").worked();
    assert_eq!((left(&mut daemon) - before).round(), 90.0);
    daemon.run("undo that").worked();
    assert_eq!((left(&mut daemon) - before).round(), 120.0);
    assert_has(
        &daemon.run("take an hour off the tea timer").result["result"],
        "There is only",
    );

    daemon.run("resume the timer").worked();
    let tea = daemon.cmd("status")["timers"][0].take();
    assert_eq!((&tea["label"], tea.get("paused")), (&json!("tea"), None));
}

#[test]
fn the_stopwatch_counts_while_the_daemon_is_down() {
    let home = Home::new();
    let mut daemon = in_berlin(&home, "2026-12-30T10:00:00+01:00");
    daemon.run("start the stopwatch").worked();
    daemon.stop();
    let mut daemon = in_berlin(&home, "2026-12-30T11:30:10+01:00");
    let reading = daemon.run("What's the stopwatch at?");
    assert_has(&reading.result["result"], "is at 1 hour 30 minutes");
    assert_eq!(reading.result["side_effect"], "read_only");
    daemon.run("pause the stopwatch").worked();
    daemon.run("reset the stopwatch").worked();
    daemon.run("undo that").worked();
    assert_has(
        &daemon.run("resume the stopwatch").result["result"],
        "goes on from 1 hour 30 minutes",
    );
}

#[test]
fn the_calendar_and_the_calculator_answer_as_a_person_would() {
    let mut daemon = in_berlin(&Home::new(), "2027-03-17T10:00:00+01:00");
    for (question, answer) in [
        ("What week is it?", "It is week 11."),
        (
            "How many days until Christmas?",
            "It is 283 days until Saturday, 25 December 2027.",
        ),
        (
            "What day is the fourth of May?",
            "It will be Tuesday, 4 May 2027.",
        ),
        // America has changed its clocks by then, and Europe has not.
        (
            "What's 3 p.m. in New York?",
            "15:00 here is 10:00 in New York.",
        ),
        (
            "When it's 9 p.m. in London, what time is it in Tokyo?",
            "21:00 in London is 06:00 in Tokyo, the next day.",
        ),
        (
            "What's twelve thousand five hundred divided by two point five?",
            "That is 5000.",
        ),
        ("What is (2+3)*4 - 1?", "That is 19."),
        ("1,250 plus 20%", "That is 1500."),
        (
            "minus 40 Celsius in Fahrenheit",
            "That is -40 degrees Fahrenheit.",
        ),
    ] {
        assert_eq!(daemon.run(question).worked(), answer);
    }
}

#[test]
fn a_sum_keeps_its_signs_brackets_and_percentages_or_gets_no_answer() {
    let mut daemon = Daemon::start(NULL);
    for (question, value) in [
        ("convert -10 degrees celsius to fahrenheit", Some(14.0)),
        ("What is 15% percent of 80?", Some(12.0)),
        ("what is -3 plus 5", Some(2.0)),
        ("multiply -3 by 5", Some(-15.0)),
        ("what is 80 times 15 percent", Some(12.0)),
        ("200 divided by 50 percent", Some(400.0)),
        ("add 20 percent to 80", Some(96.0)),
        ("subtract 10 percent from 200", Some(180.0)),
        ("what is 20 percent off 65", Some(52.0)),
        ("what is sqrt(16) + 1", Some(5.0)),
        ("what is sqrt(9 + 16)", None),
        ("what is (2 + 3) squared", None),
        ("what is 5! + 1", None),
    ] {
        let results = daemon.run(question).field("tool_result", "structured");
        assert_eq!(results[0]["value"].as_f64(), value, "{question}");
    }
}

#[test]
fn only_the_alarm_that_is_meant_is_cancelled() {
    let home = Home::new();
    let mut daemon = in_berlin(&home, "2026-12-30T10:00:00+01:00");
    for command in [
        "wake me at seven every day",
        "remind me tonight at midnight to lock up",
        "set a tea timer for an hour",
    ] {
        daemon.run(command).worked();
    }
    daemon.run("cancel the 7 pm alarm").failed("tool_error");
    assert_eq!(
        daemon.run("cancel tomorrow's alarm").worked(),
        "Cancelled the alarm tomorrow at 07:00."
    );
    assert_eq!(
        due(&daemon.cmd("status")["timers"][2]),
        "2027-01-01T06:00:00Z"
    );
    assert_eq!(
        daemon.run("cancel all reminders").worked(),
        "Cancelled the reminder “lock up” tomorrow at 00:00."
    );
    daemon.run("set an alarm for Friday at midnight").worked();
    assert!(
        daemon
            .run("cancel the alarm")
            .text()
            .contains("on Saturday at 00:00; say its time")
    );
    assert_eq!(labels(&mut daemon), json!(["tea", null, null]));
}
