//! Git's names for refs and files, which are bytes with `/` between their parts.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use crate::model::path::FilePath;

/// A byte that is not UTF-8 is escaped as in a `FilePath`.
pub fn text(name: &[u8]) -> String {
    match str::from_utf8(name) {
        Ok(text) => text.to_owned(),
        Err(_) => FilePath::of(&name.to_path_lossy()).as_str().to_owned(),
    }
}

/// The reverse of `text`.
pub fn unescaped(name: &str) -> Cow<'_, Path> {
    if name.contains('\0') { FilePath::from_text(name).to_path().into_owned().into() } else { Path::new(name).into() }
}

pub fn located(folder: &Path, inside: &[u8]) -> PathBuf {
    let mut path = folder.to_owned();
    path.extend(inside.split_str("/").filter(|part| !part.is_empty()).map(ByteSlice::to_path_lossy));
    path
}

/// The same for a name that `text` gave.
pub fn joined(folder: &Path, name: &str) -> PathBuf {
    located(folder, unescaped(name).as_os_str().as_encoded_bytes())
}

/// The path from the folder, if it lies in that.
pub fn inside(folder: &FilePath, path: &FilePath) -> Option<Vec<u8>> {
    let path = path.to_path();
    let below = path.strip_prefix(folder.to_path()).ok()?;
    Some(below.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/'))
}

/// The first part of a name.
pub fn top(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}
