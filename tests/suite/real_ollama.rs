//! A real Ollama, with the test model.

use std::process::Stdio;

use crate::real_llm::{SETTINGS, get};
use crate::support::*;

#[test]
fn setup_offers_a_running_ollama_and_speech_becomes_a_call_through_it() {
    let (_cores, home, port) = (heavy(), Home::with_whisper(), http::free_port());
    home.set("OLLAMA_HOST", format!("127.0.0.1:{port}"));
    home.set("OLLAMA_NO_CLOUD", "1");
    let _server = Process::spawn(home.command("ollama").arg("serve").stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("Ollama listens", || get(port, "/api/version").is_some());
    let file = home.write("Modelfile", format!("FROM {}", model("smollm2-360m.gguf").display()));
    stdout(home.command("ollama").args(["create", "smollm2", "--file"]).arg(file));

    desktop::script(&home, "systemctl", "");
    let offer = home.ctl(&["setup", "--dry-run"]);
    assert!(offer.contains("smollm2:latest on Ollama") && offer.contains("--use-running"), "{offer}");
    assert!(!home.ctl(&["setup", "--use-running"]).contains("qwen"));
    assert!(text(&home.sttctl(&["doctor"])).contains("smollm2:latest on Ollama"));

    let written: toml::Table = home.read(".config/stt-assistant/config.toml").parse().unwrap();
    let (url, model) = (&written["llm"]["url"], &written["llm"]["model"]);
    let mut daemon = home.start(&format!("llm.url = {url}\nllm.model = {model}\n{SETTINGS}"));
    assert_has(&daemon.wait_for_health("llm", "ok"), "on Ollama");
    daemon.ask(json!({ "cmd": "run", "audio": sample() }));
    let turn = daemon.turn();
    assert_fields(turn.all("tool_call").first().unwrap_or_else(|| panic!("{turn:#?}")), json!({ "tool": "timer_set" }));
    assert_eq!(turn.statuses()[0], "worked");
    stdout(home.command("ollama").args(["stop", "smollm2"]));
}
