//! The state directory as a whole: whether it takes writes, what the hook has seen, and its removal.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use jiff::Timestamp;
use walkdir::WalkDir;

use super::{age, entries, file_name, log, remove_all};
use crate::host::{file, os, volume};

pub(super) const BISECTS: &str = "bisects";
pub(super) const INSTALLS: &str = "installs";
pub(super) const LOWERED: &str = "lowered";
pub(super) const SESSIONS: &str = "sessions";
/// Only releases up to 0.2 write it.
const TRACKED: &str = "tracked";

/// What the hook writes beside the log.
const FOLDERS: [&str; 9] = [BISECTS, SESSIONS, "calls", "copies", "latest", "repositories", TRACKED, "trees", LOWERED];
const FILES: [&str; 4] = ["copies.tally", "copies.pruned", "copies.lost", "undoing"];

const CACHE_TAG: &str = "CACHEDIR.TAG";
const CACHE_TAG_TEXT: &str = "Signature: 8a477f597d28d172789f06886806bc55\n\
                              # hookguard keeps earlier versions of files here, secrets among them. Backups may skip it.\n";

/// A session's folder stays for at least this long.
pub const SESSIONS_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// A place that would refuse a write of the hook's.
pub struct Refusal {
    pub path: PathBuf,
    pub cause: String,
}

/// Asking changes nothing.
pub fn refusal(state: &Path) -> Option<Refusal> {
    let mut folders = vec![state.to_owned(), log::folder(state)];
    folders.extend(FOLDERS.map(|name| state.join(name)));
    let mut files = vec![log::month(state, Timestamp::now())];
    files.extend(FILES.map(|name| state.join(name)));
    folders.iter().find_map(|folder| folder_refusal(folder)).or_else(|| files.into_iter().find_map(file_refusal))
}

/// One that is missing would be made in the nearest that is there.
fn folder_refusal(folder: &Path) -> Option<Refusal> {
    let known = folder.ancestors().find(|known| known.symlink_metadata().is_ok())?;
    let cause = if known.is_dir() { volume::refusal(known)? } else { "not a directory" };
    Some(Refusal { path: known.to_owned(), cause: cause.to_owned() })
}

fn file_refusal(path: PathBuf) -> Option<Refusal> {
    let cause = match path.metadata() {
        Err(_) if !path.is_symlink() => return None,
        Ok(found) if !found.is_file() => "not a regular file".to_owned(),
        _ => os::options().read(true).append(true).open(&path).err()?.kind().to_string(),
    };
    Some(Refusal { path, cause })
}

/// Makes this month's records safe from a power cut.
pub fn sync_log(state: &Path) -> io::Result<()> {
    match os::options().append(true).open(log::month(state, Timestamp::now())) {
        Err(error) if file::is_absent(&error) => Ok(()),
        opened => os::sync(&opened?),
    }
}

/// Tells backup programs to leave the state directory out, unless it holds other things too, such as the config.
pub fn tag_as_cache(state: &Path) -> io::Result<()> {
    let is_own = |entry: fs::DirEntry| {
        let mut names = FOLDERS.into_iter().chain(FILES).chain([INSTALLS, "log"]);
        names.any(|name| entry.file_name() == name)
    };
    if !entries(state).all(is_own) {
        return Ok(());
    }
    os::options().write(true).create_new(true).open(state.join(CACHE_TAG))?.write_all(CACHE_TAG_TEXT.as_bytes())
}

/// Removes the tables of files' latest versions in which nothing has changed for that long.
pub fn forget_idle_files(state: &Path, idle: Duration) {
    let tables = entries(&state.join("latest")).chain(entries(&state.join(TRACKED)));
    for entry in tables.filter(|entry| age(entry).is_some_and(|age| age > idle)) {
        // What stays is tried again next time.
        let _ = fs::remove_file(entry.path());
    }
    let _ = fs::remove_dir(state.join(TRACKED));
}

/// Whether an earlier release, whose links do not lead to each other, has changed files lately. It had this table.
pub fn has_unchained_links(state: &Path) -> bool {
    entries(&state.join(TRACKED)).next().is_some()
}

/// A session's folder changes as a turn begins or ends, and the folders in it with each call.
/// The log would not do: `restore` writes to it too, and a turn without an edit does not.
pub fn last_activity(state: &Path) -> Option<SystemTime> {
    let entries = WalkDir::new(state.join(SESSIONS)).min_depth(1).max_depth(2).into_iter().flatten();
    let times = entries.filter_map(|entry| entry.metadata().ok()?.modified().ok());
    let now = SystemTime::now();
    times.filter(|at| *at <= now).max()
}

/// Whether the hook saw a call of the session. A no counts only for one that began after `remembers_since`.
pub fn has_seen(state: &Path, session_id: &str) -> bool {
    state.join(SESSIONS).join(&*file_name(session_id)).is_dir()
}

/// The time from which `has_seen` knows of every session. What came before may have been pruned or purged.
pub fn remembers_since(state: &Path) -> SystemTime {
    let made = |name: &str| {
        let folder = state.join(name).metadata().ok()?;
        folder.created().or_else(|_| folder.modified()).ok()
    };
    let first_made = [SESSIONS, INSTALLS].into_iter().filter_map(made).min();
    // A purge takes both folders. It shows in the time of the state directory or, if that went too, of its parent.
    let last_purge = || state.ancestors().take(2).find_map(|folder| folder.metadata().ok()?.modified().ok());
    let unpruned = SystemTime::now() - SESSIONS_KEPT;
    first_made.or_else(last_purge).map_or(unpruned, |since| since.max(unpruned))
}

/// Removes only what hookguard makes, since the folder may also be the config's or a link to a shared one.
/// Returns whether that was all, so that the folder is gone too.
pub fn purge(state: &Path) -> io::Result<bool> {
    // In a shared folder, `log` is the name that something else is likely to use as well.
    let log = log::folder(state);
    for entry in fs::read_dir(&log).into_iter().flatten() {
        let entry = entry?;
        if is_month(entry.file_name().as_encoded_bytes()) {
            remove_all(&entry.path())?;
        }
    }
    remove_if_empty(&log)?;
    for name in FOLDERS.into_iter().chain(FILES).chain([INSTALLS]) {
        remove_all(&state.join(name))?;
    }
    if file::read(&state.join(CACHE_TAG), 1 << 10).is_ok_and(|tag| tag == CACHE_TAG_TEXT.as_bytes()) {
        remove_all(&state.join(CACHE_TAG))?;
    }
    remove_if_empty(state)
}

fn is_month(name: &[u8]) -> bool {
    let pattern = "[0-9][0-9][0-9][0-9]-[0-9][0-9].jsonl";
    gix_glob::wildmatch(pattern.into(), name.into(), gix_glob::wildmatch::Mode::empty())
}

/// A link goes with the folder that it leads to.
fn remove_if_empty(folder: &Path) -> io::Result<bool> {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if is_empty {
        fs::remove_dir(file::real_path(folder))?;
        remove_all(folder)?;
    }
    Ok(is_empty)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::session::Session;

    #[test]
    fn a_session_is_found_whatever_characters_its_id_has() {
        let state = tempfile::tempdir().unwrap();
        for id in ["0f3a-77", "run.2", ".."] {
            assert!(!has_seen(state.path(), id), "{id}");
            Session::new(state.path(), id).mark("any").unwrap();
            assert!(has_seen(state.path(), id), "{id}");
        }
    }
}
