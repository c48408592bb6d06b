//! What comes before every executor: the answer to an open question, the phrases, "never mind" and
//! "again", and then a guess.

mod guessing;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use stt_common::system::lock;
use stt_protocol::{ErrorCode, Failure, Match};

use super::embedder::Embedder;
use super::phrases::{Matched, Phrasebook, Reading, Remark, Retry};
use super::recent::Recent;
use super::{Context, Executor};
use crate::call::Call;
use crate::gate::Caller;
use crate::gate::registry::Registry;
use crate::language::dictation::is_start;
use crate::language::replies::say;
use crate::language::{is_stop, yes_or_no};
use crate::tools::timers::{Timers, silencing_call};
use crate::turn::{MissingValue, Offer, Subject};

/// After this long, "again" would more likely surprise than help.
const REPEAT_WITHIN_SECS: f64 = 600.0;

pub struct Conversation {
    pub book: Arc<Phrasebook>,
    /// Without them it only takes answers, and "never mind" to a question.
    pub uses_phrases: bool,
    pub recent: Recent,
    pub embedder: Embedder,
    pub timers: Timers,
    pub executor: Arc<dyn Executor>,
    /// The words whose guess the user last turned down.
    pub declined: Mutex<Option<String>>,
}

enum Meaning {
    /// The user's own words name these calls, which may still lack values.
    Calls(Matched, Option<Match>),
    /// They may name these calls.
    Offer(Offer),
    Repeat(Vec<(Call, Caller)>),
    NothingToRepeat,
    AskAgain(MissingValue, Option<Retry>),
    Dismissal,
    Dictation,
}

#[async_trait]
impl Executor for Conversation {
    fn name(&self) -> &str {
        self.executor.name()
    }

    async fn execute(&self, text: &str, context: &Context) -> Result<String, Failure> {
        let meaning = match self.understand(text, context) {
            Some(meaning) => Some(meaning),
            None => self.guess(text, context).await,
        };
        let Some(meaning) = meaning else {
            return self.hand_over(text, context).await;
        };
        context.route("phrase").await;
        match meaning {
            Meaning::Calls(matched, how) => {
                if let Some(how) = how {
                    context.matched(how).await;
                }
                self.run_or_ask(matched, context).await
            }
            Meaning::Offer(offer) => Err(self.offer(offer, context).await),
            Meaning::Repeat(calls) => repeat(calls, context).await,
            Meaning::NothingToRepeat => Err(Failure::new(
                ErrorCode::BadRequest,
                say!(context.calls.replies(), "repeat-nothing"),
            )),
            Meaning::AskAgain(missing, retry) => Err(self.ask_for(missing, retry, context)),
            Meaning::Dismissal => Ok(String::new()),
            Meaning::Dictation => context.start_dictation().await,
        }
    }
}

impl Conversation {
    /// `None` leaves the text to a guess, and then to the executor.
    fn understand(&self, text: &str, context: &Context) -> Option<Meaning> {
        let remarks = || self.book.remarks(text, &context.calls.gate.registry);
        let Some(question) = &context.open_question else {
            return self
                .as_silencing(text, context)
                .or_else(|| self.as_phrase(text, context))
                .or_else(|| self.as_remark(text, &remarks(), context));
        };
        let remarks = remarks();
        if remarks.contains(&Remark::NeverMind) {
            return Some(Meaning::Dismissal);
        }
        match &question.subject {
            Subject::Value(missing) => self.as_answer(text, missing, &remarks, context),
            Subject::Offer(offer) => self.as_verdict(text, offer, &remarks, context),
            Subject::ExecutorsOwn if is_stop(text) => Some(Meaning::Dismissal),
            // Even "again" may be the answer to an executor's question.
            Subject::ExecutorsOwn => self.as_phrase(text, context),
        }
    }

    /// A value is tried first, since "stop" may be one of the choices. Free text is tried last,
    /// since any words would do for that.
    fn as_answer(
        &self,
        text: &str,
        missing: &MissingValue,
        remarks: &[Remark],
        context: &Context,
    ) -> Option<Meaning> {
        if remarks.contains(&Remark::Pardon) {
            return Some(Meaning::AskAgain(missing.clone(), None));
        }
        let free_text = match self
            .book
            .read_answer(text, missing, &context.calls.gate.registry)
        {
            Some(Reading::Value(call)) => return Some(answered(missing, call)),
            Some(Reading::Unusable(retry)) => {
                return Some(Meaning::AskAgain(missing.clone(), Some(retry)));
            }
            Some(Reading::FreeText(call)) => Some(call),
            None => None,
        };
        if is_stop(text) || is_bare_no(text) {
            return Some(Meaning::Dismissal);
        }
        let command = self
            .as_phrase(text, context)
            .or_else(|| self.as_remark(text, remarks, context));
        match command {
            Some(Meaning::Calls(matched, _)) if calls_off(&matched.calls, &missing.call) => {
                Some(Meaning::Dismissal)
            }
            Some(meaning) => Some(meaning),
            None if remarks.contains(&Remark::BacksOut) => Some(Meaning::Dismissal),
            None if remarks.is_empty() => free_text.map(|call| answered(missing, call)),
            None => None,
        }
    }

    /// While a timer rings, "stop" means that.
    fn as_silencing(&self, text: &str, context: &Context) -> Option<Meaning> {
        let is_meant = self.uses_phrases && is_stop(text);
        let matched = Matched {
            calls: vec![is_meant.then(|| silencing_call(&self.timers))??],
            language: context.language().to_owned(),
        };
        Some(Meaning::Calls(matched, Some(Match::EXACT)))
    }

    fn as_phrase(&self, text: &str, context: &Context) -> Option<Meaning> {
        if !self.uses_phrases {
            return None;
        }
        let registry = &context.calls.gate.registry;
        self.book
            .find(text, context.language(), registry)
            .map(|matched| Meaning::Calls(matched, Some(Match::EXACT)))
            .or_else(|| is_start(text).then_some(Meaning::Dictation))
    }

    fn as_remark(&self, text: &str, remarks: &[Remark], context: &Context) -> Option<Meaning> {
        let registry = &context.calls.gate.registry;
        if !self.uses_phrases {
            None
        } else if remarks.contains(&Remark::NeverMind) || is_stop(text) {
            Some(Meaning::Dismissal)
        } else if remarks.contains(&Remark::Again) {
            self.again(|_| true)
        } else if remarks.contains(&Remark::More) {
            self.again(|call| is_stepwise(call, registry))
        } else {
            None
        }
    }

    /// `None` if the last turn was only words, or made a call that `may_repeat` refuses.
    fn again(&self, may_repeat: impl Fn(&Call) -> bool) -> Option<Meaning> {
        let Some(calls) = self.recent.last_calls(REPEAT_WITHIN_SECS) else {
            return Some(Meaning::NothingToRepeat);
        };
        let is_repeatable = !calls.is_empty() && calls.iter().all(|(call, _)| may_repeat(call));
        is_repeatable.then_some(Meaning::Repeat(calls))
    }

    async fn hand_over(&self, text: &str, context: &Context) -> Result<String, Failure> {
        let returned = self.executor.execute(text, context).await;
        let unfilled = lock(&context.unfilled).take();
        let missing = unfilled.and_then(|call| {
            let parameter = Phrasebook::missing_parameter(&call, &context.calls.gate.registry)?;
            Some(MissingValue {
                parameter,
                call,
                later_calls: Vec::new(),
                language: context.language().to_owned(),
            })
        });
        missing.map_or(
            returned,
            |missing| Err(self.ask_for(missing, None, context)),
        )
    }

    /// Runs the calls one at a time, since they were said in an order, up to the first that lacks a
    /// value.
    async fn run_or_ask(
        &self,
        Matched { calls, language }: Matched,
        context: &Context,
    ) -> Result<String, Failure> {
        context.calls.reply_with(self.book.replies(&language));
        let mut said = Vec::new();
        let mut calls = calls.into_iter();
        while let Some(call) = calls.next() {
            if let Some(parameter) =
                Phrasebook::missing_parameter(&call, &context.calls.gate.registry)
            {
                let missing = MissingValue {
                    parameter,
                    call,
                    later_calls: calls.collect(),
                    language,
                };
                return Err(self.ask_for(missing, None, context));
            }
            let answers = context.calls.call_all(vec![call], Caller::Phrase).await?;
            said.extend(answers.into_iter().map(|answer| answer.output));
        }
        Ok(said.join(" "))
    }

    fn ask_for(&self, missing: MissingValue, retry: Option<Retry>, context: &Context) -> Failure {
        context
            .calls
            .reply_with(self.book.replies(&missing.language));
        let question = self
            .book
            .question(&missing, retry, &context.calls.gate.registry);
        *lock(&context.subject) = Subject::Value(missing);
        context.ask(question)
    }
}

fn answered(missing: &MissingValue, filled: Call) -> Meaning {
    let mut calls = vec![filled];
    calls.extend(missing.later_calls.iter().cloned());
    let language = missing.language.clone();
    Meaning::Calls(Matched { calls, language }, None)
}

/// "Cancel the timer" after "For how long?" means the one that is being set, and no running one.
fn calls_off(calls: &[Call], unfinished: &Call) -> bool {
    let [call] = calls else { return false };
    let is_its_family = call
        .tool
        .strip_suffix("cancel")
        .is_some_and(|family| family.ends_with('_') && unfinished.tool.starts_with(family));
    is_its_family && call.args == serde_json::json!({})
}

fn is_bare_no(text: &str) -> bool {
    text.split_whitespace().count() == 1 && yes_or_no(text) == Some(false)
}

fn is_stepwise(call: &Call, registry: &Registry) -> bool {
    registry
        .get(&call.tool)
        .is_some_and(|entry| entry.tool.is_stepwise)
}

async fn repeat(calls: Vec<(Call, Caller)>, context: &Context) -> Result<String, Failure> {
    let mut said = Vec::new();
    for (call, caller) in calls {
        let answer = context.calls.call_all(vec![call], caller).await?.remove(0);
        said.push(answer.output);
        if !answer.ok {
            break;
        }
    }
    Ok(said.join(" "))
}
