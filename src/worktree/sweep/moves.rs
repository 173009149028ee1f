//! What git did in a tree since the last sweep, and which changes to files and folders were only part of that.

use foldhash::{HashMap, HashSet};

use super::context::Context;
use super::job::{GitMove, Job};
use crate::host::file;
use crate::model::file::{FileChange, FileType, MAX_FILE};
use crate::model::path::FilePath;
use crate::model::repository::{Brought, GitChange};
use crate::worktree::git::{Node, ObjectId};
use crate::worktree::index::{Entry, absolute};
use crate::worktree::repository::{Origins, mode_of, runnable};

const USUAL_MODE: u32 = 0o644;

/// Tells each job that differs what git has done with its file. Returns the mode that git gives ordinary files.
pub fn explain(context: &Context<'_>, jobs: &mut [Job]) -> u32 {
    let mode = commonest_mode(context, jobs);
    let is_needed = jobs.iter().any(|job| job.differs);
    let origins = context.look.change.as_ref().zip(context.look.commits()).filter(|_| is_needed);
    let origins = origins.map(|(change, commits)| Origins::new(change, commits));
    for job in jobs.iter_mut().filter(|job| job.differs) {
        let rebased = context.rebased.get(&job.inside);
        job.is_in_head = match context.git {
            Some(git) if context.has_head_moved() => git.committed(&job.inside).is_some(),
            Some(_) => job.old.is_some_and(|old| old.committed.is_some()),
            None => false,
        };
        job.is_moved_by_other_store = context.has_other_store_moved();
        job.brought = job.is_moved_by_other_store.then_some(Brought::Commits);
        let Some(origins) = &origins else { continue };
        if let Some(changed) = rebased.filter(|_| !origins.is_in_own_commit(&job.inside)) {
            let side =
                |node: Option<Node>| node.filter(|node| node.is_blob()).map(|node| (node.id, mode_of(node, mode)));
            job.git_move = Some(GitMove { from: side(changed.before), to: side(changed.after) });
        }
        job.is_saved = origins.is_saved(&job.inside);
        job.brought = origins.brought(&job.inside, || earlier_content(context, job.old?), || present_content(job));
    }
    mode
}

/// Git makes all files by one umask, but the user may have changed the mode of some.
fn commonest_mode(context: &Context<'_>, jobs: &[Job]) -> u32 {
    let moved = jobs.iter().filter(|job| job.differs && context.rebased.contains_key(&job.inside));
    let files = moved.flat_map(|job| [job.old, job.new_entry()]).flatten();
    let mut counts: HashMap<u32, usize> = HashMap::default();
    for entry in files.filter(|entry| entry.version.kind == FileType::File) {
        *counts.entry(entry.version.mode & !0o111).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(mode, count)| (*count, *mode)).map_or(USUAL_MODE, |(mode, _)| mode)
}

fn earlier_content(context: &Context<'_>, old: Entry) -> Option<Vec<u8>> {
    let committed = || context.look.commits()?.objects.blob(old.committed.filter(|_| old.is_clean)?);
    committed().or_else(|| context.watcher.copies.load(old.version.hash?, MAX_FILE).ok())
}

fn present_content(job: &Job) -> Option<Vec<u8>> {
    file::content(&job.path.to_path(), &job.new?.0, MAX_FILE).ok()
}

/// Leaves out the folders that came or went with the moved files, and would do so again in an undo.
pub fn drop_implied(folders: &mut Vec<FileChange>, changes: &[FileChange], moved: &[FilePath], mode: u32) {
    if moved.is_empty() {
        return;
    }
    let of_moved: HashSet<&str> = moved.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let of_changed: HashSet<&str> = changes.iter().flat_map(|change| change.path.ancestors()).collect();
    folders.retain(|folder| {
        let has_usual_mode = match (folder.before, folder.after) {
            (Some(state), None) | (None, Some(state)) => cfg!(windows) || state.version.mode == runnable(mode),
            _ => false,
        };
        let path = folder.path.as_str();
        !has_usual_mode || !of_moved.contains(path) || of_changed.contains(path)
    });
}

/// `None` if nothing happened in the repository, and at first sight.
pub fn git_change(context: &Context<'_>, jobs: &[Job], files: Vec<FilePath>, mode: u32) -> Option<GitChange> {
    let state = context.header.git.as_ref().filter(|_| !context.is_first_sight())?;
    let change = context.look.change.as_ref();
    let steps = change.map(|change| change.steps.clone()).unwrap_or_default();
    let losses = change.zip(context.look.commits()).map(|(change, commits)| {
        let written = jobs.iter().filter(|job| job.differs && job.new.is_some());
        change.losses(commits, &written.map(|job| job.inside.as_slice()).collect::<Vec<_>>())
    });
    let losses = losses.unwrap_or_default();
    let (from, to) = (context.earlier.head(), state.head);
    if steps.is_empty() && losses.is_empty() && from == to {
        return None;
    }
    let text = |commit: Option<ObjectId>| commit.map(|commit| commit.to_string()).unwrap_or_default();
    let at = change.and_then(|change| change.at());
    Some(GitChange {
        root: FilePath::of(context.root),
        from: text(from),
        to: text(to),
        branch: state.branch.clone().unwrap_or_default(),
        steps,
        files,
        mode,
        at: at.unwrap_or_else(|| file::changed_at(&absolute(context.root, b".git"))),
        losses,
    })
}
