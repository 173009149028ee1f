//! The files that a tree is known to have, without a sweep.

use std::path::Path;

use jiff::Timestamp;

use super::index;
use crate::host::{file, os};
use crate::model::file::Version;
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
