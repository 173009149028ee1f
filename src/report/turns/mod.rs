//! Sessions and their turns, for `hookguard sessions` and the report's page. Serialized, it is `sessions --json`.

pub mod gather;
pub mod html;
pub mod screen;

use jiff::Timestamp;
use serde::Serialize;

use super::faults::Fault;
use super::patch::stat::Lines;
use crate::model::path::FilePath;
use crate::model::record::Client;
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

#[derive(Serialize)]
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
    pub undone: Undone,
    pub faults: Vec<Fault>,
    /// Its net changes, whether or not they are undone.
    #[serde(skip)]
    pub goals: Vec<Goal>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Undone {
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

impl Turn {
    /// What there is to say besides its figures.
    fn remark(&self) -> &'static str {
        match self.undone {
            Undone::Yes => "undone",
            Undone::Partly => "partly undone",
            Undone::No if self.git_moves > 0 => "git moved",
            Undone::No => "",
        }
    }
}

/// Enough of a turn's id for `--turn`. It is the end, since the ids of Codex start with the time.
pub fn short_id(id: &str) -> &str {
    const SHORT: usize = 8;
    if id.len() <= SHORT + SHORT / 2 { id } else { &id[id.ceil_char_boundary(id.len() - SHORT)..] }
}

pub fn client_name(client: Client) -> &'static str {
    client.name()
}
