//! Running a survey's jobs, and gathering the changes that they find.

use std::mem::take;

use foldhash::HashMap;

use super::budget::Budget;
use super::context::Context;
use super::job::Job;
use super::moves;
use super::read::{Fate, Reader};
use super::survey::Survey;
use crate::host::parallel;
use crate::model::coverage::Unkept;
use crate::model::file::{FileChange, NoCopy};
use crate::model::latest::Latest;
use crate::model::path::FilePath;
use crate::model::repository::GitChange;
use crate::store::latest;
use crate::worktree::index::{Entry, Place};
use crate::worktree::{names, privacy};

#[derive(Default)]
pub struct TreeChanges {
    /// Sorted by path.
    pub changes: Vec<FileChange>,
    pub git_change: Option<GitChange>,
    /// The latest versions of the files that differ.
    pub latest: HashMap<FilePath, Latest>,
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
        TreeChanges { latest: latest::load(context.watcher.state, files.chain(folders)), ..TreeChanges::default() };

    for job in jobs.iter_mut().filter(|job| job.differs) {
        job.since = context.last_swept;
        if let Some(latest) = found.seen_since_index(context, &job.path) {
            catch_up(context, latest, job);
        }
    }
    let mode = moves::explain(context, &mut jobs, &found.latest);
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
            found.unkept.extend(unkept(job, &entry));
        }
    }
    survey.finish_drafts();

    found.add_folders(context, folder_changes, &moved);
    moved.sort_unstable();
    found.git_change = moves::git_change(context, &jobs, moved, mode);
    found
}

/// Lets the job start from a later sight of the file than the index has.
fn catch_up(context: &Context<'_>, latest: &Latest, job: &mut Job) {
    // It was seen while this sweep ran, so the next one has to look again.
    if latest.at > context.now {
        if let Some((_, entry)) = &mut job.new {
            entry.stamp = entry.stamp.distrusted();
        }
        job.differs = false;
        return;
    }
    job.since = job.since.max(latest.at);
    let indexed = job.old.take();
    let Some(state) = latest.state.filter(|state| !state.is_folder()) else { return };
    let place = if state.hash().is_some() { Place::Copy } else { Place::Nowhere(NoCopy::Unknown) };
    let mut old = Entry::of(state, place);
    if let Some(known) = indexed.or(job.new_entry()) {
        old.is_ignored = known.is_ignored;
        old.committed = known.committed;
    }
    let has_same_content = |indexed: Entry| indexed.version.hash.is_some() && indexed.version.hash == state.hash();
    old.is_clean = indexed.is_some_and(|indexed| indexed.is_clean && has_same_content(indexed));
    if old.is_clean && indexed.is_some_and(|indexed| indexed.place == Place::Git) {
        old.place = Place::Git;
    }
    job.old = Some(old);
}

/// The results of the first so many jobs, with `None` for each that there was no time for.
fn run(context: &Context<'_>, jobs: &[Job]) -> Vec<Option<(Option<Entry>, Fate)>> {
    if jobs.is_empty() {
        return Vec::new();
    }
    let watcher = context.watcher;
    let root = FilePath::of(context.root);
    let reader = Reader {
        watcher,
        objects: context.look.commits().map(|commits| &*commits.objects),
        may_copy: privacy::may_copy_tree(&root, watcher.project),
        budget: Budget::new(watcher, &root, context.earlier.advance, jobs),
    };
    let fresh_changes = jobs.iter().filter(|job| job.differs && job.since == context.last_swept).count();
    let taken = if fresh_changes > watcher.limits.changes { &jobs[..watcher.limits.changes] } else { jobs };
    let effort = taken.iter().map(|job| parallel::EFFORT_OF_A_FILE + (job.size() >> 10) as usize).sum();
    parallel::map(taken, effort, |job| if watcher.is_out_of_time() { None } else { Some(reader.run(job)) })
}

/// The file, if a command names it and it could not be put back.
fn unkept(job: &Job, entry: &Entry) -> Option<Unkept> {
    job.demand?;
    Some(Unkept { path: job.path.clone(), size: entry.size, why: entry.no_copy()? })
}

/// Git cannot say of a folder that has gone with its own `.gitignore`, but the files that were in it can.
fn is_ignored(context: &Context<'_>, folder: &FileChange, changes: &[FileChange]) -> bool {
    let inside = names::inside(&FilePath::of(context.root), &folder.path).unwrap_or_default();
    let first = changes.partition_point(|change| change.path < folder.path);
    let after_it = changes[first..].iter().take_while(|change| change.path.starts_with(folder.path.as_str()));
    let mut files = after_it.filter(|change| change.path.is_within(&folder.path)).peekable();
    let had_only_ignored = folder.after.is_none() && files.peek().is_some() && files.all(|file| file.git.is_ignored);
    !inside.is_empty() && (had_only_ignored || context.git.is_some_and(|git| git.ignores_all_in(&inside)))
}

impl TreeChanges {
    /// What a file tool, another tree's sweep or one of hookguard's own commands saw after the index was saved.
    fn seen_since_index(&self, context: &Context<'_>, path: &FilePath) -> Option<&Latest> {
        self.latest.get(path).filter(|latest| latest.at > context.earlier.saved_at)
    }

    /// Sorts the changes of folders in among those of files.
    fn add_folders(&mut self, context: &Context<'_>, mut folders: Vec<FileChange>, moved: &[FilePath]) {
        for folder in &mut folders {
            folder.since = context.last_swept;
            if let Some(latest) = self.seen_since_index(context, &folder.path) {
                folder.before = latest.state.filter(|state| state.is_folder());
            }
        }
        folders.retain(|folder| !folder.is_idle());
        moves::explain_folders(&mut folders, &self.changes, moved);
        self.changes.sort_by(|one, other| one.path.cmp(&other.path));
        for folder in &mut folders {
            folder.git.is_ignored = is_ignored(context, folder, &self.changes);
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
