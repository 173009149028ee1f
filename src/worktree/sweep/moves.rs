//! What git did in a tree since the last sweep, and which changes to files and folders were only part of that.

use foldhash::{HashMap, HashSet};

use super::context::Context;
use super::job::{GitMove, Job};
use crate::host::file;
use crate::model::file::{FileChange, FileType, MAX_FILE};
use crate::model::latest::Latest;
use crate::model::path::FilePath;
use crate::model::repository::{Brought, GitChange};
use crate::worktree::git::{Node, ObjectId};
use crate::worktree::index::Entry;
use crate::worktree::names::absolute;
use crate::worktree::repository::{Origins, mode_of};

const USUAL_MODE: u32 = 0o644;

/// Tells each job that differs what git has done with its file. Returns the mode that git gives ordinary files.
pub fn explain(context: &Context<'_>, jobs: &mut [Job], latest: &HashMap<FilePath, Latest>) -> u32 {
    let mode = commonest_mode(context, jobs);
    let is_needed = jobs.iter().any(|job| job.differs);
    let origins = context.look.change.as_ref().zip(context.look.commits()).filter(|_| is_needed);
    let origins = origins.map(|(change, commits)| Origins::new(change, commits));
    let of_other_store = context.move_of_other_store();
    for job in jobs.iter_mut().filter(|job| job.differs) {
        job.is_in_head = match context.git {
            Some(git) if context.has_head_moved() => git.committed(&job.inside).is_some(),
            Some(_) => job.old.is_some_and(|old| old.committed.is_some()),
            None => false,
        };
        if let Some(moved) = &of_other_store {
            job.is_held_by_other_store = latest.get(&job.path).is_none_or(|latest| latest.at <= moved.held_until);
            // A removal has only its folder's time, which may be a later change's.
            let is_checked_out = job.at >= moved.began_at && (job.at <= moved.ended_at || job.new.is_none());
            job.brought = is_checked_out.then_some(Brought::Commits);
        }
        let Some(origins) = &origins else { continue };
        if let Some(changed) = context.head_diff.get(&job.inside).filter(|_| !origins.is_in_own_commit(&job.inside)) {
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
    let moved = jobs.iter().filter(|job| job.differs && context.head_diff.contains_key(&job.inside));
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

/// Marks the folders that came or went only for the sake of the moved files.
pub fn explain_folders(folders: &mut [FileChange], changes: &[FileChange], moved: &[FilePath]) {
    if moved.is_empty() {
        return;
    }
    let of_moved: HashSet<&str> = moved.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let of_changed: HashSet<&str> = changes.iter().flat_map(|change| change.path.ancestors()).collect();
    for folder in folders.iter_mut().filter(|folder| folder.before.is_none() || folder.after.is_none()) {
        if of_moved.contains(folder.path.as_str()) && !of_changed.contains(folder.path.as_str()) {
            folder.git.brought = Some(Brought::Commits);
        }
    }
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
        is_transient: state.made_at.is_some_and(|at| at >= context.watcher.turn_at) && !context.root.exists(),
    })
}
