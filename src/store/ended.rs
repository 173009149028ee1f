//! A session that has ended may be resumed for a week. Until then its many small files are folded into one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_bytes::ByteBuf;
use walkdir::WalkDir;

use super::state::SESSIONS;
use super::{create, entries, file_name};
use crate::host::{file, os};
use crate::model::file::MAX_FILE;

const FOLDED: &str = "folded";

/// Each file's path in the session's folder, and its bytes.
type Files = Vec<(PathBuf, ByteBuf)>;

fn folder(state: &Path, session: &str) -> PathBuf {
    state.join(SESSIONS).join(&*file_name(session))
}

/// Only the session itself reads these, and they only grow by appending.
fn is_foldable(name: &[u8]) -> bool {
    name == b"writes" || name.starts_with(b"seen")
}

/// A kill at any point leaves some lines twice at worst, which means the same as once.
pub fn fold(state: &Path, session: &str) -> io::Result<()> {
    unfold(state, session)?;
    let folder = folder(state, session);
    // No second process can still be at work on a call.
    let calls = folder.join("calls");
    for done in entries(&calls).map(|entry| entry.path()).filter(|path| path.extension().is_some()) {
        super::remove(&done)?;
    }
    // It stays if a call's closing event may yet come.
    let _ = fs::remove_dir(calls);

    // What the last event wrote matters only to the next event of its turn.
    for edited in entries(&folder).filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"edited")) {
        super::remove(&edited.path())?;
    }

    let foldable = entries(&folder).filter(|entry| is_foldable(entry.file_name().as_encoded_bytes()));
    let tops: Vec<PathBuf> = foldable.map(|entry| entry.path()).collect();
    let mut files = Files::new();
    for entry in tops.iter().flat_map(WalkDir::new).flatten().filter(|entry| entry.file_type().is_file()) {
        let inside = entry.path().strip_prefix(&folder).map_err(io::Error::other)?;
        files.push((inside.to_owned(), file::read(entry.path(), MAX_FILE)?.into()));
    }
    if files.is_empty() {
        return Ok(());
    }
    let bytes = postcard::to_stdvec(&files).map_err(io::Error::other)?;
    create(&folder.join(FOLDED), os::options().write(true).truncate(true))?
        .write_all(&zstd::bulk::compress(&bytes, 3)?)?;
    tops.iter().try_for_each(|top| super::remove_all(top))
}

/// Does nothing for a session that is not folded.
pub fn unfold(state: &Path, session: &str) -> io::Result<()> {
    let folder = folder(state, session);
    let Ok(packed) = file::read(&folder.join(FOLDED), MAX_FILE) else { return Ok(()) };
    // One that is cut short was written while its files were still there.
    let bytes = zstd::stream::decode_all(packed.as_slice()).unwrap_or_default();
    for (inside, earlier) in postcard::from_bytes::<Files>(&bytes).unwrap_or_default() {
        let path = folder.join(inside);
        let later = file::read(&path, MAX_FILE).unwrap_or_default();
        create(&path, os::options().write(true))?.write_all(&[earlier.into_vec(), later].concat())?;
    }
    super::remove(&folder.join(FOLDED))
}
