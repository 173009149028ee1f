//! The sessions, prompts and shell commands in Claude Code's transcripts.

use std::path::Path;

use crate::agent::json::Object;
use crate::agent::sessions::{self, Command, Format, Opening, Prompt, Reader, Session};
use crate::host::env;

/// The first message comes within a few lines.
const OPENING_LINES: usize = 200;

/// As in `projects/PROJECT/SESSION.jsonl` and `projects/PROJECT/SESSION/subagents/agent-ID.jsonl`.
pub const FORMAT: Format = Format {
    folder: || Some(env::claude_dir()?.join("projects")),
    depth: 2,
    subagent_depth: 4,
    opening,
    prompt: Reader { may_hold: |line| line.contains("\"user\"") && !line.contains("\"tool_result\""), read: prompt },
    success: Reader { may_hold: |line| line.contains("\"tool_result\""), read: has_success },
    commands: Some(Reader { may_hold: |line| line.contains("\"tool_use\""), read: commands }),
};

fn opening(transcript: &Path) -> Option<Opening> {
    let id = transcript.file_stem()?.to_str()?.to_owned();
    let mut started = None;
    for line in sessions::lines(transcript).take(OPENING_LINES) {
        let record = sessions::record(&line);
        // Old clients keep a subagent's transcript beside its parent's.
        if record.flag("isSidechain") {
            return None;
        }
        started = started.or_else(|| record.get("timestamp"));
        if let (Some(started), Some(cwd)) = (started, record.get("cwd")) {
            return Some(Opening { id, cwd, started });
        }
    }
    None
}

/// The parts of a record's message; none if that is plain text.
pub fn blocks<'a>(record: &Object<'a>) -> Vec<Object<'a>> {
    record.object("message").get("content").unwrap_or_default()
}

fn has_success(record: &Object<'_>, _: &Session) -> bool {
    blocks(record).iter().any(|block| block.text("type").as_deref() == Some("tool_result") && !block.flag("is_error"))
}

fn commands(record: &Object<'_>) -> Vec<Command> {
    let command = |block: &Object<'_>| Some((block.get("id")?, block.object("input").text("command")?.into_owned()));
    blocks(record).iter().filter_map(command).collect()
}

fn prompt(record: &Object<'_>) -> Option<Prompt> {
    let is_from_the_client = ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| record.flag(flag));
    if record.text("type")? != "user" || is_from_the_client {
        return None;
    }
    let plain = record.object("message").text("content");
    let mut texts = plain.into_iter().chain(blocks(record).into_iter().filter_map(|block| block.text("text")));
    Some(Prompt {
        text: texts.find_map(|text| as_typed(&text))?,
        turn: record.get("promptId").unwrap_or_default(),
        at: record.get("timestamp")?,
    })
}

/// `None` for what the client adds, which it wraps in a tag.
fn as_typed(text: &str) -> Option<String> {
    let text = text.trim();
    if let Some(name) = inside(text, "command-name") {
        let arguments = inside(text, "command-args").unwrap_or_default();
        return Some(format!("{name} {arguments}").trim_end().to_owned());
    }
    let is_tag = text.starts_with('<') && text.ends_with('>');
    let is_interruption = text.starts_with("[Request interrupted by user");
    (!is_tag && !is_interruption).then(|| text.to_owned())
}

fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0)
}
