//! Follow-ups and taught phrases.

use crate::support::home::NULL;
use crate::support::llm::call;
use crate::support::*;

const TAUGHT: &str = ".local/state/stt-assistant/taught-phrases.toml";

#[test]
fn the_model_sees_recent_turns_whole_after_an_unchanged_prefix() {
    let (llm, mut daemon) = Llm::with_daemon("llm.memory_turns = 2");
    llm.will([says("Hello."), says("Fine."), says("Bye.")]);
    daemon.run("greetings");
    assert_eq!(
        daemon.run("set a timer for ten minutes").result["route"],
        "phrase"
    );
    daemon.run("and how are you");
    daemon.run("farewell");
    let first = llm.request(0);
    let last = llm.request(2);
    let roles: Value = last["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["role"].clone())
        .collect();
    assert_eq!(
        roles,
        json!([
            "system",
            "user",
            "assistant",
            "tool",
            "assistant",
            "user",
            "assistant",
            "user"
        ])
    );
    assert_eq!(
        last["messages"][2]["tool_calls"][0]["function"],
        json!({ "name": "timer_set", "arguments": "{\"seconds\":600}" })
    );
    assert_eq!(
        (&first["messages"][0], &first["tools"]),
        (&last["messages"][0], &last["tools"])
    );

    daemon.home.configure(&format!(
        "llm.url = '{}'\nllm.memory_secs = 0\nexecutor.phrases = false",
        llm.url
    ));
    daemon.cmd("reload");
    llm.will([says("Late.")]);
    assert_eq!(daemon.run("what time is it").result["route"], "llm");
    assert_eq!(llm.request(0)["messages"].as_array().unwrap().len(), 2);
}

#[test]
fn a_taught_phrase_is_instant_editable_and_still_passes_the_gate() {
    let (llm, mut daemon) = Llm::with_daemon("");
    let home = daemon.home.clone();
    assert!(
        text(&home.sttctl(&["phrases", "teach", "too soon"])).contains("give the command first")
    );
    daemon.turn().failed("tool_error");
    llm.will([
        call("timer_set", json!({ "seconds": 1500, "label": "a \"b\"" })),
        call("note_add", json!({ "text": "focus" })),
        says("Ok."),
    ]);
    daemon.run("help me concentrate").worked();
    assert_eq!(
        daemon.run("Remember that as Focus Time.").worked(),
        "From now on, \"focus time\" will run timer set, then note add."
    );
    assert_eq!(
        daemon.run("focus time, please").field("tool_call", "tool"),
        json!(["timer_set", "note_add"])
    );
    daemon.stop();

    home.write(
        TAUGHT,
        home.read(TAUGHT).replace("1500", "600") + "# my remark",
    );
    let mut daemon = home.start(&format!("{NULL}tools.policy.note_add = 'deny'"));
    let turn = daemon.run("focus time");
    turn.failed("denied");
    assert_eq!(
        turn.field("tool_call", "args")[0],
        json!({ "seconds": 600, "label": "a \"b\"" })
    );
    daemon.run("what time is it");
    home.ctl(&["phrases", "teach", "focus", "time"]);
    assert_eq!(daemon.turn().result["tool"], "phrase_teach");
    assert_eq!(daemon.run("focus time").result["tool"], "clock_now");
    assert!(
        home.read(TAUGHT).contains("# my remark")
            && home.ctl(&["phrases"]).starts_with("focus time")
    );
}

#[test]
fn the_teach_request_passes_the_gate() {
    let mut daemon = Daemon::start(&format!("{NULL}tools.policy.phrase_teach = 'deny'"));
    let home = daemon.home.clone();
    daemon.run("what time is it").worked();
    let reply = daemon.request(json!({ "cmd": "teach", "name": "clock" }));
    assert_eq!(reply["error"]["code"], "denied");
    assert_eq!(daemon.turn().statuses(), json!(["denied"]));
    assert_eq!(home.read(TAUGHT), "");

    home.configure(&format!("{NULL}tools.policy.phrase_teach = 'ask'"));
    daemon.cmd("reload");
    let _teaching = home.client("teach", &["phrases", "teach", "clock"]);
    assert_eq!(daemon.question()["args"], json!({ "name": "clock" }));
    home.wait_for_text("teach.err", "sttctl approve");
    daemon.cmd("approve");
    home.wait_for_text("teach.out", "will run clock now");
}

#[test]
fn only_the_very_last_command_can_be_taught() {
    let mut daemon = Daemon::start(NULL);
    for empty in [
        json!({ "cmd": "run", "text": "gibberish" }),
        json!({ "cmd": "run", "text": "start a timer" }),
        json!({ "cmd": "run", "text": "volume ten", "dry_run": true }),
    ] {
        daemon.run("what time is it").worked();
        daemon.ask(empty);
        daemon.turn();
        let reply = daemon.request(json!({ "cmd": "teach", "name": "mine" }));
        assert_eq!(reply["error"]["code"], "bad_request");
        assert_has(&reply["error"]["message"], "give the command first");
        daemon.turn();
        daemon.run("remember that as mine").failed("tool_error");
    }
    daemon.run("what time is it").worked();
    daemon
        .run("set a timer for an hour and remember that as mine")
        .failed("tool_error");
    let taught = daemon.run("remember that as mine");
    assert!(taught.worked().contains("will run timer set."));

    daemon.run("what time is it").worked();
    daemon.run("save that as a phrase").failed("needs_answer");
    assert!(
        daemon
            .run("my clock")
            .worked()
            .contains("will run clock now")
    );
}

#[test]
fn a_broken_or_later_taught_file_is_reported_and_left_alone() {
    for (content, cause) in [
        ("version = 1\n[[phrase]\n", "line 2"),
        ("version = 2\nnovelty = 1\n", "later release"),
    ] {
        let home = Home::new();
        home.write(TAUGHT, content);
        let mut daemon = home.start(NULL);
        assert_has(&daemon.wait_for_health("phrases", "degraded"), cause);
        daemon.run("what time is it").worked();
        assert_has(
            daemon.run("remember that as clock").failed("tool_error"),
            cause,
        );
        assert_eq!(home.read(TAUGHT), content);
    }
}

#[test]
fn a_phrase_file_adds_a_language() {
    let home = Home::new();
    let spanish = "\u{feff}numbers = { names = { cinco = 5 }, units = { minutos = 60 } }\r\n[[phrase]]\r\ntool = 'timer_set'\r\nsay = 'avísame en {seconds}'\r\n";
    home.write(".config/stt-assistant/phrases/es.toml", spanish);
    assert_eq!(
        home.start(&format!("{NULL}stt.language = 'es'"))
            .run("¡Avisame en cinco minutos!")
            .result["args"],
        json!({ "seconds": 300 })
    );
}

#[test]
fn teaching_asks_before_it_shadows_a_phrase_and_forgetting_brings_that_back() {
    let mut daemon = Daemon::start(NULL);
    let tool_of = |daemon: &mut Daemon, text| daemon.run(text).result["tool"].take();
    for (verdict, tool) in [("deny", "timer_list"), ("approve", "clock_now")] {
        daemon.run("what time is it").worked();
        daemon.begin("remember that as timer status");
        assert_has(
            &daemon.question()["policy"],
            "\"timer status\" already runs timer list",
        );
        daemon.cmd(verdict);
        daemon.turn();
        assert_eq!(tool_of(&mut daemon, "timer status"), tool);
    }
    assert_eq!(
        daemon.run("Forget timer status.").worked(),
        "I have forgotten \"timer status\"."
    );
    assert_eq!(tool_of(&mut daemon, "timer status"), "timer_list");
    daemon.run("undo that").worked();
    assert_eq!(tool_of(&mut daemon, "timer status"), "clock_now");
}

#[test]
fn forgetting_leaves_the_rest_of_the_file_as_it_was_written() {
    const FILE: &str = ".local/state/stt-assistant/taught-phrases.toml";
    let kept =
        "version = 1\n\n# Mine.\n[[phrase]]\nsay = [\"tick\"]   # short\ntool = \"clock_now\"\n";
    let lesson = "\n[[phrase]]\nsay = \"focus time\"\ncalls = [{ tool = \"timer_list\" }]\n";
    let home = Home::new();
    home.write(
        FILE,
        [
            &kept.replace("\"tick\"", "\"tick\", \"Focus time\""),
            lesson,
            lesson,
        ]
        .concat(),
    );
    let _daemon = home.start(NULL);
    assert!(text(&home.sttctl(&["phrases", "forget", "tock"])).contains("no phrase \"tock\""));
    home.ctl(&["phrases", "forget", "Focus", "time"]);
    assert_eq!(home.read(FILE), kept);
}
