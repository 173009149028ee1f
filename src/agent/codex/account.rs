//! The prompts and the shell commands in one of Codex's transcripts.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::settings;
use crate::agent::json::Object;
use crate::agent::sessions::{self, Prompt};

/// As in `YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.
pub const DEPTH: usize = 4;

pub fn folder() -> Option<PathBuf> {
    Some(settings::home().ok()?.join("sessions"))
}

pub fn prompts(transcript: &Path) -> Vec<Prompt> {
    let prompt = |line: String| {
        let record = sessions::record(&line);
        let event = record.object("payload");
        let parts: Vec<Object<'_>> = event.object("item").get("content")?;
        let text = parts.iter().find_map(|part| part.text("text"))?.into_owned();
        Some(Prompt { turn: event.get("turn_id")?, at: record.get("timestamp")?, text })
    };
    sessions::lines(transcript).filter(|line| line.contains("\"UserMessage\"")).filter_map(prompt).collect()
}

pub fn commands(transcript: &Path) -> HashMap<String, String> {
    let command = |line: String| {
        let item = sessions::record(&line).object("payload").object("item");
        // The shell and its options come first.
        let mut words: Vec<String> = item.get("command")?;
        Some((item.get("id")?, words.pop()?))
    };
    sessions::lines(transcript).filter(|line| line.contains("\"CommandExecution\"")).filter_map(command).collect()
}
