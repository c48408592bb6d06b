//! All that is built from the config. A reload builds it anew; turns under way keep the old one.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use stt_common::config::{Config, ExecutorKind, base_language, paths};
use stt_common::llm;
use stt_common::system::health::HealthBoard;
use stt_common::system::process;
use stt_protocol::{Failure, wire_name};

use super::guide::PhraseGuide;
use crate::executor::conversation::Conversation;
use crate::executor::dictation::{Desk, Dictation, Rewriter};
use crate::executor::embedder::Embedder;
use crate::executor::llm::Llm;
use crate::executor::llm::checkpoint::Reviewer;
use crate::executor::phrases::{Built, Phrasebook, ShippedGrammars, Teacher, help};
use crate::executor::plan::Plan;
use crate::executor::recent::Recent;
use crate::executor::{Executor, Null};
use crate::gate::registry::Registry;
use crate::gate::{self, Gate};
use crate::hearing::recogniser::{self, Recogniser, Whisper};
use crate::hearing::{Guide, wake};
use crate::masking::Redactor;
use crate::{failure, speech, tools, turn};

/// What building takes, other than the config itself. All of it outlives a reload.
#[derive(Clone)]
pub struct Builder {
    pub config_file: Option<PathBuf>,
    pub custom: Option<Arc<dyn Executor>>,
    pub gate_memory: gate::Memory,
    pub tool_memory: tools::Memory,
    pub recent: Recent,
    pub desk: Desk,
    pub shipped_grammars: ShippedGrammars,
    pub whisper: Whisper,
    pub embedder: Embedder,
    pub own_llm: llm::Endpoint,
    pub health: HealthBoard,
}

pub struct Services {
    pub config: Config,
    pub secrets: Redactor,
    pub recogniser: Arc<dyn Recogniser>,
    pub gate: Arc<Gate>,
    pub llm: Arc<llm::Client>,
    /// How to start the daemon's own llama-server, if one is needed.
    pub own_llm: Option<Result<llm::Launch, llm::LaunchError>>,
    pub phrases: Arc<Phrasebook>,
    /// What steers whisper towards the phrases, if they are in use.
    pub guide: Option<Arc<dyn Guide>>,
    /// Why the taught phrases are not in force, if they are not.
    pub taught_fault: Option<String>,
    pub dictation: Dictation,
    pub voice: Result<Arc<speech::Engine>, String>,
    /// Whether anything goes to the LLM without a request saying so.
    pub uses_llm: bool,
    /// The `llm` executor, if commands go to it.
    pub kept_warm: Option<Arc<Llm>>,
    executors: Vec<Arc<dyn Executor>>,
    default_executor: String,
}

impl Builder {
    /// Reads all the files that a config needs. It changes nothing, so a bad config leaves the old
    /// one in force.
    pub fn build(&self) -> Result<Arc<Services>, String> {
        self.build_services()
            .map_err(|cause| stt_common::config::locate(self.config_file.as_deref(), cause))
    }

    fn build_services(&self) -> Result<Arc<Services>, String> {
        let config = Config::load(self.config_file.as_deref())?;
        // Even if the rest of the config is refused, it has named these as keys.
        process::withhold(config.key_variables());
        let recogniser = recogniser::choose(&config.stt, &self.whisper, self.health.part("stt"))?;

        let llm = Arc::new(llm::Client::new(
            config.llm.clone(),
            Some(&self.own_llm),
            self.health.part("llm"),
        )?);
        let default_kind = Some(config.executor.kind).filter(|_| self.custom.is_none());
        let uses_llm = config.dictation.cleanup
            || matches!(default_kind, Some(ExecutorKind::Llm | ExecutorKind::Plan));

        let built = Built::default();
        let teacher = Teacher::new(&paths::state_folder(), self.recent.clone(), built.clone());
        let writer = (uses_llm || config.llm.url.is_some()).then(|| Arc::clone(&llm));
        let mut of_executors = vec![
            help::tool(&built),
            Rewriter::tool(&config, writer, self.desk.clone()),
        ];
        of_executors.extend(teacher.tools());
        let tools = tools::all(&config, &self.tool_memory, of_executors)?;
        let phrase_folder = self
            .config_file
            .clone()
            .unwrap_or_else(paths::config_file)
            .with_file_name("phrases");
        let phrases = Arc::new(Phrasebook::new(
            &config,
            &phrase_folder,
            &tools,
            self.tool_memory.apps.clone(),
            &self.shipped_grammars,
        )?);
        let taught_fault = teacher.load_into(&phrases).err();
        let registry = Registry::new(tools, self.tool_memory.remote.clone())?;
        let gate = Gate::new(&config.tools, registry, &self.gate_memory)?;
        built.set(&phrases, &gate);

        let tool_caller = Arc::new(Llm::new(
            Arc::clone(&llm),
            self.recent.clone(),
            self.embedder.clone(),
            self.reviewer(&config)?,
        ));
        let planner = Plan {
            client: Arc::clone(&llm),
            embedder: self.embedder.clone(),
            max_steps: config.plan.max_steps,
        };
        let built_in: [Arc<dyn Executor>; _] =
            [Arc::new(Null), tool_caller.clone(), Arc::new(planner)];
        let in_conversation = |executor| -> Arc<dyn Executor> {
            Arc::new(Conversation {
                book: Arc::clone(&phrases),
                uses_phrases: config.executor.phrases,
                recent: self.recent.clone(),
                embedder: self.embedder.clone(),
                executor,
                timers: self.tool_memory.timers.clone(),
                declined: Mutex::default(),
            })
        };
        let executors = self
            .custom
            .iter()
            .cloned()
            .chain(built_in)
            .map(in_conversation)
            .collect();
        let default_executor = match &self.custom {
            Some(custom) => custom.name().to_owned(),
            None => wire_name(&config.executor.kind),
        };
        let dictation = Dictation::new(
            &config.dictation,
            Arc::clone(&llm),
            self.desk.clone(),
            self.health.part("typing"),
        )?;

        let guide: Arc<dyn Guide> = Arc::new(PhraseGuide {
            book: Arc::clone(&phrases),
            gate: Arc::clone(&gate),
            timers: self.tool_memory.timers.clone(),
        });

        Ok(Arc::new(Services {
            guide: config.executor.phrases.then_some(guide),
            secrets: Redactor::new(&config),
            recogniser,
            gate,
            llm,
            own_llm: (uses_llm && config.llm.url.is_none()).then(|| llm::Launch::new(&config.llm)),
            phrases,
            taught_fault,
            dictation,
            voice: speech::Engine::find(&config.speech, config.stt.language.first()).map(Arc::new),
            uses_llm,
            kept_warm: Some(tool_caller)
                .filter(|_| default_kind == Some(ExecutorKind::Llm) && config.llm.keep_warm),
            executors,
            default_executor,
            config,
        }))
    }

    fn reviewer(&self, config: &Config) -> Result<Reviewer, String> {
        // A failed review is no fault of the main server, so its health goes nowhere.
        let health = HealthBoard::default().part("checkpoint");
        let client = llm::Client::new(
            config.checkpoint.reviewer(&config.llm),
            Some(&self.own_llm),
            health,
        )?;
        Ok(Reviewer {
            client: Arc::new(client),
            every_calls: config.checkpoint.every_calls,
        })
    }
}

impl Services {
    pub fn executor(&self, name: Option<&str>) -> Result<Arc<dyn Executor>, Failure> {
        let name = name.unwrap_or(&self.default_executor);
        self.executors
            .iter()
            .find(|executor| executor.name() == name)
            .cloned()
            .ok_or_else(|| {
                let known: Vec<_> = self
                    .executors
                    .iter()
                    .map(|executor| executor.name())
                    .collect();
                failure::bad_request(format!(
                    "there is no executor `{name}`; use one of: {}",
                    known.join(", ")
                ))
            })
    }

    /// Replies fall back to English for a language that has none, and an LLM's words do not. So the
    /// voice of such a language stays.
    pub fn voice_for(&self, language: &str) -> Result<Arc<speech::Engine>, String> {
        let configured = base_language(self.config.stt.language.first());
        let is_other = self.phrases.replies(configured).language() != language;
        let voice = self.voice.clone()?;
        Ok(voice
            .in_language(language)
            .filter(|_| is_other)
            .map_or(voice, Arc::new))
    }

    pub fn wake_phrase(&self) -> wake::Phrase {
        wake::Phrase::new(&self.config.handsfree.wake_phrase)
    }

    pub fn turn_settings(&self) -> turn::Settings {
        turn::Settings {
            follow_up: Duration::from_secs(self.config.handsfree.follow_up_secs),
            silence: Duration::from_secs(self.config.dictation.silence_secs),
            speaks: self.config.speech.enabled,
            recording: Duration::from_secs(self.config.audio.max_recording_secs),
            confirmation: Duration::from_secs(self.config.tools.confirm_timeout_secs),
        }
    }
}
