//! The room for copies in advance, which all trees share. Content counts once, however many files have it.

use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::job::Job;
use crate::host::file;
use crate::model::file::{FileType, NoCopy};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::footprint;
use crate::worktree::index::{Advance, Entry};
use crate::worktree::tidy;
use crate::worktree::watcher::Watcher;

/// Up to here, a sweep adds copies without reading the other trees' indexes.
const ADDED_UNCHECKED: u64 = 1 << 20;

pub struct Budget<'a> {
    watcher: &'a Watcher<'a>,
    root: &'a FilePath,
    jobs: &'a [Job],
    /// The sums over files, which are quick to read and count repeats.
    own: Advance,
    others: OnceLock<Advance>,
    /// Read only once the sums leave no room.
    distinct: OnceLock<Distinct>,
    added: Mutex<u64>,
}

/// The content that the trees in use have copies of.
struct Distinct {
    hashes: HashSet<Hash>,
    sizes: HashSet<u64>,
    advance: Advance,
}

fn superseded(jobs: &[Job]) -> impl Iterator<Item = Entry> {
    jobs.iter().filter(|job| job.differs).filter_map(|job| job.old)
}

impl<'a> Budget<'a> {
    /// `indexed` is what the tree's copies took at the last sweep. Those that the jobs supersede no longer count.
    pub fn new(watcher: &'a Watcher<'a>, root: &'a FilePath, indexed: Advance, jobs: &'a [Job]) -> Self {
        let superseded: Advance = superseded(jobs).map(|entry| entry.advance()).sum();
        let own = Advance {
            work: indexed.work.saturating_sub(superseded.work),
            ignored: indexed.ignored.saturating_sub(superseded.ignored),
        };
        Self { watcher, root, jobs, own, others: OnceLock::new(), distinct: OnceLock::new(), added: Mutex::new(0) }
    }

    /// Takes room for a copy of the file at `path`.
    pub fn take(&self, entry: &Entry, path: &FilePath) -> Result<(), NoCopy> {
        let summed = |added| {
            let others = if added > ADDED_UNCHECKED { self.others() } else { Advance::default() };
            [self.own, others].into_iter().sum()
        };
        let has_room = self.take_beside(entry, summed)
            || self.is_held_already(entry, path)
            || self.take_beside(entry, |_| self.distinct().advance);
        if has_room { Ok(()) } else { Err(NoCopy::NoRoom) }
    }

    /// Work may take the room of ignored files, whose copies are then pruned. Large ones leave an eighth free for it.
    fn take_beside(&self, entry: &Entry, taken: impl FnOnce(u64) -> Advance) -> bool {
        let mut added = self.added.lock().unwrap_or_else(PoisonError::into_inner);
        let with_entry = *added + footprint(entry.size);
        let Advance { work, ignored } = taken(with_entry);
        let limit = self.watcher.copies.advance_budget();
        let fits = if entry.is_dispensable() {
            with_entry + work + ignored <= limit / 8 * 7
        } else if entry.is_ignored {
            with_entry + work + ignored <= limit
        } else {
            with_entry + work <= limit
        };
        if fits {
            *added = with_entry;
        }
        fits
    }

    /// The size tells of nearly every other file that it need not be read.
    fn is_held_already(&self, entry: &Entry, path: &FilePath) -> bool {
        let Distinct { hashes, sizes, .. } = self.distinct();
        let read = || (entry.version.kind == FileType::File).then(|| file::hash(&path.to_path()).ok())?;
        let hash = || entry.version.hash.or_else(read);
        sizes.contains(&entry.size) && hash().is_some_and(|hash| hashes.contains(&hash))
    }

    fn others(&self) -> Advance {
        *self.others.get_or_init(|| tidy::advance_of_others(self.watcher.state, self.root))
    }

    fn distinct(&self) -> &Distinct {
        self.distinct.get_or_init(|| {
            // Each content, with the number of files that have it.
            let mut held: HashMap<Hash, (Entry, usize)> = HashMap::default();
            for (hash, entry) in tidy::copied_in_trees_in_use(self.watcher.state, self.root) {
                held.entry(hash).or_insert((entry, 0)).1 += 1;
            }
            for hash in superseded(self.jobs).filter_map(|entry| entry.copy()) {
                held.entry(hash).and_modify(|(_, files)| *files = files.saturating_sub(1));
            }
            held.retain(|_, (_, files)| *files > 0);
            Distinct {
                hashes: held.keys().copied().collect(),
                sizes: held.values().map(|(entry, _)| entry.size).collect(),
                advance: held.values().map(|(entry, _)| entry.advance()).sum(),
            }
        })
    }
}
