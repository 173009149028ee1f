//! The one planner. It settles what becomes of every file before any is written.

mod moves;
mod single;
mod together;
mod units;

use super::goal::{Claim, Goal};
use super::merge::OnConflict;
use crate::model::file::{NoCopy, Version};
use crate::model::file_types::{database_of, main_file};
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
    /// What is directly in the folder.
    fn inside(&self, folder: &FilePath) -> Vec<FilePath>;
    /// The topmost folder at or above the path that git ignores as a whole.
    fn ignored_folder(&self, path: &FilePath, is_folder: bool) -> Option<FilePath>;
    /// Whether a program has this database open, or any file in this folder.
    fn is_open(&self, unit: &FilePath) -> bool;
    fn has_copy(&self, hash: Hash) -> bool;
    /// The bytes of a copy, or of what is at the path now, if they are few enough to merge.
    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>>;
}

/// What the user has asked for.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    pub breadth: Breadth,
    pub on_conflict: OnConflict,
}

/// Which of the goals' changes go back.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Breadth {
    /// Those of a turn or a session that are surely the agent's and no data, and all at these very paths.
    Sure(Vec<FilePath>),
    /// Those of a turn or a session, with unsure changes and data.
    All,
    /// All, since the user has named the files or the call.
    #[default]
    Named,
}

impl Wishes {
    fn is_forced(&self) -> bool {
        self.on_conflict == OnConflict::TakeEarlier
    }

    pub fn is_of_turns(&self) -> bool {
        self.breadth != Breadth::Named
    }

    fn takes(&self, claim: Claim, takes_unsure: bool) -> bool {
        match claim {
            Claim::Sure => true,
            Claim::Unsure => takes_unsure,
            Claim::Gits => !self.is_of_turns(),
        }
    }

    /// Whether the file's unsure changes are to go back. `unit` gives the ignored folder that it is in.
    fn asks_for(&self, path: &FilePath, unit: impl Fn() -> Option<FilePath>) -> bool {
        let Breadth::Sure(named) = &self.breadth else { return true };
        let is_named = named.iter().any(|named| main_file(named) == main_file(path));
        is_named || (!named.is_empty() && unit().is_some_and(|unit| self.asks_for_unit(&unit)))
    }

    fn asks_for_unit(&self, unit: &FilePath) -> bool {
        let Breadth::Sure(named) = &self.breadth else { return true };
        named.iter().any(|named| named.is_within(unit) || database_of(named) == Some(unit))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    pub goal: Goal,
    pub now: Option<Version>,
    pub action: Action,
    /// The action takes back the sure changes, and the file has unsure ones that stay.
    pub has_unsure_left: bool,
    /// The database or ignored folder whose files go back all or none, if it is one of them.
    pub unit: Option<FilePath>,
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
    /// It was moved here from a place to which it does not go back.
    Moved(FilePath),
    /// It goes back only with this file, which cannot.
    Together(FilePath),
    /// A program has it open, or another file of its database or folder.
    Open,
    /// Programs wrote it, and git ignores it.
    Data,
    Unsure,
    /// Git brought it, and git stays as it is.
    Gits,
}

impl Leave {
    /// Whether the file was meant to go back.
    pub fn is_failure(&self) -> bool {
        !matches!(self, Self::Data | Self::Unsure | Self::Gits | Self::Moved(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Conflict {
    ChangedSince,
    RemovedSince,
    /// A file or a link in a folder's place.
    InTheWay(FilePath),
    /// Something that stays, in a folder that has to give way to a file.
    Occupied(FilePath),
    /// Another program has it open.
    InUse,
}

impl Conflict {
    pub fn yields_to_force(&self) -> bool {
        matches!(self, Self::ChangedSince | Self::RemovedSince)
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

pub fn plan(goals: Vec<Goal>, files: &dyn Files, wishes: &Wishes) -> Vec<Planned> {
    let currents: Vec<Current> = goals.iter().map(|goal| files.current(&goal.path)).collect();
    let mut plan: Vec<Planned> =
        goals.into_iter().zip(&currents).map(|(goal, current)| single::plan(goal, current, files, wishes)).collect();
    moves::carry_later_changes(&mut plan, files, wishes);
    together::keep_what_has_no_copy(&mut plan, &currents);
    units::hold_together(&mut plan, files, wishes);
    moves::keep_what_cannot_move_back(&mut plan);
    together::make_way(&mut plan, &currents, files);
    together::add_needed_folders(&mut plan, files);
    plan
}
