//! Opens the stored state and starts the parts, before the router begins to run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use stt_common::config::paths;
use stt_common::desktop::ducking::Ducker;
use stt_common::desktop::volume::microphone::{MuteSwitch, TalkKey};
use stt_common::llm;
use stt_common::system::files;
use stt_common::system::health::HealthBoard;
use stt_common::system::state_folder::StateFolder;
use stt_protocol::Health;
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;

use super::{Router, reload};
use crate::audio::microphone::Microphone;
use crate::audio::own_voice::OwnVoice;
use crate::daemon::INBOX;
use crate::daemon::bus::Bus;
use crate::daemon::handsfree::Handsfree;
use crate::daemon::history::History;
use crate::daemon::jobs::Jobs;
use crate::daemon::message::Message;
use crate::daemon::missed_timers::MissedTimers;
use crate::daemon::services::Builder;
use crate::daemon::turn_numbers::TurnNumbers;
use crate::daemon::warmer::Warmer;
use crate::executor::Executor;
use crate::executor::dictation::Desk;
use crate::executor::embedder::Embedder;
use crate::executor::phrases::ShippedGrammars;
use crate::executor::recent::Recent;
use crate::hearing::recogniser::Whisper;
use crate::masking::Masker;
use crate::tools::timers::Timers;
use crate::turn::Machine;
use crate::{gate, tools};

impl Router {
    pub fn new(
        config_file: Option<PathBuf>,
        custom: Option<Arc<dyn Executor>>,
        socket: &Path,
        messages: mpsc::Sender<Message>,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let board = HealthBoard::default();
        let state_folder = StateFolder::new(&paths::state_folder(), board.part("storage"))
            .with_spares_in(&stt_protocol::runtime_folder());
        files::remove_unfinished(state_folder.path());
        let (whisper, whisper_thread) = Whisper::spawn(board.part("stt"))?;
        let (timer_sender, timer_events) = mpsc::channel(INBOX);
        let timers = Timers::open(&state_folder, timer_sender)?;
        let history = History::open(&state_folder);
        let gate_memory = gate::Memory::open(&state_folder);
        let mute_switch = MuteSwitch::open(&state_folder);

        let own_llm = llm::Server::new(&socket.with_added_extension("llm"), board.part("llm"));
        let builder = Builder {
            config_file,
            custom,
            tool_memory: tools::Memory::new(timers, gate_memory.trail.clone(), mute_switch.clone()),
            gate_memory,
            recent: Recent::default(),
            desk: Desk::default(),
            shipped_grammars: ShippedGrammars::default(),
            whisper,
            embedder: Embedder::new(
                board.part("meaning"),
                paths::cache_folder().join("embeddings.safetensors"),
            ),
            own_llm: own_llm.endpoint(),
            health: board.clone(),
        };
        let services = builder.build()?;
        let reloads = reload::spawn(builder.clone(), messages.clone())?;

        let signals = messages.clone();
        let forward_signal = move |signal| {
            let _ = signals.blocking_send(Message::Microphone(signal));
        };
        let microphone = Microphone::spawn(
            services.config.audio.clone(),
            board.part("microphone"),
            forward_signal,
        )?;
        let (turn_numbers, last_turn) = TurnNumbers::open(&state_folder, history.last_turn());
        let (report_sender, reports) = mpsc::channel(INBOX);
        let mut router = Self {
            machine: Machine::new(services.turn_settings(), last_turn, Instant::now()),
            turn_numbers,
            missed_timers: MissedTimers::default(),
            masker: Masker::new(services.secrets.clone()),
            bus: Bus::default(),
            jobs: Jobs {
                microphone,
                own_voice: OwnVoice::default(),
                history,
                messages,
                reports: report_sender,
                running: HashMap::new(),
                tasks: TaskTracker::new(),
                replies: Default::default(),
            },
            services,
            builder,
            own_llm,
            warmer: Warmer::spawn(),
            handsfree: Handsfree::new(board.part("speech")),
            ducker: Ducker::spawn(&state_folder, board.part("ducking")),
            talk_key: TalkKey::spawn(mute_switch, board.part("muting")),
            key_takes: Vec::new(),
            approvals: HashMap::new(),
            attempts: HashMap::new(),
            lessons: HashMap::new(),
            health: Health::new(),
            question: None,
            microphone_open: false,
            aims: Default::default(),
            last: json!({ "text": null, "dictation": null }),
            reports,
            timer_events,
            whisper_thread,
            reloads,
        };
        router.connect();
        router.listen(router.services.config.handsfree.enabled);
        Ok(router)
    }
}
