//! Folders of dependencies, caches and build output, which a tool can make again.

use std::path::Path;

use walkdir::WalkDir;

use super::git::Git;
use crate::model::file_types::{REBUILDABLE_MARKERS, has_rebuildable_name};

/// With more than this in it, an ignored folder that may be a tool's is taken for one.
const MOST_ENTRIES: usize = 400;
const MOST_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rebuildable {
    Surely,
    /// Git ignores it, and people use its name for their own work too.
    Perhaps,
    No,
}

/// `has` says whether the folder holds that name. `git` is the repository, with the folder's path in it.
pub fn judge(folder: &Path, has: impl Fn(&str) -> bool, git: Option<(&Git, &[u8])>) -> Rebuildable {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_marked = has_rebuildable_name(&name, false) || REBUILDABLE_MARKERS.into_iter().any(&has);
    if !is_marked && !has_rebuildable_name(&name, true) {
        return Rebuildable::No;
    }
    match git.filter(|(git, _)| git.is_readable()) {
        Some((git, inside)) if !git.ignores_all_in(inside) => Rebuildable::No,
        _ if is_marked => Rebuildable::Surely,
        Some(_) => Rebuildable::Perhaps,
        None => Rebuildable::No,
    }
}

pub fn is_rebuildable(folder: &Path, has: impl Fn(&str) -> bool, git: Option<(&Git, &[u8])>) -> bool {
    judge(folder, has, git) == Rebuildable::Surely
}

/// Whether the folder is too large to watch on the chance that it holds work. It is read only as far as that takes.
pub fn is_large(folder: &Path) -> bool {
    let mut bytes = 0;
    for (count, entry) in WalkDir::new(folder).same_file_system(true).min_depth(1).into_iter().flatten().enumerate() {
        bytes += entry.metadata().map_or(0, |found| if found.is_file() { found.len() } else { 0 });
        if count >= MOST_ENTRIES || bytes > MOST_BYTES {
            return true;
        }
    }
    false
}
