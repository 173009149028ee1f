//! Every version in the store: what it takes up, when it was last of use, and whose it is.

use std::io;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use jiff::Timestamp;

use super::Copies;
use super::chunks::names;
use super::pack::{Kind, Pack, is_damage};
use super::room::footprint;
use crate::host::file;
use crate::model::hash::Hash;
use crate::store::history::History;

/// A clock that was wrong for a moment leaves fewer old records in a row.
const OLD_IN_A_ROW: usize = 1000;

#[derive(Clone, Copy)]
pub struct Stored {
    pub hash: Hash,
    /// What it takes up, without its chunks until those are charged to it.
    pub cost: u64,
    /// When it was last kept or logged.
    pub used_at: Timestamp,
    /// A position in `Inventory::owners`.
    pub owner: Option<usize>,
    pub is_plain: bool,
    is_chunked: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Owner {
    pub project: String,
    pub path: String,
}

pub struct Inventory {
    pub versions: HashMap<Hash, Stored>,
    pub owners: IndexSet<Owner>,
    /// What each list and chunk takes up.
    pieces: HashMap<Hash, u64>,
    pub packs: Vec<Arc<Pack>>,
    /// The packs whose index cannot be read.
    pub damaged: Vec<Arc<Pack>>,
}

/// The lists and chunks that some versions are made of.
#[derive(Default)]
pub struct Pieces {
    lists: HashSet<Hash>,
    chunks: HashSet<Hash>,
}

impl Pieces {
    pub fn contains(&self, name: Hash) -> bool {
        self.chunks.contains(&name) || self.lists.contains(&name)
    }
}

impl Inventory {
    fn version(&mut self, hash: Hash, cost: u64, kept_at: Timestamp) -> &mut Stored {
        let unseen = Stored { hash, cost: 0, used_at: kept_at, owner: None, is_plain: false, is_chunked: false };
        let version = self.versions.entry(hash).or_insert(unseen);
        version.cost += cost;
        version.used_at = version.used_at.max(kept_at);
        version
    }
}

impl Copies {
    /// Reads the indexes of all packs. Owners are not known yet.
    pub(super) fn inventory(&self) -> io::Result<Inventory> {
        let (versions, owners, pieces) = Default::default();
        let mut inventory = Inventory { versions, owners, pieces, packs: Vec::new(), damaged: Vec::new() };
        // A copy that is being packed is in a pack before it ceases to be plain.
        for copy in self.plain.all() {
            inventory.version(copy.hash, footprint(copy.size), copy.kept_at).is_plain = true;
        }
        let [packs, damaged] = self.packs.readable_and_damaged()?;
        for pack in &packs {
            for entry in pack.entries()? {
                let (label, cost) = (entry.label, pack.cost(entry)?);
                if label.kind.is_version() {
                    inventory.version(label.name, cost, label.kept_at).is_chunked |= label.kind == Kind::Chunked;
                } else {
                    *inventory.pieces.entry(label.name).or_default() += cost;
                }
            }
        }
        Ok(Inventory { packs, damaged, ..inventory })
    }

    /// The earliest time of use with which a version is still kept.
    pub(super) fn expiry(&self) -> Timestamp {
        Timestamp::now().checked_sub(self.keep_for).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    /// Gives each version the file and the time of the latest record that names it.
    pub(super) fn add_owners(&self, inventory: &mut Inventory) -> io::Result<()> {
        let expiry = self.expiry();
        let read = History::local(&self.state).backwards("", |records| {
            let mut old_in_a_row = 0;
            for record in records {
                old_in_a_row = if record.at < expiry { old_in_a_row + 1 } else { 0 };
                if old_in_a_row > OLD_IN_A_ROW {
                    break;
                }
                for hash in record.before.into_iter().chain(record.after) {
                    let Some(version) = inventory.versions.get_mut(&hash) else { continue };
                    version.used_at = version.used_at.max(record.at);
                    version.owner.get_or_insert_with(|| {
                        let owner = Owner { project: record.project.to_string(), path: record.path.to_string() };
                        inventory.owners.insert_full(owner).0
                    });
                }
            }
        });
        read.map_err(io::Error::other)
    }

    /// Adds a version's lists and chunks to `pieces`. Returns what those take up that were not among them yet.
    pub(super) fn add_pieces(&self, inventory: &Inventory, version: &Stored, pieces: &mut Pieces) -> io::Result<u64> {
        if !version.is_chunked {
            return Ok(0);
        }
        let cost_of = |name: Hash| inventory.pieces.get(&name).copied().unwrap_or_default();
        let mut cost = 0;
        for list in names(&self.names_in(version.hash)?) {
            if pieces.lists.insert(list) {
                let chunks = self.names_in(list)?;
                cost += cost_of(list)
                    + names(&chunks).filter(|chunk| pieces.chunks.insert(*chunk)).map(cost_of).sum::<u64>();
            }
        }
        Ok(cost)
    }

    /// What is gone or damaged names nothing.
    fn names_in(&self, name: Hash) -> io::Result<Vec<u8>> {
        match self.packs.read(name) {
            Ok((_, bytes)) => Ok(bytes),
            Err(error) if is_damage(&error) || file::is_absent(&error) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    /// Adds each shared list and chunk to the cost of the first of the versions that is made of it.
    pub(super) fn charge_pieces<'a>(
        &self,
        inventory: &Inventory,
        versions: impl Iterator<Item = &'a mut Stored>,
    ) -> io::Result<()> {
        let mut charged = Pieces::default();
        for version in versions {
            version.cost += self.add_pieces(inventory, version, &mut charged)?;
        }
        Ok(())
    }
}
