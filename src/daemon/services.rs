//! All that is built from the config. A reload builds it anew; turns under way keep the old one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::config::{Config, ExecutorKind};
use crate::executor::{self, Executor};
use crate::protocol::{Failure, wire_name};
use crate::system::health::HealthBoard;
use crate::tools::gate::Gate;
use crate::turn::Limits;
use crate::{llm, stt, tools};

/// What building takes, other than the config itself.
#[derive(Clone)]
pub struct Builder {
    pub config_file: Option<PathBuf>,
    pub custom: Option<Arc<dyn Executor>>,
    pub memory: tools::Memory,
    pub own_llm: llm::Endpoint,
    pub health: HealthBoard,
}

pub struct Services {
    pub config: Config,
    pub gate: Arc<Gate>,
    pub llm: Arc<llm::Client>,
    /// Whether commands go to the LLM unless a request says otherwise.
    pub uses_llm: bool,
    executors: Vec<Arc<dyn Executor>>,
    default_executor: String,
}

impl Builder {
    /// Changes nothing, so a bad config leaves the old one in force.
    pub fn build(&self) -> Result<Arc<Services>, String> {
        let config = Config::load(self.config_file.as_deref())?;
        stt::Transcriber::check(&config.stt)?;
        let gate = Gate::new(&config, tools::registry(&config, &self.memory)?, &self.memory)?;
        let llm = Arc::new(llm::Client::new(config.llm.clone(), &self.own_llm, self.health.part("llm"))?);
        let built_in: [Arc<dyn Executor>; _] =
            [Arc::new(executor::Null), Arc::new(executor::llm::Llm(Arc::clone(&llm)))];
        Ok(Arc::new(Services {
            uses_llm: self.custom.is_none() && config.executor.kind != ExecutorKind::Null,
            default_executor: self
                .custom
                .as_ref()
                .map_or_else(|| wire_name(&config.executor.kind), |custom| custom.name().to_owned()),
            executors: self.custom.iter().cloned().chain(built_in).collect(),
            config,
            gate,
            llm,
        }))
    }
}

impl Services {
    pub fn executor(&self, name: Option<&str>) -> Result<Arc<dyn Executor>, Failure> {
        let name = name.unwrap_or(&self.default_executor);
        self.executors.iter().find(|executor| executor.name() == name).cloned().ok_or_else(|| {
            let known: Vec<_> = self.executors.iter().map(|executor| executor.name()).collect();
            Failure::bad_request(format!("there is no executor `{name}`; use one of: {}", known.join(", ")))
        })
    }

    pub fn limits(&self) -> Limits {
        Limits {
            recording: Duration::from_secs(self.config.audio.max_recording_secs),
            confirmation: Duration::from_secs(self.config.tools.confirm_timeout_secs),
        }
    }
}
