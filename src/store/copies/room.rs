//! How much room the copies may take, and how much they do.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::Copies;
use crate::host::{os, volume};
use crate::model::file::NoCopy;
use crate::store::create;

/// The tally file has one byte for each block of copies, so its length is their size without a listing.
const BLOCK: u64 = 4096;
const LARGEST_COPY: u64 = 512 << 20;

/// What a file of this size takes up.
pub fn footprint(size: u64) -> u64 {
    size.div_ceil(BLOCK).max(1) * BLOCK
}

impl Copies {
    /// The share of the store that copies made in advance may take.
    pub fn advance_budget(&self) -> u64 {
        self.capacity / 2
    }

    /// What kept repositories may take of a full store.
    pub fn share_of_repositories(&self) -> u64 {
        self.capacity / 4
    }

    /// What a full store is pruned down to.
    pub(super) fn low_water(&self) -> u64 {
        self.capacity / 5 * 4
    }

    /// What can be added before it would be the next to be pruned.
    pub fn slack(&self) -> u64 {
        self.low_water().saturating_sub(self.tallied())
    }

    /// By how much the copies and the kept repositories together are over the limit.
    pub fn excess(&self, repositories: u64) -> u64 {
        (self.tallied() + repositories).saturating_sub(self.capacity)
    }

    /// Whether a file of this size could be copied now.
    pub fn admit(&self, size: u64) -> Result<(), NoCopy> {
        let total = self.written.load(Ordering::Relaxed) + footprint(size);
        if self.capacity == 0 {
            Err(NoCopy::Off)
        } else if size > self.advance_budget().min(LARGEST_COPY) {
            Err(NoCopy::TooLarge)
        } else if total > self.capacity {
            Err(NoCopy::NoRoom)
        } else if total > self.spare() {
            Err(NoCopy::LowSpace)
        } else {
            Ok(())
        }
    }

    /// What the copies take up on the disk.
    pub(super) fn size(&self) -> io::Result<u64> {
        let packs = self.packs.list()?;
        let packs = packs.iter().filter_map(|pack| os::stat(&pack.path).ok()).map(|stat| stat.size);
        Ok(self.plain.all().map(|copy| copy.size).chain(packs).map(footprint).sum())
    }

    fn spare(&self) -> u64 {
        *self.spare.get_or_init(|| {
            let (_, room) = volume::measure(&self.plain.folder);
            room.bytes.map_or(u64::MAX, |free| free.saturating_sub(self.min_free))
        })
    }

    pub(super) fn count(&self, size: u64) {
        self.written.fetch_add(footprint(size), Ordering::Relaxed);
    }

    /// Adds what this process wrote to the tally. Returns whether the copies have outgrown the store by it.
    pub fn settle_tally(&self) -> bool {
        let blocks = self.written.swap(0, Ordering::Relaxed) / BLOCK;
        if blocks == 0 {
            return false;
        }
        let appended = create(&self.tally(), os::options().append(true)).and_then(|mut tally| {
            tally.write_all(&vec![0; blocks as usize])?;
            tally.metadata()
        });
        appended.is_ok_and(|tally| tally.len() * BLOCK > self.capacity)
    }

    fn tally(&self) -> PathBuf {
        self.state.join("copies.tally")
    }

    fn tallied(&self) -> u64 {
        os::stat(&self.tally()).map_or(0, |tally| tally.size * BLOCK)
    }

    pub(super) fn set_tally(&self, size: u64) -> io::Result<()> {
        create(&self.tally(), os::options().write(true))?.set_len(size.div_ceil(BLOCK))
    }

    /// Notes that files which took up `removed` have given way to packs of the size `added`.
    pub(super) fn tally_exchange(&self, removed: u64, added: u64) -> io::Result<()> {
        self.settle_tally();
        self.set_tally((self.tallied() + added).saturating_sub(removed))
    }
}
