//! Destroying every kept version of a file or folder.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::slice;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::Copies;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::history::{Cursor, History};

/// The versions of some files and folders, sorted from those that other files have too.
pub struct Versions<'a> {
    paths: &'a [FilePath],
    own: HashSet<Hash>,
    /// Each with one other file that has or had it.
    of_others: HashMap<Hash, FilePath>,
}

#[derive(Default)]
pub struct Forgotten {
    pub versions: usize,
    /// The other files for whose sake a version stays.
    pub spared: Vec<FilePath>,
    /// The packs in which damage keeps some versions from being found.
    pub damaged: Vec<PathBuf>,
}

impl<'a> Versions<'a> {
    /// Those that the log knows of, and those among `present`, which are the files that have a copy made in advance.
    pub fn of(paths: &'a [FilePath], history: &History, present: &[(FilePath, Hash)]) -> io::Result<Self> {
        let mut versions = Self { paths, own: HashSet::default(), of_others: HashMap::default() };
        // Which versions are wanted is known only after the first pass.
        for note in [Self::note_own, Self::note_other] {
            for (path, hash) in present {
                note(&mut versions, path, *hash);
            }
            let scanned = history.scan("", &mut Cursor::default(), |record, _| {
                for hash in record.before.into_iter().chain(record.after) {
                    note(&mut versions, &record.file(), hash);
                }
                Ok(ControlFlow::Continue(()))
            });
            scanned.map_err(io::Error::other)?;
        }
        Ok(versions)
    }

    fn covers(&self, file: &FilePath) -> bool {
        self.paths.iter().any(|path| file.is_within(path))
    }

    fn note_own(&mut self, file: &FilePath, hash: Hash) {
        if self.covers(file) {
            self.own.insert(hash);
        }
    }

    fn note_other(&mut self, file: &FilePath, hash: Hash) {
        if self.own.contains(&hash) && !self.covers(file) {
            self.of_others.entry(hash).or_insert_with(|| file.clone());
        }
    }
}

impl Copies {
    /// Takes the versions out of the store, with the chunks that no other version has. `patience` is for the lock.
    pub fn forget(&self, versions: &Versions<'_>, patience: Duration) -> io::Result<Forgotten> {
        if versions.own.is_empty() {
            return Ok(Forgotten::default());
        }
        let lock = self.packs.lock_for_removing(patience)?;
        let inventory = self.inventory()?;
        let stored = versions.own.iter().filter(|hash| inventory.versions.contains_key(*hash));
        let (shared, going): (HashSet<Hash>, HashSet<Hash>) =
            stored.partition(|hash| versions.of_others.contains_key(*hash));

        // A tree that counts on one of them has to look again, even if this process is killed.
        self.start_epoch()?;
        self.remove_leftovers(Duration::ZERO);
        going.iter().try_for_each(|hash| self.plain.shred(*hash))?;
        let stays = self.all_but(&inventory, &going)?;
        for pack in &inventory.packs {
            if pack.has_damaged_page()? || pack.entries()?.iter().any(|entry| !stays(&entry.label)) {
                self.rewrite(slice::from_ref(pack), &stays, &lock)?;
            }
        }
        self.set_tally(self.size()?)?;

        // An empty file gives nothing away.
        let telling = shared.iter().filter(|hash| **hash != Hash::of(b""));
        let mut spared: Vec<FilePath> = telling.map(|hash| versions.of_others[hash].clone()).collect();
        spared.sort();
        spared.dedup();
        let damaged = inventory.damaged.iter().map(|pack| pack.path.clone()).collect();
        Ok(Forgotten { versions: going.len(), spared, damaged })
    }
}
