//! What hookguard does not watch or keep, and has to tell the user of.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::NoCopy;
use super::path::FilePath;

/// Why sweeps do not enter a folder that may hold work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unentered {
    OtherVolume,
    Slow,
    /// Git ignores it, it has a name that tools give to their output, and it is large.
    LargeOutput,
    /// It is where a version control system keeps its history, under a name other than the usual one.
    Repository,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// A folder of a tree is not watched, for a reason that the user could not guess.
    Left(FilePath, Unentered),
    /// A folder that was not watched is gone, or has been emptied.
    Vanished(FilePath, Unentered),
    /// Files of a tree that have no copy. `folder` has the largest share of them.
    Uncopied { root: FilePath, folder: FilePath, files: u64, bytes: u64, why: NoCopy },
    /// The tree could not be swept in time, so only named files are watched.
    TooSlow(FilePath),
    /// A sweep found more changes than it had time for. The next one goes on.
    Unfinished(FilePath),
    /// A command ran in the tree, and nothing is known of the tree from before it.
    Unseen(FilePath),
    /// The store was so full that the last copies of lost work in these files had to go before their time.
    Evicted(Vec<FilePath>),
    /// The state directory is of no use, with the system's word for why.
    Store(FilePath, String),
}

impl Gap {
    pub fn of_store(state: &Path, error: &io::Error) -> Self {
        Self::Store(FilePath::of(state), error.kind().to_string())
    }
}

/// Something that a command names, and that cannot be put back if it goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Unkept {
    pub path: FilePath,
    pub size: u64,
    pub why: NoCopy,
}

/// The files that are not kept for want of room or time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uncopied {
    pub files: u64,
    pub bytes: u64,
    /// The reason for the first.
    pub why: NoCopy,
}

impl Uncopied {
    pub fn none(why: NoCopy) -> Self {
        Self { files: 0, bytes: 0, why }
    }

    pub fn add(&mut self, files: u64, bytes: u64) {
        self.files += files;
        self.bytes += bytes;
    }
}
