//! What any system says of a file and of a volume.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use jiff::{SignedDuration, Timestamp};

use crate::model::file::{FileState, FileType, Stamp, Version};
use crate::model::hash::Hash;

/// How long the clock of file times may stand still. That of Windows moves 64 times a second.
const TICK_MS: i64 = if cfg!(windows) { 32 } else { 10 };

/// What a file system says of its room. `None` is a figure that it does not report.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    pub bytes: Option<u64>,
    pub inodes: Option<u64>,
}

/// Tells one mount from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub(super) device: u64,
    /// Linux can mount a folder of the same device.
    pub(super) mount: u64,
}

/// Seconds and nanoseconds since 1970.
pub type FileTime = (i64, i64);

/// What the file system says of a path, without following a symlink.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stat {
    /// `None` for a device, a FIFO or a socket.
    pub kind: Option<FileType>,
    pub mode: u32,
    pub size: u64,
    pub links: u64,
    pub inode: u64,
    pub modified: FileTime,
    /// The last change of any kind, which no program can set back.
    pub changed: FileTime,
    /// Its content is with iCloud, OneDrive or the like, and reading it would download it.
    pub is_online_only: bool,
}

impl Stat {
    pub fn stamp(&self) -> Stamp {
        Stamp::new(FixedState::default().hash_one((self.size, self.links, self.inode, self.modified, self.changed)))
    }

    /// The stamp to remember, for content that is read at `now` or later.
    pub fn stamp_at(&self, now: Timestamp) -> Stamp {
        // A whole number of seconds suggests a file system with a coarse clock.
        let tick = SignedDuration::from_millis(if self.changed.1 == 0 { 2000 } else { TICK_MS });
        if now.duration_since(self.changed_at()).abs() > tick { self.stamp() } else { self.stamp().distrusted() }
    }

    /// The same for content that is read next. It waits out a tick of a fine clock, so that the stamp can be trusted.
    pub fn stamp_after_pause(&self) -> Stamp {
        let tick = SignedDuration::from_millis(TICK_MS + 1);
        let age = Timestamp::now().duration_since(self.changed_at()).abs();
        std::thread::sleep((tick - age).try_into().unwrap_or_default());
        self.stamp_at(Timestamp::now())
    }

    pub fn changed_at(&self) -> Timestamp {
        Timestamp::new(self.changed.0, self.changed.1 as i32).unwrap_or_default()
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Some(FileType::Folder)
    }

    pub fn is_file_or_link(&self) -> bool {
        matches!(self.kind, Some(FileType::File | FileType::Link))
    }

    pub fn state(&self, hash: Option<Hash>, now: Timestamp) -> FileState {
        let version = Version { kind: self.kind.unwrap_or_default(), hash, mode: self.mode };
        FileState { version, size: self.size, links: self.links, stamp: self.stamp_at(now) }
    }
}
