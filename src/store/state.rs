//! The state directory as a whole: whether it takes writes, when it last did, and its removal.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use walkdir::WalkDir;

use super::log;
use crate::host::{file, os, volume};

/// What the hook writes beside the log.
const FOLDERS: [&str; 2] = ["sessions", "copies"];
const FILES: [&str; 2] = ["copies.tally", "copies.pruned"];

/// The first place that would refuse a write of the hook's, and why. Asking changes nothing.
pub fn refusal(state: &Path) -> Option<(PathBuf, String)> {
    let month = log::month(state, Timestamp::now());
    let mut folders = [state.to_owned(), log::folder(state)].into_iter().chain(FOLDERS.map(|name| state.join(name)));
    let mut files = [month].into_iter().chain(FILES.map(|name| state.join(name)));
    folders.find_map(|folder| folder_refusal(&folder)).or_else(|| files.find_map(file_refusal))
}

/// One that is missing would be made in the nearest that is there.
fn folder_refusal(folder: &Path) -> Option<(PathBuf, String)> {
    let known = folder.ancestors().find(|known| known.symlink_metadata().is_ok())?;
    let why = if known.is_dir() { volume::refusal(known)? } else { "not a directory" };
    Some((known.to_owned(), why.to_owned()))
}

fn file_refusal(path: PathBuf) -> Option<(PathBuf, String)> {
    let why = match path.metadata() {
        Err(_) if !path.is_symlink() => return None,
        Ok(found) if !found.is_file() => "not a regular file".to_owned(),
        _ => os::options().read(true).append(true).open(&path).err()?.kind().to_string(),
    };
    Some((path, why))
}

/// A session's folder changes as a turn begins or ends, and the folders in it with each call.
/// The log would not do: `restore` writes to it too, and a turn without an edit does not.
pub fn last_activity(state: &Path) -> Option<SystemTime> {
    let entries = WalkDir::new(state.join("sessions")).min_depth(1).max_depth(2).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()?.modified().ok()).filter(|at| at.elapsed().is_ok()).max()
}

/// Removes only what hookguard makes, since the folder may also be the config's or a link to a shared one.
/// Returns whether that was all, so that the folder is gone too.
pub fn purge(state: &Path) -> io::Result<bool> {
    // In a shared folder, `log` is the name that something else is likely to use as well.
    let log = log::folder(state);
    for entry in fs::read_dir(&log).into_iter().flatten() {
        let entry = entry?;
        if fast_glob::glob_match("[0-9][0-9][0-9][0-9]-[0-9][0-9].jsonl", entry.file_name().as_encoded_bytes()) {
            remove(&entry.path())?;
        }
    }
    remove_if_empty(&log)?;
    FOLDERS.iter().chain(&FILES).chain(&["installs"]).try_for_each(|name| remove(&state.join(name)))?;
    remove_if_empty(state)
}

fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if file::is_absent(&error) => Ok(()),
        removed => removed,
    }
}

/// A link goes with the folder that it leads to.
fn remove_if_empty(folder: &Path) -> io::Result<bool> {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if is_empty {
        fs::remove_dir(file::real_path(folder))?;
        remove(folder)?;
    }
    Ok(is_empty)
}
