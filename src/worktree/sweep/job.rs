//! A file that a sweep has to read, or that is gone.

use jiff::Timestamp;

use super::demands::Demand;
use crate::host::os::Stat;
use crate::model::file::{FileType, GitView};
use crate::model::path::FilePath;
use crate::model::repository::Brought;
use crate::worktree::git::ObjectId;
use crate::worktree::index::{Entry, Place};

#[derive(Default)]
pub struct Job {
    pub path: FilePath,
    /// Its path in the tree.
    pub inside: Vec<u8>,
    /// `None` for a file that the index lacks.
    pub old: Option<Entry>,
    /// `None` for a file that is gone.
    pub new: Option<(Stat, Entry)>,
    /// Its stamp differs, or it is new or gone. Otherwise it is read only to be kept.
    pub differs: bool,
    pub demand: Option<Demand>,
    pub slot: Option<Slot>,
    /// It was still as `old` at this time.
    pub since: Timestamp,
    /// When it last changed; if it is gone, when its folder did.
    pub at: Timestamp,
    /// For a file that is gone: whether the checked-out commit has it.
    pub is_in_head: bool,
    /// What a move of the checked-out commit does to the file, unless a commit of the look's own changes it.
    pub git_move: Option<GitMove>,
    pub is_saved: bool,
    pub brought: Option<Brought>,
    /// Mercurial, Sapling or jj has committed or checked out something, and is taken to have what the file held.
    pub is_held_by_other_store: bool,
}

/// A file's blob in a commit, with the kind and the mode that it has when it is checked out.
pub type Committed = (ObjectId, (FileType, u32));

#[derive(Clone, Copy)]
pub struct GitMove {
    pub from: Option<Committed>,
    pub to: Option<Committed>,
}

/// Where a file's final entry goes, by positions in the survey's drafts.
#[derive(Clone, Copy)]
pub struct Slot {
    pub draft: usize,
    pub file: usize,
}

impl Job {
    /// Named files go first, then work, then ignored files; the small before the large.
    pub fn rank(&self) -> impl Ord + use<> {
        let is_ignored = self.latest_entry().is_some_and(|entry| entry.is_ignored);
        (self.demand.is_none(), is_ignored, self.size())
    }

    pub fn size(&self) -> u64 {
        self.latest_entry().map_or(0, |entry| entry.size)
    }

    pub fn new_entry(&self) -> Option<Entry> {
        self.new.map(|(_, entry)| entry)
    }

    fn latest_entry(&self) -> Option<Entry> {
        self.new_entry().or(self.old)
    }

    /// Whether the file went from exactly one commit's version to exactly the other's.
    pub fn is_git_move(&self, new: Option<&Entry>) -> bool {
        let is_exactly = |entry: Option<&Entry>, committed: Option<Committed>| match (entry, committed) {
            (Some(entry), Some((blob, form))) => {
                let has_form = (entry.version.kind, entry.version.mode) == form;
                entry.place == Place::Git && entry.committed == Some(blob) && has_form
            }
            (entry, committed) => entry.is_none() && committed.is_none(),
        };
        self.git_move.is_some_and(|moved| is_exactly(self.old.as_ref(), moved.from) && is_exactly(new, moved.to))
    }

    /// `new` is the file's entry once it has been read.
    pub fn git_view(&self, new: Option<&Entry>) -> GitView {
        let old = self.old.as_ref();
        GitView {
            is_ignored: old.or(new).is_some_and(|entry| entry.is_ignored),
            was_committed: old.is_some_and(|old| old.is_clean || self.is_held_by_other_store),
            is_committed: new.map_or(!self.is_in_head, |new| new.is_clean),
            is_saved: self.is_saved,
            brought: self.brought,
        }
    }
}
