//! Paths as a command spells them, parts of which may be unknown.

use std::path::{Path, PathBuf};

use super::flow::{UNKNOWN, derive, is_known};
use crate::model::path::resolve;

const MAX_PATH: usize = 4096;

/// The path that a word names. One with unknown parts keeps them, and still serves as a key.
pub fn locate(cwd: &Path, word: &str) -> PathBuf {
    let bytes = word.as_bytes();
    if cfg!(windows) && matches!(bytes, [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic()) {
        return resolve(cwd, format!("{}:{}", &word[1..2], &word[2..]));
    }
    if word.len() > MAX_PATH || cwd.as_os_str().len() > MAX_PATH {
        return Path::new("/").join(derive(word, |_| UNKNOWN.into()));
    }
    if is_known(word) && is_known_path(cwd) { resolve(cwd, word) } else { cwd.join(word) }
}

pub fn is_known_path(path: &Path) -> bool {
    is_known(&path.to_string_lossy())
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || folder.ends_with('/') { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => ".",
    }
}
