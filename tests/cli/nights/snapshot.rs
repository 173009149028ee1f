//! The truth, as read from the disk and from git.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;

use walkdir::{DirEntry, WalkDir};

use crate::world::World;

const READ_REPOSITORY: &str = "
    test -e .git || exit
    cat .git/HEAD; git show-ref --head; git stash list --format='%gd %H'; git ls-files -s
    for mark in MERGE_HEAD rebase-merge; do test ! -e .git/$mark || echo $mark; done";

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    File { text: String, mode: u32 },
    Link { target: String },
    Folder { mode: u32 },
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::File { text, .. } => Some(text),
            Self::Link { .. } | Self::Folder { .. } => None,
        }
    }
}

/// All that is in the project outside `.git`, by relative path.
pub type Files = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub files: Files,
    /// HEAD, the refs, the stash list, the staged entries and any operation in progress. It is empty without a repository.
    pub git: String,
}

pub fn files(world: &World) -> Files {
    let describe = |found: DirEntry| {
        let (path, mode) = (found.path(), found.path().symlink_metadata().unwrap().mode() & 0o7777);
        let entry = match found.file_type() {
            kind if kind.is_dir() => Entry::Folder { mode },
            kind if kind.is_symlink() => Entry::Link { target: fs::read_link(path).unwrap().display().to_string() },
            _ => Entry::File { text: String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(), mode },
        };
        (path.strip_prefix(&world.project).unwrap().display().to_string(), entry)
    };
    let walk = WalkDir::new(&world.project).min_depth(1).into_iter().filter_entry(|found| found.file_name() != ".git");
    walk.map(Result::unwrap).map(describe).collect()
}

pub fn repository(world: &World) -> String {
    world.sh(READ_REPOSITORY).out
}

/// The paths that one side lacks or has in another form.
pub fn differing(one: &Files, other: &Files) -> BTreeSet<String> {
    one.keys().chain(other.keys()).filter(|name| one.get(*name) != other.get(*name)).cloned().collect()
}

/// The same, less the paths that are a folder or nothing on both sides.
pub fn differing_files(one: &Files, other: &Files) -> BTreeSet<String> {
    let is_file = |name: &String| [one, other].iter().any(|side| side.get(name).is_some_and(|it| !it.is_folder()));
    differing(one, other).into_iter().filter(is_file).collect()
}

impl Snapshot {
    /// How this differs from what is wanted, in words.
    pub fn difference(&self, wanted: &Self) -> Option<String> {
        let names = differing(&self.files, &wanted.files);
        if let Some(first) = names.first() {
            let (found, wanted) = (describe(self.files.get(first)), describe(wanted.files.get(first)));
            return Some(format!("{names:?} differ; the first is {found}, and should be {wanted}"));
        }
        let only_in = |one: &str, other: &str| -> Vec<String> {
            one.lines().filter(|line| !other.lines().any(|it| it == *line)).take(4).map(str::to_owned).collect()
        };
        let (extra, missing) = (only_in(&self.git, &wanted.git), only_in(&wanted.git, &self.git));
        (self.git != wanted.git).then(|| format!("the repository has {extra:?} and lacks {missing:?}"))
    }
}

fn describe(entry: Option<&Entry>) -> String {
    match entry {
        None => "absent".to_owned(),
        Some(Entry::File { text, mode }) => format!("{text:?} with mode {mode:o}"),
        Some(Entry::Link { target }) => format!("a link to {target}"),
        Some(Entry::Folder { mode }) => format!("a folder with mode {mode:o}"),
    }
}
