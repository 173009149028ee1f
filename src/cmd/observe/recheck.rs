//! Is the session's work still there? This costs one `stat` for each of its files, and no sweep.

use foldhash::HashMap;

use super::site::Site;
use crate::host::{os, parallel};
use crate::model::call::Held;
use crate::model::decision::Written;
use crate::model::file::FileChange;
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::store::tracked;
use crate::worktree::{Setting, single};

/// The end of the list of writes that holds the latest few dozen.
const RECENT: u64 = 6 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The latest files, and all if one of those has changed.
    Recent,
    All,
}

#[derive(Default)]
pub struct Rechecked {
    /// The writes whose stamps did not match.
    pub writes: Vec<Written>,
    pub changes: Vec<FileChange>,
    pub tracked: HashMap<FilePath, Tracked>,
}

pub fn run(site: &Site, setting: &Setting<'_>, extent: Extent, allow_time: &dyn Fn()) -> Rechecked {
    let mut writes = site.session.writes(if extent == Extent::All { u64::MAX } else { RECENT });
    writes.retain(|write| {
        let is_proven = |stamp: crate::model::file::Stamp| {
            os::stat(&write.path.to_path()).is_ok_and(|stat| stamp.proves(stat.stamp()))
        };
        write.stamp.is_some_and(|stamp| !is_proven(stamp))
    });
    if writes.is_empty() {
        return Rechecked::default();
    }
    allow_time();
    let tracked = tracked::load(&site.state, writes.iter().map(|write| &write.path));
    let since = if site.is_after_pause() { jiff::Timestamp::default() } else { site.progress.watched_since };
    let look = |write: &Written| {
        let tracked = tracked.get(&write.path).filter(|tracked| tracked.has_agents_work())?;
        let held = Held::new(write.path.clone(), tracked.state);
        single::look_again(setting, &held, since.max(tracked.at))
    };
    let changes: Vec<FileChange> =
        parallel::filter_map(&writes, writes.len() * 30, look).into_iter().map(|(_, change)| change).collect();
    if extent == Extent::Recent && changes.iter().any(|change| !change.is_idle()) {
        return run(site, setting, Extent::All, allow_time);
    }
    Rechecked { writes, changes, tracked }
}
