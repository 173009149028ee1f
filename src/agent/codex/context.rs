//! What a live transcript tells about its session. A subagent has one of its own, with all that it inherited.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use memchr::memmem;

use crate::agent::json::{self, Object};
use crate::agent::transcript::{self, records};
use crate::host::file;
use crate::model::event::Event;
use crate::model::lines;

/// Inside a string the quotes would be escaped, so this matches only a record's own field.
const COMPACTION: &str = "\"type\":\"compacted\"";
/// How far from the end a command's record is looked for. It holds the command's output, and so may be long.
const REACHES: [u64; 2] = [16 << 10, 2 << 20];

/// How a command ended, which no payload says.
pub struct Exit {
    pub code: i64,
    /// When it began to run, after any wait for permission.
    pub started: Option<Timestamp>,
}

pub fn is_transcript(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with("rollout-") && name.ends_with(".jsonl"))
}

/// Whether the user has stopped the turn that the transcript ends with.
pub fn ends_interrupted(transcript: &Path) -> bool {
    let tail = file::read_part(transcript, 256 << 10, true).unwrap_or_default();
    let kinds = records(&tail).filter_map(|record| record.object("payload").text("type"));
    let last = kinds.filter(|kind| matches!(&**kind, "task_started" | "task_complete" | "turn_aborted")).last();
    last.is_some_and(|kind| kind == "turn_aborted")
}

/// Codex records a command before it runs the hook, unless its sandbox stopped the command.
pub fn exit(transcript: &Path, call: &str) -> Option<Exit> {
    let sign = format!("\"CommandExecution\",\"id\":\"{call}\"");
    REACHES.into_iter().find_map(|reach| {
        let tail = file::read_part(transcript, reach, true).ok()?;
        let at = memmem::rfind(tail.as_bytes(), sign.as_bytes())?;
        let event = records(&tail[lines::around(&tail, at..at)]).next()?.object("payload");
        Some(Exit { code: event.object("item").get("exit_code")?, started: started(&event) })
    })
}

/// The record's own start is that of the wait for permission.
fn started(event: &Object<'_>) -> Option<Timestamp> {
    let ended = Timestamp::from_millisecond(event.get("completed_at_ms")?).ok()?;
    let ran_for: Duration = event.object("item").get("duration")?;
    ended.checked_sub(ran_for).ok()
}

/// Visits each text that the agent has been shown or has written since its context was last compacted.
pub fn visit(event: &Event<'_>, found: &mut dyn FnMut(&str)) {
    if let Some(path) = &event.transcript {
        transcript::since_compaction(path, COMPACTION, &mut |piece| texts(piece, found));
    }
}

/// Other records than these hold whole files and outputs that the model never got.
fn texts(piece: &str, found: &mut dyn FnMut(&str)) {
    let items = records(piece).filter(|record| record.text("type").is_some_and(|kind| kind == "response_item"));
    for item in items.filter_map(|record| record.raw("payload")) {
        json::strings(item, &mut |text| {
            found(text);
            // A script prints a command's result as JSON.
            for result in lines::split(text).filter(|line| line.starts_with('{')).flat_map(records) {
                result.strings(found);
            }
        });
    }
}
