//! The room for copies in advance, which all trees share.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::job::Job;
use crate::model::file::NoCopy;
use crate::model::path::FilePath;
use crate::store::copies::footprint;
use crate::worktree::index::{Advance, Entry};
use crate::worktree::tidy;
use crate::worktree::watcher::Watcher;

/// Up to here, a sweep adds copies without reading the other trees' indexes.
const TRIFLE: u64 = 1 << 20;

pub struct Budget<'a> {
    watcher: &'a Watcher<'a>,
    root: &'a FilePath,
    own: Advance,
    others: OnceLock<Advance>,
    added: AtomicU64,
}

impl<'a> Budget<'a> {
    /// `indexed` is what the tree's copies took at the last sweep. Those that the jobs supersede no longer count.
    pub fn new(watcher: &'a Watcher<'a>, root: &'a FilePath, indexed: Advance, jobs: &[Job]) -> Self {
        let superseded = jobs.iter().filter(|job| job.differs).filter_map(|job| job.old);
        let superseded: Advance = superseded.map(|entry| entry.advance()).sum();
        let own = Advance {
            work: indexed.work.saturating_sub(superseded.work),
            ignored: indexed.ignored.saturating_sub(superseded.ignored),
        };
        Self { watcher, root, own, others: OnceLock::new(), added: AtomicU64::new(0) }
    }

    /// Work may take the room of ignored files, whose copies are then pruned. Large ones leave an eighth free for it.
    pub fn take(&self, entry: &Entry) -> Result<(), NoCopy> {
        let size = footprint(entry.size);
        let added = self.added.fetch_add(size, Ordering::Relaxed) + size;
        let others = if added > TRIFLE { self.others() } else { Advance::default() };
        let work = self.own.work + others.work + added;
        let ignored = self.own.ignored + others.ignored;
        let limit = self.watcher.copies.advance_budget();
        let fits = if entry.is_dispensable() {
            work + ignored <= limit / 8 * 7
        } else if entry.is_ignored {
            work + ignored <= limit
        } else {
            work <= limit
        };
        if !fits {
            self.added.fetch_sub(size, Ordering::Relaxed);
            return Err(NoCopy::NoRoom);
        }
        Ok(())
    }

    fn others(&self) -> Advance {
        *self.others.get_or_init(|| tidy::advance_of_others(self.watcher.state, self.root))
    }
}
