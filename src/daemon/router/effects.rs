//! Carries out what the turn machine decides.

use serde_json::json;
use stt_protocol::{ErrorCode, Mode, State, TurnId, TurnRecord, unix_now};

use super::Router;
use crate::daemon::jobs::Take;
use crate::daemon::log::turn_span;
use crate::executor::dictation::{Aim, Recording};
use crate::hearing::recogniser::Briefed;
use crate::language::dictation::Names;
use crate::turn::{Effect, Options, Sound};

impl Router {
    pub(super) fn apply(&mut self, effects: Vec<Effect>) {
        self.turn_numbers.keep_ahead_of(self.machine.last_turn());
        let is_recording = self.machine.state() == State::Recording;
        self.builder.desk.set_recording(match is_recording {
            false => Recording::Off,
            true if self.machine.is_dictating_long() => Recording::LongDictation,
            true => Recording::WithKey,
        });
        self.ducker.set(if is_recording {
            self.services.config.audio.duck_percent
        } else {
            100
        });
        self.warmer.hold(self.machine.is_working());

        // A command's result and its spoken reply come after `Ended`, and still need its secrets.
        let ends_command = effects.iter().any(|effect| match effect {
            Effect::Ended(record) => {
                record.mode == Mode::Command && self.attempts.contains_key(&record.turn)
            }
            _ => false,
        });
        for effect in effects {
            self.carry_out(effect);
        }
        self.key_takes
            .retain(|job| self.jobs.running.contains_key(job));
        self.talk_key.set_held(!self.key_takes.is_empty());
        // A question carries its command on into the next turn.
        if ends_command && self.machine.question().is_none() {
            self.masker.end_command();
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Publish(turn, event) => self.publish(turn, event),
            Effect::Listen {
                job,
                turn,
                sound,
                take,
                expects_command,
                options,
            } => {
                let _turn = turn_span(turn).entered();
                let guide = self.services.guide.clone().filter(|_| expects_command);
                let take = |wake| Take {
                    turn,
                    number: take,
                    wake,
                    guide: guide.clone(),
                };
                if options.mode == Mode::Dictate && sound == Sound::Key {
                    self.take_aim(turn);
                }
                let recogniser = self.recogniser_for(turn, options);
                let services = &self.services;
                match sound {
                    Sound::File(path) => self.jobs.read(job, path, guide, recogniser),
                    Sound::Key => {
                        self.key_takes.push(job);
                        self.jobs.record(job, take(None), recogniser, services)
                    }
                    Sound::Voice(wake) => {
                        self.jobs
                            .record(job, take(Some(wake)), recogniser, services)
                    }
                }
            }
            Effect::Yield { job, yields } => self.jobs.set_yielding(job, yields),
            Effect::StopRecording(job) => self.jobs.stop_recording(job),
            Effect::Expect { text, language } => {
                self.warmer.expect(&self.services, &text, &language)
            }
            Effect::Execute(work) => {
                let _turn = turn_span(work.turn).entered();
                let aim = self.aims.get(&work.turn).cloned();
                self.attempts
                    .insert(work.turn, self.jobs.execute(work, aim, &self.services));
            }
            Effect::Decide { call, verdict } => {
                if let Some(gate) = self.approvals.remove(&call) {
                    let _ = gate.send(verdict);
                }
            }
            Effect::Say { job, text, last } => self.say(job, &text, last),
            Effect::AskAloud { job, call } => self.ask_aloud(job, call),
            Effect::SayFailure { job, failure } => self.say_failure(job, &failure),
            Effect::Abort(job) => self.jobs.abort(job),
            Effect::Ended(record) => self.ended(*record),
        }
    }

    /// All pieces of a long dictation are meant for the window that it began in.
    fn take_aim(&mut self, turn: TurnId) {
        let latest = self.aims.values().next_back();
        let inherited = latest.filter(|_| self.machine.continues_dictation(turn));
        let aim = inherited.cloned().unwrap_or_else(|| Aim::take(turn));
        self.aims.insert(turn, aim);
    }

    fn recogniser_for(&self, turn: TurnId, options: Options) -> Briefed {
        let desk = self.builder.desk.clone();
        let settings = &self.services.config.dictation;
        let names = match (settings.spoken_punctuation, settings.commands) {
            (true, _) => Some(Names::Marks),
            (false, commands) => commands.then_some(Names::Commands),
        };
        let aim = self.aims.get(&turn).filter(|_| settings.join).cloned();
        Briefed {
            recogniser: self.services.recogniser.clone(),
            names: names.filter(|_| options.mode == Mode::Dictate),
            language: options.language,
            lead_in: Box::new(move || {
                aim.as_ref()
                    .map(|aim| desk.lead_in(aim))
                    .unwrap_or_default()
            }),
        }
    }

    fn remember_as_last(&mut self, record: &TurnRecord) {
        let Some(heard) = &record.heard else { return };
        let outcome = &record.outcome;
        // Without text of its own, a failure's result is its message.
        let has_text = outcome
            .error
            .as_ref()
            .is_none_or(|failure| failure.message != outcome.result);
        let text = match record.mode {
            Mode::Dictate if has_text && outcome.result.trim().is_empty() => return,
            Mode::Dictate if has_text => &outcome.result,
            Mode::Dictate if outcome.error_code() == Some(ErrorCode::BadRequest) => return,
            _ => heard,
        };
        let mut dictation = self.last["dictation"].take();
        if record.mode == Mode::Dictate {
            let first_turn = self.aims.get(&record.turn).map(|aim| aim.first_turn);
            let goes_on = first_turn.is_some() && dictation["turn"].as_u64() >= first_turn;
            let whole = match dictation["text"].as_str().filter(|_| goes_on) {
                Some(earlier) => format!("{earlier} {text}"),
                None => text.clone(),
            };
            dictation = json!({ "text": whole, "turn": record.turn });
        }
        self.last = json!({ "text": text, "turn": record.turn, "mode": record.mode, "dictation": dictation });
    }

    fn ended(&mut self, mut record: TurnRecord) {
        record.ts = unix_now();
        for call in &record.calls {
            self.approvals.remove(&call.announced.call);
        }
        // Nobody said the words of a `teach` request.
        if !self.lessons.contains_key(&record.turn) {
            self.remember_as_last(&record);
        }
        self.aims.remove(&record.turn);
        self.store(&record);
        self.answer_lesson(&record);
        // The next prompt retells this turn in other words than the model used, and may leave out
        // an older turn. The server's cached prompt is therefore out of date.
        if record.outcome.route == "llm"
            && !record.outcome.dry_run
            && self.services.config.llm.memory_turns > 0
        {
            self.warmer.refresh(&self.services);
        }
    }
}
