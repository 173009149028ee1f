//! Looking for what a dropped commit did to a file.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use foldhash::HashSet;

use super::dropped::Dropped;
use crate::host::{file, os};
use crate::model::file::MAX_FILE;
use crate::worktree::git::{Bound, Changed, Commit, Commits, ObjectId};
use crate::worktree::names;
use crate::worktree::reflog::Deed;
use crate::worktree::repository::change::Change;
use crate::worktree::repository::lines::{self, Lines, Rearrangement};
use crate::worktree::repository::parts;

/// How many tips are searched, and how many of the latest commits behind them.
const MOST_TIPS: usize = 500;
const MOST_COMMITS: usize = 1000;
/// How many files are tried as the new place of one that has gone.
const MOST_PLACES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The change adds no line, and nothing shows it to be lost.
    Nothing,
    /// Its lines are at the same path, as they were or reworked.
    InPlace,
    Moved,
    Lost,
}

pub struct Search<'a> {
    pub commits: &'a Commits,
    pub root: Cow<'a, Path>,
    pub head: Option<ObjectId>,
    pub bound: Bound,
    change: &'a Change,
    changed_files: &'a [&'a [u8]],
    /// The commits that were made since the last look, and that git leads to.
    made: Vec<Rc<Commit>>,
    history: OnceCell<Vec<Rc<Commit>>>,
}

impl<'a> Search<'a> {
    pub fn new(change: &'a Change, commits: &'a Commits, changed_files: &'a [&'a [u8]], bound: Bound) -> Self {
        let made = change.moves.iter().rev().filter(|entry| entry.deed() != Deed::Jump);
        let made = change.still_held(commits, made.map(|entry| ObjectId(entry.to)).collect());
        Self {
            commits,
            root: change.now.checkout.root.to_path(),
            head: change.after.head_commit(),
            bound,
            change,
            changed_files,
            made: made.into_iter().filter_map(|id| commits.commit(id)).collect(),
            history: OnceCell::new(),
        }
    }

    /// `blob` is the file's content in the dropped commit.
    pub fn fate(&self, dropped: &Dropped, changed: &Changed, blob: ObjectId) -> Fate {
        let path = changed.path.as_slice();
        let near: Vec<ObjectId> = dropped.successor.into_iter().chain(self.head).collect();
        if near.iter().any(|commit| self.commits.blob(*commit, path) == Some(blob)) {
            return Fate::InPlace;
        }
        // A partial clone never had the blob, so its remote does.
        let Some(content) = self.commits.objects.blob(blob) else { return Fate::Nothing };
        let base = changed.before.and_then(|node| self.commits.objects.blob(node.id));
        let added = lines::added(base.as_deref(), &content);
        if added.is_empty() {
            let change = Rearrangement::between(base.as_deref().unwrap_or_default(), &content);
            return if self.is_nowhere(dropped, &change, path) { Fate::Lost } else { Fate::Nothing };
        }

        let mut missing = added.clone();
        let on_disk = self.on_disk(path).unwrap_or_default();
        lines::remove(&mut missing, &on_disk);
        let share_in = |content: &[u8]| lines::share_of_words(&added, &lines::added(base.as_deref(), content));
        let is_reworked_by = |commit: &Rc<Commit>| {
            // No amend or rebase makes a commit out of a stash entry.
            !dropped.is_stash_entry
                && self.commits.differ_at(commit.parent(), Some(commit.id), path)
                && self.content(commit.id, path).is_some_and(|content| share_in(&content) >= 0.5)
        };
        let history = || self.history().iter();
        let is_in_place = self.find_all(&mut missing, near.iter().copied(), path)
            // A formatter may have run since a stash entry was popped.
            || (self.changed_files.contains(&path) && share_in(&on_disk) >= 1.0)
            || self.made.iter().any(is_reworked_by)
            || self.find_all(&mut missing, history().map(|commit| commit.id), path)
            || history().filter(|commit| is_rewritten_as(dropped, commit)).any(is_reworked_by);
        if is_in_place {
            Fate::InPlace
        } else if self.is_moved(dropped, &missing, path, &near) {
            Fate::Moved
        } else {
            Fate::Lost
        }
    }

    /// Whether the file lacks a change that adds no line, and no commit has it or was made out of the dropped ones.
    fn is_nowhere(&self, dropped: &Dropped, change: &Rearrangement<'_>, path: &[u8]) -> bool {
        let is_amended = |made: &Rc<Commit>| {
            dropped.commits.iter().any(|old| old.authorship == made.authorship && old.parent() == made.parent())
        };
        let is_absent = self.on_disk(path).is_some_and(|content| change.is_absent_from(&content));
        if !is_absent || (!dropped.is_stash_entry && self.made.iter().any(is_amended)) {
            return false;
        }
        let mut known = HashSet::default();
        let mut is_new_version =
            |commit: &Commit| self.commits.blob(commit.id, path).is_some_and(|it| known.insert(it));
        let has_it = |commit: &Commit| self.content(commit.id, path).is_some_and(|content| change.shows_in(&content));
        !self.history().iter().any(|commit| {
            self.bound.is_late() || is_rewritten_as(dropped, commit) || (is_new_version(commit) && has_it(commit))
        })
    }

    /// Takes out the lines that the commits have at the path. True once none is missing.
    fn find_all(&self, missing: &mut Lines<'_>, commits: impl Iterator<Item = ObjectId>, path: &[u8]) -> bool {
        let mut known = HashSet::default();
        let commits = commits.take_while(|_| !self.bound.is_late());
        let mut blobs = commits.filter_map(|commit| self.commits.blob(commit, path)).filter(|blob| known.insert(*blob));
        while !missing.is_empty() {
            let Some(blob) = blobs.next() else { return false };
            lines::remove(missing, &self.commits.objects.blob(blob).unwrap_or_default());
        }
        true
    }

    /// Whether one other file has all the lines: one that this look found changed, or that is new since their base.
    fn is_moved(&self, dropped: &Dropped, missing: &Lines<'_>, path: &[u8], near: &[ObjectId]) -> bool {
        let has_all = |content: Vec<u8>| missing.is_subset(&lines::of(&content));
        let others = self.changed_files.iter().filter(|other| **other != path);
        if others.take(MOST_PLACES).filter_map(|other| self.on_disk(other)).any(has_all) {
            return true;
        }
        let base = dropped.base(self.commits);
        let mut without_it = near.iter().filter(|commit| self.commits.blob(**commit, path).is_none());
        without_it.any(|commit| {
            let created = self.commits.changed(base, Some(*commit)).into_iter().filter(|it| it.before.is_none());
            let blobs = created.filter_map(|created| created.after).take(MOST_PLACES);
            blobs.filter_map(|node| self.commits.objects.blob(node.id)).any(has_all)
        })
    }

    /// The tips, and then the latest commits.
    fn history(&self) -> &[Rc<Commit>] {
        self.history.get_or_init(|| {
            let after = &self.change.after;
            let holders = after.holders();
            let stashed = after.stashed().into_iter().flat_map(|entry| self.commits.stashed(entry));
            let tips = holders.iter().copied().take(MOST_TIPS).chain(stashed.map(|(_, commit)| commit));
            let mut history: Vec<Rc<Commit>> = tips.filter_map(|tip| self.commits.commit(tip)).collect();
            history.extend(self.commits.range(&holders, &[], Bound { commits: MOST_COMMITS, ..self.bound }).commits);
            history
        })
    }

    fn content(&self, commit: ObjectId, path: &[u8]) -> Option<Vec<u8>> {
        self.commits.objects.blob(self.commits.blob(commit, path)?)
    }

    fn on_disk(&self, path: &[u8]) -> Option<Vec<u8>> {
        let location = names::absolute(&self.root, path);
        file::content(&location, &os::stat(&location).ok()?, MAX_FILE).ok()
    }
}

/// Whether an amend or a rebase, perhaps in an earlier call, made the commit out of one of the dropped ones. The push
/// that follows an amend may bring another message.
fn is_rewritten_as(dropped: &Dropped, commit: &Commit) -> bool {
    let is_push = parts::is_remote(&dropped.part);
    dropped.commits.iter().any(|old| old.authorship == commit.authorship && (is_push || old.subject == commit.subject))
}
