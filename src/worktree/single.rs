//! Keeping one file, and seeing how it has changed, without an index.

use std::time::Instant;

use jiff::Timestamp;

use super::privacy;
use super::setting::Setting;
use crate::host::file;
use crate::host::os::{self, Stat};
use crate::model::call::Snapshot;
use crate::model::file::{Content, FileChange, FileState, NoCopy};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::IN_MEMORY;

/// Keeps content that has been read already. Returns why that failed.
pub fn keep_content(setting: &Setting<'_>, path: &FilePath, content: &Content) -> Option<NoCopy> {
    if !privacy::may_copy(path, content.state.version.mode, setting.project) {
        return Some(NoCopy::Private);
    }
    setting.copies.keep(content.state.hash()?, &content.bytes).err()
}

/// Keeps what is at the path.
pub fn hold(setting: &Setting<'_>, path: &FilePath, stat: &Stat) -> Snapshot {
    let (location, now) = (path.to_path(), Timestamp::now());
    let kept = if stat.is_folder() {
        Ok(None)
    } else if !privacy::may_copy(path, stat.mode, setting.project) {
        Err(NoCopy::Private)
    } else if Instant::now() > setting.limits.deadline {
        Err(NoCopy::OutOfTime)
    } else {
        setting.copies.keep_file(&location, stat, None).map(Some)
    };
    let hash_alone = |why| match why {
        NoCopy::OutOfTime => None,
        _ => file::content(&location, stat, IN_MEMORY).ok().map(|bytes| Hash::of(&bytes)),
    };
    Snapshot {
        no_copy: kept.err(),
        ..Snapshot::new(path.clone(), Some(stat.state(kept.unwrap_or_else(hash_alone), now)))
    }
}

/// Whether the stamp proves that the path is as it was.
pub fn is_as(path: &FilePath, state: Option<FileState>) -> bool {
    match os::stat(&path.to_path()) {
        Ok(stat) => state.is_some_and(|state| state.stamp.proves(stat.stamp())),
        Err(error) => state.is_none() || !file::is_absent(&error),
    }
}

/// How the path differs from what was held at the time `since`. A file that had to be read again gives an idle change.
pub fn look_again(setting: &Setting<'_>, snapshot: &Snapshot, since: Timestamp) -> Option<FileChange> {
    if is_as(&snapshot.path, snapshot.state) {
        return None;
    }
    let location = snapshot.path.to_path();
    // Where a link has taken a folder's place, the files that were in it are gone, whatever the link leads to.
    let is_in_place = crate::host::path::unfollowed(&location) == snapshot.path;
    let stat = os::stat(&location).ok().filter(|stat| is_in_place && stat.kind.is_some());
    let after = stat.and_then(|stat| hold(setting, &snapshot.path, &stat).state);
    let change = FileChange {
        since,
        ..FileChange::new(snapshot.path.clone(), snapshot.state, after, file::changed_at(&location))
    };
    (snapshot.state.is_some() || after.is_some()).then(|| FileChange { no_copy: why_gone(setting, snapshot), ..change })
}

/// Why what was held cannot be put back. If it can, its copy counts as new from now on.
pub fn why_gone(setting: &Setting<'_>, snapshot: &Snapshot) -> Option<NoCopy> {
    let state = snapshot.state.filter(|state| !state.is_folder())?;
    if state.hash().is_some_and(|hash| setting.copies.renew(hash, state.size)) {
        return None;
    }
    let is_private = || !privacy::may_copy(&snapshot.path, state.version.mode, setting.project);
    snapshot.no_copy.or_else(|| Some(if is_private() { NoCopy::Private } else { NoCopy::Gone }))
}
