//! One change of a call's, with all that bears on it.

use crate::model::call::{Name, Pending, Reach};
use crate::model::file::{FileChange, Holder};
use crate::model::file_types::is_scratch;
use crate::model::hints::{GitUse, Intent};
use crate::model::record::by_git;
use crate::model::tracked::{Author, Tracked};
use crate::rules::case::Case;
use crate::rules::end::conflict;
use crate::rules::facts::Repository;

pub struct Item<'a> {
    pub call: &'a Pending,
    pub change: &'a FileChange,
    /// What the command calls the file, or a folder above it.
    pub name: Option<&'a Name>,
    /// What is remembered of the file as the change found it.
    pub tracked: Tracked,
}

impl Item<'_> {
    pub fn intent(&self) -> Option<Intent> {
        self.name.map(|name| name.intent)
    }

    /// Whether the file is of a kind that nobody writes by hand.
    pub fn is_ignored_or_scratch(&self) -> bool {
        self.change.git.is_ignored || is_scratch(&self.change.path)
    }

    pub fn author(&self, case: &Case<'_>) -> Author {
        if self.call.reach == Reach::Targets {
            return Author::FileTool;
        }
        if self.is_named_edit() {
            return Author::NamedEdit;
        }
        match self.call.git {
            GitUse::None => Author::Program,
            _ if self.change.git.is_committed || self.is_merging(case) || self.has_markers(case) => Author::Git,
            // What git brings that is in no commit comes from a stash.
            GitUse::Moves if !self.is_ignored_or_scratch() => Author::Person,
            _ => Author::Program,
        }
    }

    /// The record's reason, if git brought the change or some of it from other commits or from a stash.
    pub fn part_of_git(&self, case: &Case<'_>) -> Option<&'static str> {
        let FileChange { path, git, .. } = self.change;
        if self.call.git != GitUse::Moves {
            return None;
        }
        let is_own_commit = git.saved_in == Some(Holder::Commit);
        let is_from_commits = !is_own_commit && (git.has_new_base || self.is_merging(case));
        let is_in_stash =
            || self.change.after_hash().and_then(|hash| case.lookup.holder(path, hash)) == Some(Holder::Stash);
        if self.name.is_some() || is_own_commit {
            (is_from_commits || git.is_in_dropped_stash).then_some(by_git::PARTLY)
        } else if git.is_in_dropped_stash && !git.is_committed {
            Some(by_git::POPPED)
        } else if is_from_commits {
            Some(if self.has_markers(case) { by_git::CONFLICTED } else { by_git::BROUGHT })
        } else if git.is_committed {
            None
        } else if self.has_markers(case) {
            Some(by_git::PARTLY)
        } else {
            is_in_stash().then_some(by_git::APPLIED)
        }
    }

    fn has_markers(&self, case: &Case<'_>) -> bool {
        case.text(self.change.after_hash()).is_some_and(|text| conflict::has_markers(&text))
    }

    fn is_named_edit(&self) -> bool {
        if is_scratch(&self.change.path) {
            return false;
        }
        match self.intent() {
            Some(Intent::Edit | Intent::Amend | Intent::Overwrite) => true,
            Some(Intent::Mention) => self.call.has_inline_script,
            Some(_) => false,
            None => self.call.edits_unnamed && !self.change.is_creation(),
        }
    }

    fn is_merging(&self, case: &Case<'_>) -> bool {
        case.lookup.repository(&self.change.path) == Repository::InOperation
    }
}
