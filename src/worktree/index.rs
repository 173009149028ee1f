//! A tree's index: each path's stamp, and where its content is.
//!
//! It is one file, replaced whole. A folder's files stay encoded until something in the folder has changed.

use std::borrow::Cow;
use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::git::{GitState, ObjectId};
use crate::host::os::{self, Stat};
use crate::model::file::{FileState, FileType, NoCopy, Stamp, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::footprint;
use crate::store::{self, tracked};

/// An index of another layout is built afresh.
const LAYOUT: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// When the sweep that wrote it began.
    pub saved_at: Timestamp,
    /// When every file's standing in git, and every copy, was last looked at.
    pub reviewed_at: Timestamp,
    pub copies_epoch: Stamp,
    pub ignore_digest: u64,
    pub git: Option<GitState>,
    pub advance: Advance,
}

impl Header {
    pub fn head(&self) -> Option<ObjectId> {
        self.git.as_ref()?.head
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Watched,
    /// Rebuildable, unreadable, or ignored by the config.
    LeftOut,
    /// The top of another tree.
    Nested,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Folder<'a> {
    /// From the root, with `/` between its parts; empty for the root.
    #[serde(borrow, with = "serde_bytes")]
    pub path: Cow<'a, [u8]>,
    pub role: Role,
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

/// The files that are not kept for want of room or time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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

/// A folder's content, decoded.
#[derive(Default)]
pub struct Listing {
    /// Sorted by name.
    pub files: Vec<(ByteBuf, Entry)>,
    pub folders: Vec<ByteBuf>,
}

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
    /// When a large ignored file was last copied because it had changed, in microseconds since 1970.
    pub recopied_at: i64,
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
        Self { stamp, version, size, links, place, is_ignored: false, committed: None, is_clean: false, recopied_at: 0 }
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

    pub fn was_recopied_since(&self, time: Timestamp) -> bool {
        self.recopied_at >= time.as_microsecond()
    }

    pub fn advance(&self) -> Advance {
        let size = self.copy().map_or(0, |_| footprint(self.size));
        if self.is_ignored { Advance { work: 0, ignored: size } } else { Advance { work: size, ignored: 0 } }
    }

    /// Whether it gives way to work when room is short. A small ignored file is often a secret or a setting.
    pub fn is_dispensable(&self) -> bool {
        self.is_ignored && self.size > 16 << 10
    }
}

impl Summary {
    fn add(&mut self, entry: &Entry) {
        self.files += 1;
        match entry.place {
            Place::Git | Place::Copy => self.advance = [self.advance, entry.advance()].into_iter().sum(),
            Place::Nowhere(NoCopy::Off | NoCopy::Private | NoCopy::Unreadable | NoCopy::Shredded) => {}
            Place::Nowhere(NoCopy::KeepsChanging) => self.is_waiting = true,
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

/// The full path of something in a tree.
pub fn absolute(root: &Path, inside: &[u8]) -> PathBuf {
    let mut path = root.to_owned();
    path.extend(inside.split_str("/").filter(|part| !part.is_empty()).map(ByteSlice::to_path_lossy));
    path
}

/// The path in the tree of a name in a folder.
pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}

/// The file of a tree's index, without its extension.
pub fn location(state: &Path, root: &FilePath) -> PathBuf {
    state.join(format!("trees/{:016x}", tracked::key(root)))
}

/// `None` if there is no usable index in these bytes.
pub fn decode(bytes: &[u8]) -> Option<(Header, Vec<Folder<'_>>)> {
    let (header, rest) = decode_header(bytes)?;
    Some((header, postcard::from_bytes(rest).ok()?))
}

fn decode_header(bytes: &[u8]) -> Option<(Header, &[u8])> {
    let ((layout, header), rest): ((u32, Header), _) = postcard::take_from_bytes(bytes).ok()?;
    (layout == LAYOUT).then_some((header, rest))
}

pub fn read_header(path: &Path) -> Option<Header> {
    let mut start = Vec::new();
    os::options().read(true).open(path).ok()?.take(16 << 10).read_to_end(&mut start).ok()?;
    Some(decode_header(&start)?.0)
}

/// Writes a new index beside the old one, which `adopt` then replaces.
pub fn prepare<'a>(location: &Path, header: &Header, folders: impl Iterator<Item = &'a Folder<'a>>) -> io::Result<()> {
    let path = location.with_extension("next");
    let file = store::create(&path, os::options().write(true).truncate(true))?;
    let content = (LAYOUT, header, folders.collect::<Vec<_>>());
    let mut writer = BufWriter::with_capacity(64 << 10, file);
    // The encoder drops the system's error, and flushing meets it again.
    let is_encoded = postcard::to_io(&content, &mut writer).is_ok();
    let written = writer.flush().and(if is_encoded { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) });
    written.inspect_err(|_| drop(fs::remove_file(&path)))
}

pub fn adopt(location: &Path) -> io::Result<()> {
    fs::rename(location.with_extension("next"), location)
}
