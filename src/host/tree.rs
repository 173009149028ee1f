//! Looking around a project: its checkouts, and the files that a name could mean.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::file;
use crate::model::path::is_skipped_folder;

pub struct Checkout {
    pub root: PathBuf,
    /// The `.git` folder that all checkouts of the repository share.
    pub repository: PathBuf,
    pub is_worktree: bool,
}

/// The innermost git checkout that holds the path.
pub fn checkout(path: &Path) -> Option<Checkout> {
    let (root, git) = path.ancestors().map(|root| (root, root.join(".git"))).find(|(_, git)| git.exists())?;
    let line = |path: &Path| Some(String::from_utf8(file::read(path, 8192).ok()?).ok()?.trim().to_owned());
    let own = line(&git).and_then(|link| Some(root.join(link.strip_prefix("gitdir:")?.trim()))).unwrap_or(git);
    let shared = line(&own.join("commondir")).map(|common| own.join(common));
    Some(Checkout { root: root.to_owned(), is_worktree: shared.is_some(), repository: shared.unwrap_or(own) })
}

/// What lies under `root` and has a path that ends with one of the names, and whether the search got through.
pub fn ending_with(root: &Path, names: &[&Path]) -> (Vec<PathBuf>, bool) {
    let end = Instant::now() + Duration::from_millis(200);
    let mut found = Vec::new();
    // What a build leaves in `dist` is often the very thing that is reported.
    let is_open = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || entry.file_name() == "dist" || !is_skipped_folder(&entry.file_name().to_string_lossy())
    };
    for entry in WalkDir::new(root).into_iter().filter_entry(is_open).flatten() {
        if Instant::now() > end {
            return (found, false);
        } else if names.iter().any(|name| entry.path().ends_with(name)) {
            found.push(entry.into_path());
        }
    }
    (found, true)
}
