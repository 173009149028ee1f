//! What a sweep makes of one file before it reads any.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::context::Context;
use super::demands::Demand;
use super::job::Job;
use crate::host::file;
use crate::host::os::{OpenFolder, Stat};
use crate::model::file::{MAX_FILE, NoCopy};
use crate::model::path::FilePath;
use crate::worktree::index::{Entry, Place};
use crate::worktree::names::{absolute, join};

const MANY_FILES: usize = 50;

/// How a folder comes to be visited.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Known,
    Created,
    /// It was there before and was not watched, so nothing in it is a change.
    Adopted,
}

pub struct VisitedFolder<'a> {
    /// Its path in the tree.
    pub inside: &'a [u8],
    pub location: &'a Path,
    pub open: &'a OpenFolder,
    pub changed_at: Timestamp,
    pub arrival: Arrival,
}

pub struct ListedFile<'a> {
    pub folder: &'a VisitedFolder<'a>,
    pub name: &'a [u8],
    pub old: Option<Entry>,
    /// Its stamp matched a moment ago.
    pub has_same_stamp: bool,
    pub demand: Option<Demand>,
}

impl ListedFile<'_> {
    fn location(&self) -> PathBuf {
        absolute(self.folder.location, self.name)
    }
}

/// A file's entry, with a job if it has to be read. `None` if there is nothing to watch under that name.
pub fn examine(context: &Context<'_>, file: &ListedFile<'_>) -> Option<(Entry, Option<Job>)> {
    let is_in_head_diff =
        !context.head_diff.is_empty() && context.head_diff.contains_key(&join(file.folder.inside, file.name));
    if let Some(old) = file.old
        && file.has_same_stamp
        && !context.is_review
        && !is_in_head_diff
        && !needs_copy(context, &old, file.demand)
    {
        return Some((old, None));
    }
    let stat = match file.folder.open.stat(file.name) {
        Ok(stat) => stat,
        Err(error) if file::is_absent(&error) => return None,
        Err(_) => return Some((file.old?, None)),
    };
    let is_ignored_by_config = || context.watcher.policy.has_globs() && context.watcher.leaves_out(&file.location());
    if !stat.is_file_or_link() || is_ignored_by_config() {
        return None;
    }

    let unread = Entry::unread(&stat, context.now);
    let (mut entry, differs) = match file.old {
        Some(old) if old.stamp.proves(stat.stamp()) => (old, false),
        Some(old) if is_only_moved_to_or_from_cloud(context, &old, &stat) => {
            (Entry { stamp: unread.stamp, ..old }, false)
        }
        Some(Entry { is_ignored, committed, .. }) => (Entry { is_ignored, committed, ..unread }, true),
        None => (unread, is_new(context, file.folder.arrival, &stat)),
    };
    let inside = join(file.folder.inside, file.name);
    let mut is_in_doubt = false;
    if context.is_review || is_in_head_diff || file.old.is_none() {
        is_in_doubt = place_in_git(context, &inside, &stat, &mut entry);
    }
    if context.is_review && entry.copy().is_some_and(|hash| !context.watcher.copies.has(hash, entry.size)) {
        entry.place = Place::Nowhere(if entry.is_dispensable() { NoCopy::NoRoom } else { NoCopy::Gone });
    }
    if stat.is_online_only && !differs {
        entry.place = if entry.no_copy().is_some() { Place::Nowhere(NoCopy::OnlineOnly) } else { entry.place };
        return Some((entry, None));
    }
    let needs_job = differs || is_in_doubt || needs_copy(context, &entry, file.demand);
    let job = needs_job.then(|| Job {
        path: FilePath::of(&file.location()),
        inside,
        old: file.old,
        new: Some((stat, entry)),
        differs,
        demand: file.demand,
        at: stat.changed_at(),
        ..Job::default()
    });
    Some((entry, job))
}

/// Freeing a file's room and downloading it again both change its stamp.
fn is_only_moved_to_or_from_cloud(context: &Context<'_>, old: &Entry, stat: &Stat) -> bool {
    let is_downloaded = old.no_copy() == Some(NoCopy::OnlineOnly) && stat.modified.0 < context.last_swept.as_second();
    old.size == stat.size && (stat.is_online_only || is_downloaded)
}

/// Whether a file that the index lacks has been made since the last sweep, and did not merely go unwatched.
fn is_new(context: &Context<'_>, arrival: Arrival, stat: &Stat) -> bool {
    let was_ignored_by_config = context.has_other_globs && stat.changed_at() < context.last_swept;
    match arrival {
        Arrival::Adopted => false,
        Arrival::Known => !was_ignored_by_config,
        Arrival::Created => true,
    }
}

/// Brings the entry's standing in git up to date. True if only its content can tell whether it is clean.
fn place_in_git(context: &Context<'_>, inside: &[u8], stat: &Stat, entry: &mut Entry) -> bool {
    let committed = context.git.and_then(|git| git.committed(inside));
    entry.is_ignored = committed.is_none() && context.git.is_some_and(|git| git.ignores(inside));
    let was_read = entry.place != Place::Nowhere(NoCopy::OutOfTime);
    if was_read && entry.committed == committed {
        return false;
    }
    entry.committed = committed;
    entry.is_clean = false;
    if entry.place == Place::Git {
        entry.place = Place::Nowhere(NoCopy::GoneFromGit);
    }
    let (Some(git), Some(blob)) = (context.git, committed) else { return false };
    // Loading git's index pays only for many files, or for one that a filter may have made of the blob.
    let may_be_filtered = || context.head_diff.contains_key(inside) && git.objects.size(blob) != Some(stat.size);
    if !context.is_review && context.head_diff.len() < MANY_FILES && !may_be_filtered() {
        return true;
    }
    let Some(staged) = git.staged(inside, stat) else { return true };
    entry.is_clean = staged == blob;
    // Git gives a blob only whole, in memory.
    if entry.is_clean && stat.size <= MAX_FILE && git.is_verbatim(inside, blob, stat.size) {
        entry.place = Place::Git;
    }
    false
}

/// Whether a file that has not changed is to be copied now.
fn needs_copy(context: &Context<'_>, entry: &Entry, demand: Option<Demand>) -> bool {
    let watcher = context.watcher;
    match (entry.place, demand) {
        (Place::Git, demand) => demand == Some(Demand::OwnCopy),
        (_, Some(_)) => true,
        (Place::Copy, None) => false,
        (Place::Nowhere(why), None) => match why {
            NoCopy::OutOfTime | NoCopy::Gone | NoCopy::GoneFromGit | NoCopy::OnlineOnly => true,
            NoCopy::LowSpace => watcher.copies.admit(entry.size).is_ok(),
            // It would only be the first to be pruned again.
            NoCopy::NoRoom if entry.is_dispensable() => context.is_review && entry.size <= watcher.slack(),
            _ => context.is_review,
        },
    }
}
