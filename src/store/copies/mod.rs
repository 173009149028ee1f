//! Copies of files, each named by its hash. One value may serve several threads.

mod prune;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

pub use self::prune::Needed;
use crate::host::os::{self, Stat};
use crate::host::{file, volume};
use crate::model::file::{FileType, NoCopy, Stamp};
use crate::model::hash::Hash;
use crate::model::policy::Policy;

/// The tally file has one byte for each block of copies, so its length is their size without a listing.
const BLOCK: u64 = 4096;
/// A larger file is never held in memory in order to keep it.
pub const IN_MEMORY: u64 = 8 << 20;
const LARGEST_COPY: u64 = 512 << 20;

pub struct Copies {
    state: PathBuf,
    folder: PathBuf,
    /// In bytes; 0 if copies are off.
    capacity: u64,
    keep_for: Duration,
    min_free: u64,
    /// What may be written before the volume is low.
    spare: OnceLock<u64>,
    written: AtomicU64,
    /// Copies that are newer than this are this process's.
    opened: SystemTime,
}

/// What a file of this size takes up.
pub fn footprint(size: u64) -> u64 {
    size.div_ceil(BLOCK).max(1) * BLOCK
}

impl Copies {
    pub fn new(state: &Path, policy: &Policy) -> Self {
        Self {
            state: state.to_owned(),
            folder: state.join("copies"),
            capacity: if policy.keep_for.is_zero() { 0 } else { policy.keep_at_most },
            keep_for: policy.keep_for,
            min_free: policy.copies_min_free,
            spare: OnceLock::new(),
            written: AtomicU64::new(0),
            opened: SystemTime::now(),
        }
    }

    fn path(&self, hash: Hash) -> PathBuf {
        self.folder.join(hash.to_string())
    }

    /// The content, hashed again before it is trusted.
    pub fn load(&self, hash: Hash, limit: u64) -> Result<Vec<u8>, NoCopy> {
        match file::read(&self.path(hash), limit) {
            Ok(bytes) if Hash::of(&bytes) == hash => Ok(bytes),
            Ok(_) => Err(NoCopy::Damaged),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(NoCopy::TooLarge),
            Err(_) => Err(NoCopy::Gone),
        }
    }

    /// Writes a version of any size into a new file, and fails unless it has its hash.
    pub fn write_to(&self, hash: Hash, file: &mut File) -> io::Result<()> {
        let refusal = |why: NoCopy| io::Error::other(why.to_string());
        let mut copy = File::open(self.path(hash)).map_err(|_| refusal(NoCopy::Gone))?;
        io::copy(&mut copy, file)?;
        if self.is_sound(hash) { Ok(()) } else { Err(refusal(NoCopy::Damaged)) }
    }

    /// Makes those of the copies that exist safe from a power cut.
    pub fn sync(&self, hashes: impl IntoIterator<Item = Hash>) -> io::Result<()> {
        let mut copies = hashes.into_iter().filter_map(|hash| os::options().write(true).open(self.path(hash)).ok());
        copies.try_for_each(|copy| os::sync(&copy))
    }

    /// Whether there is a copy, for a version whose size is not known.
    pub fn contains(&self, hash: Hash) -> bool {
        self.path(hash).exists()
    }

    /// Whether there is a copy of that size.
    pub fn has(&self, hash: Hash, size: u64) -> bool {
        os::stat(&self.path(hash)).is_ok_and(|copy| copy.size == size)
    }

    /// The same, and if so it counts as new from now on.
    pub fn renew(&self, hash: Hash, size: u64) -> bool {
        let is_whole = |copy: &File| copy.metadata().is_ok_and(|metadata| metadata.len() == size);
        let copy = os::options().write(true).open(self.path(hash));
        copy.is_ok_and(|copy| is_whole(&copy) && copy.set_modified(SystemTime::now()).is_ok())
    }

    /// The share of the store that copies made in advance may take.
    pub fn advance_budget(&self) -> u64 {
        self.capacity / 2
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

    fn spare(&self) -> u64 {
        *self.spare.get_or_init(|| {
            let (_, room) = volume::measure(&self.folder);
            room.bytes.map_or(u64::MAX, |free| free.saturating_sub(self.min_free))
        })
    }

    /// Makes sure of a copy of these bytes, and mends one that is damaged.
    pub fn keep(&self, hash: Hash, bytes: &[u8]) -> Result<(), NoCopy> {
        let path = self.path(hash);
        let size = bytes.len() as u64;
        if renew_if_equal(&path, bytes).unwrap_or(false) {
            return Ok(());
        }
        self.admit(size)?;
        // Two writers of one name write the same bytes, so neither truncates what the other has written.
        let written = super::create(&path, os::options().write(true)).and_then(|mut copy| {
            copy.write_all(bytes)?;
            copy.set_len(size)
        });
        self.count(written, size)
    }

    /// Keeps a file or symlink of any size, and returns its hash. `believed` is what that was when it was last read.
    pub fn keep_file(&self, path: &Path, stat: &Stat, believed: Option<Hash>) -> Result<Hash, NoCopy> {
        if stat.size <= IN_MEMORY || stat.kind != Some(FileType::File) {
            let bytes = file::content(path, stat, LARGEST_COPY).map_err(|_| NoCopy::Unreadable)?;
            let hash = Hash::of(&bytes);
            return self.keep(hash, &bytes).map(|()| hash);
        }
        if let Some(hash) = believed
            && self.is_sound(hash)
            && self.renew(hash, stat.size)
        {
            return Ok(hash);
        }
        self.admit(stat.size)?;
        os::options().read(true).open(path).map_err(|_| NoCopy::Unreadable)?;
        let copied = self.copy_in(path);
        self.count(copied, stat.size)
    }

    /// Whether the copy has the hash that it is named by.
    pub fn is_sound(&self, hash: Hash) -> bool {
        file::hash(&self.path(hash)).is_ok_and(|found| found == hash)
    }

    /// Where the file system can, this clones. The copy is what gets hashed, since the file may be changing.
    fn copy_in(&self, path: &Path) -> io::Result<Hash> {
        os::create_private_dirs(&self.folder)?;
        let copy = |temp: &Path| fs::copy(path, temp).inspect_err(|_| drop(fs::remove_file(temp)));
        let temp = tempfile::Builder::new().prefix("partial-").make_in(&self.folder, copy)?.into_temp_path();
        os::set_path_mode(&temp, 0o600)?;
        os::options().write(true).open(&temp)?.set_modified(SystemTime::now())?;
        let hash = file::hash(&temp)?;
        temp.persist(self.path(hash))?;
        Ok(hash)
    }

    fn count<T>(&self, stored: io::Result<T>, size: u64) -> Result<T, NoCopy> {
        let stored = stored.map_err(|_| NoCopy::Unwritable)?;
        self.written.fetch_add(footprint(size), Ordering::Relaxed);
        Ok(stored)
    }

    /// Adds what this process wrote to the tally. Returns whether the copies have outgrown the store by it.
    pub fn settle_tally(&self) -> bool {
        let blocks = self.written.swap(0, Ordering::Relaxed) / BLOCK;
        if blocks == 0 {
            return false;
        }
        let appended = super::create(&self.tally(), os::options().append(true)).and_then(|mut tally| {
            tally.write_all(&vec![0; blocks as usize])?;
            tally.metadata()
        });
        appended.is_ok_and(|tally| tally.len() * BLOCK > self.capacity)
    }

    fn tally(&self) -> PathBuf {
        self.state.join("copies.tally")
    }

    /// Changes whenever a copy that a tree counts on may have gone, as when the user deletes the folder.
    pub fn epoch(&self) -> Stamp {
        let stamp = || os::stat(&self.epoch_file()).map(|stat| stat.stamp());
        stamp().or_else(|_| self.start_epoch().and_then(|()| stamp())).unwrap_or_default()
    }

    fn epoch_file(&self) -> PathBuf {
        self.folder.join(".epoch")
    }

    fn start_epoch(&self) -> io::Result<()> {
        super::create(&self.epoch_file(), os::options().write(true))?.set_modified(SystemTime::now())
    }

    /// Overwrites these copies and removes them.
    pub fn shred(&self, hashes: impl IntoIterator<Item = Hash>) -> io::Result<()> {
        for path in hashes.into_iter().map(|hash| self.path(hash)) {
            let Ok(mut copy) = os::options().write(true).open(&path) else { continue };
            io::copy(&mut io::repeat(0).take(copy.metadata()?.len()), &mut copy)?;
            fs::remove_file(path)?;
        }
        self.start_epoch()
    }
}

fn renew_if_equal(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let mut copy = os::options().read(true).write(true).open(path)?;
    let mut block = vec![0; bytes.len().clamp(1, 256 << 10)];
    for expected in bytes.chunks(block.len()) {
        let found = &mut block[..expected.len()];
        copy.read_exact(found)?;
        if found != expected {
            return Ok(false);
        }
    }
    let is_longer = copy.read(&mut block)? > 0;
    copy.set_modified(SystemTime::now())?;
    Ok(!is_longer)
}
