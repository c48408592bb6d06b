//! The microphone, the output device and named players, on real sound servers.
