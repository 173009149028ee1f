//! One change of a call's, with all that bears on it.

use super::maker::Certainty;
use super::names::Names;
use crate::model::actor::Actor;
use crate::model::call::{Name, Pending, Reach};
use crate::model::file::FileChange;
use crate::model::file_types::is_scratch;
use crate::model::hints::Intent;
use crate::model::record::{Record, Verdict};
use crate::model::repository::Brought;
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::facts::Repository;

pub struct Item<'a> {
    pub call: &'a Pending,
    pub change: &'a FileChange,
    pub certainty: Certainty,
    /// What the command calls the file, or a folder above it.
    pub name: Option<&'a Name>,
    pub is_junk: bool,
}

impl<'a> Item<'a> {
    pub fn new(
        case: &Case<'_>,
        call: &'a Pending,
        names: &Names<'a>,
        (change, certainty): (&'a FileChange, Certainty),
    ) -> Self {
        let is_junk = match call.reach {
            Reach::Targets => case.lookup.is_temporary(&change.path),
            _ => book::is_of_junk(case, change),
        };
        Self { call, change, certainty, name: names.covering(change), is_junk }
    }

    pub fn intent(&self) -> Option<Intent> {
        self.name.map(|name| name.intent)
    }

    /// Whether the call says in so many words that it changes the file.
    pub fn is_named(&self) -> bool {
        self.call.reach == Reach::Targets || self.intent().is_some_and(Intent::names_file)
    }

    /// Whether the file is of a kind that nobody writes by hand.
    pub fn is_ignored_or_scratch(&self) -> bool {
        self.change.git.is_ignored || is_scratch(&self.change.path)
    }

    /// The kind of change that it is, if it is the call's.
    pub fn actor(&self) -> Actor {
        let is_named_edit = match self.intent() {
            _ if is_scratch(&self.change.path) || self.change.is_removal() => false,
            Some(Intent::Edit | Intent::Amend | Intent::Overwrite) => true,
            Some(Intent::Mention) => self.call.has_inline_script,
            Some(_) => false,
            None => self.call.edits_unnamed && !self.change.is_creation(),
        };
        match self.call.reach {
            Reach::Targets => Actor::FileTool,
            _ if is_named_edit => Actor::NamedEdit,
            _ => Actor::Program,
        }
    }

    /// The change's record, before it is judged.
    pub fn link(&self, case: &Case<'_>, has_ended: bool) -> Record<'static> {
        let Item { call, change, .. } = self;
        let is_unsure = !self.certainty.is_sure();
        // A conflict with no merge or rebase around it is a stash's, whose lines may soon be nowhere else.
        let brought = match change.git.brought {
            Some(Brought::Conflict) if case.lookup.repository(&change.path) != Repository::InOperation => {
                Some(Brought::Stash)
            }
            brought => brought,
        };
        Record {
            verdict: if change.is_of_folder() { None } else { Some(Verdict::Observed) },
            made_by: Some(self.actor()),
            unnamed: !self.is_named(),
            unsure: is_unsure,
            overlapped: self.certainty == Certainty::Overlapped,
            junk: self.is_junk,
            brought,
            changed_at: is_unsure.then(|| change.at.max(change.since).min(case.now)),
            transient: case.git_changes.iter().any(|git| git.is_transient && change.path.is_within(&git.root)),
            temp_free: call.temp_free,
            ms: if has_ended { call.milliseconds_at(case.now) } else { None },
            ..book::record(case, &call.caller, change)
        }
    }
}
