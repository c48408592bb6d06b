//! The daemon: it holds the microphone, the models and all state.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use stt_assistant::Daemon;

/// The voice assistant's daemon. Talk to it with sttctl.
#[derive(Parser)]
#[command(name = "stt-daemon", version)]
struct Arguments {
    /// The socket [default: $STT_SOCKET, else $XDG_RUNTIME_DIR/stt-assistant/daemon.sock]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// The config file [default: $XDG_CONFIG_HOME/stt-assistant/config.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the CPU features that whisper was built to use, and exit
    #[arg(long)]
    cpu_features: bool,
    /// Print the device that whisper would run on, and exit
    #[arg(long)]
    device: bool,
    /// Print the manual page, and exit
    #[arg(long, hide = true)]
    man: bool,
    /// How much to log: error, warn, info or debug
    #[arg(long, env = "STT_LOG", default_value = "info", value_name = "LEVEL")]
    log: tracing::Level,
}

fn main() -> ExitCode {
    use tracing_subscriber::filter::Targets;
    use tracing_subscriber::prelude::*;

    let arguments = Arguments::parse();
    if arguments.man {
        return exit(clap_mangen::Man::new(Arguments::command()).render(&mut std::io::stdout()));
    }
    if arguments.cpu_features {
        return print(stt_assistant::cpu_features());
    }
    if arguments.device {
        return print(stt_assistant::whisper_device());
    }
    let filter = Targets::new()
        .with_target("stt_assistant", arguments.log)
        .with_target("stt_common", arguments.log)
        .with_target("whisper_rs", tracing::Level::ERROR);
    let output = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry()
        .with(output)
        .with(filter)
        .init();

    let mut daemon = Daemon::new();
    if let Some(socket) = arguments.socket {
        daemon = daemon.socket(socket);
    }
    if let Some(config) = arguments.config {
        daemon = daemon.config(config);
    }
    exit(daemon.run())
}

fn print(answer: Result<impl std::fmt::Display, String>) -> ExitCode {
    exit(
        answer.and_then(|text| {
            writeln!(std::io::stdout(), "{text}").map_err(|error| error.to_string())
        }),
    )
}

fn exit(outcome: Result<(), impl std::fmt::Display>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(std::io::stderr(), "stt-daemon: {error}");
    ExitCode::FAILURE
}
