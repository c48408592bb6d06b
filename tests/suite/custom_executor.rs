//! The library's entry point, through the example that shows it.

use crate::support::home::DAEMON;
use crate::support::*;

#[test]
fn an_executor_of_your_own_acts_through_the_gate() {
    let home = Home::new();
    home.configure("tools.policy.timer_set = 'ask'");
    let mut daemon =
        home.launch(&mut home.command(std::path::Path::new(DAEMON).with_file_name("examples/custom_executor")));
    daemon.begin("some tea");
    daemon.question();
    daemon.cmd("approve");
    assert_fields(&daemon.turn().result, json!({ "ok": true, "route": "tea", "tool": "timer_set", "confirmed": true }));
    daemon.ask(json!({ "cmd": "run", "text": "some tea", "executor": "null" }));
    daemon.turn().failed("no_executor");
}
