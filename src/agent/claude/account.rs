//! The prompts and the shell commands in one of Claude Code's transcripts.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::agent::json::Object;
use crate::agent::sessions::{self, Prompt};
use crate::host::env;

/// As in `PROJECT/SESSION/subagents/agent-ID.jsonl`.
pub const DEPTH: usize = 4;

pub fn folder() -> Option<PathBuf> {
    Some(env::claude_dir()?.join("projects"))
}

pub fn prompts(transcript: &Path) -> Vec<Prompt> {
    // Inside a string the quotes would be escaped, so these match only a record's own fields.
    let may_be_prompt = |line: &String| line.contains("\"user\"") && !line.contains("\"tool_result\"");
    sessions::lines(transcript).filter(may_be_prompt).filter_map(|line| prompt(&sessions::record(&line))).collect()
}

fn prompt(record: &Object<'_>) -> Option<Prompt> {
    let is_from_the_client = ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| record.flag(flag));
    if record.text("type")? != "user" || is_from_the_client {
        return None;
    }
    let message = record.object("message");
    let blocks: Vec<Object<'_>> = message.get("content").unwrap_or_default();
    let mut texts = message.text("content").into_iter().chain(blocks.iter().filter_map(|block| block.text("text")));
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

pub fn commands(transcript: &Path) -> HashMap<String, String> {
    let command = |block: &Object<'_>| Some((block.get("id")?, block.object("input").text("command")?.into_owned()));
    let mut commands = HashMap::default();
    for line in sessions::lines(transcript).filter(|line| line.contains("\"tool_use\"")) {
        let blocks: Vec<Object<'_>> = sessions::record(&line).object("message").get("content").unwrap_or_default();
        commands.extend(blocks.iter().filter_map(command));
    }
    commands
}
