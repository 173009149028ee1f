//! The sessions, prompts and shell commands in Codex's transcripts.

use std::path::Path;

use super::settings;
use crate::agent::json::Object;
use crate::agent::sessions::{self, Command, Format, Opening, Prompt, Reader, Session};

/// As in `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.
pub const FORMAT: Format = Format {
    folder: || Some(settings::home().ok()?.join("sessions")),
    depth: 4,
    subagent_depth: 4,
    opening,
    prompt: Reader { may_hold: |line| line.contains("\"UserMessage\""), read: prompt },
    success: Reader { may_hold: |line| line.contains("\"item_completed\""), read: is_success },
    commands: Some(Reader {
        may_hold: |line| line.contains("\"CommandExecution\""),
        read: |record| Vec::from_iter(command(record)),
    }),
};

fn opening(transcript: &Path) -> Option<Opening> {
    let line = sessions::lines(transcript).next()?;
    let meta = sessions::record(&line).object("payload");
    let id: String = meta.get("id")?;
    let is_of_subagent = meta.text("session_id").is_some_and(|session| session != id);
    if is_of_subagent {
        return None;
    }
    Some(Opening { id, cwd: meta.get("cwd")?, started: meta.get("timestamp")? })
}

/// Whether a command or a patch ran to its end.
fn is_success(record: &Object<'_>, session: &Session) -> bool {
    let event = record.object("payload");
    let item = event.object("item");
    let is_own = event.text("thread_id").as_deref() == Some(&session.id);
    let is_call = matches!(item.text("type").as_deref(), Some("CommandExecution" | "FileChange"));
    is_own && is_call && item.text("status").as_deref() == Some("completed")
}

fn prompt(record: &Object<'_>) -> Option<Prompt> {
    let event = record.object("payload");
    let parts: Vec<Object<'_>> = event.object("item").get("content")?;
    let text = parts.iter().find_map(|part| part.text("text"))?.into_owned();
    Some(Prompt { turn: event.get("turn_id")?, at: record.get("timestamp")?, text })
}

fn command(record: &Object<'_>) -> Option<Command> {
    let item = record.object("payload").object("item");
    // The shell and its options come first.
    let mut words: Vec<String> = item.get("command")?;
    Some((item.get("id")?, words.pop()?))
}
