//! The files that a tree is known to have, without a sweep.

use std::path::Path;

use jiff::Timestamp;

use super::index::{self, Entry, Role};
use super::names;
use crate::host::{file, os};
use crate::model::file::{Stamp, Version};
use crate::model::path::FilePath;
use crate::store::entries;

pub struct KnownFile {
    pub path: FilePath,
    pub version: Version,
    pub size: u64,
}

/// The files of the tree's last sweep, and those that are at its top now, since file tools alone lead to no sweep.
pub fn known_files(state: &Path, root: &FilePath) -> Vec<KnownFile> {
    let known = |(path, entry): (FilePath, Entry)| KnownFile { path, version: entry.version, size: entry.size };
    let mut files: Vec<KnownFile> = index::files(&index::location(state, root)).into_iter().map(known).collect();
    for path in entries(&root.to_path()).map(|entry| entry.path()) {
        if let Ok(stat) = os::stat(&path)
            && stat.is_file_or_link()
        {
            let version = stat.state(None, Timestamp::UNIX_EPOCH).version;
            files.push(KnownFile { path: FilePath::of(&path), version, size: stat.size });
        }
    }
    files
}

/// When the tree's latest sweep began, if it has had one.
pub fn last_swept(state: &Path, root: &FilePath) -> Option<Timestamp> {
    let (seconds, nanoseconds) = os::stat(&index::location(state, root).with_extension("lock")).ok()?.modified;
    Timestamp::new(seconds, nanoseconds as i32).ok()
}

/// Whether a sweep would find no change at the path, which has this stamp or is missing.
pub fn is_as_indexed(state: &Path, root: &FilePath, path: &FilePath, stamp: Option<Stamp>) -> bool {
    let encoded = file::read(&index::location(state, root), u64::MAX).unwrap_or_default();
    let Some((_, folders)) = index::decode(&encoded) else { return true };
    let Some(inside) = names::inside(root, path).filter(|inside| !inside.is_empty()) else { return true };
    let (folder, name) = names::split(&inside);
    let Some(nearest) = folders.iter().rfind(|known| names::is_within(folder, &known.path)) else { return true };
    let indexed = nearest.stamps().find(|(known, _)| *known == name).filter(|_| *folder == *nearest.path);
    match (indexed, stamp) {
        (Some((_, indexed)), Some(stamp)) => !indexed.differs_from(stamp),
        (None, Some(_)) => nearest.role != Role::Watched,
        (indexed, None) => indexed.is_none(),
    }
}
