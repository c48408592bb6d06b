//! The command line. Its names are released: add, never rename or remove.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use stt_common::config::KeyBackend;
use stt_common::models::engine::Backend;
use stt_protocol::{Mode, Switch, TurnId, Until};

/// Controls the voice assistant's daemon
#[derive(Parser)]
#[command(
    name = "sttctl",
    version,
    after_help = "Exit status: 0 done, 1 the turn or request failed, 2 usage, 3 no daemon."
)]
pub struct Arguments {
    /// The daemon's socket [default: $STT_SOCKET, else $XDG_RUNTIME_DIR/stt-assistant/daemon.sock]
    #[arg(long, global = true, value_name = "PATH")]
    pub socket: Option<PathBuf>,
    /// Print JSON, not text for people
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start recording
    Start(Start),
    /// Stop recording, and act on what was said
    Stop {
        /// Wait for the result, and print it
        #[arg(long)]
        wait: bool,
    },
    /// Start recording, or stop if it has started
    Toggle(Start),
    /// Drop the current turn and those that wait
    Cancel {
        /// Only this turn
        #[arg(long)]
        turn: Option<TurnId>,
    },
    /// Show the state, the health of each part, the timers and any open question
    Status,
    /// Print events as they happen, one JSON object a line
    Subscribe {
        /// Only these events, separated by commas; `level` is sent only when named
        #[arg(long, value_delimiter = ',', value_name = "NAMES")]
        events: Option<Vec<String>>,
        /// Wait for the daemon, and outlast its restarts
        #[arg(long)]
        reconnect: bool,
    },
    /// Run a typed or recorded command, and print its result
    Run(Run),
    /// Print the text of audio files: WAV, FLAC, MP3, Ogg or M4A
    Transcribe {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Press Enter to talk, or type a command
    Console,
    /// Let the waiting call run
    Approve {
        /// Only if this is the call that waits
        call: Option<String>,
        /// Also let this tool run without asking until the daemon restarts
        #[arg(long)]
        session: bool,
    },
    /// Refuse the waiting call
    Deny {
        /// Only if this is the call that waits
        call: Option<String>,
    },
    /// Show all of the waiting call, and ask whether to run it
    Review {
        /// Only if this is the call that waits
        call: Option<String>,
    },
    /// List the tools, and why any is unavailable
    Tools,
    /// List what can be said, or teach or forget a phrase
    Phrases(Phrases),
    /// List recent turns, show one, or erase them
    History(History),
    /// Switch hands-free listening, or show whether it is on
    Listen { action: Option<Switch> },
    /// Read the config again
    Reload,
    /// Print the last text that was heard or dictated
    Last {
        /// The last dictation, also if commands came after it
        #[arg(long)]
        dictation: bool,
    },
    /// Feed a status bar
    Bar { format: super::bar::Format },
    /// Show the state, the timers and a menu in the system tray
    Tray,
    /// Show turns, questions and timers as desktop notifications
    Notify,
    /// Listen for the talk, dictation and cancel keys
    Hotkey {
        /// [default: hotkey.backend]
        #[arg(long, value_enum)]
        backend: Option<KeyBackend>,
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Get the engine and the models, and install the config and the user services
    Setup(Setup),
    /// Check each part, and say how to fix what fails
    Doctor {
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Get, list and remove models
    #[command(subcommand)]
    Model(Model),
    /// Get the program that runs language models
    #[command(subcommand)]
    Engine(Engine),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

#[derive(Args)]
pub struct Start {
    #[arg(long, value_enum)]
    pub mode: Option<Mode>,
    #[arg(long, value_enum)]
    pub until: Option<Until>,
    /// The language that is spoken, such as `de` [default: stt.language]
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    /// Wait for the result, and print it
    #[arg(long)]
    pub wait: bool,
}

#[derive(Args)]
pub struct Setup {
    /// Only say what would be done
    #[arg(long)]
    pub dry_run: bool,
    /// Stop and remove the services; the config, models and state stay
    #[arg(long)]
    pub uninstall: bool,
    /// Get no language model
    #[arg(long)]
    pub no_llm: bool,
    /// Use the llama-server or Ollama that runs on this machine, without asking
    #[arg(long, conflicts_with = "no_llm")]
    pub use_running: bool,
}

#[derive(Args)]
pub struct Run {
    /// The command
    #[arg(required_unless_present = "audio", conflicts_with = "audio")]
    pub text: Vec<String>,
    /// Take the command from an audio file
    #[arg(long, value_name = "FILE")]
    pub audio: Option<PathBuf>,
    #[arg(long, value_enum)]
    pub mode: Option<Mode>,
    /// Use this executor, not the configured one
    #[arg(long, value_name = "NAME")]
    pub executor: Option<String>,
    /// The language that is spoken, such as `de` [default: stt.language]
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    /// Announce the calls, but run none
    #[arg(long)]
    pub dry_run: bool,
    /// Print each of the turn's events as JSON
    #[arg(long)]
    pub events: bool,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct History {
    /// Show this turn in full
    pub turn: Option<TurnId>,
    /// How many turns to list
    #[arg(long, short = 'n', value_name = "COUNT")]
    pub limit: Option<usize>,
    /// List the ledger of tool attempts
    #[arg(long)]
    pub attempts: bool,
    #[command(subcommand)]
    pub action: Option<HistoryAction>,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Phrases {
    /// This language's phrases [default: those of stt.language; with --json, all]
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    /// Show the templates, not the examples
    #[arg(long)]
    pub templates: bool,
    #[command(subcommand)]
    pub action: Option<PhrasesAction>,
}

#[derive(Subcommand)]
pub enum PhrasesAction {
    /// Save the last turn's calls as an instant phrase
    Teach {
        /// What to say from now on
        #[arg(required = true)]
        name: Vec<String>,
    },
    /// Remove a phrase that was taught
    Forget {
        /// The words that it was taught under
        #[arg(required = true)]
        name: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum HistoryAction {
    /// Erase the history, its audio and the ledger
    Clear,
}

#[derive(Subcommand)]
pub enum Model {
    /// Download a model, converting it if needed
    Pull {
        /// A whisper size, an LLM's name, or a Hugging Face OWNER/REPO[/FILE] [default: stt.model]
        name: Option<String>,
        /// Get it again even if it is installed
        #[arg(long)]
        force: bool,
    },
    /// List the installed models
    List,
    /// Delete an installed model
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum Engine {
    /// Install llama.cpp's own release, unless the llama-server on PATH is tuned already
    Pull {
        /// Install this build, whatever is there [default: vulkan where there is a GPU, else cpu]
        #[arg(long, value_enum)]
        backend: Option<Backend>,
    },
}
