//! The files of a project that a name could mean.

use std::path::Path;
use std::time::{Duration, Instant};

use walkdir::{DirEntry, WalkDir};

use crate::model::file_types::{has_rebuildable_name, is_repository};
use crate::model::path::FilePath;

const PATIENCE: Duration = Duration::from_millis(200);

/// What lies under `root` and has one of the names, whatever the case; and whether the search got through.
pub fn namesakes(root: &Path, names: &[&str]) -> (Vec<FilePath>, bool) {
    let deadline = Instant::now() + PATIENCE;
    // What a build leaves in `dist` is often the very thing that is reported, so only dependencies and caches are left out.
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name();
        let is_left_out =
            is_repository(name.as_encoded_bytes()) || has_rebuildable_name(&name.to_string_lossy(), false);
        entry.depth() == 0 || !is_left_out
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(root).into_iter().filter_entry(is_searched).flatten() {
        if Instant::now() > deadline {
            return (found, false);
        }
        if names.iter().any(|name| entry.file_name().eq_ignore_ascii_case(name)) {
            found.push(FilePath::of(entry.path()));
        }
    }
    (found, true)
}
