//! What a sweep makes of one file before it reads any.

use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::Timestamp;

use super::demands::{Demand, Demands};
use super::git::Git;
use super::index::{Entry, Place};
use super::read::{Job, News};
use super::setting::Setting;
use super::stamps::{absolute, join};
use crate::host::file;
use crate::host::os::{self, Stat};
use crate::model::file::{MAX_FILE, NoCopy};
use crate::model::path::FilePath;

/// What a survey goes by.
pub struct Ground<'a> {
    pub setting: &'a Setting<'a>,
    pub root: &'a Path,
    pub git: Option<&'a Git>,
    pub demands: &'a Demands,
    /// Every folder is listed, and every file's standing looked at again.
    pub is_review: bool,
    /// The config may have ignored a file until now.
    pub has_other_globs: bool,
    pub last_swept: Timestamp,
    pub now: Timestamp,
    pub deadline: Instant,
}

/// How a folder comes to be visited.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Known,
    Created,
    /// It was there before and was not watched, so nothing in it is a change.
    Adopted,
}

pub struct InFolder<'a> {
    pub path: &'a [u8],
    pub location: &'a Path,
    pub open: &'a os::Folder,
    pub changed_at: Timestamp,
    pub arrival: Arrival,
}

pub struct InFile<'a> {
    pub folder: &'a InFolder<'a>,
    pub name: &'a [u8],
    pub old: Option<Entry>,
    /// Its stamp did not match a moment ago.
    pub differs: bool,
    pub demand: Option<Demand>,
}

impl InFile<'_> {
    fn location(&self) -> PathBuf {
        absolute(self.folder.location, self.name)
    }
}

/// A file's entry, with a job if it has to be read. `None` if there is nothing to watch under that name.
pub fn examine(ground: &Ground<'_>, file: &InFile<'_>) -> Option<(Entry, Option<Job>)> {
    if let Some(old) = file.old.filter(|old| !file.differs && !ground.is_review && !is_wanted(ground, old, file.demand))
    {
        return Some((old, None));
    }
    let stat = match file.folder.open.stat(file.name) {
        Ok(stat) => stat,
        Err(error) if file::is_absent(&error) => return None,
        Err(_) => return Some((file.old?, None)),
    };
    if stat.kind.is_none()
        || stat.is_folder()
        || ground.setting.has_globs() && ground.setting.leaves_out(&file.location())
    {
        return None;
    }

    let inside = join(file.folder.path, file.name);
    let was_unseen = ground.has_other_globs && stat.changed_at() < ground.last_swept;
    let (mut entry, news) = match file.old {
        Some(old) if old.stamp.proves(stat.stamp()) => (old, News::None),
        Some(old) => {
            let Entry { is_ignored, committed, recopied_at, .. } = old;
            (Entry { is_ignored, committed, recopied_at, ..Entry::unread(&stat, ground.now) }, News::Differs)
        }
        None if file.folder.arrival == Arrival::Adopted => (Entry::unread(&stat, ground.now), News::None),
        None if file.folder.arrival == Arrival::Known && was_unseen => (Entry::unread(&stat, ground.now), News::None),
        None => (Entry::unread(&stat, ground.now), News::Differs),
    };
    let mut is_in_doubt = false;
    if ground.is_review || file.old.is_none() {
        is_in_doubt = place_in_git(ground, &inside, &stat, &mut entry);
    }
    if ground.is_review && entry.copy().is_some_and(|hash| !ground.setting.copies.has(hash, entry.size)) {
        entry.place = Place::Nowhere(if entry.is_dispensable() { NoCopy::NoRoom } else { NoCopy::Gone });
    }
    let needs_job = news == News::Differs || is_in_doubt || is_wanted(ground, &entry, file.demand);
    let job = || {
        let job =
            Job::new(FilePath::of(&file.location()), inside, file.old, Some((stat, entry)), news, stat.changed_at());
        Job { demand: file.demand, ..job }
    };
    Some((entry, needs_job.then(job)))
}

/// Brings the entry's standing in git up to date. True if only its content can tell whether it is clean.
fn place_in_git(ground: &Ground<'_>, inside: &[u8], stat: &Stat, entry: &mut Entry) -> bool {
    let committed = ground.git.and_then(|git| git.committed(inside));
    entry.is_ignored = committed.is_none() && ground.git.is_some_and(|git| git.ignores(inside));
    let was_read = entry.place != Place::Nowhere(NoCopy::OutOfTime);
    if was_read && entry.committed == committed {
        return false;
    }
    entry.committed = committed;
    entry.is_clean = false;
    if entry.place == Place::Git {
        entry.place = Place::Nowhere(NoCopy::GoneFromGit);
    }
    let (Some(git), Some(blob)) = (ground.git, committed) else { return false };
    // Loading git's index pays only in a review.
    let Some(staged) = ground.is_review.then(|| git.staged(inside, stat)).flatten() else { return true };
    entry.is_clean = staged == blob;
    // Git gives a blob only whole, in memory.
    if entry.is_clean && stat.size <= MAX_FILE && git.is_verbatim(inside, blob, stat.size) {
        entry.place = Place::Git;
    }
    false
}

/// Whether a file that has not changed is to be copied now.
fn is_wanted(ground: &Ground<'_>, entry: &Entry, demand: Option<Demand>) -> bool {
    let copies = ground.setting.copies;
    match (entry.place, demand) {
        (Place::Git, demand) => demand == Some(Demand::OwnCopy),
        (_, Some(_)) => true,
        (Place::Copy, None) => false,
        (Place::Nowhere(why), None) => match why {
            NoCopy::OutOfTime | NoCopy::Gone | NoCopy::GoneFromGit => true,
            NoCopy::KeepsChanging => entry.recopied_at < ground.setting.turn_at.as_microsecond(),
            NoCopy::LowSpace => copies.admit(entry.size).is_ok(),
            // It would only be the first to be pruned again.
            NoCopy::NoRoom if entry.is_dispensable() => ground.is_review && entry.size <= ground.setting.slack(),
            _ => ground.is_review,
        },
    }
}
