//! The work that went with a dropped stash entry. No file changes by that, so it stands as a change from the stashed
//! content to what is on disk.

use std::time::Instant;

use foldhash::HashSet;
use gix::objs::tree::EntryKind;

use super::examine::Ground;
use super::git::{Changed, Git, GitState, ObjectId, Saves};
use super::single;
use super::stamps::absolute;
use crate::host::{file, os};
use crate::model::file::{Content, FileChange, FileState, FileType, GitView, Holder, MAX_FILE, Version};
use crate::model::hash::Hash;
use crate::model::lines::Difference;
use crate::model::path::FilePath;
use crate::model::text::Text;

pub fn changes(ground: &Ground<'_>, git: &Git, saves: &Saves, earlier: &GitState, now: &GitState) -> Vec<FileChange> {
    let gone = earlier.stashes.iter().filter(|entry| !now.stashes.contains(entry));
    let files = gone.rev().flat_map(|entry| git.stashed_files(*entry));
    let in_time = files.take_while(|_| Instant::now() < ground.deadline);
    in_time
        .filter(|file| git.saved_in(saves, &file.path).is_none())
        .filter_map(|file| loss(ground, git, &file))
        .collect()
}

/// `None` unless the file is as it was without the stashed change, and git has that change nowhere else.
fn loss(ground: &Ground<'_>, git: &Git, stashed: &Changed) -> Option<FileChange> {
    let location = absolute(ground.root, &stashed.path);
    let stat = os::stat(&location).ok();
    let bytes = git.objects.blob(stashed.blob)?;
    let is_without_it = match stat {
        Some(stat) => lacks(git, stashed, &bytes, &file::content(&location, &stat, MAX_FILE).ok()?)?,
        None => stashed.base.is_none(),
    };
    if !is_without_it || ground.setting.leaves_out(&location) {
        return None;
    }
    if git.holder(&stashed.path, &bytes).is_some_and(|holder| holder != Holder::FormerHead) {
        return None;
    }

    let path = FilePath::of(&location);
    let (kind, mode) = match stashed.kind {
        EntryKind::Link => (FileType::Link, 0o777),
        EntryKind::BlobExecutable => (FileType::File, 0o755),
        _ => (FileType::File, stat.map_or(0o644, |stat| stat.mode)),
    };
    let version = Version { kind, hash: Some(Hash::of(&bytes)), mode };
    let before = FileState { size: bytes.len() as u64, ..FileState::of(version) };
    let after = stat.and_then(|stat| single::hold(ground.setting, &path, &stat).state);
    Some(FileChange {
        no_copy: single::keep_content(ground.setting, &path, &Content { bytes, state: before }),
        git: GitView { is_committed: true, was_stashed: true, ..GitView::default() },
        ..FileChange::new(path, Some(before), after, ground.now)
    })
}

/// Whether the disk has the version that the change was stashed from, or a later commit's with none of its new lines.
fn lacks(git: &Git, stashed: &Changed, content: &[u8], disk: &[u8]) -> Option<bool> {
    let is_on_disk = |blob: ObjectId| blob.names(disk) || blob.names_with_lf(disk);
    if is_on_disk(stashed.base?) {
        return Some(true);
    }
    let base = git.objects.blob(stashed.base?)?;
    let [base, content, disk] = [&base, content, disk].map(|bytes| Text::decode(bytes).body);
    let present: HashSet<&str> = disk.lines().map(str::trim).collect();
    let added = Difference::between(&base, &content).added;
    let mut new_lines = added.iter().map(|line| line.text.trim()).filter(|line| !line.is_empty()).peekable();
    let has_none = new_lines.peek().is_some() && !new_lines.any(|line| present.contains(line));
    Some(has_none && is_on_disk(git.committed(&stashed.path)?))
}
