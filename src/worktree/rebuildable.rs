//! Folders of dependencies, caches and build output, which a tool can make again.

use std::path::Path;

use super::git::Git;
use crate::model::file_types::{REBUILDABLE_MARKERS, has_rebuildable_name};

/// `has` says whether the folder holds that name. `git` is the repository, with the folder's path in it.
pub fn is_rebuildable(folder: &Path, has: impl Fn(&str) -> bool, git: Option<(&Git, &[u8])>) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let looks_so = |is_ignored| has_rebuildable_name(&name, is_ignored) || REBUILDABLE_MARKERS.into_iter().any(&has);
    if !looks_so(true) {
        return false;
    }
    match git {
        Some((git, inside)) if git.is_readable() => git.ignores_all_in(inside),
        _ => looks_so(false),
    }
}
