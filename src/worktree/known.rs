//! The files that a tree is known to have, without a sweep.

use std::path::Path;

use jiff::Timestamp;

use super::index::{self, Folder, Role};
use crate::host::{file, os};
use crate::model::file::{Stamp, Version};
use crate::model::path::FilePath;

pub struct KnownFile {
    pub path: FilePath,
    pub version: Version,
    pub size: u64,
}

/// Those of its last sweep, and those that are at its top now, since file tools alone lead to no sweep.
pub fn known_files(state: &Path, root: &FilePath) -> Vec<KnownFile> {
    let encoded = file::read(&index::location(state, root), u64::MAX).unwrap_or_default();
    let (_, folders) = index::decode(&encoded).unwrap_or_default();
    let root = root.to_path();
    let mut files = Vec::new();
    for folder in folders {
        for (name, entry) in folder.listing().files {
            let path = FilePath::of(&index::absolute(&root, &index::join(&folder.path, &name)));
            files.push(KnownFile { path, version: entry.version, size: entry.size });
        }
    }
    for path in root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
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
    let location = path.to_path();
    let parts: Vec<&[u8]> =
        location.iter().skip(root.to_path().iter().count()).map(|part| part.as_encoded_bytes()).collect();
    let Some((name, above)) = parts.split_last() else { return true };
    let inside = above.join(&b'/');
    let holds_it = |folder: &&Folder<'_>| inside == *folder.path || inside.starts_with(&index::join(&folder.path, b""));
    let Some(nearest) = folders.iter().rfind(holds_it) else { return true };
    let indexed = nearest.stamps().find(|(known, _)| known == name).filter(|_| inside == *nearest.path);
    match (indexed, stamp) {
        (Some((_, indexed)), Some(stamp)) => !indexed.differs_from(stamp),
        (None, Some(_)) => nearest.role != Role::Watched,
        (indexed, None) => indexed.is_none(),
    }
}
