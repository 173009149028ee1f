//! All the packs together. Other processes add and replace them at any time, and a reader needs no lock.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;

use super::pack::{EXTENSION, Entry, Pack, is_damage};
use crate::host::{file, os};
use crate::model::hash::Hash;
use crate::store;

/// How many bytes of unpacked frames are held for the next read.
const FRAMES_HELD: usize = 24 << 20;

/// The newest pack comes first.
pub type Listing = Arc<[Arc<Pack>]>;

pub struct Packs {
    pub folder: PathBuf,
    listing: Mutex<Option<Listing>>,
    /// The position of the pack that had the last name, and is likely to have the next.
    last_found: AtomicUsize,
    /// The latest comes first.
    unpacked: Mutex<VecDeque<Unpacked>>,
}

struct Unpacked {
    pack: Arc<Pack>,
    frame: u32,
    bytes: Arc<Vec<u8>>,
}

/// While this is held, no pack is removed, so a new one may count on what the others hold.
pub struct Adding {
    _lock: File,
}

/// While this is held, no other process removes packs or counts on what they hold.
pub struct Removing {
    _lock: File,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn busy() -> io::Error {
    io::Error::new(ErrorKind::ResourceBusy, "another process is at work on the copies")
}

impl Packs {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, listing: Mutex::default(), last_found: AtomicUsize::new(0), unpacked: Mutex::default() }
    }

    fn lock_file(&self) -> io::Result<File> {
        store::create(&self.folder.join("lock"), os::options().read(true).write(true))
    }

    pub fn lock_for_adding(&self, patience: Duration) -> io::Result<Adding> {
        let lock = self.lock_file()?;
        if !store::lock_shared(&lock, patience) {
            return Err(busy());
        }
        self.list()?;
        Ok(Adding { _lock: lock })
    }

    pub fn lock_for_removing(&self, patience: Duration) -> io::Result<Removing> {
        let lock = self.lock_file()?;
        if store::lock(&lock, patience) { Ok(Removing { _lock: lock }) } else { Err(busy()) }
    }

    /// The packs that are there now. What has been read of them stays known.
    pub fn list(&self) -> io::Result<Listing> {
        let mut listing = locked(&self.listing);
        let mut paths: Vec<PathBuf> = match fs::read_dir(&self.folder) {
            Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
            Err(error) if file::is_absent(&error) => Vec::new(),
            Err(error) => return Err(error),
        };
        paths.retain(|path| path.extension() == Some(EXTENSION.as_ref()));
        paths.sort_unstable_by(|one, other| other.as_os_str().cmp(one.as_os_str()));
        if let Some(known) = &*listing
            && known.iter().map(|pack| pack.path.as_os_str()).eq(paths.iter().map(|path| path.as_os_str()))
        {
            return Ok(known.clone());
        }
        let known: HashMap<&PathBuf, &Arc<Pack>> =
            listing.iter().flat_map(|known| known.iter()).map(|pack| (&pack.path, pack)).collect();
        let pack_at =
            |path: PathBuf| known.get(&path).map_or_else(|| Arc::new(Pack::at(path.clone())), |&pack| pack.clone());
        let packs: Listing = paths.into_iter().map(pack_at).collect();
        *listing = Some(packs.clone());
        Ok(packs)
    }

    fn last_listing(&self) -> io::Result<Listing> {
        let known = locked(&self.listing).clone();
        known.map_or_else(|| self.list(), Ok)
    }

    /// What `read` makes of the first entry of that name for which it succeeds.
    pub fn find<T>(&self, name: Hash, read: impl Fn(&Arc<Pack>, &Entry) -> io::Result<T>) -> io::Result<T> {
        let mut listing = self.last_listing()?;
        loop {
            let failure = match self.find_in(&listing, name, &read) {
                Ok(found) => return Ok(found),
                Err(failure) => failure,
            };
            // A pack goes only after its successor has come.
            let latest = self.list()?;
            if Arc::ptr_eq(&listing, &latest) {
                return Err(failure);
            }
            listing = latest;
        }
    }

    fn find_in<T>(
        &self,
        listing: &Listing,
        name: Hash,
        read: impl Fn(&Arc<Pack>, &Entry) -> io::Result<T>,
    ) -> io::Result<T> {
        let first = self.last_found.load(Ordering::Relaxed).min(listing.len());
        let mut failure = ErrorKind::NotFound.into();
        for position in (first..listing.len()).chain(0..first) {
            let pack = &listing[position];
            let Ok(Some(entry)) = pack.find(name) else { continue };
            match read(pack, entry) {
                Ok(found) => {
                    self.last_found.store(position, Ordering::Relaxed);
                    return Ok(found);
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// Whether the name need not be stored again, since a sound frame holds it.
    pub fn can_share(&self, name: Hash, _: &Adding) -> bool {
        let check = |pack: &Arc<Pack>, entry: &Entry| pack.check_frame(entry.frame);
        self.last_listing().is_ok_and(|listing| self.find_in(&listing, name, check).is_ok())
    }

    pub fn read(&self, name: Hash) -> io::Result<(Entry, Vec<u8>)> {
        self.find(name, |pack, entry| Ok((*entry, entry.within(&self.frame(pack, entry.frame)?).to_vec())))
    }

    /// Lets go of all unpacked frames but the latest, so that the next can use their memory. Fresh pages cost more
    /// than unpacking does.
    pub fn release_earlier_frames(&self) {
        locked(&self.unpacked).truncate(1);
    }

    fn frame(&self, pack: &Arc<Pack>, frame: u32) -> io::Result<Arc<Vec<u8>>> {
        let is_wanted = |held: &&Unpacked| held.frame == frame && Arc::ptr_eq(&held.pack, pack);
        if let Some(held) = locked(&self.unpacked).iter().find(is_wanted) {
            return Ok(held.bytes.clone());
        }
        let bytes = Arc::new(pack.frame(frame)?);
        let mut all = locked(&self.unpacked);
        all.push_front(Unpacked { pack: pack.clone(), frame, bytes: bytes.clone() });
        // Counting a small frame as a larger one keeps the search short.
        let size = |held: &Unpacked| held.bytes.len().max(64 << 10);
        while all.iter().map(size).sum::<usize>() > FRAMES_HELD {
            all.pop_back();
        }
        Ok(bytes)
    }

    /// The packs whose index can be read, and those whose index is damaged. Any other trouble is an error, since
    /// nothing may be taken for unused on account of it.
    pub fn readable_and_damaged(&self) -> io::Result<[Vec<Arc<Pack>>; 2]> {
        let (mut readable, mut damaged) = (Vec::new(), Vec::new());
        for pack in self.list()?.iter() {
            match pack.table() {
                Ok(_) => readable.push(pack.clone()),
                Err(error) if is_damage(&error) => damaged.push(pack.clone()),
                Err(error) => return Err(io::Error::new(error.kind(), format!("{}: {error}", pack.path.display()))),
            }
        }
        Ok([readable, damaged])
    }
}
