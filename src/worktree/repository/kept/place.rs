//! Where things are kept.

use std::path::{Path, PathBuf};

use crate::model::hash::Hash;
use crate::model::path::FilePath;

pub fn all(state: &Path) -> PathBuf {
    state.join("repositories")
}

/// The folder for a repository or a work tree at this path, without its extension.
pub fn stem(state: &Path, path: &FilePath) -> PathBuf {
    all(state).join(format!("{:.16}", Hash::of(path.as_bytes())))
}
