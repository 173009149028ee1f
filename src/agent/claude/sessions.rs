//! The sessions that Claude Code has transcripts of.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::agent::json::Object;
use crate::agent::sessions::{self, Session};
use crate::host::env;

/// The first message comes within a few lines.
const OPENING_LINES: usize = 200;

/// Latest written first. A transcript is opened only when its turn comes.
pub fn list() -> impl Iterator<Item = Session> {
    let transcripts = sessions::transcripts(env::claude_dir().map(|folder| folder.join("projects")), 2);
    transcripts.into_iter().filter_map(|(path, written)| open(path, written))
}

fn open(transcript: PathBuf, last_written: Timestamp) -> Option<Session> {
    let id = transcript.file_stem()?.to_str()?.to_owned();
    let mut started = None;
    for line in sessions::lines(&transcript).take(OPENING_LINES) {
        let record = sessions::record(&line);
        // Old clients keep a subagent's transcript beside its parent's.
        if record.flag("isSidechain") {
            return None;
        }
        started = started.or_else(|| record.get("timestamp"));
        if let (Some(started), Some(cwd)) = (started, record.get("cwd")) {
            return Some(Session { id, transcript, cwd, started, last_written });
        }
    }
    None
}

/// Only calls that succeeded count, since one that the client rejects reaches no hook.
pub fn has_tool_calls(session: &Session) -> bool {
    let is_success =
        |block: &Object<'_>| block.text("type").as_deref() == Some("tool_result") && !block.flag("is_error");
    session.has_record("\"tool_result\"", |record| {
        let blocks: Vec<Object<'_>> = record.object("message").get("content").unwrap_or_default();
        blocks.iter().any(is_success)
    })
}
