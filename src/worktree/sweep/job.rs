//! A file that a sweep has to read, or that is gone.

use jiff::Timestamp;

use super::demands::Demand;
use crate::host::os::Stat;
use crate::model::file::{GitView, Holder};
use crate::model::path::FilePath;
use crate::worktree::index::Entry;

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
    pub saved_in: Option<Holder>,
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

    /// `new` is the file's entry once it has been read.
    pub fn git_view(&self, new: Option<&Entry>) -> GitView {
        let old = self.old.as_ref();
        GitView {
            is_ignored: old.or(new).is_some_and(|entry| entry.is_ignored),
            was_committed: old.is_some_and(|old| old.is_clean) && self.saved_in != Some(Holder::FormerHead),
            has_new_base: matches!((old, new), (Some(old), Some(new)) if old.committed != new.committed),
            was_only_in_git: false,
            is_in_dropped_stash: false,
            is_committed: new.map_or(!self.is_in_head, |new| new.is_clean),
            saved_in: self.saved_in,
        }
    }
}
