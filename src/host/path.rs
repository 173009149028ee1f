//! From any spelling of a path to the one that hookguard goes by.

use std::path::{Path, PathBuf};

use super::env;
use super::file::real_path;
use crate::model::path::{FOLDS_CASE, FilePath, windows};

/// What a write to the path would reach.
pub fn followed(path: &Path) -> FilePath {
    FilePath::of(&real_path(path))
}

/// What a removal of the path would take, which may be a symlink.
pub fn unfollowed(path: &Path) -> FilePath {
    // Only resolving the name gives its case.
    if FOLDS_CASE && !path.is_symlink() {
        return followed(path);
    }
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => FilePath::of(&real_path(folder).join(name)),
        _ => followed(path),
    }
}

/// A path that the user typed. On Windows no shell has worked out `~` or Git Bash's `/c/` and `/tmp`.
pub fn typed(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) => written(text),
        _ => path.to_owned(),
    }
}

/// A path as prose gives it, with either separator.
pub fn written(text: &str) -> PathBuf {
    let slashed = text.replace('\\', "/");
    if let Some(rest) = slashed.strip_prefix("~/")
        && let Some(home) = env::home()
    {
        return home.join(rest);
    }
    if !cfg!(windows) {
        return slashed.into();
    }
    let native = windows::from_git_bash(text, env::variable("TEMP").as_deref());
    windows::plain(native.as_deref().unwrap_or(text)).into()
}
