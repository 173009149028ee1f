//! What is at the planned paths now.

use foldhash::HashMap;
use walkdir::WalkDir;

use crate::cmd::invocation::{Invocation, now};
use crate::host::os::{self, Stat};
use crate::host::{case, file, parallel};
use crate::model::file::{FileType, NoCopy};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::Goal;
use crate::undo::plan::{Current, Files};
use crate::worktree::privacy;

/// Larger files are not merged.
const MOST_MERGED: u64 = 16 << 20;

pub struct CurrentFiles<'a> {
    invocation: &'a Invocation,
    found: HashMap<FilePath, Current>,
}

impl<'a> CurrentFiles<'a> {
    /// With `keep`, each file is also kept. `project` is the one whose private files may be.
    pub fn read(invocation: &'a Invocation, project: &FilePath, goals: &[Goal], keep: bool) -> Self {
        let mut obstacles: HashMap<&str, Option<FilePath>> = HashMap::default();
        for goal in goals {
            let folder = folder_of(&goal.path);
            obstacles.entry(folder).or_insert_with(|| obstacle(&FilePath::from_text(folder)));
        }
        let aliases = case::aliases(goals.iter().map(|goal| &goal.path));
        let look_at = |goal: &Goal| {
            let obstacle = obstacles[folder_of(&goal.path)].as_ref().or(aliases.get(&goal.path).copied()).cloned();
            let current = match os::stat(&goal.path.to_path()) {
                Ok(stat) if obstacle.is_none() => look(invocation, project, &goal.path, &stat, keep),
                _ => Current { obstacle, ..Current::default() },
            };
            (goal.path.clone(), current)
        };
        Self { invocation, found: parallel::map_files(goals, look_at).into_iter().collect() }
    }

    pub fn no_copy(&self, path: &FilePath) -> Option<NoCopy> {
        self.found.get(path)?.no_copy
    }
}

fn folder_of(path: &FilePath) -> &str {
    path.folder().unwrap_or_default()
}

/// The topmost part of the folder's path that is there and is no folder.
fn obstacle(folder: &FilePath) -> Option<FilePath> {
    let parts = folder.ancestors().map(FilePath::from_text);
    parts.filter(|part| os::stat(&part.to_path()).is_ok_and(|stat| !stat.is_folder())).last()
}

fn look(invocation: &Invocation, project: &FilePath, path: &FilePath, stat: &Stat, keep: bool) -> Current {
    let location = path.to_path();
    let current = |hash, no_copy| Current {
        version: Some(stat.state(hash, now()).version),
        no_copy,
        obstacle: None,
        is_in_use: os::is_in_use(&location),
    };
    if stat.is_folder() {
        return current(None, None);
    }
    if !stat.is_file_or_link() {
        return Current { obstacle: Some(path.clone()), ..current(None, Some(NoCopy::Unreadable)) };
    }
    let kept = if !privacy::may_copy(path, stat.mode, project) {
        Err(NoCopy::Private)
    } else if keep {
        invocation.copies.keep_file(&location, stat, None).map(Some)
    } else {
        invocation.copies.admit(stat.size).map(|()| None)
    };
    let hash = match kept {
        Ok(Some(hash)) => Some(hash),
        Err(NoCopy::TooLarge) => None,
        _ if stat.kind == Some(FileType::Link) => {
            file::content(&location, stat, u64::MAX).ok().map(|target| Hash::of(&target))
        }
        _ => file::hash(&location).ok(),
    };
    current(hash, kept.err())
}

impl Files for CurrentFiles<'_> {
    fn current(&self, path: &FilePath) -> Current {
        self.found.get(path).cloned().unwrap_or_default()
    }

    fn folder_mode(&self, path: &FilePath) -> Option<u32> {
        os::stat(&path.to_path()).ok().filter(Stat::is_folder).map(|stat| stat.mode)
    }

    fn inside(&self, folder: &FilePath) -> Vec<FilePath> {
        let entries = WalkDir::new(folder.to_path()).min_depth(1).into_iter().flatten();
        entries.map(|entry| FilePath::of(entry.path())).collect()
    }

    fn has_copy(&self, hash: Hash) -> bool {
        self.invocation.copies.contains(hash)
    }

    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>> {
        let on_disk = || file::read(&path.to_path(), MOST_MERGED).ok().filter(|bytes| Hash::of(bytes) == hash);
        self.invocation.copies.load(hash, MOST_MERGED).ok().or_else(on_disk)
    }
}
