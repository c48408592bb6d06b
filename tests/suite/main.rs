//! The product, tested from outside: real programs on sockets, sound servers and buses of the
//! tests' own.
//! `scripts/test` installs what these tests need.

mod support;

mod ahead;
mod bar;
mod beside;
mod bus;
mod checkpoint;
mod cli;
mod confirmation;
mod conversation;
mod crates;
mod custom_executor;
mod desktop_tools;
mod dictation;
mod docs;
mod gate_property;
mod grammar_mode;
mod handsfree;
mod hearing;
mod history;
mod hotkey;
mod languages;
mod lifecycle;
mod llm_protocol;
mod mcp;
mod memory;
mod microphone;
mod model_pull;
mod notify;
mod other_servers;
mod plan;
mod portals;
mod real_llm;
mod real_ollama;
mod released;
mod remote_stt;
mod saved_files;
mod setup;
mod sound_faults;
mod speech;
mod state_faults;
mod switches;
mod timers;
mod tool_loop;
mod tray;
mod understanding;
mod undo;
mod user_tools;
mod windows;
mod workspace;
mod writing;
