//! Sessions and their turns, for `hookguard sessions` and the report's page. Serialized, it is `sessions --json`.

pub mod gather;
pub mod html;
pub mod screen;

use jiff::Timestamp;
use serde::Serialize;

use super::faults::{Fault, IsKept};
use super::patch::stat::Lines;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::record::{Client, Record};
use crate::report::terminal::{Tone, number, relative};
use crate::undo::goal::Goal;

#[derive(Default, Serialize)]
pub struct Timeline {
    /// Latest first.
    pub sessions: Vec<Session>,
    /// Those in which the hook never ran, latest first.
    pub unwatched: Vec<Unwatched>,
    /// Whether the limit left out earlier turns.
    pub has_more: bool,
    /// Whether there are earlier changes that were logged without their turn.
    pub has_changes_without_turn: bool,
}

#[derive(Serialize)]
pub struct Session {
    pub id: String,
    pub client: Client,
    pub project: FilePath,
    /// Latest first.
    pub turns: Vec<Turn>,
}

#[derive(Default, Serialize)]
pub struct Turn {
    pub id: String,
    /// When its first call came.
    pub at: Timestamp,
    pub branch: Option<String>,
    pub prompt: Option<String>,
    pub files: u64,
    /// `None` where the copies were not read.
    pub lines: Option<Lines>,
    /// How often git went to another commit.
    pub git_moves: u64,
    /// What it did to refs, HEAD, the stash list and staging, in words.
    pub git: Vec<String>,
    pub undone: Undone,
    /// It ended without an answer.
    pub interrupted: bool,
    /// How many of its files have changes that may not be the agent's.
    pub unsure: u64,
    /// The ignored files in which programs wrote data. They are not among `files`.
    pub data: u64,
    /// The calls that removed or replaced the user's work, or another session's, by name or perhaps not at all.
    pub removals: Vec<Removal>,
    pub faults: Vec<Fault>,
    /// Its net changes, whether or not they are undone.
    #[serde(skip)]
    pub goals: Vec<Goal>,
}

#[derive(Serialize)]
pub struct Removal {
    pub id: String,
    /// One of its files, or the work tree for commits.
    pub path: FilePath,
    pub files: u64,
    /// Absent if it is undone, or there is no copy.
    pub restore: Option<String>,
    /// What `restore` would bring back.
    #[serde(skip)]
    versions: Vec<Option<Hash>>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Undone {
    #[default]
    No,
    Partly,
    Yes,
}

#[derive(Serialize)]
pub struct Unwatched {
    pub id: String,
    pub client: Client,
    pub project: FilePath,
    pub at: Timestamp,
}

impl Timeline {
    pub fn withdraw_expired_offers(&mut self, is_kept: IsKept<'_>) {
        for turn in self.sessions.iter_mut().flat_map(|session| &mut session.turns) {
            turn.faults.iter_mut().for_each(|fault| fault.withdraw_expired_offer(is_kept));
            for removal in &mut turn.removals {
                removal.restore.take_if(|_| !is_kept(turn.at, &removal.versions));
            }
        }
    }
}

/// A fault or a removal, in words.
pub struct Loss<'a> {
    pub tone: Tone,
    pub title: String,
    pub places: String,
    /// The command that brings it back, or why there is none.
    pub restore: Result<&'a str, &'static str>,
}

impl Turn {
    /// For a turn that changed nothing.
    pub fn idle(record: &Record<'_>) -> Self {
        Self { id: record.turn.to_string(), at: record.turn_at.unwrap_or(record.at), ..Self::default() }
    }

    /// Paths are given from `root`.
    pub fn losses(&self, root: &FilePath) -> Vec<Loss<'_>> {
        let faults = self.faults.iter().map(|fault| Loss {
            tone: Tone::Bad,
            title: fault.title(),
            places: fault.places(root),
            restore: fault.restore.as_deref().ok_or(fault.no_restore()),
        });
        let removals = self.removals.iter().map(|removal| Loss {
            tone: Tone::Warn,
            title: "removed".to_owned(),
            places: removal.places(root),
            restore: removal.restore.as_deref().ok_or("undone, or no copy to restore"),
        });
        faults.chain(removals).collect()
    }

    /// What there is to say besides its figures.
    pub fn remark(&self) -> String {
        let remarks = [
            (self.undone == Undone::Yes, "undone"),
            (self.undone == Undone::Partly, "partly undone"),
            (self.undone == Undone::No && self.git.is_empty() && self.git_moves > 0, "git moved"),
            (self.interrupted, "interrupted"),
            (self.unsure > 0, "unsure"),
            (self.data > 0, "data"),
        ];
        remarks.iter().filter(|(holds, _)| *holds).map(|(_, words)| *words).collect::<Vec<_>>().join(", ")
    }
}

impl Removal {
    /// Its file, from `root` if it is there, and how many more it has.
    fn places(&self, root: &FilePath) -> String {
        let path = if self.path == *root { "commits".to_owned() } else { relative(&self.path, root) };
        if self.files > 1 { format!("{path} and {} more", number(self.files - 1)) } else { path }
    }
}

/// Enough of an id to name a turn or a call. It is the end, since the ids of Codex start with the time.
pub fn short_id(id: &str) -> &str {
    const SHORT: usize = 8;
    if id.len() <= SHORT + SHORT / 2 { id } else { &id[id.ceil_char_boundary(id.len() - SHORT)..] }
}

pub fn client_name(client: Client) -> &'static str {
    client.name()
}
