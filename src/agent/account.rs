//! What the user asked for and what the agent ran. The log has neither, so they are read from a transcript when shown.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::sessions::{Format, Prompt, Session};
use super::{claude, codex, others};
use crate::model::record::Client;

/// `None` for a client whose transcripts are not read.
pub fn format_of(client: Client) -> Option<&'static Format> {
    match client {
        Client::Claude => Some(&claude::sessions::FORMAT),
        Client::Codex => Some(&codex::sessions::FORMAT),
        Client::Copilot => Some(&others::copilot::sessions::FORMAT),
        Client::Pi => Some(&others::pi::FORMAT),
        _ => None,
    }
}

/// One client's transcripts, those of subagents included.
pub struct Transcripts {
    client: Client,
    /// Listed when the first is looked for.
    paths: OnceCell<Vec<PathBuf>>,
}

impl Transcripts {
    pub fn of(client: Client) -> Self {
        Self { client, paths: OnceCell::new() }
    }

    /// The id of a session or subagent ends its transcript's name, or is the name of its folder.
    pub fn find(&self, id: &str) -> Option<&Path> {
        let has_id =
            |name: &str| name.strip_suffix(id).is_some_and(|start| start.is_empty() || start.ends_with(['-', '_']));
        let is_it = |path: &&Path| match self.client {
            Client::Copilot => path.ends_with(Path::new(id).join("events.jsonl")),
            _ => path.file_stem().and_then(|name| name.to_str()).is_some_and(has_id),
        };
        let format = format_of(self.client)?;
        self.paths.get_or_init(|| format.all_transcripts()).iter().map(PathBuf::as_path).find(is_it)
    }

    /// Oldest first.
    pub fn prompts(&self, transcript: &Path) -> Vec<Prompt> {
        format_of(self.client).map(|format| format.prompts(transcript)).unwrap_or_default()
    }

    /// The command of each shell call, by the call's id.
    pub fn commands(&self, transcript: &Path) -> HashMap<String, String> {
        format_of(self.client).map(|format| format.commands(transcript)).unwrap_or_default()
    }
}

/// The prompt of the turn whose first call came at `began`.
pub fn prompt_of<'a>(prompts: &'a [Prompt], turn: &str, began: Timestamp) -> Option<&'a str> {
    let own = prompts.iter().find(|prompt| prompt.turn == turn);
    let latest_before = || prompts.iter().rfind(|prompt| prompt.turn.is_empty() && prompt.at <= began);
    own.or_else(latest_before).map(|prompt| prompt.text.as_str())
}

/// The sessions that were at work since that time, pass the test, and made a call which a hook would have seen.
pub fn busy_sessions(client: Client, since: Timestamp, is_wanted: impl Fn(&Session) -> bool) -> Vec<Session> {
    let Some(format) = format_of(client) else { return Vec::new() };
    let recent = format.sessions().take_while(|session| session.last_written >= since);
    recent.filter(is_wanted).filter(|session| format.has_tool_calls(session)).collect()
}
