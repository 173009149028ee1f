//! The one planner. It settles what becomes of every file before any is written.

mod single;
mod together;

use super::goal::Goal;
use crate::model::file::{NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;

/// What is at a path now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Current {
    pub version: Option<Version>,
    /// Why it cannot be kept before it is replaced.
    pub no_copy: Option<NoCopy>,
    /// A file or a symlink that stands where one of the folders above it should be. Or another path of the plan that has
    /// this one's name in another case, on a volume that takes them for one.
    pub obstacle: Option<FilePath>,
    /// Another program has it open, and lets nobody replace it.
    pub is_in_use: bool,
}

/// The disk and the copies.
pub trait Files {
    fn current(&self, path: &FilePath) -> Current;
    /// The mode of the folder at the path, if one is there.
    fn folder_mode(&self, path: &FilePath) -> Option<u32>;
    /// All that is in the folder, however deep.
    fn inside(&self, folder: &FilePath) -> Vec<FilePath>;
    fn has_copy(&self, hash: Hash) -> bool;
    /// The bytes of a copy, or of what is at the path now, if they are few enough to merge.
    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// For a turn or a session, most of whose files the user has not looked at.
    Undo,
    /// For files or a call that the user has named.
    Restore,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    pub goal: Goal,
    pub now: Option<Version>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `None` removes it. If a merge made the content, that comes with it.
    Put(Option<Version>, Option<Vec<u8>>),
    /// It is as it should be.
    Done,
    /// It stays as it is, and the others go ahead.
    Leave(Leave),
    /// Nothing at all is written.
    Conflict(Conflict),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leave {
    /// With the log's word for why.
    NoCopy(String),
    CannotKeep(NoCopy),
    /// It has the content of a file that was moved here and cannot go back.
    OnlyCopy,
    /// A program's log or database. This alone is no failure.
    LiveData,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Conflict {
    ChangedSince,
    RemovedSince,
    Shared,
    /// A file or a link in a folder's place.
    InTheWay(FilePath),
    /// Something that stays, in a folder that has to give way to a file.
    Occupied(FilePath),
    /// Another program has it open.
    InUse,
}

impl Conflict {
    pub fn yields_to_force(&self) -> bool {
        matches!(self, Self::ChangedSince | Self::RemovedSince | Self::Shared)
    }
}

impl Planned {
    /// Whether the path is to be written or removed.
    pub fn is_put(&self) -> bool {
        matches!(self.action, Action::Put(..))
    }

    pub fn conflict(&self) -> Option<&Conflict> {
        let Action::Conflict(conflict) = &self.action else { return None };
        Some(conflict)
    }
}

pub fn plan(goals: Vec<Goal>, files: &dyn Files, manner: Manner, force: bool) -> Vec<Planned> {
    let currents: Vec<Current> = goals.iter().map(|goal| files.current(&goal.path)).collect();
    let mut plan = Vec::with_capacity(goals.len());
    for (goal, current) in goals.into_iter().zip(&currents) {
        let action = single::action(&goal, current, files, manner, force);
        plan.push(Planned { goal, now: current.version, action });
    }
    together::hold_back(&mut plan, &currents, files, force);
    together::add_needed_folders(&mut plan, files);
    plan
}
