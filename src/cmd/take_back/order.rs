//! What a command has chosen to take back.

use indexmap::IndexSet;

use super::git::{GitWish, Repositories};
use crate::cmd::invocation::Invocation;
use crate::model::path::FilePath;
use crate::undo::goal::Goal;
use crate::undo::marks::Undone;
use crate::undo::plan::Wishes;
use crate::undo::selection::Selection;

pub struct Order {
    pub goals: Vec<Goal>,
    pub wishes: Wishes,
    pub git: Repositories,
    /// What the same command is to choose again if this one is cut short.
    pub subject: String,
    /// The sessions and the project that made the changes. The latest session comes last.
    pub sessions: Vec<String>,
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
}

impl Order {
    pub fn new(invocation: &Invocation, selection: &Selection, wishes: Wishes, git: GitWish, what: String) -> Self {
        let records = || selection.chosen.iter().map(|marked| &marked.record);
        let git = Repositories::plan(invocation, selection, git, &wishes);
        // What the user names is put back again if it was lost again in just the same way.
        let is_repeated = !wishes.is_of_turns();
        let goals =
            selection.goals_with(&|path| git.reach(path), &|record| git.files_moved(invocation, record), is_repeated);
        let sessions: IndexSet<&str> = records().rev().map(|record| &*record.session).collect();
        Self {
            goals,
            git,
            subject: records().next_back().map(|record| record.id.to_string()).unwrap_or_default(),
            sessions: sessions.into_iter().rev().map(str::to_owned).collect(),
            project: records()
                .next_back()
                .map_or(invocation.project.clone(), |last| FilePath::from_text(&last.project)),
            is_begun: selection.has_undone(),
            ..Self::of_goals(invocation, Vec::new(), wishes, what)
        }
    }

    /// For files alone.
    pub fn of_goals(invocation: &Invocation, goals: Vec<Goal>, wishes: Wishes, what: String) -> Self {
        Self {
            goals,
            wishes,
            git: Repositories::default(),
            subject: String::new(),
            sessions: Vec::new(),
            project: invocation.project.clone(),
            mark: Undone::Yes,
            what,
            is_begun: false,
            for_the_rest: None,
            for_the_turn_before: None,
        }
    }
}
