//! `[[tools.command]]`.

use std::sync::{Arc, Mutex};

use crate::support::llm::call;
use crate::support::*;

#[test]
fn a_value_is_one_argument_and_never_an_option() {
    let (llm, mut daemon) = Llm::with_daemon(
        "[[tools.command]]\nname = 'show'\nargv = ['printf', '<%s>', '{text}', 'x={text}']\nparameters = { text = { type = 'string' } }\nside_effect = 'read_only'",
    );
    llm.will([
        calls(&[
            ("show", json!({ "text": "a b; $(touch pwned)" })),
            ("show", json!({ "text": "--help" })),
        ]),
        says("Ok."),
    ]);
    let turn = daemon.run("go");
    assert_eq!(
        llm.answers()[0]["content"],
        "<a b; $(touch pwned)><x=a b; $(touch pwned)>"
    );
    assert_has(&llm.answers()[1]["content"], "read as an option");
    assert!(turn.result["ok"] == false && !daemon.home.path("pwned").exists());
}

#[test]
fn the_webhook_example_posts_valid_json() {
    let posted = Arc::new(Mutex::new(Vec::new()));
    let received = Arc::clone(&posted);
    let hook = http::serve(move |mut exchange| {
        received.lock().unwrap().clone_from(&exchange.body);
        exchange.respond(200, "text/plain", b"ok");
    });
    let example = std::fs::read_to_string(repository("config/tools/webhook.toml")).unwrap();
    let (llm, mut daemon) = Llm::with_daemon(&example.replace("https://chat.example.org", &hook));
    llm.will([
        call("post_message", json!({ "message": "@say \"hi\"\n" })),
        says("Posted."),
    ]);
    daemon.begin("go");
    daemon.question();
    daemon.cmd("approve");
    daemon.turn().worked();
    assert_eq!(
        serde_json::from_slice::<Value>(&posted.lock().unwrap()).unwrap(),
        json!({ "text": "@say \"hi\"\n" })
    );
}

#[test]
fn a_tool_whose_program_is_missing_is_not_offered() {
    let (llm, mut daemon) =
        Llm::with_daemon("[[tools.command]]\nname = 'ghost'\nargv = ['no-such-program']");
    llm.will([says("Ok.")]);
    daemon.run("go");
    assert!(!llm.request(0).to_string().contains("ghost"));
    assert!(
        daemon
            .home
            .ctl(&["tools"])
            .contains("no-such-program is not installed")
    );
}

#[test]
fn a_tool_that_prints_without_end_is_stopped() {
    let tool = "[[tools.command]]\nname = 'babble'\nargv = ['yes']\nside_effect = 'read_only'\ntimeout_secs = 600\nphrases = ['babble']";
    let mut daemon = Daemon::start(&format!("{}{tool}", home::NULL));
    let before = daemon.peak_kib();
    assert_has(
        &daemon.run("babble").result["error"]["message"],
        "more than 64 MiB",
    );
    daemon.run("what time is it").worked();
    assert!(daemon.peak_kib() - before < 24 << 10);
}

#[test]
fn a_tool_words_its_own_reply_and_gets_paths_and_encoded_values() {
    let tool = r#"
        [[tools.command]]
        name = "lamp"
        argv = ["echo", "~/lamps/{room:url}", "{room}"]
        parameters = { room = { type = "string" }, level = { type = "integer", default = 40 } }
        requires_confirmation = false
        reply = "Lamp at {level} percent: {output}"
        phrases = ["light up {room}"]
    "#;
    let mut daemon = Daemon::start(&format!("{}{tool}", home::NULL));
    let lamps = daemon.home.path("lamps");
    assert_eq!(
        daemon.run("light up a/b & {level}, too").worked(),
        format!(
            "Lamp at 40 percent: {}/a%2Fb%20%26%20%7Blevel%7D%2C%20too a/b & {{level}}, too",
            lamps.display()
        )
    );
    for (wrong, cause) in [
        (
            tool.replace("{level} percent", "{levle}"),
            "{levle} is not one of its parameters",
        ),
        (
            format!("{tool}detach = true"),
            "a detached program has no {output}",
        ),
    ] {
        daemon.home.configure(&format!("{}{wrong}", home::NULL));
        assert_has(
            &daemon.request(json!({ "cmd": "reload" }))["error"]["message"],
            cause,
        );
    }
}

#[test]
fn a_detached_program_outlives_the_daemon() {
    let tools = r#"tools.command = [
        { name = "stay", argv = ["stay"], detach = true, requires_confirmation = false, phrases = "stay" },
        { name = "fail", argv = ["false"], detach = true, requires_confirmation = false, phrases = "fail", reply = "Up." },
    ]"#;
    let mut daemon = Daemon::start(&format!("{}{tools}", home::NULL));
    desktop::script(&daemon.home, "stay", "echo $$ > started; exec sleep 30");
    assert_eq!(daemon.run("stay").worked(), "Started stay.");
    assert_has(daemon.run("fail").failed("tool_error"), "failed to start");
    daemon.home.wait_for_text("started", "\n");
    daemon.stop();
    let pid = daemon.home.read("started").trim().parse().unwrap();
    assert!(is_running(pid));
    signal(pid, rustix::process::Signal::KILL);
}

#[test]
fn a_tool_keeps_a_name_that_a_later_built_in_has() {
    let tool = r#"
        [[tools.command]]
        name = "web_search"
        argv = ["echo", "mine", "{terms}"]
        parameters = { terms = { type = "string" } }
        side_effect = "read_only"
        phrases = ["hunt for {terms}"]
    "#;
    let mut daemon = Daemon::start(&format!("{}{tool}", home::NULL));
    assert_eq!(daemon.run("hunt for tea").worked(), "mine tea");
    assert!(
        daemon
            .run("search the web for tea")
            .all("tool_call")
            .is_empty()
    );
}
