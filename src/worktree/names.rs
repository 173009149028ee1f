//! The names of refs, and paths from the top of a tree or a repository. As in git, they are bytes with `/` between their parts.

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

/// The full path of something in the folder.
pub fn absolute(folder: &Path, inside: &[u8]) -> PathBuf {
    let mut path = folder.to_owned();
    path.extend(inside.split_str("/").filter(|part| !part.is_empty()).map(ByteSlice::to_path_lossy));
    path
}

/// The full path of a name that `text` gave.
pub fn absolute_of_text(folder: &Path, name: &str) -> PathBuf {
    absolute(folder, unescaped(name).as_os_str().as_encoded_bytes())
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

/// The path of a name in a folder. The top folder's path is empty.
pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}

/// A path's folder and its name.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

/// Whether `path` is `folder` or lies in it.
pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
}
