//! All trees' indexes together: the copies that they count on, and which of them to give up.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::index::{self, Advance, Entry};
use crate::host::file;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::Needed;
use crate::store::{age, entries};

const IDLE: Duration = Duration::from_secs(86_400);

/// Each index, with the time since its tree was last swept.
fn all(state: &Path) -> impl Iterator<Item = (PathBuf, Duration)> + use<> {
    let locks = entries(&state.join("trees")).filter(|entry| entry.path().extension() == Some("lock".as_ref()));
    locks.map(|lock| (lock.path().with_extension(""), age(&lock).unwrap_or_default()))
}

/// What the other trees that are in use take.
pub(super) fn advance_of_others(state: &Path, root: &FilePath) -> Advance {
    let own = index::location(state, root);
    let others = all(state).filter(|(location, idle)| *location != own && *idle < IDLE);
    others.filter_map(|(location, _)| index::read_header(&location)).map(|header| header.advance).sum()
}

/// Forgets the trees that have not been swept for that long.
pub fn forget_idle(state: &Path, limit: Duration) {
    for (location, _) in all(state).filter(|(_, idle)| *idle > limit) {
        for extension in ["", "next", "lock"] {
            // What stays is tried again next time.
            let _ = fs::remove_file(location.with_extension(extension));
        }
    }
}

/// The files of one index that have a copy, each with its hash.
fn copied(location: &Path) -> Vec<(Hash, Entry)> {
    let bytes = file::read(location, u64::MAX).unwrap_or_default();
    let (_, folders) = index::decode(&bytes).unwrap_or_default();
    let with_copies = folders.iter().filter(|folder| folder.summary.advance != Advance::default());
    let entries = with_copies.flat_map(|folder| folder.listing().files).map(|(_, entry)| entry);
    entries.filter_map(|entry| Some((entry.copy()?, entry))).collect()
}

/// The files with a copy in the tree at `root`, and in the others that are in use.
pub(super) fn copied_in_trees_in_use(state: &Path, root: &FilePath) -> impl Iterator<Item = (Hash, Entry)> {
    let own = index::location(state, root);
    all(state)
        .filter(move |(location, idle)| *location == own || *idle < IDLE)
        .flat_map(|(location, _)| copied(&location))
}

/// Every file of any tree that may have a copy, with its hash.
pub fn copied_files(state: &Path) -> Vec<(FilePath, Hash)> {
    let files = all(state).flat_map(|(location, _)| index::files(&location));
    files.filter_map(|(path, entry)| Some((path, entry.version.hash?))).collect()
}

pub fn needed(state: &Path) -> Needed {
    let mut needed = Needed::default();
    for (location, idle) in all(state) {
        for (hash, entry) in copied(&location) {
            let can_go = idle >= IDLE || entry.is_dispensable();
            let copies = if can_go { &mut needed.perhaps } else { &mut needed.surely };
            copies.insert(hash);
        }
    }
    needed
}
