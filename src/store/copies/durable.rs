//! Plain copies and power cuts. A cut can leave one that was never synced with its name and size, and only zeros in it.

use std::io;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::Copies;
use super::plain::PlainCopy;
use super::room::footprint;
use crate::host::{os, parallel};
use crate::model::hash::Hash;
use crate::store;

/// Beyond this many, one pack is synced sooner than each file.
const SYNCED_ONE_BY_ONE: usize = 16;
const WAIT_TO_PACK: Duration = Duration::from_secs(3);
/// Within this time, every system has put a write on the disk by itself.
const WRITTEN_BACK: SignedDuration = SignedDuration::from_mins(2);
/// A copy that is damaged for this long is not one that another process is in the midst of writing.
const BEING_WRITTEN: SignedDuration = SignedDuration::from_secs(1);
const TIME_TO_CHECK: Duration = Duration::from_secs(1);

impl Copies {
    /// Makes those of the copies that exist safe from a power cut. Packed ones are so already.
    pub fn sync(&self, hashes: impl IntoIterator<Item = Hash>) -> io::Result<()> {
        let distinct: HashSet<Hash> = hashes.into_iter().collect();
        let copies: Vec<PlainCopy> = distinct.into_iter().filter_map(|hash| self.plain.find(hash)).collect();
        if copies.is_empty() {
            return Ok(());
        }
        if copies.len() > SYNCED_ONE_BY_ONE {
            let lock = self.packs.lock_for_adding(WAIT_TO_PACK).ok();
            return self.pack_copies(copies, lock.as_ref());
        }
        // One that is gone by now has been packed.
        let mut files =
            copies.iter().filter_map(|copy| os::options().write(true).open(self.plain.path(copy.hash)).ok());
        files.try_for_each(|file| os::sync(&file))?;
        os::sync_folder(&self.plain.folder)
    }

    /// Reads the plain copies that a power cut may have harmed, and drops the damaged ones so that they are made again.
    /// A cut ends every turn, so this is due before a turn counts on the copies of an earlier one. Usually there are none.
    pub fn check_unsynced(&self) {
        if self.has_checked_unsynced.swap(true, Ordering::Relaxed) {
            return;
        }
        let marker = self.plain.folder.join(".checked");
        let checked_at = os::stat(&marker).map_or(Timestamp::UNIX_EPOCH, |stat| stat.changed_at());
        let mut copies: Vec<PlainCopy> =
            self.plain.all().filter(|copy| copy.kept_at + WRITTEN_BACK > checked_at).collect();
        if copies.is_empty() {
            return;
        }
        // The last to be written are the likeliest to be harmed. Packing reads the rest.
        copies.sort_unstable_by_key(|copy| std::cmp::Reverse(copy.kept_at));
        let deadline = Instant::now() + TIME_TO_CHECK;
        let is_damaged = |copy: &PlainCopy| Instant::now() < deadline && self.plain.is_damaged(copy.hash);
        let damaged = parallel::map_files(&copies, |copy| is_damaged(copy).then_some(copy.hash));
        // Without the marker, the next turn checks them again.
        let _ = self.drop_damaged(damaged.into_iter().flatten()).and_then(|()| store::touch(&marker));
    }

    /// Removes plain copies that were found to lack their hash.
    pub(super) fn drop_damaged(&self, hashes: impl IntoIterator<Item = Hash>) -> io::Result<()> {
        let is_abandoned = |copy: &PlainCopy| Timestamp::now().duration_since(copy.kept_at).abs() > BEING_WRITTEN;
        let mut removed = 0;
        for copy in hashes.into_iter().filter_map(|hash| self.plain.find(hash)) {
            if is_abandoned(&copy) && self.plain.is_damaged(copy.hash) {
                self.plain.remove(copy.hash)?;
                removed += footprint(copy.size);
            }
        }
        if removed == 0 {
            return Ok(());
        }
        self.start_epoch()?;
        self.tally_exchange(removed, 0)
    }
}
