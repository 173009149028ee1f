//! The work that went with a dropped stash entry or a deleted branch. No file changes by that, so it stands as a change
//! from the dropped content to what is on disk.

use foldhash::HashSet;
use gix::objs::tree::EntryKind;

use super::context::Context;
use crate::host::{file, os};
use crate::model::file::{Content, FileChange, FileState, FileType, GitView, Holder, MAX_FILE, Version};
use crate::model::hash::Hash;
use crate::model::lines::Difference;
use crate::model::path::FilePath;
use crate::model::text::Text;
use crate::worktree::git::{Changed, Git, Saves};
use crate::worktree::index::absolute;
use crate::worktree::single;

#[derive(Default)]
pub struct Dropped {
    pub losses: Vec<FileChange>,
    /// Every file of the stash entries that are gone. A change to one of them may have been popped.
    pub stashed_paths: HashSet<FilePath>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Stash,
    Branch,
}

pub fn find(context: &Context<'_>, saves: &Saves) -> Dropped {
    let mut dropped = Dropped::default();
    let (Some(git), Some((earlier, now))) = (context.git, context.git_states()) else { return dropped };
    let mut candidates = Vec::new();
    for entry in earlier.stashes.iter().rev().filter(|entry| !now.stashes.contains(entry)) {
        let files = git.files_of_stash(*entry);
        dropped.stashed_paths.extend(files.iter().map(|file| FilePath::of(&absolute(context.root, &file.path))));
        candidates.extend(git.not_taken_over(*entry, files).into_iter().map(|file| (file, Source::Stash)));
    }
    for branch in earlier.left.iter().rev().filter(|branch| !now.left.contains(branch)) {
        candidates.extend(git.files_of_deleted(branch).into_iter().map(|file| (file, Source::Branch)));
    }
    for (file, source) in candidates {
        if context.watcher.is_out_of_time() {
            break;
        }
        if git.saved_in(saves, &file.path).is_none() {
            dropped.losses.extend(loss(context, git, &file, source));
        }
    }
    dropped
}

/// `None` unless the file is as it was without the dropped change, and git has that change nowhere else.
fn loss(context: &Context<'_>, git: &Git, dropped: &Changed, source: Source) -> Option<FileChange> {
    let location = absolute(context.root, &dropped.path);
    let stat = os::stat(&location).ok();
    let bytes = git.objects.blob(dropped.blob)?;
    let hash = Hash::of(&bytes);
    // Only what was lately uncommitted has a copy. To delete a branch of older commits is a decision, and no accident.
    if source == Source::Branch && !context.watcher.copies.has(hash, bytes.len() as u64) {
        return None;
    }
    let is_without_it = match stat {
        Some(stat) => lacks(git, dropped, &bytes, &file::content(&location, &stat, MAX_FILE).ok()?)?,
        None => dropped.base.is_none(),
    };
    if !is_without_it || context.watcher.leaves_out(&location) {
        return None;
    }
    if git.holder(&dropped.path, &bytes).is_some_and(|holder| holder != Holder::FormerHead) {
        return None;
    }

    let path = FilePath::of(&location);
    let (kind, mode) = match dropped.kind {
        EntryKind::Link => (FileType::Link, 0o777),
        EntryKind::BlobExecutable => (FileType::File, 0o755),
        _ => (FileType::File, stat.map_or(0o644, |stat| stat.mode)),
    };
    let version = Version { kind, hash: Some(hash), mode };
    let before = FileState { size: bytes.len() as u64, ..FileState::of(version) };
    let after = stat.and_then(|stat| single::snapshot(context.watcher, &path, &stat).state);
    Some(FileChange {
        no_copy: single::keep_content(context.watcher, &path, &Content { bytes, state: before }),
        git: GitView { is_committed: true, was_only_in_git: true, ..GitView::default() },
        ..FileChange::new(path, Some(before), after, context.now)
    })
}

/// Whether the disk has the version that the change was made to, or a later commit's with none of its new lines.
fn lacks(git: &Git, dropped: &Changed, content: &[u8], disk: &[u8]) -> Option<bool> {
    if dropped.base?.names_either_way(disk) {
        return Some(true);
    }
    let base = git.objects.blob(dropped.base?)?;
    let [base, content, disk_text] = [&base, content, disk].map(|bytes| Text::decode(bytes).body);
    let present: HashSet<&str> = disk_text.lines().map(str::trim).collect();
    let added = Difference::between(&base, &content).added;
    let mut new_lines = added.iter().map(|line| line.text.trim()).filter(|line| !line.is_empty()).peekable();
    let has_none = new_lines.peek().is_some() && !new_lines.any(|line| present.contains(line));
    Some(has_none && git.committed(&dropped.path)?.names_either_way(disk))
}
