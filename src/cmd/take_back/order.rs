//! What a command has chosen to take back.

use indexmap::IndexSet;

use super::git::{GitWish, Repositories};
use crate::cmd::invocation::Invocation;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::undo::goal::Goal;
use crate::undo::marks::Undone;
use crate::undo::plan::Wishes;
use crate::undo::selection::{IfUndone, Selection};

pub struct Order {
    /// Those of the changes to take back, oldest first.
    pub records: Vec<Record<'static>>,
    pub goals: Vec<Goal>,
    pub wishes: Wishes,
    pub git: Repositories,
    /// What the same command is to choose again if this one is cut short.
    pub subject: String,
    /// The project that made the changes.
    pub project: FilePath,
    /// What the changes count as once they are taken back.
    pub mark: Undone,
    /// The changes, in words.
    pub what: String,
    /// Some of them have been taken back before.
    pub is_begun: bool,
    /// The command that takes what this one leaves.
    pub for_the_rest: Option<String>,
    /// The command that takes back the turn before, for when nothing of this one can go.
    pub for_the_turn_before: Option<String>,
    /// A line on what else the user may have meant.
    pub advice: Option<String>,
}

impl Order {
    pub fn new(invocation: &Invocation, selection: &Selection, wishes: Wishes, git: GitWish, what: String) -> Self {
        let records: Vec<Record<'_>> = selection.chosen.iter().map(|marked| marked.record.clone()).collect();
        let git = Repositories::plan(invocation, selection, git, &wishes);
        let undone = if wishes.is_of_turns() { IfUndone::Skip } else { IfUndone::Repeat };
        let goals =
            selection.goals_with(&|path| git.reach(path), &|record| git.files_moved(invocation, record), undone);
        Self {
            git,
            subject: records.last().map(|last| last.id.to_string()).unwrap_or_default(),
            project: records.last().map_or(invocation.project.clone(), |last| FilePath::from_text(&last.project)),
            is_begun: selection.has_undone(),
            ..Self::of_files(invocation, records, goals, wishes, what)
        }
    }

    /// One that leaves git alone.
    pub fn of_files(
        invocation: &Invocation,
        records: Vec<Record<'static>>,
        goals: Vec<Goal>,
        wishes: Wishes,
        what: String,
    ) -> Self {
        Self {
            records,
            goals,
            wishes,
            git: Repositories::default(),
            subject: String::new(),
            project: invocation.project.clone(),
            mark: Undone::Yes,
            what,
            is_begun: false,
            for_the_rest: None,
            for_the_turn_before: None,
            advice: None,
        }
    }

    /// The sessions that made the changes, the latest first.
    pub fn sessions(&self) -> IndexSet<&str> {
        self.records.iter().rev().map(|record| &*record.session).collect()
    }
}
