//! One adapter for each client: its payloads, replies, settings, transcripts and editing habits.

pub mod claude;
pub mod codex;
pub mod json;
pub mod sessions;
pub mod settings;
