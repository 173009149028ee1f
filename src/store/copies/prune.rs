//! Which versions go when they are old, or when the store is full.

use std::cmp::Reverse;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, slice};

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::inventory::{Inventory, Pieces, Stored};
use super::pack::{Label, PARTIAL, Pack};
use super::packs::Removing;
use super::{Copies, fair};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store;

const HOUR: Duration = Duration::from_secs(3600);
/// File times lag the clock.
const CLOCK_LAG: SignedDuration = SignedDuration::from_millis(20);
/// While there is room, a pack is rewritten for what has expired in it only once it is this old, and so once a day.
const REST_OF_A_PACK: Duration = Duration::from_secs(86_400);

/// The copies that something counts on.
#[derive(Default)]
pub struct Needed {
    /// By a pending call, or as the present content of work.
    pub surely: HashSet<Hash>,
    /// As the present content of large ignored files, and of the files of idle trees.
    pub perhaps: HashSet<Hash>,
}

/// In the order in which versions go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Expired,
    Superseded,
    Advance,
    JustMade,
    LostWork,
    Pinned,
}

impl Copies {
    /// True at most once an hour.
    pub fn start_hourly_pruning(&self) -> bool {
        let path = self.state.join("copies.pruned");
        store::path_age(&path).is_none_or(|age| age >= HOUR) && store::touch(&path).is_ok()
    }

    /// Removes versions past their age and, from a full store, more until a fifth of it is free. Returns the files whose
    /// lost work had to go early. `needed` is asked once no other process can add to the packs. `repositories` is what
    /// those take, which counts up to their share.
    pub fn prune(
        &self,
        needed: impl FnOnce() -> Needed,
        repositories: u64,
        deadline: Instant,
    ) -> io::Result<Vec<FilePath>> {
        let lock = self.packs.lock_for_removing(deadline.saturating_duration_since(Instant::now()) / 2)?;
        let needed = needed();
        self.remove_leftovers(HOUR);
        let mut inventory = self.inventory()?;
        self.remove_old_damaged(&inventory)?;
        let repositories = repositories.min(self.share_of_repositories());
        let is_full = self.size()? + repositories > self.capacity;
        let expiry = self.expiry();
        let is_needed = |hash: &Hash| needed.surely.contains(hash) || needed.perhaps.contains(hash);
        if is_full || inventory.versions.values().any(|version| version.used_at < expiry && !is_needed(&version.hash)) {
            self.add_owners(&mut inventory)?;
        }

        let lost = self.lost();
        let classify = |version: &Stored| (self.class(version, &needed, &lost, expiry), *version);
        let mut versions: Vec<(Class, Stored)> = inventory.versions.values().map(classify).collect();
        // A shared chunk is freed only with the last version to go, and so is charged to that.
        versions.sort_unstable_by_key(|(class, version)| Reverse((*class, version.used_at)));
        self.charge_pieces(&inventory, versions.iter_mut().map(|(_, version)| version))?;
        let going = if is_full {
            self.choose(&inventory, &versions, repositories)
        } else {
            versions.into_iter().filter(|(class, _)| *class == Class::Expired).collect()
        };

        let hashes: HashSet<Hash> = going.iter().map(|(_, version)| version.hash).collect();
        if hashes.iter().any(is_needed) {
            self.start_epoch()?;
        }
        let removed = self.remove(&inventory, &hashes, is_full, deadline, &lock);
        self.set_tally(self.size()?)?;
        self.unmark_lost(|hash| {
            !inventory.versions.contains_key(hash) || (hashes.contains(hash) && !self.contains(*hash))
        })?;
        removed?;

        let early = going.iter().filter(|(class, version)| *class == Class::LostWork && !self.contains(version.hash));
        let owners = early.filter_map(|(_, version)| inventory.owners.get_index(version.owner?));
        Ok(owners.map(|owner| FilePath::from_text(&owner.path)).collect())
    }

    fn class(&self, version: &Stored, needed: &Needed, lost: &HashSet<Hash>, expiry: Timestamp) -> Class {
        let is_advance = needed.perhaps.contains(&version.hash);
        if self.capacity == 0 {
            Class::Expired
        } else if needed.surely.contains(&version.hash) {
            Class::Pinned
        } else if version.used_at < expiry && !is_advance {
            Class::Expired
        } else if lost.contains(&version.hash) {
            Class::LostWork
        } else if version.used_at + CLOCK_LAG >= self.opened {
            Class::JustMade
        } else if is_advance {
            Class::Advance
        } else {
            Class::Superseded
        }
    }

    /// The versions that have to go from a full store.
    fn choose(&self, inventory: &Inventory, versions: &[(Class, Stored)], repositories: u64) -> Vec<(Class, Stored)> {
        let of_class = |class| versions.iter().filter(move |(other, _)| *other == class).map(|(_, version)| *version);
        let mut going: Vec<(Class, Stored)> =
            of_class(Class::Expired).map(|version| (Class::Expired, version)).collect();
        let size = |class| of_class(class).map(|version| version.cost).sum::<u64>();
        let project_of = |owner: Option<usize>| owner.map_or("", |owner| inventory.owners[owner].project.as_str());
        let mut total =
            repositories + versions.iter().map(|(_, version)| version.cost).sum::<u64>() - size(Class::Expired);
        let mut advance = fair::order(of_class(Class::Advance).collect(), project_of).into_iter();

        // Copies made in advance may not take the room of history.
        let mut over_budget = (size(Class::Advance) + size(Class::Pinned)).saturating_sub(self.advance_budget());
        while over_budget > 0
            && total > self.low_water()
            && let Some(version) = advance.next()
        {
            over_budget = over_budget.saturating_sub(version.cost);
            total -= version.cost;
            going.push((Class::Advance, version));
        }
        let in_order = |class| fair::order(of_class(class).collect(), project_of);
        let steps = [
            (Class::Superseded, in_order(Class::Superseded), self.low_water()),
            (Class::Advance, advance.collect(), self.low_water()),
            (Class::JustMade, in_order(Class::JustMade), self.capacity),
            (Class::LostWork, in_order(Class::LostWork), self.capacity),
        ];
        for (class, versions, limit) in steps {
            for version in versions {
                if total <= limit {
                    break;
                }
                total -= version.cost;
                going.push((class, version));
            }
        }
        going
    }

    /// Starts with the packs in which the most is to be gained. What there is no time for is chosen again next time.
    fn remove(
        &self,
        inventory: &Inventory,
        going: &HashSet<Hash>,
        is_urgent: bool,
        deadline: Instant,
        lock: &Removing,
    ) -> io::Result<()> {
        let plain = going.iter().map(|hash| inventory.versions[hash]).filter(|version| version.is_plain);
        for version in plain.take_while(|_| Instant::now() < deadline) {
            // Another process may have renewed it meanwhile.
            if self.plain.find(version.hash).is_some_and(|copy| copy.kept_at <= version.used_at) {
                self.plain.remove(version.hash)?;
            }
        }

        let stays = self.all_but(inventory, going)?;
        let mut gains: Vec<(u64, &Arc<Pack>)> = Vec::new();
        for pack in &inventory.packs {
            let unused = pack.entries()?.into_iter().filter(|entry| !stays(&entry.label));
            let gain = unused.map(|entry| pack.cost(entry)).sum::<io::Result<u64>>()?;
            let has_rested = || store::path_age(&pack.path).is_none_or(|age| age > REST_OF_A_PACK);
            if gain > 0 && (is_urgent || gain > pack.length()? / 4 || has_rested()) {
                gains.push((gain * 100 / pack.length()?, pack));
            }
        }
        gains.sort_by_key(|(percent, _)| Reverse(*percent));
        for (_, pack) in gains {
            self.rewrite(slice::from_ref(pack), &stays, lock)?;
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(())
    }

    /// Whether an entry is of any version but those that are going.
    pub(super) fn all_but<'a>(
        &self,
        inventory: &Inventory,
        going: &'a HashSet<Hash>,
    ) -> io::Result<impl Fn(&Label) -> bool + use<'a>> {
        let mut pieces = Pieces::default();
        for version in inventory.versions.values().filter(|version| !going.contains(&version.hash)) {
            self.add_pieces(inventory, version, &mut pieces)?;
        }
        Ok(
            move |label: &Label| {
                if label.kind.is_version() { !going.contains(&label.name) } else { pieces.contains(label.name) }
            },
        )
    }

    /// Removes what killed processes have left half written, if it is older than that.
    pub(super) fn remove_leftovers(&self, age: Duration) {
        for entry in store::entries(&self.packs.folder).chain(store::entries(&self.plain.folder)) {
            let is_partial = entry.file_name().as_encoded_bytes().starts_with(PARTIAL.as_bytes());
            if is_partial && store::age(&entry).is_some_and(|found| found >= age) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// A pack without an index may still be salvaged by hand, until all in it would have expired.
    fn remove_old_damaged(&self, inventory: &Inventory) -> io::Result<()> {
        let is_old = |pack: &&Arc<Pack>| store::path_age(&pack.path).is_some_and(|age| age > self.keep_for);
        inventory.damaged.iter().filter(is_old).try_for_each(|pack| store::remove(&pack.path))
    }
}
