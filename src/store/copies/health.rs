//! The store as `doctor` sees it, and getting rid of damage.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{io, slice};

use foldhash::HashMap;
use jiff::Timestamp;

use super::Copies;
use super::inventory::{Inventory, Stored};
use super::pack::{Pack, is_damage};
use crate::model::hash::Hash;
use crate::store;
use crate::store::history::History;

const LARGEST_NAMED: usize = 3;

pub struct Health {
    /// In bytes.
    pub size: u64,
    pub versions: usize,
    /// The projects and the files that take up the most, with their sizes.
    pub projects: Vec<(String, u64)>,
    pub files: Vec<(String, u64)>,
    /// All that was kept of the changes since this time is still there. `None` if no change was kept.
    pub reaches_back_to: Option<Timestamp>,
    pub sampled: usize,
    /// How many of the sample did not come back.
    pub unsound: usize,
    pub damaged_packs: Vec<PathBuf>,
}

fn largest<'a>(costs: impl Iterator<Item = (&'a String, u64)>) -> Vec<(String, u64)> {
    let mut sums: HashMap<&String, u64> = HashMap::default();
    for (name, cost) in costs {
        *sums.entry(name).or_default() += cost;
    }
    let mut sums: Vec<(&String, u64)> = sums.into_iter().collect();
    sums.sort_unstable_by_key(|&(name, size)| (Reverse(size), name));
    sums.into_iter().take(LARGEST_NAMED).map(|(name, size)| (name.clone(), size)).collect()
}

fn has_damaged_frame(pack: &Pack) -> io::Result<bool> {
    for frame in 0..pack.table()?.frames.len() {
        match pack.packed_frame(frame as u32) {
            Err(error) if is_damage(&error) => return Ok(true),
            read => drop(read?),
        }
    }
    Ok(false)
}

impl Copies {
    /// Reads versions back at random for about that long, and changes nothing.
    pub fn health(&self, time_to_read: Duration) -> io::Result<Health> {
        // Where there are no packs, there is no need to make a folder for the lock.
        let _lock = self.packs.folder.is_dir().then(|| self.packs.lock_for_adding(time_to_read).ok());
        let mut inventory = self.inventory()?;
        self.add_owners(&mut inventory)?;
        let mut versions: Vec<Stored> = inventory.versions.values().copied().collect();
        versions.sort_unstable_by_key(|version| Reverse(version.used_at));
        self.charge_pieces(&inventory, versions.iter_mut())?;
        let owned = || versions.iter().filter_map(|version| Some((&inventory.owners[version.owner?], version.cost)));

        // A map's order differs from run to run. Plain copies go first, since a power cut can harm only them.
        let mut sample: Vec<&Stored> = inventory.versions.values().collect();
        sample.sort_by_key(|version| !version.is_plain);
        let deadline = Instant::now() + time_to_read;
        let sample: Vec<bool> = sample
            .iter()
            .take_while(|_| Instant::now() < deadline)
            .map(|version| self.is_unsound(version.hash))
            .collect();

        let mut damaged_packs: Vec<PathBuf> = inventory.damaged.iter().map(|pack| pack.path.clone()).collect();
        for pack in &inventory.packs {
            if pack.has_damaged_page()? {
                damaged_packs.push(pack.path.clone());
            }
        }
        Ok(Health {
            size: self.size()?,
            versions: versions.len(),
            projects: largest(owned().map(|(owner, cost)| (&owner.project, cost))),
            files: largest(owned().map(|(owner, cost)| (&owner.path, cost))),
            reaches_back_to: self.reach(&inventory)?,
            sampled: sample.len(),
            unsound: sample.into_iter().filter(|is_unsound| *is_unsound).count(),
            damaged_packs,
        })
    }

    /// A version of which pruning has so far taken only some chunks is gone, and is no damage.
    fn is_unsound(&self, hash: Hash) -> bool {
        let is_damaged_in_pack = || self.packs.stream(hash, &mut |_| Ok(())).is_err_and(|error| is_damage(&error));
        !self.is_sound(hash) && (self.plain.is_damaged(hash) || is_damaged_in_pack())
    }

    fn reach(&self, inventory: &Inventory) -> io::Result<Option<Timestamp>> {
        let reach = History::local(&self.state).backwards("", |records| {
            let kept = records.filter(|record| record.replaced_something() && record.no_copy.is_empty());
            let replaced = kept.filter_map(|record| Some((record.before?, record.at)));
            replaced.take_while(|(hash, _)| inventory.versions.contains_key(hash)).last().map(|(_, at)| at)
        });
        reach.map_err(io::Error::other)
    }

    /// Reads the whole store and drops what is damaged, so that files which are still there get new copies. Returns the
    /// number of damaged packs and plain copies.
    pub fn drop_all_damaged(&self, patience: Duration) -> io::Result<usize> {
        let lock = self.packs.lock_for_removing(patience)?;
        let plain: Vec<Hash> =
            self.plain.all().map(|copy| copy.hash).filter(|hash| self.plain.is_damaged(*hash)).collect();
        let [readable, damaged] = self.packs.readable_and_damaged()?;
        let mut count = plain.len() + damaged.len();
        self.start_epoch()?;
        plain.into_iter().try_for_each(|hash| self.plain.remove(hash))?;
        damaged.iter().try_for_each(|pack| store::remove(&pack.path))?;
        for pack in &readable {
            if pack.has_damaged_page()? || has_damaged_frame(pack)? {
                self.rewrite(slice::from_ref(pack), &|_| true, &lock)?;
                count += 1;
            }
        }
        self.set_tally(self.size()?)?;
        Ok(count)
    }
}
