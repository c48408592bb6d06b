//! What each request does. Those that take time are answered from a task of their own.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};
use stt_protocol::{ErrorCode, Failure, Request, Run, Start, Switch, TurnId, TurnRecord};

use super::Router;
use crate::call::Call;
use crate::daemon::outbox::Responder;
use crate::daemon::wire::Reply;
use crate::executor::phrases::{FORGET_TOOL, TEACH_TOOL};
use crate::failure;
use crate::hearing::recogniser;
use crate::turn::{ClientId, Input, Options, Source, Verdict};

/// Turns in a `history` reply that names no limit.
const HISTORY_PAGE: usize = 20;

impl Router {
    pub(super) fn request(&mut self, client: ClientId, mut request: Request, responder: Responder) {
        if let Err(failure) = check_language(&mut request) {
            return responder.send(Err(failure));
        }
        let input = match request {
            Request::Start(start) => Input::Start(start, client),
            Request::Toggle(start) => Input::Toggle(start, client),
            Request::Stop => Input::Stop,
            Request::Cancel { turn } => Input::Cancel(turn),
            Request::Approve { call, scope } => Input::Answer {
                call,
                verdict: Verdict::Approved(scope.unwrap_or_default()),
            },
            Request::Deny { call } => Input::Answer {
                call,
                verdict: Verdict::Denied,
            },
            Request::Run(run) => match self.order(run) {
                Ok(input) => input,
                Err(failure) => return responder.send(Err(failure)),
            },
            Request::Subscribe { events } => {
                let outbox = responder.outbox.clone();
                responder.send(Ok(Value::Null));
                return self.subscribe(client, outbox, events);
            }
            Request::Listen { action } => {
                let was = self.machine.is_listening();
                let on = match action {
                    Some(Switch::On) => true,
                    Some(Switch::Off) => false,
                    Some(Switch::Toggle) => !was,
                    None => was,
                };
                let wake_phrase = &self.services.config.handsfree.wake_phrase;
                responder.send(Ok(json!({ "listening": on, "wake_phrase": wake_phrase })));
                if on != was {
                    self.listen(on);
                }
                return;
            }
            Request::Status => return responder.send(Ok(json!(self.snapshot()))),
            Request::Last => return responder.send(Ok(self.last.clone())),
            Request::Reload => return self.reload(Some(responder)),
            Request::Phrases => {
                return responder.send(Ok(json!({ "phrases": self.services.phrases.listing() })));
            }
            Request::Teach { name } => {
                let said = format!("remember that as {name}");
                return self.teach(
                    said,
                    Call::new(TEACH_TOOL, json!({ "name": name })),
                    responder,
                );
            }
            Request::Forget { name } => {
                let said = format!("forget {name}");
                return self.teach(
                    said,
                    Call::new(FORGET_TOOL, json!({ "name": name })),
                    responder,
                );
            }
            Request::Tools => {
                let gate = Arc::clone(&self.services.gate);
                let redactor = self.masker.for_later();
                return answer_later(responder, async move {
                    let mut tools = gate.listing().await;
                    for tool in &mut tools {
                        tool.reason = tool.reason.as_deref().map(|reason| redactor.text(reason));
                    }
                    Ok(json!({ "tools": tools }))
                });
            }
            Request::History {
                clear: Some(true), ..
            } => return answer_later(responder, self.clear_history()),
            Request::History { turn, limit, .. } => {
                return responder.send(self.history(turn, limit));
            }
            _ => {
                return responder.send(Err(failure::bad_request(
                    "this daemon does not know that request; restart it",
                )));
            }
        };
        let (handled, effects) = self.machine.step(Instant::now(), input);
        // The reply goes first, so that a subscriber knows its turn before that turn's events.
        responder
            .send(handled.map(|turn| turn.map_or(Value::Null, |turn| json!({ "turn": turn }))));
        self.apply(effects);
    }

    fn typed_language(&self) -> String {
        self.services.config.stt.language.only_or_auto().to_owned()
    }

    fn order(&self, run: Run) -> Result<Input, Failure> {
        self.services.executor(run.executor.as_deref())?;
        let source = match (run.text, run.audio) {
            (Some(text), None) if text.trim().is_empty() => {
                return Err(failure::bad_request("the text is empty; give a command"));
            }
            (Some(text), None) => Source::Text {
                text: text.trim().to_owned(),
                language: run
                    .language
                    .clone()
                    .unwrap_or_else(|| self.typed_language()),
            },
            (None, Some(path)) if path.is_absolute() => Source::File(path),
            (None, Some(_)) => {
                return Err(failure::bad_request("`audio` must be an absolute path"));
            }
            _ => return Err(failure::bad_request("give either `text` or `audio`")),
        };
        Ok(Input::Run(
            source,
            Options {
                mode: run.mode.unwrap_or_default(),
                executor: run.executor,
                dry_run: run.dry_run.unwrap_or(false),
                language: run.language,
                call: None,
            },
        ))
    }

    /// Teaching or forgetting is a turn, and the reply waits for its end.
    fn teach(&mut self, text: String, call: Call, responder: Responder) {
        let source = Source::Text {
            text,
            language: self.typed_language(),
        };
        let options = Options {
            call: Some(call),
            ..Options::default()
        };
        let (handled, effects) = self
            .machine
            .step(Instant::now(), Input::Run(source, options));
        match handled {
            Ok(Some(turn)) => {
                self.lessons.insert(turn, responder);
            }
            refused => responder.send(refused.map(|_| Value::Null)),
        }
        self.apply(effects);
    }

    /// Replies to the `teach` request that began this turn, if one did.
    pub(super) fn answer_lesson(&mut self, record: &TurnRecord) {
        let Some(responder) = self.lessons.remove(&record.turn) else {
            return;
        };
        let reply = match (&record.outcome.error, record.calls.last()) {
            (None, _) => Ok(json!({ "result": self.masker.text(&record.outcome.result) })),
            (Some(failure), Some(call)) if failure.code == ErrorCode::ToolError => {
                Err(failure::bad_request(self.masker.text(&call.output)))
            }
            (Some(failure), _) => Err(self.masker.failure(failure)),
        };
        responder.send(reply);
    }

    fn history(&self, turn: Option<TurnId>, limit: Option<usize>) -> Reply {
        let turns = self.jobs.history.list(turn, limit.unwrap_or(HISTORY_PAGE));
        if let Some(turn) = turn.filter(|_| turns.is_empty()) {
            return Err(failure::bad_request(format!(
                "turn {turn} is not in the history; see `sttctl history`"
            )));
        }
        Ok(json!({
            "enabled": self.services.config.history.enabled,
            "turns": turns,
            "attempts": self.builder.gate_memory.ledger.attempts(),
        }))
    }

    fn clear_history(&self) -> impl Future<Output = Reply> + use<> {
        let history = self.jobs.history.clone();
        let ledger = self.builder.gate_memory.ledger.clone();
        self.builder.recent.clear();
        async move {
            ledger.clear();
            let cleared = history.clear().await.and(ledger.flush().await);
            cleared.map(|()| Value::Null).map_err(|error| {
                Failure::new(
                    ErrorCode::Internal,
                    format!("cannot erase the history: {error}"),
                )
            })
        }
    }
}

/// Also brings it into lower case.
fn check_language(request: &mut Request) -> Result<(), Failure> {
    let (Request::Start(Start {
        language: Some(tag),
        ..
    })
    | Request::Toggle(Start {
        language: Some(tag),
        ..
    })
    | Request::Run(Run {
        language: Some(tag),
        ..
    })) = request
    else {
        return Ok(());
    };
    *tag = tag.trim().to_lowercase();
    recogniser::check_language(tag).map_err(failure::bad_request)
}

fn answer_later(responder: Responder, reply: impl Future<Output = Reply> + Send + 'static) {
    tokio::spawn(async move { responder.send(reply.await) });
}
