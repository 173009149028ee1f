//! The changes to take back, gathered by file.

use std::collections::BTreeMap;

use super::marks::cause;
use crate::model::file::Version;
use crate::model::file_types::{is_database, is_scratch, is_secret};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::record::{Record, Verdict, by_git};

/// One change, or a run of them with nothing in between, backwards. `None` stands for no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Reversal {
    /// What it left.
    pub from: Option<Version>,
    /// What it replaced.
    pub to: Option<Version>,
    /// The log's word for why that was not kept.
    pub no_copy: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goal {
    pub path: FilePath,
    /// Oldest first. Between two of them, somebody else changed the file.
    pub reversals: Vec<Reversal>,
    /// Each content that one of the changes replaced.
    pub replaced: Vec<Hash>,
    /// The calls whose changes these are.
    pub calls: Vec<String>,
    /// No call named the file, so a person may have changed it meanwhile.
    pub is_unnamed: bool,
    /// Another call, or a person, may just as well have made a change.
    pub is_shared: bool,
    pub is_ignored: bool,
    /// Each change is a conflict that git left, so none is the agent's.
    pub is_only_conflicted: bool,
    /// Something that git brought, from other commits or from an older stash, goes with the agent's changes.
    pub takes_out_gits: bool,
    /// What a call popped from an older stash stays, since the file is the only place that has it.
    pub keeps_popped: bool,
    /// It went with a worktree that was made during the same turn, and held none of the user's work.
    pub is_transient: bool,
    /// The file is to be just so, whatever it holds now.
    pub is_exact: bool,
    /// These changes have been taken back once.
    pub was_undone: bool,
}

/// `records` come oldest first. The goals are sorted by path, and leave out files that ended as they began.
pub fn goals<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> Vec<Goal> {
    let mut goals: BTreeMap<FilePath, Goal> = BTreeMap::new();
    for record in records {
        let path = record.file();
        let goal = goals.entry(path.clone()).or_insert_with(|| Goal {
            path,
            is_unnamed: true,
            is_only_conflicted: true,
            is_ignored: true,
            ..Goal::default()
        });
        goal.add(record);
    }
    let mut goals: Vec<Goal> = goals.into_values().collect();
    for goal in &mut goals {
        goal.reversals.retain(|reversal| reversal.from != reversal.to || reversal.to.is_some_and(Version::is_unread));
    }
    goals.retain(|goal| !goal.reversals.is_empty());
    goals
}

impl Goal {
    pub fn exactly(path: FilePath, reversal: Reversal) -> Self {
        Self { path, reversals: vec![reversal], is_exact: true, ..Self::default() }
    }

    /// Takes in the file's next change.
    fn add(&mut self, record: &Record<'_>) {
        let before = record.before_version();
        let after = record.after_version();
        let is_known_call = self.calls.iter().any(|call| call == cause(record));
        match self.reversals.last_mut() {
            Some(last) if last.from == before => last.from = after,
            // A hook that was killed may have logged the change twice.
            Some(last) if last.from == after && is_known_call => {}
            // Work that went into a stash or a branch is logged once more when git lets go of it.
            Some(last) if last.from == after && record.before.is_some_and(|hash| self.replaced.contains(&hash)) => {}
            _ => {
                let no_copy = (!record.no_copy.is_empty()).then(|| record.no_copy.to_string());
                self.reversals.push(Reversal { from: after, to: before, no_copy });
            }
        }
        self.replaced.extend(record.before);
        if !is_known_call {
            self.calls.push(cause(record).to_owned());
        }
        self.is_unnamed &= record.unnamed;
        self.is_ignored &= record.ignored;
        self.is_only_conflicted &= record.reason == by_git::CONFLICTED;
        self.is_shared |= record.shared;
        self.is_transient = record.transient && record.verdict != Some(Verdict::Discarded);
    }

    /// The file before the first change.
    pub fn before(&self) -> Option<Version> {
        self.reversals.first()?.to
    }

    /// The file after the last.
    pub fn after(&self) -> Option<Version> {
        self.reversals.last()?.from
    }

    pub fn is_of_folder(&self) -> bool {
        [self.before(), self.after()].iter().flatten().all(|version| version.is_folder())
    }

    /// Whether it is a folder that was made or removed, which goes with the files in it.
    pub fn is_only_scaffolding(&self) -> bool {
        self.is_of_folder() && (self.before().is_none() || self.after().is_none())
    }

    /// Whether only programs wrote it, and it is none of the project's sources or secrets.
    pub fn is_program_data(&self) -> bool {
        if is_secret(&self.path) {
            false
        } else if self.is_ignored {
            self.is_unnamed || is_scratch(&self.path) || is_database(&self.path)
        } else {
            self.is_unnamed && is_scratch(&self.path)
        }
    }

    /// An ignored file that a program only rewrote, such as a log or a live database.
    pub fn is_live_data(&self) -> bool {
        self.is_ignored
            && self.is_program_data()
            && self.reversals.iter().all(|reversal| reversal.from.is_some() && reversal.to.is_some())
    }
}
