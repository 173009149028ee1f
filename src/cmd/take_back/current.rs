//! What is at the planned paths now.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashMap;

use crate::cmd::invocation::{Invocation, now};
use crate::cmd::observe::Disk;
use crate::host::os::{self, Stat};
use crate::host::{case, file, open_files, parallel};
use crate::model::file::{FileType, NoCopy, Stamp, Version};
use crate::model::file_types::{database_of, is_junk};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::rules::facts::Lookup;
use crate::undo::goal::Goal;
use crate::undo::plan::{Current, Files};
use crate::worktree::privacy;

/// Larger files are not merged.
const MOST_MERGED: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Looking,
    /// Each file is kept as it is read.
    Replacing,
}

pub struct CurrentFiles {
    found: HashMap<FilePath, (Current, Stamp)>,
    /// The repositories' stores that go before any file does.
    pub going_stores: Vec<FilePath>,
}

/// The current files with the copies and git, as the planner asks for them.
pub struct Surroundings<'a> {
    files: &'a CurrentFiles,
    invocation: &'a Invocation,
    disk: Disk<'a>,
    open: OnceCell<Vec<FilePath>>,
}

impl CurrentFiles {
    /// `project` is the one whose private files may be kept.
    pub fn read(invocation: &Invocation, project: &FilePath, goals: &[Goal], purpose: Purpose) -> Self {
        let goals: Vec<&Goal> = goals.iter().filter(|goal| !goal.stretches.is_empty()).collect();
        let mut obstacles: HashMap<&str, Option<FilePath>> = HashMap::default();
        for goal in &goals {
            let folder = folder_of(&goal.path);
            obstacles.entry(folder).or_insert_with(|| obstacle(&FilePath::from_text(folder)));
        }
        let aliases = case::aliases(goals.iter().map(|goal| &goal.path));
        let look_at = |goal: &&Goal| {
            let obstacle = obstacles[folder_of(&goal.path)].as_ref().or(aliases.get(&goal.path).copied()).cloned();
            let found = match os::stat(&goal.path.to_path()) {
                Ok(stat) if obstacle.is_none() => {
                    let stamp = stat.stamp_at(now());
                    (look(invocation, project, &goal.path, &stat, purpose), stamp)
                }
                _ => (Current { obstacle, ..Current::default() }, Stamp::default()),
            };
            (goal.path.clone(), found)
        };
        Self { found: parallel::map_files(&goals, look_at).into_iter().collect(), going_stores: Vec::new() }
    }

    pub fn with<'a>(&'a self, invocation: &'a Invocation) -> Surroundings<'a> {
        Surroundings { files: self, invocation, disk: Disk::new(invocation, None), open: OnceCell::new() }
    }

    pub fn version(&self, path: &FilePath) -> Option<Version> {
        self.found.get(path)?.0.version
    }

    /// Whether the folder that is to hold the file is there, and is reached through nothing that has to go.
    pub fn has_folder_for(&self, path: &FilePath) -> bool {
        let has_obstacle = self.found.get(path).is_some_and(|(current, _)| current.obstacle.is_some());
        !has_obstacle && path.to_path().parent().is_some_and(Path::is_dir)
    }

    pub fn no_copy(&self, path: &FilePath) -> Option<NoCopy> {
        self.found.get(path)?.0.no_copy
    }

    /// Whether replacing what is at the path now loses nothing that was not kept.
    pub fn is_as_read(&self, path: &FilePath) -> bool {
        let location = path.to_path();
        let Ok(stat) = os::stat(&location) else { return true };
        match self.found.get(path) {
            Some((_, stamp)) if stamp.proves(stat.stamp()) => true,
            Some((Current { version: Some(version), .. }, _)) => version.hash == hash(&location, &stat),
            _ => false,
        }
    }
}

fn hash(location: &Path, stat: &Stat) -> Option<Hash> {
    match stat.kind? {
        FileType::File => file::hash(location).ok(),
        FileType::Link => file::content(location, stat, u64::MAX).ok().map(|target| Hash::of(&target)),
        FileType::Folder => None,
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

fn look(invocation: &Invocation, project: &FilePath, path: &FilePath, stat: &Stat, purpose: Purpose) -> Current {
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
    } else if purpose == Purpose::Replacing {
        invocation.copies.keep_file(&location, stat, None).map(Some)
    } else {
        invocation.copies.admit(stat.size).map(|()| None)
    };
    let hash = match kept {
        Ok(Some(hash)) => Some(hash),
        Err(NoCopy::TooLarge) => None,
        _ => hash(&location, stat),
    };
    current(hash, kept.err())
}

impl Files for Surroundings<'_> {
    fn current(&self, path: &FilePath) -> Current {
        self.files.found.get(path).map(|(current, _)| current.clone()).unwrap_or_default()
    }

    fn folder_mode(&self, path: &FilePath) -> Option<u32> {
        os::stat(&path.to_path()).ok().filter(Stat::is_folder).map(|stat| stat.mode)
    }

    fn inside(&self, folder: &FilePath) -> Vec<FilePath> {
        let location = folder.to_path();
        let paths = location.read_dir().into_iter().flatten().flatten().map(|entry| FilePath::of(&entry.path()));
        paths.filter(|path| !self.files.going_stores.contains(path)).collect()
    }

    fn ignored_folder(&self, path: &FilePath, is_folder: bool) -> Option<FilePath> {
        if is_folder { self.disk.ignored_folder(&path.join("any")) } else { self.disk.ignored_folder(path) }
    }

    fn is_open(&self, unit: &FilePath) -> bool {
        let open = self.open.get_or_init(|| open_files::all().iter().map(|path| FilePath::of(path)).collect());
        // Somebody who follows a log, or has a shell in the folder, does not mind.
        let belongs = |path: &&FilePath| database_of(path) == Some(unit) || (path.is_within(unit) && !is_junk(path));
        open.iter().filter(belongs).any(|path| path.to_path().is_file()) || open_files::is_locked(&unit.to_path())
    }

    fn has_copy(&self, hash: Hash) -> bool {
        self.invocation.copies.contains(hash)
    }

    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>> {
        let on_disk = || file::read(&path.to_path(), MOST_MERGED).ok().filter(|bytes| Hash::of(bytes) == hash);
        self.invocation.copies.load(hash, MOST_MERGED).ok().or_else(on_disk)
    }
}
