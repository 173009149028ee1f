//! Versions of files, each named by its hash. One value may serve several threads.
//!
//! A small version starts as a plain file and goes into a pack at the end of the turn. A large one goes into a pack at
//! once, as chunks. Whichever way it comes back, it is hashed before it is trusted.

mod chunks;
mod durable;
mod fair;
mod forget;
mod health;
mod inventory;
mod lost;
pub mod pack;
mod packing;
mod packs;
mod plain;
mod prune;
mod rewrite;
mod room;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use jiff::Timestamp;

use self::chunks::Cutter;
pub use self::forget::{Forgotten, Versions};
pub use self::health::Health;
use self::pack::{Effort, Writer, damaged, is_damage};
use self::packs::Packs;
use self::plain::Plain;
pub use self::prune::Needed;
pub use self::room::footprint;
use crate::host::file;
use crate::host::os::{self, Stat};
use crate::model::file::{FileType, NoCopy, Stamp};
use crate::model::hash::{Hash, Hasher};
use crate::model::policy::Policy;

/// A larger file is never held in memory in order to keep it, and is kept as chunks.
pub const IN_MEMORY: u64 = 4 << 20;
/// How long a large file waits for the packs. After that it is kept without sharing their chunks.
const WAIT_TO_SHARE: Duration = Duration::from_secs(1);

pub struct Copies {
    state: PathBuf,
    plain: Plain,
    packs: Packs,
    /// In bytes; 0 if copies are off.
    capacity: u64,
    keep_for: Duration,
    min_free: u64,
    /// What may be written before the volume is low.
    spare: OnceLock<u64>,
    written: AtomicU64,
    /// Copies that are newer than this are this process's.
    opened: Timestamp,
    has_checked_unsynced: AtomicBool,
}

fn why_unread(error: &io::Error) -> NoCopy {
    if is_damage(error) { NoCopy::Damaged } else { NoCopy::Gone }
}

impl Copies {
    pub fn new(state: &Path, policy: &Policy) -> Self {
        Self {
            state: state.to_owned(),
            plain: Plain { folder: state.join("copies") },
            packs: Packs::new(state.join("copies").join("packs")),
            capacity: if policy.keep_for.is_zero() { 0 } else { policy.keep_at_most },
            keep_for: policy.keep_for,
            min_free: policy.copies_min_free,
            spare: OnceLock::new(),
            written: AtomicU64::new(0),
            opened: Timestamp::now(),
            has_checked_unsynced: AtomicBool::new(false),
        }
    }

    pub fn keep_for(&self) -> Duration {
        self.keep_for
    }

    /// A version's content, unless it is larger than `limit`.
    pub fn load(&self, hash: Hash, limit: u64) -> Result<Vec<u8>, NoCopy> {
        let why_not_plain = match self.plain.load(hash, limit) {
            Err(why @ (NoCopy::Gone | NoCopy::Damaged)) => why,
            loaded => return loaded,
        };
        let size = self.packs.find(hash, |_, entry| Ok(entry.label.size)).map_err(|_| why_not_plain)?;
        if u64::from(size) > limit {
            return Err(NoCopy::TooLarge);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        self.packs.stream(hash, &mut |part| bytes.write_all(part)).map_err(|error| why_unread(&error))?;
        Ok(bytes)
    }

    /// Like `load`, for going once through many versions that are only compared, and never written or shown. A packed
    /// one is trusted by its frame's checksum, since hashing it takes longer than unpacking and comparing it.
    pub fn skim(&self, hash: Hash, limit: u64) -> Result<Vec<u8>, NoCopy> {
        self.packs.release_earlier_frames();
        match self.packs.read(hash) {
            Ok((entry, bytes)) if entry.label.kind != pack::Kind::Chunked && bytes.len() as u64 <= limit => Ok(bytes),
            _ => self.load(hash, limit),
        }
    }

    /// The first few kilobytes of a version, which cannot be checked against its hash. Nothing if it is gone.
    pub fn opening(&self, hash: Hash) -> Vec<u8> {
        let mut opening = Vec::new();
        let _ = self.stream(hash, &mut |part| {
            opening.extend(part.iter().take(chunks::SHORTEST));
            Err(io::Error::other("no more is needed"))
        });
        opening
    }

    /// Writes a version of any size into a new file, and fails unless it has its hash. Long runs of zeros become holes.
    pub fn write_to(&self, hash: Hash, file: &mut File) -> io::Result<()> {
        let mut write = |part: &[u8]| {
            if part.len() >= chunks::LONGEST && part.iter().all(|byte| *byte == 0) {
                file.seek_relative(part.len() as i64)
            } else {
                file.write_all(part)
            }
        };
        match self.stream(hash, &mut write) {
            Err(error) if is_damage(&error) || file::is_absent(&error) => {
                Err(io::Error::other(why_unread(&error).to_string()))
            }
            Err(error) => Err(error),
            Ok(()) => file.stream_position().and_then(|end| file.set_len(end)),
        }
    }

    fn stream(&self, hash: Hash, take: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let Ok(plain) = self.plain.open(hash) else { return self.packs.stream(hash, take) };
        if self.packs.size_of(hash).is_ok() && self.plain.is_damaged(hash) {
            return self.packs.stream(hash, take);
        }
        let mut plain = BufReader::with_capacity(chunks::LONGEST, plain);
        let mut whole = Hasher::default();
        while let part @ [_, ..] = plain.fill_buf()? {
            whole.add(part);
            take(part)?;
            let length = part.len();
            plain.consume(length);
        }
        if whole.finish() == hash { Ok(()) } else { Err(damaged()) }
    }

    /// Whether the copy has the hash that it is named by.
    pub fn is_sound(&self, hash: Hash) -> bool {
        self.plain.is_sound(hash) || self.packs.stream(hash, &mut |_| Ok(())).is_ok()
    }

    /// Whether there is a copy, for a version whose size is not known.
    pub fn contains(&self, hash: Hash) -> bool {
        self.plain.path(hash).exists() || self.packs.size_of(hash).is_ok()
    }

    /// Whether what was replaced at that time is still worth offering for restore. `None` is what needs no copy here.
    pub fn still_has_any(&self, replaced_at: Timestamp, versions: &[Option<Hash>]) -> bool {
        /// Of a wipe, a sample tells enough.
        const MOST_TRIED: usize = 200;
        let mut sample = versions.iter().step_by(versions.len().div_ceil(MOST_TRIED).max(1));
        replaced_at >= self.expiry() && sample.any(|version| version.is_none_or(|hash| self.contains(hash)))
    }

    /// Whether there is a copy of that size.
    pub fn has(&self, hash: Hash, size: u64) -> bool {
        os::stat(&self.plain.path(hash)).is_ok_and(|copy| copy.size == size) || self.has_packed(hash, size)
    }

    fn has_packed(&self, hash: Hash, size: u64) -> bool {
        self.packs.size_of(hash).is_ok_and(|found| found == size)
    }

    /// Whether there is a copy of that size, for a version that is about to be logged. A plain copy counts as new from
    /// now on, and a packed one from its record in the log.
    pub fn renew(&self, hash: Hash, size: u64) -> bool {
        self.plain.renew(hash, size) || self.has_packed(hash, size)
    }

    /// Makes sure of a sound copy of these bytes. A small one is written sooner than it could be found in the packs.
    pub fn keep(&self, hash: Hash, bytes: &[u8]) -> Result<(), NoCopy> {
        if self.plain.renew_if_equal(hash, bytes).unwrap_or(false) {
            return Ok(());
        }
        let size = bytes.len() as u64;
        if let Err(why) = self.admit(size) {
            return if why != NoCopy::Off && self.is_sound(hash) { Ok(()) } else { Err(why) };
        }
        if size > IN_MEMORY {
            return self.keep_as_chunks(bytes).map(drop).map_err(|_| NoCopy::Unwritable);
        }
        self.plain.write(hash, bytes).map_err(|_| NoCopy::Unwritable)?;
        self.count(size);
        Ok(())
    }

    /// Keeps a file or symlink of any size, and returns its hash. `believed` is what that was when it was last read.
    pub fn keep_file(&self, path: &Path, stat: &Stat, believed: Option<Hash>) -> Result<Hash, NoCopy> {
        if stat.is_online_only {
            return Err(NoCopy::OnlineOnly);
        }
        if stat.size <= IN_MEMORY || stat.kind != Some(FileType::File) {
            // A small file may have grown since it was looked at.
            let bytes = file::content(path, stat, 4 * IN_MEMORY).map_err(|_| NoCopy::Unreadable)?;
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
        let content = os::options().read(true).open(path).map_err(|_| NoCopy::Unreadable)?;
        self.keep_as_chunks(content.take(stat.size + IN_MEMORY)).map_err(|_| NoCopy::Unwritable)
    }

    fn keep_as_chunks(&self, content: impl Read) -> io::Result<Hash> {
        let lock = self.packs.lock_for_adding(WAIT_TO_SHARE).ok();
        let mut writer = Writer::new(&self.packs.folder, Effort::Quick)?;
        let shared = lock.as_ref().map(|lock| (&self.packs, lock));
        let hash = Cutter::new(&mut writer, shared, Timestamp::now()).keep(content)?;
        self.count(writer.finish()?);
        Ok(hash)
    }

    /// Changes whenever a copy that a tree counts on may have gone, as when the user deletes the folder.
    pub fn epoch(&self) -> Stamp {
        let stamp = || os::stat(&self.epoch_file()).map(|stat| stat.stamp());
        stamp().or_else(|_| self.start_epoch().and_then(|()| stamp())).unwrap_or_default()
    }

    fn epoch_file(&self) -> PathBuf {
        self.plain.folder.join(".epoch")
    }

    fn start_epoch(&self) -> io::Result<()> {
        super::touch(&self.epoch_file())
    }
}
