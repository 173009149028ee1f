//! Keeping one file, and seeing how it has changed, without an index.

use std::path::Path;

use jiff::Timestamp;

use super::privacy;
use super::watcher::Watcher;
use crate::host::os::{self, Stat};
use crate::host::{file, path};
use crate::model::call::Snapshot;
use crate::model::file::{Content, FileChange, NoCopy};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::IN_MEMORY;

/// Keeps content that has been read already. Returns why that failed.
pub fn keep_content(watcher: &Watcher<'_>, path: &FilePath, content: &Content) -> Option<NoCopy> {
    if !privacy::may_copy(path, content.state.version.mode, watcher.project) {
        return Some(NoCopy::Private);
    }
    watcher.copies.keep(content.state.hash()?, &content.bytes).err()
}

/// Keeps what is at the path.
pub fn snapshot(watcher: &Watcher<'_>, path: &FilePath, stat: &Stat) -> Snapshot {
    let location = path.to_path();
    let now = Timestamp::now();
    let kept = if stat.is_folder() {
        Ok(None)
    } else if !privacy::may_copy(path, stat.mode, watcher.project) {
        Err(NoCopy::Private)
    } else if watcher.is_out_of_time() {
        Err(NoCopy::OutOfTime)
    } else {
        watcher.copies.keep_file(&location, stat, None).map(Some)
    };
    let hash = match kept {
        Ok(hash) => hash,
        Err(NoCopy::OutOfTime) => None,
        Err(_) => hash_without_copy(&location, stat),
    };
    Snapshot { no_copy: kept.err(), ..Snapshot::new(path.clone(), Some(stat.state(hash, now))) }
}

/// With the hash of a small file that is not kept, the log can still tell one version from the next.
pub(super) fn hash_without_copy(location: &Path, stat: &Stat) -> Option<Hash> {
    file::content(location, stat, IN_MEMORY).ok().map(|bytes| Hash::of(&bytes))
}

/// Whether the stamp proves it. A path that cannot be looked at counts as unchanged.
pub(super) fn is_unchanged(snapshot: &Snapshot) -> bool {
    match os::stat(&snapshot.path.to_path()) {
        Ok(stat) => snapshot.state.is_some_and(|state| state.stamp.proves(stat.stamp())),
        Err(error) => snapshot.state.is_none() || !file::is_absent(&error),
    }
}

/// How the path differs from a snapshot that was true at `since`. A file that had to be read again gives an idle change.
pub fn change_since(watcher: &Watcher<'_>, earlier: &Snapshot, since: Timestamp) -> Option<FileChange> {
    if is_unchanged(earlier) {
        return None;
    }
    let location = earlier.path.to_path();
    // Where a link has taken a folder's place, the files that were in it are gone, whatever the link leads to.
    let is_in_place = path::unfollowed(&location) == earlier.path;
    let after = match os::stat(&location) {
        Ok(stat) if is_in_place && stat.kind.is_some() => snapshot(watcher, &earlier.path, &stat).state,
        _ => None,
    };
    if earlier.state.is_none() && after.is_none() {
        return None;
    }
    let change = FileChange::new(earlier.path.clone(), earlier.state, after, file::changed_at(&location));
    Some(FileChange { since, no_copy: why_gone(watcher, earlier), ..change })
}

/// Why the snapshot cannot be put back. If it can, its copy counts as new from now on.
pub fn why_gone(watcher: &Watcher<'_>, snapshot: &Snapshot) -> Option<NoCopy> {
    let state = snapshot.state.filter(|state| !state.is_folder())?;
    if state.hash().is_some_and(|hash| watcher.copies.renew(hash, state.size)) {
        return None;
    }
    let is_private = || !privacy::may_copy(&snapshot.path, state.version.mode, watcher.project);
    snapshot.no_copy.or_else(|| Some(if is_private() { NoCopy::Private } else { NoCopy::Gone }))
}
