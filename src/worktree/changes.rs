//! Running a survey's jobs, and gathering the changes that they find.

use std::time::Instant;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::examine::Ground;
use super::git::Git;
use super::index::{Advance, Entry, Header, Place, Role};
use super::read::{Job, News, Outcome, Reader, Room};
use super::survey::Survey;
use super::{dropped, privacy, tidy};
use crate::host::parallel;
use crate::model::coverage::{GitMove, Unkept};
use crate::model::file::{FileChange, FileState, NoCopy};
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::store::tracked;

#[derive(Default)]
pub struct Found {
    /// Sorted by path.
    pub changes: Vec<FileChange>,
    pub git_move: Option<GitMove>,
    /// What is remembered of the files that differ.
    pub tracked: HashMap<FilePath, Tracked>,
    pub unkept: Vec<Unkept>,
    /// Some files that differ were not read, so the index has to stay as it was.
    pub is_unfinished: bool,
}

/// Completes the survey's folders too. `earlier` is the header of the index that it started from.
pub fn find(ground: &Ground<'_>, survey: &mut Survey<'_>, earlier: &Header, header: &Header) -> Found {
    let has_head_moved = header.head().is_some() && earlier.head() != header.head();
    let mut jobs = std::mem::take(&mut survey.jobs);
    let mut folder_changes = std::mem::take(&mut survey.folder_changes);
    let differing = jobs.iter().filter(|job| job.news == News::Differs).map(|job| &job.path);
    let mut tracked =
        tracked::load(ground.setting.state, differing.chain(folder_changes.iter().map(|change| &change.path)));
    let newer = |path: &FilePath| tracked.get(path).filter(|tracked| tracked.at > earlier.saved_at);

    let states = earlier.git.as_ref().zip(header.git.as_ref());
    let has_other_stashes = states.is_some_and(|(earlier, now)| earlier.stashes != now.stashes);
    let needs_saves = has_other_stashes || jobs.iter().any(|job| job.news == News::Differs);
    let saves = ground.git.zip(header.git.as_ref()).filter(|_| needs_saves);
    let saves = saves.map(|(git, state)| (git, git.saves(earlier.git.as_ref(), state)));
    for job in jobs.iter_mut().filter(|job| job.news == News::Differs) {
        job.since = ground.last_swept;
        job.saved_in = saves.as_ref().and_then(|(git, saves)| git.saved_in(saves, &job.inside));
        job.is_in_head = match ground.git {
            Some(git) if has_head_moved => git.committed(&job.inside).is_some(),
            _ => job.old.is_some_and(|old| old.committed.is_some()),
        };
        if let Some(tracked) = newer(&job.path) {
            catch_up(job, tracked, ground.now);
        }
    }
    // What an unfinished sweep has dealt with comes after what it has not.
    jobs.sort_by_cached_key(|job| (job.news == News::None, newer(&job.path).is_some(), job.rank()));
    let results = run(ground, &jobs, earlier, has_head_moved);
    let (mut found, moved) = gather(ground, survey, &jobs, results);

    if let Some(((git, saves), (earlier, now))) = saves.as_ref().zip(states) {
        found.changes.retain(|change| !change.is_idle() || !has_other_stashes);
        let mut known: HashSet<FilePath> = found.changes.iter().map(|change| change.path.clone()).collect();
        let dropped = dropped::changes(ground, git, saves, earlier, now);
        let dropped: Vec<FileChange> = dropped.into_iter().filter(|change| known.insert(change.path.clone())).collect();
        tracked.extend(tracked::load(ground.setting.state, dropped.iter().map(|change| &change.path)));
        found.changes.extend(dropped);
    }
    let newer = |path: &FilePath| tracked.get(path).filter(|tracked| tracked.at > earlier.saved_at);
    for change in &mut folder_changes {
        change.since = ground.last_swept;
        if let Some(tracked) = newer(&change.path) {
            change.before = tracked.state.filter(|state| state.is_folder());
        }
    }
    folder_changes.retain(|change| !change.is_idle());
    add_folders(&mut found.changes, folder_changes, has_head_moved);
    let name = |header: &Header| header.head().map(|id| id.to_string()).unwrap_or_default();
    let has_switched = states.is_some_and(|(earlier, now)| earlier.branch != now.branch);
    let git_move = || GitMove { root: FilePath::of(ground.root), from: name(earlier), to: name(header), files: moved };
    Found { git_move: ((has_head_moved || has_switched) && earlier.git.is_some()).then(git_move), tracked, ..found }
}

/// The result of each job that there was time for, by its position.
fn run(
    ground: &Ground<'_>,
    jobs: &[Job],
    earlier: &Header,
    has_head_moved: bool,
) -> Vec<(usize, (Option<Entry>, Outcome))> {
    let (setting, root) = (ground.setting, FilePath::of(ground.root));
    // The blobs of a repository that is no longer in the tree may still be where they were.
    let former = earlier.git.as_ref().filter(|_| ground.git.is_none()).map(|state| Git::new(state.checkout.clone()));
    let others = || tidy::advance_of_others(setting.state, &root);
    let reader = Reader {
        setting,
        objects: ground.git.or(former.as_ref()).map(|git| &git.objects),
        has_head_moved,
        may_copy: jobs.is_empty() || privacy::may_copy_tree(&root, setting.project),
        room: Room::new(staying(earlier.advance, jobs), &others),
        now: ground.now,
    };
    let is_fresh = |job: &&Job| job.news == News::Differs && job.since == ground.last_swept;
    let has_too_many = jobs.iter().filter(is_fresh).count() > setting.limits.changes;
    let taken = if has_too_many { &jobs[..setting.limits.changes] } else { jobs };
    let effort = taken.iter().map(|job| parallel::EFFORT_OF_A_FILE + (job.size() >> 10) as usize).sum();
    let deadline = setting.limits.deadline;
    parallel::filter_map(taken, effort, |job| (Instant::now() < deadline).then(|| reader.run(job)))
}

/// Also returns the files that git moved.
fn gather(
    ground: &Ground<'_>,
    survey: &mut Survey<'_>,
    jobs: &[Job],
    results: Vec<(usize, (Option<Entry>, Outcome))>,
) -> (Found, Vec<FilePath>) {
    let (mut found, mut moved) = (Found::default(), Vec::new());
    let mut results = results.into_iter().peekable();
    for (position, job) in jobs.iter().enumerate() {
        let result = results.next_if(|(done, _)| *done == position).map(|(_, result)| result);
        found.is_unfinished |= result.is_none() && job.news == News::Differs;
        let (entry, outcome) = result.unwrap_or((job.new.map(|(_, entry)| entry), Outcome::Same));
        match outcome {
            Outcome::Same => {}
            Outcome::MovedByGit => moved.push(job.path.clone()),
            Outcome::Changed(change) => found.changes.push(*change),
        }
        if let (Some(entry), Some((draft, position))) = (entry, job.slot) {
            survey.drafts[draft].1.files[position].1 = entry;
            let why = job.demand.and_then(|_| why_unkept(ground, &entry));
            found.unkept.extend(why.map(|why| Unkept { path: job.path.clone(), size: entry.size, why }));
        }
    }
    for (path, listing) in survey.drafts.drain(..) {
        if let Some(folder) = survey.folders.get_mut(&path).filter(|folder| folder.role == Role::Watched) {
            folder.set_listing(&listing);
        }
    }
    (found, moved)
}

/// Why a named file could not be put back.
fn why_unkept(ground: &Ground<'_>, entry: &Entry) -> Option<NoCopy> {
    let copies = ground.setting.copies;
    let is_copied = || entry.version.hash.is_some_and(|hash| copies.has(hash, entry.size));
    match entry.place {
        Place::Nowhere(why) => Some(why),
        Place::Git if ground.demands.takes_repository() && !is_copied() => {
            Some(copies.admit(entry.size).err().unwrap_or(NoCopy::OutOfTime))
        }
        Place::Git | Place::Copy => None,
    }
}

/// A file tool, another tree's sweep or one of hookguard's own commands has seen the file since the index did.
fn catch_up(job: &mut Job, tracked: &Tracked, swept_at: Timestamp) {
    // It did so while this sweep ran, so the next one has to look again.
    if tracked.at > swept_at {
        job.new.iter_mut().for_each(|(_, entry)| entry.stamp = entry.stamp.distrusted());
        job.news = News::None;
        return;
    }
    let standing = job.old.or(job.new.map(|(_, entry)| entry));
    let entry = |state: FileState| {
        let is_as_indexed = job.old.is_some_and(|old| old.version.hash.is_some() && old.version.hash == state.hash());
        let place = if state.hash().is_some() { Place::Copy } else { Place::Nowhere(NoCopy::Unknown) };
        Entry {
            is_ignored: standing.is_some_and(|entry| entry.is_ignored),
            committed: standing.and_then(|entry| entry.committed),
            is_clean: is_as_indexed && job.old.is_some_and(|old| old.is_clean),
            ..Entry::of(state, place)
        }
    };
    job.old = tracked.state.filter(|state| !state.is_folder()).map(entry);
    job.since = job.since.max(tracked.at);
}

/// The copies in advance, less those that the jobs supersede.
fn staying(advance: Advance, jobs: &[Job]) -> Advance {
    let superseded = jobs.iter().filter(|job| job.news == News::Differs).filter_map(|job| job.old);
    let superseded: Advance = superseded.map(|entry| entry.advance()).sum();
    Advance {
        work: advance.work.saturating_sub(superseded.work),
        ignored: advance.ignored.saturating_sub(superseded.ignored),
    }
}

/// Sorts the changes of folders in among those of files. A file that gave way to a folder is one change.
fn add_folders(changes: &mut Vec<FileChange>, mut folders: Vec<FileChange>, has_head_moved: bool) {
    if has_head_moved {
        let with_changes: HashSet<&str> = changes.iter().flat_map(|change| change.path.ancestors()).collect();
        folders.retain(|folder| with_changes.contains(folder.path.as_str()));
    }
    changes.append(&mut folders);
    changes.sort_by(|one, other| one.path.cmp(&other.path));
    changes.dedup_by(|folder, file| {
        let is_same_path = folder.path == file.path;
        if is_same_path {
            (file.before, file.after) = (file.before.or(folder.before), file.after.or(folder.after));
        }
        is_same_path
    });
}
