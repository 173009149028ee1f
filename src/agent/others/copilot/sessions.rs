//! The sessions and prompts in Copilot CLI's transcripts.

use std::path::Path;

use super::transcript;
use crate::agent::json::Object;
use crate::agent::sessions::{self, Format, Opening, Prompt, Reader};

/// As in `session-state/ID/events.jsonl`.
pub const FORMAT: Format = Format {
    folder: transcript::folder,
    depth: 2,
    subagent_depth: 2,
    opening,
    prompt: Reader { may_hold: |line| line.contains("\"user.message\""), read: prompt },
    success: Reader {
        may_hold: |line| line.contains("\"tool.execution_complete\""),
        read: |record, _| record.object("data").flag("success"),
    },
    // The hook is not told the ids that the transcript has for calls.
    commands: None,
};

fn opening(transcript: &Path) -> Option<Opening> {
    let line = sessions::lines(transcript).next()?;
    let record = sessions::record(&line);
    let data = record.object("data");
    let cwd = data.object("context").get("cwd")?;
    Some(Opening { id: data.get("sessionId")?, cwd, started: record.get("timestamp")? })
}

fn prompt(record: &Object<'_>) -> Option<Prompt> {
    let is_of_subagent = record.raw("agentId").is_some();
    if is_of_subagent {
        return None;
    }
    let text = record.object("data").text("content")?.into_owned();
    Some(Prompt { turn: String::new(), at: record.get("timestamp")?, text })
}
