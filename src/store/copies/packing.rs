//! The end of a turn: plain copies go into a pack, and small packs are merged.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::Copies;
use super::chunks::Cutter;
use super::pack::{Effort, Kind, Label, Pack, Writer};
use super::packs::Adding;
use super::plain::PlainCopy;
use super::room::footprint;
use crate::model::file::NoCopy;
use crate::model::hash::Hash;
use crate::model::path::extension;
use crate::store::history::History;

/// A larger version is cut into chunks, since few of its kind would fit into one frame.
const LARGEST_WHOLE: u64 = 512 << 10;
/// The most that is packed between two looks at the clock.
const BATCH_FILES: usize = 2000;
const BATCH_BYTES: u64 = 16 << 20;
/// Less than this is packed again sooner than it is looked for in every pack. Merging drops the repeats.
const WORTH_A_SEARCH: u64 = 2 << 20;
const MOST_RECORDS: usize = 10_000;
/// A record bears the time at which its hook began, and its copies come later.
const LONGEST_HOOK: SignedDuration = SignedDuration::from_secs(10);

/// This many packs of about one size become one. So a byte is rewritten only a few times, and packs stay few.
const MERGED_AT_ONCE: usize = 4;
/// All packs that hold less count as of one size.
const SMALLEST: u64 = 128 << 10;
/// A pack that holds this much is merged no further.
const GROWN: u64 = 16 << 20;

/// Sorting by this puts a file's versions side by side, then files whose names end alike, then those of one type.
fn family(path: &str) -> u32 {
    let ending = &path.as_bytes()[path.len().saturating_sub(8)..];
    let [of_type, ..] = Hash::of(extension(path).as_bytes()).0;
    let [first, second, ..] = Hash::of(ending).0;
    let [of_path, ..] = Hash::of(path.as_bytes()).0;
    u32::from_be_bytes([of_type, first, second, of_path])
}

impl Copies {
    /// Packs plain copies until none is left or the deadline has passed. Returns whether there were any.
    pub fn pack(&self, deadline: Instant) -> io::Result<bool> {
        let mut copies = self.plain.all().peekable();
        if copies.peek().is_none() {
            return Ok(false);
        }
        let lock = self.packs.lock_for_adding(deadline.saturating_duration_since(Instant::now()))?;
        while copies.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while batch.len() < BATCH_FILES
                && bytes < BATCH_BYTES
                && let Some(copy) = copies.next()
            {
                bytes += copy.size;
                batch.push(copy);
            }
            self.pack_copies(batch, Some(&lock))?;
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(true)
    }

    /// Without the lock, nothing is shared with other packs.
    pub(super) fn pack_copies(&self, mut copies: Vec<PlainCopy>, lock: Option<&Adding>) -> io::Result<()> {
        let families = self.families_since(copies.iter().map(|copy| copy.kept_at).min().unwrap_or_default());
        let family = |copy: &PlainCopy| families.get(&copy.hash).copied().unwrap_or_default();
        copies.sort_unstable_by_key(|copy| (family(copy), copy.kept_at));
        let is_bulk = copies.iter().map(|copy| footprint(copy.size)).sum::<u64>() > WORTH_A_SEARCH;
        let is_packed = |hash| is_bulk && lock.is_some_and(|lock| self.packs.can_share(hash, lock));

        let mut writer = Writer::new(&self.packs.folder, Effort::Quick)?;
        let (mut packed, mut damaged) = (Vec::new(), Vec::new());
        for copy in copies {
            let PlainCopy { hash, size, kept_at } = copy;
            let outcome = if size > LARGEST_WHOLE {
                let Ok(content) = self.plain.open(hash) else { continue };
                let found = Cutter::new(&mut writer, lock.map(|lock| (&self.packs, lock)), kept_at).keep(content)?;
                if found == hash { Ok(()) } else { Err(NoCopy::Damaged) }
            } else if is_packed(hash) {
                Ok(())
            } else {
                match self.plain.load(hash, LARGEST_WHOLE) {
                    Ok(bytes) => {
                        let (size, family) = (bytes.len() as u32, family(&copy));
                        Ok(writer.add(Label { name: hash, kind: Kind::Whole, size, family, kept_at }, &bytes)?)
                    }
                    Err(why) => Err(why),
                }
            };
            match outcome {
                Ok(()) => packed.push(copy),
                Err(NoCopy::Damaged) => damaged.push(hash),
                // Another process has packed it, or is still writing it.
                Err(_) => {}
            }
        }
        let added = writer.finish()?;

        let is_removed = |copy: &&PlainCopy| std::fs::remove_file(self.plain.path(copy.hash)).is_ok();
        let removed = packed.iter().filter(is_removed).map(|copy| footprint(copy.size)).sum();
        self.tally_exchange(removed, added)?;
        self.drop_damaged(damaged)
    }

    /// The families of the versions that the log has named since then. Others only pack less well.
    fn families_since(&self, since: Timestamp) -> HashMap<Hash, u32> {
        let mut families = HashMap::default();
        let _ = History::local(&self.state).backwards("", |records| {
            for record in records.take(MOST_RECORDS).take_while(|record| record.at + LONGEST_HOOK >= since) {
                let family = family(&record.path);
                families.extend(record.before.into_iter().chain(record.after).map(|hash| (hash, family)));
            }
        });
        families
    }

    /// Merges small packs until none is due or the deadline has passed. It leaves that to any process that is at it.
    pub fn merge(&self, deadline: Instant) -> io::Result<()> {
        if self.due_for_merging()?.is_empty() {
            return Ok(());
        }
        let lock = self.packs.lock_for_removing(Duration::ZERO)?;
        while Instant::now() < deadline
            && let due @ [_, ..] = self.due_for_merging()?.as_slice()
        {
            self.rewrite(due, &|_| true, &lock)?;
        }
        Ok(())
    }

    /// The smallest packs of which there are enough, newest first.
    fn due_for_merging(&self) -> io::Result<Vec<Arc<Pack>>> {
        let mut by_size: BTreeMap<u32, Vec<Arc<Pack>>> = BTreeMap::new();
        for pack in self.packs.list()?.iter() {
            let Ok(size) = pack.table().map(|table| table.unpacked()) else { continue };
            if size < GROWN {
                let class = (size / SMALLEST).checked_ilog(MERGED_AT_ONCE as u64).map_or(0, |power| power + 1);
                by_size.entry(class).or_default().push(pack.clone());
            }
        }
        let mut due = by_size.into_values().find(|packs| packs.len() >= MERGED_AT_ONCE).unwrap_or_default();
        let mut size = 0;
        due.retain(|pack| {
            size += pack.table().map_or(0, |table| table.unpacked()).max(SMALLEST);
            size <= GROWN * MERGED_AT_ONCE as u64
        });
        Ok(due)
    }
}
