//! Is the session's work still there? This costs one `stat` for each of its files, and no sweep.

use foldhash::HashMap;
use jiff::Timestamp;

use crate::cmd::invocation::Invocation;
use crate::host::{os, parallel};
use crate::model::call::Snapshot;
use crate::model::decision::Written;
use crate::model::file::FileChange;
use crate::model::latest::Latest;
use crate::model::path::FilePath;
use crate::store::latest;
use crate::worktree::{Watcher, single};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The latest files, and all if one of those has changed.
    Recent,
    All,
}

/// The files that the agent's last event wrote, and that something has changed since.
pub fn just_edited(invocation: &Invocation) -> impl Iterator<Item = Suspect> {
    invocation.edited.iter().filter_map(|write| {
        let stamp = os::stat(&write.path.to_path()).ok().map(|stat| stat.stamp());
        let noted = write.stamp?;
        let has_changed = stamp.is_none_or(|stamp| noted.differs_from(stamp));
        has_changed.then(|| Suspect { write: write.clone(), is_gone: stamp.is_none() })
    })
}

/// A write whose stamp does not prove that the file is as it was left.
pub struct Suspect {
    pub write: Written,
    pub is_gone: bool,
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
            found.push(Suspect { write, is_gone: stamp.is_none() });
        }
    }
    found
}

/// Adds the suspects' changes to those that are known already, and their files' latest versions to `latest`.
pub fn add_changes(
    invocation: &Invocation,
    watcher: &Watcher<'_>,
    suspects: &[&FilePath],
    changes: &mut Vec<FileChange>,
    latest: &mut HashMap<FilePath, Latest>,
) {
    let loaded = latest::load(&invocation.state, suspects.iter().copied().filter(|path| !latest.contains_key(*path)));
    latest.extend(loaded);
    // Every one of the session's files was looked at when the turn began.
    let began = if invocation.is_after_pause() { Timestamp::default() } else { invocation.progress.watched_since };
    let with_content = |path: &&FilePath| latest.get_key_value(*path).filter(|(_, latest)| latest.stamp().is_some());
    let mut unread: HashMap<&FilePath, &Latest> = suspects.iter().filter_map(with_content).collect();
    for change in changes.iter_mut() {
        if let Some(latest) = unread.remove(&change.path) {
            change.since = change.since.max(began).max(latest.at);
        }
    }

    let mut unread: Vec<(&FilePath, &Latest)> = unread.into_iter().collect();
    unread.sort_by_key(|(path, _)| *path);
    let found = parallel::map_files(&unread, |(path, latest)| {
        single::change_since(watcher, &Snapshot::new((*path).clone(), latest.state), began.max(latest.at))
    });
    changes.extend(found.into_iter().flatten());
}
