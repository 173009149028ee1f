//! Where a repository stood at a sweep, and what was committed or stashed since.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Git, ObjectId};
use crate::host::{file, os};
use crate::model::file::{Holder, Stamp};
use crate::worktree::locate::Checkout;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    pub checkout: Checkout,
    pub head: Option<ObjectId>,
    signs: Signs,
}

/// What a few `stat`s tell. While these stay the same, the repository need not be opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Signs {
    head: Option<String>,
    /// Of the file that has the branch's commit.
    branch: Option<Stamp>,
    reflog_length: u64,
    stash_length: u64,
}

/// The commits that were made between two sweeps, each with the one that it followed.
#[derive(Default)]
pub struct Saves(Vec<(Holder, Option<ObjectId>, ObjectId)>);

pub(super) struct ReflogEntry {
    from: Option<ObjectId>,
    pub to: ObjectId,
    is_commit: bool,
}

/// The entries past that many bytes.
pub(super) fn reflog(path: &Path, offset: u64) -> Vec<ReflogEntry> {
    let bytes = file::read(path, 64 << 20).unwrap_or_default();
    let id = |hex: &[u8]| gix::ObjectId::from_hex(hex).ok().filter(|id| !id.is_null()).map(ObjectId);
    let lines = gix::refs::file::log::iter::forward(bytes.get(offset as usize..).unwrap_or_default()).flatten();
    let entry = |line: gix::refs::file::log::LineRef<'_>| {
        Some(ReflogEntry {
            from: id(line.previous_oid),
            to: id(line.new_oid)?,
            is_commit: line.message.starts_with(b"commit"),
        })
    };
    lines.filter_map(entry).collect()
}

impl GitState {
    pub fn has_other_branch(&self, other: &Self) -> bool {
        self.signs.head != other.signs.head
    }
}

impl Signs {
    fn of(checkout: &Checkout) -> Self {
        let head = checkout.head();
        let length = |path: &Path| os::stat(path).map_or(0, |stat| stat.size);
        let stamp = |name: &str| os::stat(&checkout.shared_file(name)).ok().map(|stat| stat.stamp());
        Self {
            branch: head.as_deref().and_then(stamp).or_else(|| stamp("packed-refs")),
            head,
            reflog_length: length(&checkout.git_file("logs/HEAD")),
            stash_length: length(&checkout.shared_file("logs/refs/stash")),
        }
    }
}

impl Git {
    pub fn state(&self, earlier: Option<&GitState>) -> GitState {
        let signs = Signs::of(self.checkout());
        match earlier {
            Some(earlier) if earlier.signs == signs && earlier.checkout == *self.checkout() => earlier.clone(),
            _ => GitState { checkout: self.checkout().clone(), head: self.head(), signs },
        }
    }

    pub fn saves(&self, earlier: Option<&GitState>, now: &GitState) -> Saves {
        let mut saves = Vec::new();
        let (reflog_length, stash_length) =
            earlier.map_or((0, 0), |earlier| (earlier.signs.reflog_length, earlier.signs.stash_length));
        if now.signs.reflog_length > reflog_length {
            let commits = reflog(&self.checkout().git_file("logs/HEAD"), reflog_length);
            saves.extend(
                commits.iter().filter(|entry| entry.is_commit).map(|entry| (Holder::Commit, entry.from, entry.to)),
            );
        }
        if let Some(git) = (now.signs.stash_length > stash_length).then(|| self.opened()).flatten() {
            for entry in reflog(&self.checkout().shared_file("logs/refs/stash"), stash_length) {
                let parents = git.commits.parents(entry.to);
                saves.push((Holder::Stash, parents.first().copied(), entry.to));
                saves.extend(parents.get(2).map(|untracked| (Holder::Stash, None, *untracked)));
            }
        }
        Saves(saves)
    }

    /// The kind of the latest of those commits that changes the path.
    pub fn saved_in(&self, saves: &Saves, path: &[u8]) -> Option<Holder> {
        let (holder, ..) = saves.0.iter().rfind(|(_, parent, commit)| {
            let blob = |commit| self.opened()?.commits.blob(commit, path);
            parent.and_then(blob) != blob(*commit)
        })?;
        Some(*holder)
    }
}
