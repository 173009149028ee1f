//! Running a survey's jobs, and gathering the changes that they find.

use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::budget::Budget;
use super::context::Context;
use super::dropped::{self, Dropped};
use super::job::Job;
use super::read::{Fate, Reader};
use super::survey::Survey;
use crate::host::parallel;
use crate::model::coverage::{GitMove, Unkept};
use crate::model::file::{FileChange, NoCopy};
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::store::tracked;
use crate::worktree::git::{Git, Saves};
use crate::worktree::index::{Entry, Header, Place};
use crate::worktree::privacy;

#[derive(Default)]
pub struct TreeChanges {
    /// Sorted by path.
    pub changes: Vec<FileChange>,
    pub git_move: Option<GitMove>,
    /// What is remembered of the files that differ.
    pub tracked: HashMap<FilePath, Tracked>,
    pub unkept: Vec<Unkept>,
    /// Some files that differ were not read, so the index has to stay as it was.
    pub is_unfinished: bool,
}

/// Also gives the survey's folders their final entries.
pub fn find(context: &Context<'_>, survey: &mut Survey<'_>) -> TreeChanges {
    let mut jobs = take(&mut survey.jobs);
    let folder_changes = take(&mut survey.folder_changes);
    let files = jobs.iter().filter(|job| job.differs).map(|job| &job.path);
    let folders = folder_changes.iter().map(|change| &change.path);
    let mut found =
        TreeChanges { tracked: tracked::load(context.watcher.state, files.chain(folders)), ..TreeChanges::default() };

    let saves = saves(context, &jobs);
    for job in jobs.iter_mut().filter(|job| job.differs) {
        add_history(context, &saves, job);
        if let Some(tracked) = found.seen_since_index(context, &job.path) {
            catch_up(context, tracked, job);
        }
    }
    // What an unfinished sweep has dealt with comes after what it has not.
    jobs.sort_by_cached_key(|job| (!job.differs, found.seen_since_index(context, &job.path).is_some(), job.rank()));

    let mut results = run(context, &jobs).into_iter();
    let mut moved = Vec::new();
    for job in &jobs {
        let result = results.next().flatten();
        found.is_unfinished |= result.is_none() && job.differs;
        let (entry, fate) = result.unwrap_or((job.new_entry(), Fate::Same));
        match fate {
            Fate::Same => {}
            Fate::MovedByGit => moved.push(job.path.clone()),
            Fate::Changed(change) => found.changes.push(*change),
        }
        if let (Some(entry), Some(slot)) = (entry, job.slot) {
            survey.set_entry(slot, entry);
            found.unkept.extend(unkept(context, job, &entry));
        }
    }
    survey.finish_drafts();

    if context.may_have_dropped_work() {
        found.add_dropped(context, &saves);
    }
    found.add_folders(context, folder_changes);
    found.git_move = git_move(context, moved);
    found
}

/// The repository is opened only if there is something for its commits to explain.
fn saves(context: &Context<'_>, jobs: &[Job]) -> Saves {
    let is_needed = context.may_have_dropped_work() || jobs.iter().any(|job| job.differs);
    match (context.git, &context.header.git) {
        (Some(git), Some(state)) if is_needed => git.saves(context.earlier.git.as_ref(), state),
        _ => Saves::default(),
    }
}

/// When a file that differs was last seen, and what git has done with it since.
fn add_history(context: &Context<'_>, saves: &Saves, job: &mut Job) {
    job.since = context.last_swept;
    job.saved_in = context.git.and_then(|git| git.saved_in(saves, &job.inside));
    job.is_in_head = match context.git {
        Some(git) if context.has_head_moved() => git.committed(&job.inside).is_some(),
        _ => job.old.is_some_and(|old| old.committed.is_some()),
    };
}

/// Lets the job start from a later sight of the file than the index has.
fn catch_up(context: &Context<'_>, tracked: &Tracked, job: &mut Job) {
    // It was seen while this sweep ran, so the next one has to look again.
    if tracked.at > context.now {
        if let Some((_, entry)) = &mut job.new {
            entry.stamp = entry.stamp.distrusted();
        }
        job.differs = false;
        return;
    }
    job.since = job.since.max(tracked.at);
    let indexed = job.old.take();
    let Some(state) = tracked.state.filter(|state| !state.is_folder()) else { return };
    let place = if state.hash().is_some() { Place::Copy } else { Place::Nowhere(NoCopy::Unknown) };
    let mut old = Entry::of(state, place);
    if let Some(known) = indexed.or(job.new_entry()) {
        old.is_ignored = known.is_ignored;
        old.committed = known.committed;
    }
    let has_same_content = |indexed: Entry| indexed.version.hash.is_some() && indexed.version.hash == state.hash();
    old.is_clean = indexed.is_some_and(|indexed| indexed.is_clean && has_same_content(indexed));
    job.old = Some(old);
}

/// The results of the first so many jobs, with `None` for each that there was no time for.
fn run(context: &Context<'_>, jobs: &[Job]) -> Vec<Option<(Option<Entry>, Fate)>> {
    if jobs.is_empty() {
        return Vec::new();
    }
    let watcher = context.watcher;
    let root = FilePath::of(context.root);
    // The blobs of a repository that is no longer in the tree may still be where they were.
    let former_git = match (context.git, &context.earlier.git) {
        (None, Some(earlier)) => Some(Git::new(earlier.checkout.clone())),
        _ => None,
    };
    let reader = Reader {
        watcher,
        objects: context.git.or(former_git.as_ref()).map(|git| &git.objects),
        has_head_moved: context.has_head_moved(),
        may_copy: privacy::may_copy_tree(&root, watcher.project),
        budget: Budget::new(watcher, &root, context.earlier.advance, jobs),
    };
    let fresh_changes = jobs.iter().filter(|job| job.differs && job.since == context.last_swept).count();
    let taken = if fresh_changes > watcher.limits.changes { &jobs[..watcher.limits.changes] } else { jobs };
    let effort = taken.iter().map(|job| parallel::EFFORT_OF_A_FILE + (job.size() >> 10) as usize).sum();
    parallel::map(taken, effort, |job| if watcher.is_out_of_time() { None } else { Some(reader.run(job)) })
}

/// The file, if a command names it and it could not be put back.
fn unkept(context: &Context<'_>, job: &Job, entry: &Entry) -> Option<Unkept> {
    job.demand?;
    let copies = context.watcher.copies;
    let is_copied = || entry.version.hash.is_some_and(|hash| copies.has(hash, entry.size));
    let why = match entry.place {
        Place::Nowhere(why) => why,
        Place::Git if context.demands.takes_repository() && !is_copied() => {
            copies.admit(entry.size).err().unwrap_or(NoCopy::OutOfTime)
        }
        Place::Git | Place::Copy => return None,
    };
    Some(Unkept { path: job.path.clone(), size: entry.size, why })
}

fn git_move(context: &Context<'_>, files: Vec<FilePath>) -> Option<GitMove> {
    let (earlier, now) = context.git_states()?;
    if !context.has_head_moved() && earlier.branch == now.branch {
        return None;
    }
    let commit = |header: &Header| header.head().map(|id| id.to_string()).unwrap_or_default();
    Some(GitMove { root: FilePath::of(context.root), from: commit(context.earlier), to: commit(context.header), files })
}

impl TreeChanges {
    /// What a file tool, another tree's sweep or one of hookguard's own commands saw after the index was saved.
    fn seen_since_index(&self, context: &Context<'_>, path: &FilePath) -> Option<&Tracked> {
        self.tracked.get(path).filter(|tracked| tracked.at > context.earlier.saved_at)
    }

    /// Adds the losses of dropped stash entries and branches, for the files that have no change of their own, and marks
    /// the changes that may have been popped.
    fn add_dropped(&mut self, context: &Context<'_>, saves: &Saves) {
        self.changes.retain(|change| !change.is_idle());
        let mut known: HashSet<FilePath> = self.changes.iter().map(|change| change.path.clone()).collect();
        let Dropped { mut losses, stashed_paths } = dropped::find(context, saves);
        for change in &mut self.changes {
            change.git.is_in_dropped_stash = stashed_paths.contains(&change.path);
        }
        losses.retain(|change| known.insert(change.path.clone()));
        self.tracked.extend(tracked::load(context.watcher.state, losses.iter().map(|change| &change.path)));
        self.changes.extend(losses);
    }

    /// Sorts the changes of folders in among those of files.
    fn add_folders(&mut self, context: &Context<'_>, mut folders: Vec<FileChange>) {
        for folder in &mut folders {
            folder.since = context.last_swept;
            if let Some(tracked) = self.seen_since_index(context, &folder.path) {
                folder.before = tracked.state.filter(|state| state.is_folder());
            }
        }
        folders.retain(|folder| !folder.is_idle());
        // The folders that hold only files which git moved are part of that move.
        if context.has_head_moved() {
            let with_changes: HashSet<&str> = self.changes.iter().flat_map(|change| change.path.ancestors()).collect();
            folders.retain(|folder| with_changes.contains(folder.path.as_str()));
        }
        self.changes.append(&mut folders);
        self.changes.sort_by(|one, other| one.path.cmp(&other.path));
        // A file and a folder that take each other's place make one change.
        self.changes.dedup_by(|folder, file| {
            let is_same_path = folder.path == file.path;
            if is_same_path {
                file.before = file.before.or(folder.before);
                file.after = file.after.or(folder.after);
            }
            is_same_path
        });
    }
}
