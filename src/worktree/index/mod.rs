//! A tree's index: each path's stamp, and where its content is.
//!
//! It is one file, replaced whole. A folder's files stay encoded until something in the folder has changed.

mod entry;
mod folder;

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::entry::{Advance, Entry, Place};
pub use self::folder::{Folder, Listing, Role};
use super::git::ObjectId;
use super::names::{absolute, join};
use super::repository::{ForeignStore, GitState};
use crate::host::{file, os};
use crate::model::file::Stamp;
use crate::model::path::FilePath;
use crate::store::{self, latest};

/// An index of another layout is built afresh.
const LAYOUT: u32 = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// When the sweep that wrote it began.
    pub saved_at: Timestamp,
    /// When every file's standing in git, and every copy, was last looked at.
    pub reviewed_at: Timestamp,
    pub copies_epoch: Stamp,
    pub root: FilePath,
    /// The project under whose config the tree is watched.
    pub project: FilePath,
    pub ignore_digest: u64,
    pub git: Option<GitState>,
    pub other_store: Option<ForeignStore>,
    pub advance: Advance,
}

impl Header {
    /// Whether it stands for no index.
    pub fn is_blank(&self) -> bool {
        self.saved_at == Timestamp::default()
    }

    pub fn has_repository(&self) -> bool {
        self.git.as_ref().is_some_and(|git| git.is_attached)
    }

    pub fn head(&self) -> Option<ObjectId> {
        self.git.as_ref()?.head
    }
}

/// The file of a tree's index, without its extension.
pub fn location(state: &Path, root: &FilePath) -> PathBuf {
    state.join(format!("trees/{:016x}", latest::key(root)))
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

/// All the files in the index at `location`, which may be missing.
pub fn files(location: &Path) -> Vec<(FilePath, Entry)> {
    let bytes = file::read(location, u64::MAX).unwrap_or_default();
    let (header, folders) = decode(&bytes).unwrap_or_default();
    let root = header.root.to_path();
    let mut files = Vec::new();
    for folder in &folders {
        let full = |name: &[u8]| FilePath::of(&absolute(&root, &join(&folder.path, name)));
        files.extend(folder.listing().files.into_iter().map(|(name, entry)| (full(&name), entry)));
    }
    files
}

pub fn read_header(path: &Path) -> Option<Header> {
    let mut start = Vec::new();
    os::options().read(true).open(path).ok()?.take(16 << 10).read_to_end(&mut start).ok()?;
    // Only a repository with hundreds of folders of refs makes it longer.
    let header = |bytes: &[u8]| Some(decode_header(bytes)?.0);
    header(&start).or_else(|| header(&file::read(path, u64::MAX).ok()?))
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
