//! From any spelling of a path to the one that hookguard goes by.

use std::path::Path;

use super::file::real_path;
use crate::model::path::FilePath;

/// What a write to the path would reach.
pub fn followed(path: &Path) -> FilePath {
    FilePath::of(&real_path(path))
}

/// What a removal of the path would take, which may be a symlink.
pub fn unfollowed(path: &Path) -> FilePath {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => FilePath::of(&real_path(folder).join(name)),
        _ => followed(path),
    }
}
