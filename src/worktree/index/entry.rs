//! What the index has of one file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::host::os::Stat;
use crate::model::file::{FileState, NoCopy, Stamp, Version};
use crate::model::hash::Hash;
use crate::store::copies::footprint;
use crate::worktree::git::ObjectId;

const SMALL: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(skip)]
    pub stamp: Stamp,
    pub version: Version,
    pub size: u64,
    pub links: u64,
    pub place: Place,
    pub is_ignored: bool,
    /// The blob that the checked-out commit has at this path.
    pub committed: Option<ObjectId>,
    /// Whether git takes the file's content for that blob's.
    pub is_clean: bool,
}

/// Where a file's present content can be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// The committed blob has exactly these bytes.
    Git,
    Copy,
    Nowhere(NoCopy),
}

impl Entry {
    /// A file that has not been read yet.
    pub fn unread(stat: &Stat, now: Timestamp) -> Self {
        Self::of(stat.state(None, now), Place::Nowhere(NoCopy::OutOfTime))
    }

    pub fn of(state: FileState, place: Place) -> Self {
        let FileState { version, size, links, stamp } = state;
        Self { stamp, version, size, links, place, is_ignored: false, committed: None, is_clean: false }
    }

    pub fn state(&self) -> FileState {
        FileState { version: self.version, size: self.size, links: self.links, stamp: self.stamp }
    }

    pub fn copy(&self) -> Option<Hash> {
        if self.place == Place::Copy { self.version.hash } else { None }
    }

    pub fn no_copy(&self) -> Option<NoCopy> {
        match self.place {
            Place::Nowhere(why) => Some(why),
            Place::Git | Place::Copy => None,
        }
    }

    pub fn advance(&self) -> Advance {
        let size = self.copy().map_or(0, |_| footprint(self.size));
        if self.is_ignored { Advance { work: 0, ignored: size } } else { Advance { work: size, ignored: 0 } }
    }

    /// Whether it gives way to work when room is short. A small ignored file is often a secret or a setting.
    pub fn is_dispensable(&self) -> bool {
        self.is_ignored && self.size > SMALL
    }
}

/// What the copies of files' present content take up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advance {
    pub work: u64,
    pub ignored: u64,
}

impl std::iter::Sum for Advance {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts
            .fold(Self::default(), |sum, part| Self { work: sum.work + part.work, ignored: sum.ignored + part.ignored })
    }
}
