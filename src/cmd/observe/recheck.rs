//! Is the session's work still there? This costs one `stat` for each of its files, and no sweep.

use foldhash::HashMap;
use jiff::Timestamp;

use crate::cmd::invocation::Invocation;
use crate::host::{os, parallel};
use crate::model::call::Snapshot;
use crate::model::decision::Written;
use crate::model::file::{FileChange, Stamp};
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::store::tracked;
use crate::worktree::{Watcher, single};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The latest files, and all if one of those has changed.
    Recent,
    All,
}

/// A write whose stamp does not prove that the file is as it was left.
pub struct Suspect {
    pub write: Written,
    /// `None` if the file is gone.
    pub stamp: Option<Stamp>,
}

pub fn suspects(invocation: &Invocation, extent: Extent) -> Vec<Suspect> {
    let writes = match extent {
        Extent::Recent => invocation.session.recent_writes(),
        Extent::All => invocation.session.writes(),
    };
    let mut found = Vec::new();
    for write in writes {
        let Some(noted) = write.stamp else { continue };
        let stamp = os::stat(&write.path.to_path()).ok().map(|stat| stat.stamp());
        if extent == Extent::Recent && stamp.is_none_or(|stamp| noted.differs_from(stamp)) {
            return suspects(invocation, Extent::All);
        }
        if !stamp.is_some_and(|stamp| noted.proves(stamp)) {
            found.push(Suspect { write, stamp });
        }
    }
    found
}

/// Adds the suspects' changes to those that are known already, and what is remembered of their files to `tracked`.
pub fn add_changes(
    invocation: &Invocation,
    watcher: &Watcher<'_>,
    suspects: &[&FilePath],
    changes: &mut Vec<FileChange>,
    tracked: &mut HashMap<FilePath, Tracked>,
) {
    let loaded = tracked::load(&invocation.state, suspects.iter().copied().filter(|path| !tracked.contains_key(*path)));
    tracked.extend(loaded);
    // Every one of the session's files was looked at when the turn began.
    let began = if invocation.is_after_pause() { Timestamp::default() } else { invocation.progress.watched_since };
    let with_work = |path: &&FilePath| tracked.get_key_value(*path).filter(|(_, tracked)| tracked.has_agents_work());
    let mut unread: HashMap<&FilePath, &Tracked> = suspects.iter().filter_map(with_work).collect();
    for change in changes.iter_mut() {
        if let Some(tracked) = unread.remove(&change.path) {
            change.since = change.since.max(began).max(tracked.at);
        }
    }

    let mut unread: Vec<(&FilePath, &Tracked)> = unread.into_iter().collect();
    unread.sort_by_key(|(path, _)| *path);
    let found = parallel::map_files(&unread, |(path, tracked)| {
        single::change_since(watcher, &Snapshot::new((*path).clone(), tracked.state), began.max(tracked.at))
    });
    changes.extend(found.into_iter().flatten());
}
