//! Where a repository stood at a sweep, and what was committed, stashed or abandoned since.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use super::left::{self, LeftBranch};
use super::{Changed, Git, ObjectId, Opened};
use crate::host::os;
use crate::model::file::{Holder, Stamp};
use crate::worktree::locate::Checkout;
use crate::worktree::reftable::{LogEntry, commits_made};

/// How many of the commits that a reset leaves behind are looked at.
const MOST_ABANDONED: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    pub checkout: Checkout,
    pub head: Option<ObjectId>,
    pub branch: Option<String>,
    pub stashes: Vec<ObjectId>,
    pub left: Vec<LeftBranch>,
    /// How many entries the reflog of `HEAD` had.
    moves: usize,
    /// The stamps of the files that hold all this. While they stay the same, the repository need not be opened.
    stamps: Vec<Option<Stamp>>,
}

/// The commits that were made or abandoned between two sweeps, oldest first.
#[derive(Default)]
pub struct Saves(Vec<Save>);

struct Save {
    holder: Holder,
    parent: Option<ObjectId>,
    commit: ObjectId,
}

fn stamps(checkout: &Checkout, left: &[LeftBranch]) -> Vec<Option<Stamp>> {
    let own = |name: &str| os::stat(&checkout.git_file(name)).ok().map(|stat| stat.stamp());
    let shared = |name: &str| os::stat(&checkout.shared_file(name)).ok().map(|stat| stat.stamp());
    if checkout.has_reftable() {
        return vec![own("reftable/tables.list"), shared("reftable/tables.list")];
    }
    let of_branch = |name: &str| shared(&format!("refs/heads/{name}")).or_else(|| shared("packed-refs"));
    let branch = checkout.branch().and_then(|name| of_branch(&name));
    let mut stamps = vec![own("HEAD"), branch, own("logs/HEAD"), shared("logs/refs/stash")];
    stamps.extend(left.iter().map(|branch| of_branch(&branch.name)));
    stamps
}

impl Git {
    pub fn state(&self, earlier: Option<&GitState>) -> GitState {
        let checkout = self.checkout();
        let left_earlier = earlier.map_or(&[][..], |earlier| &earlier.left);
        // Taken before the repository is read, so that a change in between shows in the next ones.
        let stamps = stamps(checkout, left_earlier);
        if let Some(earlier) = earlier.filter(|earlier| earlier.stamps == stamps && earlier.checkout == *checkout) {
            return earlier.clone();
        }
        let refs = self.opened().map(|git| &git.refs);
        let log = refs.map(|refs| refs.log("HEAD")).unwrap_or_default();
        let known_moves = earlier.map_or(log.len(), |earlier| earlier.moves);
        GitState {
            checkout: checkout.clone(),
            head: self.head(),
            branch: checkout.branch(),
            stashes: refs.map(|refs| refs.stashes()).unwrap_or_default(),
            left: self.opened().map(|git| left::update(git, left_earlier, &log, known_moves)).unwrap_or_default(),
            moves: log.len(),
            stamps,
        }
    }

    pub fn saves(&self, earlier: Option<&GitState>, now: &GitState) -> Saves {
        if earlier == Some(now) {
            return Saves::default();
        }
        let Some(git) = self.opened() else { return Saves::default() };
        let log = git.refs.log("HEAD");
        let made_here = commits_made(&log);
        let tips = LazyCell::new(|| self.tips(git));
        let mut saves = Vec::new();
        for entry in log.iter().skip(earlier.map_or(0, |earlier| earlier.moves)) {
            if entry.is_commit() {
                let parent = (!entry.from.is_null()).then_some(ObjectId(entry.from));
                saves.push(Save { holder: Holder::Commit, parent, commit: ObjectId(entry.to) });
            } else if may_abandon(entry) {
                saves.extend(abandoned(git, entry.from, &tips).filter(|save| made_here.contains(&save.commit.0)));
            }
        }
        let is_new = |entry: &&ObjectId| earlier.is_none_or(|earlier| !earlier.stashes.contains(entry));
        for (parent, commit) in now.stashes.iter().filter(is_new).flat_map(|entry| git.commits.stashed(*entry)) {
            saves.push(Save { holder: Holder::Stash, parent, commit });
        }
        Saves(saves)
    }

    /// The files that a branch's own commits add or change, if no ref leads to those any more.
    pub fn files_of_deleted(&self, branch: &LeftBranch) -> Vec<Changed> {
        let Some(git) = self.opened() else { return Vec::new() };
        let Some(oldest) = abandoned(git, branch.tip.0, &self.tips(git)).last() else { return Vec::new() };
        self.not_taken_over(branch.tip, git.commits.changed(oldest.parent, branch.tip))
    }

    /// The commits from which git can reach all that it holds.
    fn tips(&self, git: &Opened) -> Vec<gix::ObjectId> {
        let holding = self.holding_commits(git).iter().filter(|(holder, _)| *holder != Holder::FormerHead);
        holding.filter_map(|(_, id)| git.commits.peeled(*id)).map(|id| id.0).collect()
    }

    /// The kind of the latest of those commits that changes the path.
    pub fn saved_in(&self, saves: &Saves, path: &[u8]) -> Option<Holder> {
        let blob = |commit| self.opened()?.commits.blob(commit, path);
        let latest = saves.0.iter().rfind(|save| save.parent.and_then(blob) != blob(save.commit))?;
        Some(latest.holder)
    }
}

/// The commits up to one that `HEAD` has left, and that no tip leads to. A merge holds no work of its own.
fn abandoned(git: &Opened, left: gix::ObjectId, tips: &[gix::ObjectId]) -> impl Iterator<Item = Save> {
    let walk = git.repository.rev_walk([left]).with_hidden(tips.to_vec()).all().into_iter().flatten();
    let commits = walk.map_while(Result::ok).take(MOST_ABANDONED);
    commits.filter(|commit| commit.parent_ids.len() <= 1).map(|commit| Save {
        holder: Holder::FormerHead,
        parent: commit.parent_ids.first().copied().map(ObjectId),
        commit: ObjectId(commit.id),
    })
}

fn may_abandon(entry: &LogEntry) -> bool {
    let is_jump = entry.message.starts_with(b"reset:") || entry.message.starts_with(b"checkout:");
    is_jump && entry.from != entry.to && !entry.from.is_null()
}
