// Runs the daemon with an executor that knows one command. Try it with `sttctl run "tea"`.

use serde_json::json;
use stt_assistant::{Call, Context, Daemon, Executor, Failure, StartError, async_trait};

struct Tea;

#[async_trait]
impl Executor for Tea {
    fn name(&self) -> &str {
        "tea"
    }

    async fn execute(&self, text: &str, context: &Context) -> Result<String, Failure> {
        if !text.to_lowercase().contains("tea") {
            return Ok("I only know about tea.".into());
        }
        // The call passes the gate like any other: validation, policy, confirmation, events.
        let call = Call::new("timer_set", json!({ "seconds": 180, "label": "tea" }));
        Ok(context.call(call).await?.output)
    }
}

fn main() -> Result<(), StartError> {
    Daemon::new().executor(Tea).run()
}
