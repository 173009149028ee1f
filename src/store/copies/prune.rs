//! Which copies go when they are old, or when the store is full.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use foldhash::HashSet;

use super::{BLOCK, Copies, footprint};
use crate::host::{file, os};
use crate::model::hash::Hash;
use crate::store::create;

/// From this size on, a superseded version is among the first to go.
const LARGE: u64 = 256 << 10;
const HOUR: Duration = Duration::from_secs(3600);
/// File times lag the clock.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// The copies that something counts on.
#[derive(Default)]
pub struct Needed {
    /// By a pending call, or as the present content of work.
    pub surely: HashSet<Hash>,
    /// As the present content of large ignored files, and of the files of idle trees.
    pub perhaps: HashSet<Hash>,
}

/// In the order in which copies go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Expired,
    LargeSuperseded,
    Advance,
    Superseded,
    JustMade,
    LostWork,
    Pinned,
}

struct Listed {
    class: Class,
    used: SystemTime,
    size: u64,
    hash: Option<Hash>,
    path: PathBuf,
}

impl Copies {
    fn lost_file(&self) -> PathBuf {
        self.state.join("copies.lost")
    }

    /// Notes that these are the last copies of lost work.
    pub fn mark_lost(&self, hashes: &[Hash]) -> io::Result<()> {
        if hashes.is_empty() {
            return Ok(());
        }
        let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.0).collect();
        create(&self.lost_file(), os::options().append(true))?.write_all(&bytes)
    }

    fn lost(&self) -> HashSet<Hash> {
        let bytes = file::read(&self.lost_file(), u64::MAX).unwrap_or_default();
        bytes.as_chunks().0.iter().copied().map(Hash).collect()
    }

    /// True at most once an hour.
    pub fn start_hourly_pruning(&self) -> bool {
        let path = self.state.join("copies.pruned");
        let age = fs::metadata(&path).and_then(|stamp| stamp.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age < HOUR) {
            return false;
        }
        create(&path, os::options().write(true)).and_then(|stamp| stamp.set_modified(SystemTime::now())).is_ok()
    }

    /// What a full store is pruned down to.
    fn low_water(&self) -> u64 {
        self.capacity / 5 * 4
    }

    /// What can be added before it would be the next to be pruned.
    pub fn slack(&self) -> u64 {
        self.low_water().saturating_sub(os::stat(&self.tally()).map_or(0, |tally| tally.size * BLOCK))
    }

    pub fn keep_for(&self) -> Duration {
        self.keep_for
    }

    /// Removes copies past their age and, from a full store, more until a fifth of it is free.
    pub fn prune(&self, needed: &Needed, deadline: Instant) -> io::Result<()> {
        let mut copies = self.list(needed)?;
        copies.sort_unstable_by_key(|copy| (copy.class, copy.used));
        let mut total: u64 = copies.iter().map(|copy| copy.size).sum();
        let limit = if total > self.capacity { self.low_water() } else { self.capacity };
        let mut advance: u64 = copies.iter().filter(|copy| is_advance(copy, needed)).map(|copy| copy.size).sum();
        let mut lost = Vec::new();
        let mut took_advance = false;
        for copy in &copies {
            let must_go = match copy.class {
                Class::Expired => true,
                Class::Advance => total > limit || advance > self.advance_budget(),
                Class::LargeSuperseded | Class::Superseded => total > limit,
                Class::JustMade | Class::LostWork => total > self.capacity,
                Class::Pinned => false,
            };
            if must_go && Instant::now() < deadline && fs::remove_file(&copy.path).is_ok() {
                total -= copy.size;
                if is_advance(copy, needed) {
                    advance -= copy.size;
                    took_advance = true;
                }
            } else if copy.class >= Class::LostWork {
                lost.extend(copy.hash);
            }
        }
        if took_advance {
            self.start_epoch()?;
        }
        create(&self.tally(), os::options().write(true))?.set_len(total / BLOCK)?;
        let marked = self.lost();
        lost.retain(|hash| marked.contains(hash));
        create(&self.lost_file(), os::options().write(true))?.set_len(0)?;
        self.mark_lost(&lost)
    }

    fn list(&self, needed: &Needed) -> io::Result<Vec<Listed>> {
        let lost = self.lost();
        let mut copies = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten().filter(|entry| entry.path() != self.epoch_file()) {
            let Ok(metadata) = entry.metadata() else { continue };
            let hash: Option<Hash> = entry.file_name().to_str().and_then(|name| name.parse().ok());
            let used = metadata.modified()?;
            let age = used.elapsed().unwrap_or_default();
            let class = match hash {
                // What a killed process left of a copy.
                None if age > HOUR => Class::Expired,
                None => Class::Pinned,
                Some(hash) if needed.surely.contains(&hash) && self.capacity > 0 => Class::Pinned,
                Some(hash) if age > self.keep_for && !needed.perhaps.contains(&hash) => Class::Expired,
                Some(hash) if lost.contains(&hash) => Class::LostWork,
                Some(_) if used + CLOCK_LAG >= self.opened => Class::JustMade,
                Some(hash) if needed.perhaps.contains(&hash) => Class::Advance,
                Some(_) if metadata.len() >= LARGE => Class::LargeSuperseded,
                Some(_) => Class::Superseded,
            };
            copies.push(Listed { class, used, size: footprint(metadata.len()), hash, path: entry.path() });
        }
        Ok(copies)
    }
}

fn is_advance(copy: &Listed, needed: &Needed) -> bool {
    copy.hash.is_some_and(|hash| needed.surely.contains(&hash) || needed.perhaps.contains(&hash))
}
