//! The room that kept repositories take.

use std::path::Path;

use walkdir::WalkDir;

use super::place;
use crate::host::os;

/// The size of all that is kept and that git does not share: what it has let go of, and copies.
pub fn let_go_bytes(state: &Path) -> u64 {
    unshared_bytes(&place::all(state))
}

pub(super) fn unshared_bytes(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| os::stat(entry.path()).ok()).filter(|stat| stat.links <= 1).map(|stat| stat.size).sum()
}
