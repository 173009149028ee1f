//! The sessions that Codex has transcripts of.

use std::path::PathBuf;

use jiff::Timestamp;

use super::settings;
use crate::agent::sessions::{self, Session};

/// Latest written first. A transcript is opened only when its turn comes.
pub fn list() -> impl Iterator<Item = Session> {
    // They are filed by year, month and day.
    let transcripts = sessions::transcripts(settings::home().ok().map(|home| home.join("sessions")), 4);
    transcripts.into_iter().filter_map(|(path, written)| open(path, written))
}

fn open(transcript: PathBuf, last_written: Timestamp) -> Option<Session> {
    let line = sessions::lines(&transcript).next()?;
    let meta = sessions::record(&line).object("payload");
    let id: String = meta.get("id")?;
    let is_of_subagent = meta.text("session_id").is_some_and(|session| session != id);
    if is_of_subagent {
        return None;
    }
    Some(Session { id, transcript, cwd: meta.get("cwd")?, started: meta.get("timestamp")?, last_written })
}

/// Whether a command or a patch ran to its end.
pub fn has_tool_calls(session: &Session) -> bool {
    session.has_record("\"item_completed\"", |record| {
        let event = record.object("payload");
        let item = event.object("item");
        let is_own = event.text("thread_id").as_deref() == Some(&session.id);
        let is_call = matches!(item.text("type").as_deref(), Some("CommandExecution" | "FileChange"));
        is_own && is_call && item.text("status").as_deref() == Some("completed")
    })
}
