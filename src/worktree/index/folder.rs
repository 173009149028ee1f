//! What the index has of one folder.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::entry::{Advance, Entry, Place};
use crate::model::coverage::{Uncopied, Unentered};
use crate::model::file::{FileState, FileType, NoCopy, Stamp, Version};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Watched,
    /// Rebuildable, unreadable, or ignored by the config.
    LeftOut,
    Unentered(Unentered),
    /// The top of another tree.
    Nested,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Folder<'a> {
    /// From the root, with `/` between its parts; empty for the root.
    #[serde(borrow, with = "serde_bytes")]
    pub path: Cow<'a, [u8]>,
    pub role: Role,
    /// It may be a build's output, and so is watched only while it is small.
    pub may_be_output: bool,
    /// When it ceased to be watched, in seconds since 1970.
    pub left_at: i64,
    pub stamp: Stamp,
    pub mode: u32,
    pub summary: Summary,
    /// Each file's name and stamp.
    #[serde(borrow, with = "serde_bytes")]
    stamps: Cow<'a, [u8]>,
    /// Their entries, in the same order, and the names of the folders in it.
    #[serde(borrow, with = "serde_bytes")]
    details: Cow<'a, [u8]>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub files: usize,
    pub advance: Advance,
    pub uncopied: Option<Uncopied>,
    /// Some file that is not kept could be at the next sweep.
    pub is_waiting: bool,
}

/// A folder's content, decoded.
#[derive(Default)]
pub struct Listing {
    /// Sorted by name.
    pub files: Vec<(ByteBuf, Entry)>,
    pub folders: Vec<ByteBuf>,
}

impl Summary {
    fn add(&mut self, entry: &Entry) {
        self.files += 1;
        match entry.place {
            Place::Git | Place::Copy => self.advance = [self.advance, entry.advance()].into_iter().sum(),
            Place::Nowhere(NoCopy::Off | NoCopy::Private | NoCopy::Unreadable | NoCopy::Shredded) => {}
            Place::Nowhere(why) => {
                self.uncopied.get_or_insert(Uncopied::none(why)).add(1, entry.size);
                self.is_waiting |= matches!(why, NoCopy::OutOfTime | NoCopy::LowSpace);
            }
        }
    }
}

impl Folder<'_> {
    pub fn new(path: Vec<u8>, role: Role) -> Self {
        Self { path: path.into(), role, ..Self::default() }
    }

    pub fn state(&self) -> FileState {
        let version = Version { kind: FileType::Folder, hash: None, mode: self.mode };
        FileState { stamp: self.stamp, ..FileState::of(version) }
    }

    pub fn stamps(&self) -> impl Iterator<Item = (&[u8], Stamp)> {
        let mut rest = &*self.stamps;
        std::iter::from_fn(move || {
            let ((name, stamp), later): ((&[u8], [u8; 8]), _) = postcard::take_from_bytes(rest).ok()?;
            rest = later;
            Some((name, Stamp(u64::from_le_bytes(stamp))))
        })
    }

    pub fn listing(&self) -> Listing {
        let (entries, folders): (Vec<Entry>, _) = postcard::from_bytes(&self.details).unwrap_or_default();
        let files =
            self.stamps().zip(entries).map(|((name, stamp), entry)| (ByteBuf::from(name), Entry { stamp, ..entry }));
        Listing { files: files.collect(), folders }
    }

    pub fn set_listing(&mut self, listing: &Listing) {
        let mut stamps = Vec::new();
        self.summary = Summary::default();
        for (name, entry) in &listing.files {
            stamps = postcard::to_extend(&(Bytes::new(name), entry.stamp.0.to_le_bytes()), stamps).unwrap_or_default();
            self.summary.add(entry);
        }
        let entries: Vec<&Entry> = listing.files.iter().map(|(_, entry)| entry).collect();
        self.details = postcard::to_stdvec(&(entries, &listing.folders)).unwrap_or_default().into();
        self.stamps = stamps.into();
    }
}
