//! What the client sends to a hook.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::agent::json::Object;
use crate::model::change::{Change, Replacement};
use crate::model::text::BOM;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
pub enum Event {
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    Stop,
    SubagentStop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    File,
    Shell,
    Read,
    Agent,
    Other,
}

#[derive(Debug)]
pub struct Payload<'a> {
    pub event: Event,
    pub session: Cow<'a, str>,
    /// Empty for the main agent.
    pub agent: Cow<'a, str>,
    /// Empty with old clients.
    pub prompt: Cow<'a, str>,
    pub cwd: PathBuf,
    /// Empty, like `tool_name`, at a stop.
    pub id: Cow<'a, str>,
    pub tool_name: Cow<'a, str>,
    input: Object<'a>,
    response: Object<'a>,
    fields: Object<'a>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Unusable {
    /// More input could still make it a payload.
    Incomplete,
    /// Not JSON, or not from Claude Code.
    Foreign,
}

impl<'a> Payload<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Unusable> {
        let text = str::from_utf8(bytes).map_err(|_| Unusable::Foreign)?;
        match Object::with_inner(text.trim_start_matches(BOM), ["tool_input", "tool_response"]) {
            Ok((fields, [input, response])) => Self::from_fields(fields, input, response).ok_or(Unusable::Foreign),
            Err(error) if error.is_eof() => Err(Unusable::Incomplete),
            Err(_) => Err(Unusable::Foreign),
        }
    }

    fn from_fields(fields: Object<'a>, input: Object<'a>, response: Object<'a>) -> Option<Self> {
        // No real id comes near this length, and each one is written to the log.
        let name = |key: &str| fields.text(key).filter(|name| name.len() <= 256);
        let event = name("hook_event_name")?.parse().ok()?;
        let (id, tool_name) = match event {
            Event::Stop | Event::SubagentStop => Default::default(),
            _ => (name("tool_use_id").filter(|id| !id.is_empty())?, name("tool_name")?),
        };
        Some(Self {
            event,
            session: name("session_id")?,
            agent: name("agent_id").unwrap_or_default(),
            prompt: name("prompt_id").unwrap_or_default(),
            cwd: PathBuf::from(&*fields.text("cwd").filter(|cwd| is_path(cwd)).unwrap_or_default()),
            id,
            tool_name,
            input,
            response,
            fields,
        })
    }

    pub fn tool(&self) -> Tool {
        match &*self.tool_name {
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Tool::File,
            "Bash" => Tool::Shell,
            "Read" => Tool::Read,
            "Agent" | "Task" => Tool::Agent,
            _ => Tool::Other,
        }
    }

    /// Whether it is some other tool that may change or remove files.
    pub fn may_write_unseen(&self) -> bool {
        let reads = ["get", "list", "read", "search", "find", "query", "fetch", "resolve", "browser"];
        match self.tool_name.strip_prefix("mcp__").and_then(|name| name.rsplit("__").next()) {
            Some(action) => !reads.iter().any(|verb| action.starts_with(verb)),
            None => matches!(&*self.tool_name, "ExitWorktree" | "PowerShell"),
        }
    }

    pub fn target(&self) -> Option<PathBuf> {
        let path =
            self.input.text("file_path").or_else(|| self.input.text("notebook_path")).filter(|path| is_path(path))?;
        Some(crate::model::path::resolve(&self.cwd, &*path)).filter(|path| path.is_absolute())
    }

    /// What was asked for. The response overrules the input, since it has what the client really used.
    pub fn change(&self) -> Option<Change<'a>> {
        let replacement = |input: &Object<'a>, response: &Object<'a>| {
            Some(Replacement {
                old: response.text("oldString").or_else(|| input.text("old_string"))?,
                new: response.text("newString").or_else(|| input.text("new_string"))?,
                all: input.flag("replace_all") || response.flag("replaceAll"),
            })
        };
        Some(match &*self.tool_name {
            "Edit" => Change::Replace(vec![replacement(&self.input, &self.response)?]),
            "MultiEdit" => {
                let edits: Vec<Object<'a>> = self.input.get("edits")?;
                Change::Replace(edits.iter().map(|edit| replacement(edit, &Object::default())).collect::<Option<_>>()?)
            }
            "Write" => Change::Write(self.response.text("content").or_else(|| self.input.text("content"))?),
            _ => Change::Cell {
                source: self.input.text("new_source").unwrap_or_default(),
                replaces: self
                    .input
                    .text("cell_id")
                    .filter(|_| self.input.text("edit_mode").is_none_or(|mode| mode == "replace")),
                notebook: self.response.text("updated_file"),
            },
        })
    }

    /// The text that the client found in the file just before it wrote.
    pub fn original(&self) -> Option<Cow<'a, str>> {
        ["originalFile", "originalFileContents", "original_file"].into_iter().find_map(|key| self.response.text(key))
    }

    pub fn failed(&self) -> bool {
        self.event == Event::PostToolUseFailure || self.response.text("error").is_some_and(|error| !error.is_empty())
    }

    /// The change was put aside for review, and the file is rightly as it was.
    pub fn staged(&self) -> bool {
        self.response.flag("staged")
    }

    pub fn user_modified(&self) -> bool {
        self.response.flag("userModified")
    }

    pub fn command(&self) -> Option<Cow<'a, str>> {
        self.input.text("command")
    }

    /// The command is still running: it was asked to, or it outlasted its timeout.
    pub fn in_background(&self) -> bool {
        !self.failed() && (self.input.flag("run_in_background") || self.response.text("backgroundTaskId").is_some())
    }

    pub fn output(&self) -> String {
        let parts = [self.fields.text("error"), self.response.text("stdout"), self.response.text("stderr")];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    /// The model got only a preview of the output.
    pub fn output_was_cut(&self) -> bool {
        self.response.text("persistedOutputPath").is_some()
    }

    /// The lines that a Read showed, counted from 0.
    pub fn lines_read(&self) -> Option<Range<usize>> {
        let file = self.response.object("file");
        match self.response.text("type").as_deref() {
            Some("notebook") => Some(0..usize::MAX),
            _ => {
                let start = file.get::<usize>("startLine")?.saturating_sub(1);
                Some(start..start.saturating_add(file.get("numLines")?))
            }
        }
    }

    /// The subagent that an Agent call ran.
    pub fn subagent(&self) -> Cow<'a, str> {
        self.response.text("agentId").unwrap_or_default()
    }

    /// The closing message at a stop, or a subagent's report after an Agent call.
    pub fn message(&self) -> String {
        let blocks: Vec<Object<'a>> = self.response.get("content").unwrap_or_default();
        let texts = blocks.iter().map(|block| block.text("text"));
        let texts = texts.chain([self.response.text("content"), self.fields.text("last_assistant_message")]);
        texts.flatten().collect::<Vec<_>>().join("\n")
    }

    pub fn session_transcript(&self) -> Option<PathBuf> {
        self.fields.text("transcript_path").map(|path| PathBuf::from(&*path))
    }

    /// The transcript of this very agent.
    pub fn own_transcript(&self) -> Option<PathBuf> {
        let session = self.session_transcript()?;
        if self.agent.is_empty() {
            return Some(session);
        }
        let name = Path::new(&format!("agent-{}.jsonl", self.agent)).file_name()?.to_owned();
        Some(session.with_extension("").join("subagents").join(name))
    }
}

fn is_path(text: &str) -> bool {
    (1..=32_768).contains(&text.len()) && !text.contains('\0')
}

/// Whether a command's output is the client's own notice that its temp directory is full.
pub fn says_temp_is_full(output: &str) -> bool {
    output.len() < 2000
        && output.lines().any(|line| {
            line.contains("temp filesystem") && line.contains(" is full (")
                || line.starts_with("Disk full:") && line.contains("temporary directory")
        })
}
