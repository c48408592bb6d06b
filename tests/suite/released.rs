//! What a release stored and said must work in every later one. Add fixtures; never change one.

use crate::support::home::NULL;
use crate::support::*;

/// Fields whose values differ from run to run. Only their type must hold.
const VARYING: [&str; 14] = [
    "ts",
    "seq",
    "due",
    "call",
    "version",
    "health",
    "state",
    "message",
    "output",
    "result",
    "timings",
    "duration_ms",
    "tools",
    "phrases",
];

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("tests/fixtures/released").join(name)).unwrap()
}

/// Whether `now` has all that `then` had.
fn keeps(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().all(|(name, then)| {
            let same_type =
                |now: &Value| std::mem::discriminant(now) == std::mem::discriminant(then);
            now.get(name).is_some_and(|now| {
                if VARYING.contains(&name.as_str()) {
                    same_type(now)
                } else {
                    keeps(then, now)
                }
            })
        }),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(a, b)| keeps(a, b))
        }
        _ => then == now,
    }
}

#[test]
fn a_protocol_1_conversation_still_holds_and_fits_the_schema() {
    let schema: Value =
        serde_json::from_slice(&std::fs::read(repository("docs/protocol.schema.json")).unwrap())
            .unwrap();
    let schema = jsonschema::validator_for(&schema).unwrap();
    assert!(!schema.is_valid(&json!({ "event": "result", "seq": 1, "ts": 1.0 })));
    let daemon = Daemon::start(&format!("{NULL}tools.policy.timer_set = 'ask'"));
    let mut client = Client::connect(&daemon.home.socket());
    let mut unmatched = Vec::<Value>::new();
    for then in fixture("protocol-1.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        assert!(schema.is_valid(&then), "{then}");
        if then.get("cmd").is_some() {
            std::io::Write::write_all(client.stream.get_mut(), format!("{then}\n").as_bytes())
                .unwrap();
            continue;
        }
        // Later releases may send more events in between.
        let is_its_kind =
            |now: &Value| now["event"] == then["event"] && now["turn"] == then["turn"];
        while !unmatched.iter().any(is_its_kind) {
            unmatched.push(client.line().unwrap());
        }
        let now = unmatched.remove(unmatched.iter().position(is_its_kind).unwrap());
        assert!(
            keeps(&then, &now) && schema.is_valid(&now),
            "it was {then}\nand is {now}"
        );
    }
}

#[test]
fn files_of_format_1_open_whole() {
    let home = Home::new();
    for file in [
        "history.json",
        "ledger.json",
        "timers.json",
        "ducked.json",
        "muted.json",
        "turns.json",
        "taught-phrases.toml",
    ] {
        home.write(
            &format!(".local/state/stt-assistant/{file}"),
            fixture(&format!("format-1/{file}")),
        );
    }
    home.write(
        ".config/stt-assistant/phrases/en.toml",
        fixture("format-1/phrases.toml"),
    );
    let mut daemon = home.start(&fixture("format-1/config.toml"));
    daemon.wait_for_health("storage", "ok");
    let stored =
        |file: &str| serde_json::from_str::<Value>(&fixture(&format!("format-1/{file}"))).unwrap();
    let history = daemon.cmd("history");
    assert_eq!(history["turns"], stored("history.json")["turns"]);
    assert_eq!(history["attempts"], stored("ledger.json")["attempts"]);
    assert_eq!(daemon.hello["timers"], stored("timers.json")["timers"]);
    for (phrase, seconds) in [("focus time", 1500), ("brew some tea", 180)] {
        assert_eq!(daemon.run(phrase).result["args"]["seconds"], seconds);
    }
    assert_eq!(daemon.begin("what time is it"), 10_003);
}
