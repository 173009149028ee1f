//! What the user asked for and what the agent ran. The log has neither, so they are read from a transcript when shown.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::journal::Journal;
use super::sessions::{self, Prompt, Session};
use super::{claude, codex, others};
use crate::model::record::Client;

/// One client's transcripts, those of subagents included.
pub struct Transcripts {
    client: Client,
    paths: Vec<PathBuf>,
}

impl Transcripts {
    pub fn of(client: Client) -> Self {
        let found = match client {
            Client::Claude => sessions::transcripts(claude::account::folder(), claude::account::DEPTH),
            Client::Codex => sessions::transcripts(codex::account::folder(), codex::account::DEPTH),
            _ => sessions::transcripts(others::journal(client).and_then(|journal| (journal.folder)()), Journal::DEPTH),
        };
        Self { client, paths: found.into_iter().map(|(path, _)| path).collect() }
    }

    /// The id of a session or subagent ends its transcript's name, or is the name of its folder.
    pub fn find(&self, id: &str) -> Option<&Path> {
        let has_id =
            |name: &str| name.strip_suffix(id).is_some_and(|start| start.is_empty() || start.ends_with(['-', '_']));
        let is_it = |path: &&Path| match self.client {
            Client::Copilot => path.ends_with(Path::new(id).join("events.jsonl")),
            _ => path.file_stem().and_then(|name| name.to_str()).is_some_and(has_id),
        };
        self.paths.iter().map(PathBuf::as_path).find(is_it)
    }

    /// Oldest first.
    pub fn prompts(&self, transcript: &Path) -> Vec<Prompt> {
        match self.client {
            Client::Claude => claude::account::prompts(transcript),
            Client::Codex => codex::account::prompts(transcript),
            other => others::journal(other).map(|journal| journal.prompts(transcript)).unwrap_or_default(),
        }
    }

    /// The command of each shell call, by the call's id.
    pub fn commands(&self, transcript: &Path) -> HashMap<String, String> {
        match self.client {
            Client::Claude => claude::account::commands(transcript),
            Client::Codex => codex::account::commands(transcript),
            other => others::journal(other).map(|journal| journal.commands(transcript)).unwrap_or_default(),
        }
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
    let is_recent = |session: &Session| session.last_written >= since;
    match client {
        Client::Claude => {
            let recent = claude::sessions::list().take_while(is_recent);
            recent.filter(is_wanted).filter(claude::sessions::has_tool_calls).collect()
        }
        Client::Codex => {
            let recent = codex::sessions::list().take_while(is_recent);
            recent.filter(is_wanted).filter(codex::sessions::has_tool_calls).collect()
        }
        other => {
            let Some(journal) = others::journal(other) else { return Vec::new() };
            let recent = journal.sessions().take_while(is_recent);
            recent.filter(is_wanted).filter(|session| journal.has_tool_calls(session)).collect()
        }
    }
}
