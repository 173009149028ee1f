//! What the commands that show changes read besides the log: copies, the disk, and transcripts.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;

use super::invocation::Invocation;
use super::secrecy::Secrecy;
use super::{catch_up, note};
use crate::agent::account::{Transcripts, prompt_of};
use crate::agent::sessions::Prompt;
use crate::host::{file, os};
use crate::model::file::{MAX_FILE, NoCopy};
use crate::model::hash::Hash;
use crate::model::path::{FilePath, show};
use crate::model::record::{Client, Record};
use crate::report::patch::{FileDiff, Secret, Source};
use crate::report::scope::{Period, Scope};
use crate::report::turns::{Turn, gather};
use crate::store::copies::Copies;
use crate::store::history::History;
use crate::store::session::Session;
use crate::store::state;

/// The current folder, and the state and config for its work tree.
pub fn here() -> Result<(FilePath, Invocation)> {
    let cwd = catch_up::cwd()?;
    let invocation = catch_up::invocation(&cwd)?;
    Ok((cwd, invocation))
}

/// Logs what has changed unseen in the trees of the current folder and of these paths, if that can be done.
pub fn catch_up(invocation: &Invocation, paths: &[FilePath]) {
    if state::refusal(&invocation.state).is_some() || catch_up::sweep(invocation, paths).is_err() {
        note(&format!("{} cannot be written, so only what the hook has logged is shown.", show(&invocation.state)));
    }
}

/// The turns since that time, by their ids, as `sessions` lists them.
pub fn turns_since(invocation: &Invocation, history: &History, since: Timestamp) -> Result<HashMap<String, Turn>> {
    let scope = Scope { period: Period { since: Some(since), until: None }, session: None, project: None };
    let mut timeline = history.backwards("", |records| gather::timeline(records, &scope, usize::MAX, &[]))?;
    timeline.withdraw_expired_offers(&|at, versions| invocation.copies.still_has_any(at, versions));
    let turns = timeline.sessions.into_iter().flat_map(|session| session.turns);
    Ok(turns.map(|turn| (turn.id.clone(), turn)).collect())
}

/// The prompt of the turn that the record belongs to, as far as it may be printed.
pub fn prompt(accounts: &mut Accounts<'_>, secrecy: &Secrecy, turn: &Turn, record: &Record<'_>) -> Option<String> {
    let changes = turn.goals.iter().map(|goal| FileDiff::new(goal.path.clone(), goal.before(), goal.after()));
    let text = accounts.prompt(record)?;
    Some(secrecy.quote(&text, changes, &FilePath::from_text(&record.project)).to_owned())
}

/// The content of versions of files.
pub struct Contents<'a> {
    copies: &'a Copies,
    secrecy: &'a Secrecy,
    /// Those of the calls that made the versions.
    projects: Vec<FilePath>,
    /// Whether the versions may be from another machine's log.
    pub are_gathered: bool,
}

impl<'a> Contents<'a> {
    pub fn new<'p>(
        invocation: &'a Invocation,
        secrecy: &'a Secrecy,
        projects: impl IntoIterator<Item = &'p str>,
    ) -> Self {
        let distinct: foldhash::HashSet<&str> = projects.into_iter().collect();
        let projects = distinct.into_iter().map(FilePath::from_text).collect();
        Self { copies: &invocation.copies, secrecy, projects, are_gathered: false }
    }
}

impl Source for Contents<'_> {
    /// A version that is still on the disk may have no copy yet.
    fn content(&self, path: &FilePath, hash: Hash) -> Result<Vec<u8>, NoCopy> {
        self.copies.load(hash, MAX_FILE).or_else(|why| {
            let path = path.to_path();
            match os::stat(&path).and_then(|stat| file::content(&path, &stat, MAX_FILE)) {
                Ok(bytes) if Hash::of(&bytes) == hash => Ok(bytes),
                Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => Err(NoCopy::TooLarge),
                _ if self.are_gathered && why == NoCopy::Gone => Err(NoCopy::Elsewhere),
                _ => Err(why),
            }
        })
    }

    fn secret(&self, diff: &FileDiff) -> Option<Secret> {
        self.secrecy.of_file(diff, &self.projects)
    }
}

/// Prompts and commands, while their transcripts last. They go through `Secrecy::quote` before they are printed.
pub struct Accounts<'a> {
    state: &'a Path,
    transcripts: HashMap<Client, Transcripts>,
    /// By their sessions.
    prompts: HashMap<String, Vec<Prompt>>,
    /// Those of the last few transcripts, by the id of the session or subagent.
    commands: HashMap<String, HashMap<String, String>>,
}

impl<'a> Accounts<'a> {
    const TRANSCRIPTS_HELD: usize = 16;

    pub fn new(state: &'a Path) -> Self {
        Self { state, transcripts: HashMap::default(), prompts: HashMap::default(), commands: HashMap::default() }
    }

    pub fn prompts(&mut self, client: Client, session: &str) -> Vec<Prompt> {
        self.transcript(client, session).map(|(all, path)| all.prompts(&path)).unwrap_or_default()
    }

    /// The prompt of the record's turn.
    pub fn prompt(&mut self, record: &Record<'_>) -> Option<String> {
        let began = record.turn_at?;
        if !self.prompts.contains_key(&*record.session) {
            let prompts = self.prompts(record.client, &record.session);
            self.prompts.insert(record.session.to_string(), prompts);
        }
        prompt_of(&self.prompts[&*record.session], &record.turn, began).map(str::to_owned)
    }

    /// The command of the record's call, if that is a shell call.
    pub fn command(&mut self, record: &Record<'_>) -> Option<&str> {
        let speaker = if record.agent.is_empty() { &*record.session } else { &*record.agent };
        if !self.commands.contains_key(speaker) {
            if self.commands.len() == Self::TRANSCRIPTS_HELD {
                self.commands.clear();
            }
            let found = self.transcript(record.client, speaker).map(|(all, path)| all.commands(&path));
            self.commands.insert(speaker.to_owned(), found.unwrap_or_default());
        }
        self.commands.get(speaker)?.get(&*record.id).map(String::as_str)
    }

    /// The hook notes where a session's is, since the client may have been given another folder than this command has.
    fn transcript(&mut self, client: Client, id: &str) -> Option<(&Transcripts, PathBuf)> {
        let noted = Session::new(self.state, id).progress().and_then(|progress| progress.transcript);
        let noted = noted.map(|path| path.to_path().into_owned()).filter(|path| path.is_file());
        let all = self.transcripts.entry(client).or_insert_with(|| Transcripts::of(client));
        let path = noted.or_else(|| all.find(id).map(Path::to_owned))?;
        Some((all, path))
    }
}
