//! One adapter for each client: its payloads, replies, settings, transcripts and editing habits.

pub mod claude;
pub mod json;
