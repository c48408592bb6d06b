//! The daemon's client.

fn main() -> std::process::ExitCode {
    stt_assistant::sttctl_main()
}
