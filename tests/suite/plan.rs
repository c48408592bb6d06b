//! The plan executor.

use crate::support::llm::Reply;
use crate::support::*;

const PLAN: &str = "executor.kind = 'plan'\nllm.slot_id = 0\nllm.aux_slot_id = 1\n";

fn plan(steps: Value) -> Reply {
    says(&json!({ "steps": steps }).to_string())
}

/// The last report of each step, in the order in which they ended.
fn endings(turn: &Turn) -> Vec<&Value> {
    turn.all("step")
        .into_iter()
        .filter(|step| step["status"] != "running")
        .collect()
}

#[test]
fn results_flow_from_a_real_server_into_later_steps() {
    let llm = Llm::new();
    let home = Home::new();
    let note = home.write("notes/dentist.txt", "1200");
    let servers = "[mcp.servers]\nfiles = { command = 'mcp-server-filesystem', args = ['~/notes'], trusted = true }\ngone.command = 'no-such-server'";
    let mut daemon = llm.daemon(&home, &format!("{PLAN}{servers}"));
    daemon.wait_for_health("mcp.files", "ok");
    llm.will([
        plan(json!([
            { "step": 1, "task": "Set it", "server": "local", "tool": "timer_set", "dependencies": [2] },
            { "step": 2, "task": "Read it", "server": "files", "tool": "read_text_file" },
            { "step": 3, "tool": "none", "expected_output": "I called the dentist." },
        ])),
        Reply::Status(400, json!({ "error": "response_format is not supported" })),
        says(&format!("Here you go:\n```json\n{}\n```", json!({ "path": note }))),
        says(r#"{"seconds": "{step_2}", "label": "in {step_2}"}"#),
    ]);
    let turn = daemon.run("find my note about the dentist and set a timer for the time it says");
    assert_fields(
        &turn.result,
        json!({ "route": "plan", "args": { "seconds": 1200, "label": "in 1200" }, "actions": 2 }),
    );
    assert_eq!(
        turn.worked(),
        "Timer for in 1200 set for 20 minutes.\nIn the model's own words, with nothing done: I called the dentist."
    );
    assert_eq!(turn.field("plan", "status"), json!(["started", "finished"]));
    assert_eq!(endings(&turn)[0]["args"], json!({ "path": note }));
    for shown in [
        "Server local:\n",
        "- timer_set(seconds: integer 1..604800, label?: string): ",
        "Server files:\n",
        "\n- read_text_file(path: string",
        "Server gone is unavailable",
    ] {
        assert_has(&llm.request(0)["messages"][0]["content"], shown);
    }
    let question = llm.request(3)["messages"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()["content"]
        .clone();
    assert_eq!(llm.request(3)["messages"][0], llm.request(0)["messages"][0]);
    [
        "about the dentist",
        "Result of step 2: 1200",
        "Task: Set it",
        "1..604800",
    ]
    .iter()
    .for_each(|part| assert_has(&question, part));
    assert!(
        llm.script()
            .requests
            .iter()
            .all(|request| request["id_slot"] == 1)
    );
}

#[test]
fn a_failed_step_skips_only_those_that_depend_on_it() {
    let (llm, mut daemon) = Llm::with_daemon(PLAN);
    let steps = json!([
        { "server": "mail", "tool": "send" }, { "tool": "clock_now", "dependencies": [1] }, { "server": "local", "tool": "fly" },
        { "tool": "timer_set" }, { "tool": "timer_set" }, { "tool": "note_add" }, { "tool": "timer_list" },
    ]);
    llm.will([
        plan(steps),
        says("Five minutes, maybe?"),
        says(r#"{"cannot_know": "how long"}"#),
        says(r#"{"text": "{step_1}"}"#),
    ]);
    let turn = daemon.run("go");
    turn.failed("tool_error");
    let expected = [
        ("failed", "the servers are: local"),
        ("skipped", "step 1"),
        ("failed", "timer_set, "),
        ("failed", "no arguments"),
        ("failed", "how long"),
        ("failed", "no result"),
        ("worked", "No timer"),
    ];
    assert_eq!(endings(&turn).len(), expected.len());
    for (step, (status, output)) in endings(&turn).into_iter().zip(expected) {
        assert_eq!(step["status"], status);
        assert_has(&step["output"], output);
    }
    assert_eq!(turn.field("tool_call", "tool"), json!(["timer_list"]));
}

#[test]
fn a_cycle_a_no_or_a_cancel_runs_nothing() {
    let (llm, mut daemon) = Llm::with_daemon("tools.policy.timer_set = 'ask'");
    let two_steps = || plan(json!([{ "tool": "timer_set" }, { "tool": "clock_now" }]));
    let begin =
        |daemon: &mut Daemon| daemon.ask(json!({ "cmd": "run", "text": "go", "executor": "plan" }));
    llm.will([plan(
        json!([{ "tool": "clock_now" }, { "tool": "clock_now", "dependencies": [2] }]),
    )]);
    begin(&mut daemon);
    assert_has(daemon.turn().failed("invalid_plan"), "cycle");
    for (answer, code) in [("deny", "denied"), ("cancel", "cancelled")] {
        llm.will([two_steps(), says(r#"{"seconds": 60}"#), says("{}")]);
        begin(&mut daemon);
        daemon.question();
        daemon.cmd(answer);
        let turn = daemon.turn();
        turn.failed(code);
        assert_eq!((&turn.result["actions"], llm.requests()), (&json!(0), 2));
    }
}

#[test]
fn a_step_without_arguments_asks_nothing_and_words_come_after_their_results() {
    let (llm, mut daemon) = Llm::with_daemon(PLAN);
    let steps = json!([
        { "tool": "timer_list" },
        { "tool": "clock_now" },
        { "tool": "none", "dependencies": [1], "expected_output": "Three timers run." },
    ]);
    llm.will([plan(steps), says("{}"), says(r#"{"say": "None runs."}"#)]);
    let turn = daemon.run("go");
    assert_eq!(turn.statuses(), json!(["worked", "worked"]));
    assert!(
        turn.worked().ends_with("None runs.")
            && !llm.request(1)["response_format"]
                .to_string()
                .contains("cannot_know")
    );
    assert_eq!(endings(&turn)[0]["server"], "local");
}

#[test]
fn a_step_whose_condition_is_not_met_is_skipped() {
    let (llm, mut daemon) = Llm::with_daemon(PLAN);
    let timer = |task: &str| json!({ "task": task, "tool": "timer_set" });
    llm.will([
        plan(json!([
            timer("If it is late, start one"),
            timer("Start another")
        ])),
        says(r#"{"reasoning": "It is early.", "condition_holds": false}"#),
        says(r#"{"reasoning": "1 * 60 = 60.", "arguments": {"seconds": 60}}"#),
    ]);
    assert_eq!(
        daemon.run("go").worked(),
        "Step 1 was skipped, as its condition is not met.\nTimer set for 1 minute."
    );
    assert_eq!(
        [1, 2].map(|index| llm.request(index)["response_format"]
            .to_string()
            .contains("condition")),
        [true, false]
    );
}

#[test]
fn a_secret_of_one_step_hides_nothing_of_the_next_ones_call() {
    let (llm, mut daemon) = Llm::with_daemon(&format!(
        "{PLAN}tools.command = [{{ name = 'log_in', argv = ['true'], side_effect = 'read_only', \
         parameters.token.type = 'string' }}]"
    ));
    llm.will([
        plan(json!([
            { "step": 1, "task": "Log in", "tool": "log_in" },
            { "step": 2, "task": "Note it", "tool": "note_add" },
        ])),
        says(r#"{"token": "and eggs"}"#),
        says(r#"{"text": "milk and eggs"}"#),
    ]);
    let turn = daemon.run("do both");
    let shown: Vec<_> = endings(&turn).iter().map(|step| &step["args"]).collect();
    assert_eq!(
        json!(shown),
        json!([{ "token": "[redacted]" }, { "text": "milk and eggs" }])
    );
}

#[test]
fn a_cued_tool_is_told_of_after_all_that_the_server_has_cached() {
    let (llm, mut daemon) = Llm::with_daemon(PLAN);
    llm.will([plan(json!([])), plan(json!([]))]);
    daemon.run("find out how long rice takes");
    daemon.run("find out how long rice takes, with the stopwatch");
    let [plain, cued] =
        [0, 1].map(|index| llm.request(index)["messages"].as_array().unwrap().clone());
    let (last, cached) = cued.split_last().unwrap();
    assert_eq!(cached, plain.split_last().unwrap().1);
    assert_has(&last["content"], "- stopwatch(");
}
