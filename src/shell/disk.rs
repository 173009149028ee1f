//! Globs and searches over the surroundings, within a budget.

use std::path::Path;

use super::flow::{UNKNOWN, UNLISTED};
use super::paths::{is_known_path, join, locate};
use super::pattern::{Pattern, has_wildcard, unescape};
use super::{Entry, World};
use crate::model::path::{is_skipped_folder, resolve};

/// What opening a folder and looking at one path cost, in entries.
const FOLDER_COST: usize = 8;
const MAX_LOOKS: usize = 20_000;
const MAX_NAMES: usize = 10_000;

/// Files beside or inside a `build` folder that show it to be output.
const BUILD_SIGNS: [&str; 10] = [
    "CMakeCache.txt",
    "build.ninja",
    "index.html",
    "../CMakeLists.txt",
    "../build.gradle",
    "../build.gradle.kts",
    "../meson.build",
    "../pubspec.yaml",
    "../pyproject.toml",
    "../setup.py",
];

pub struct Disk<'a> {
    pub world: &'a dyn World,
    start: &'a Path,
    entries: usize,
    looks: usize,
    /// Counts the folders that were not listed in full.
    cuts: usize,
    /// Counts the dependency and build folders that were left out.
    pub skips: usize,
}

/// One result of a search.
pub struct Found<'a> {
    /// As the searching program would print it.
    pub text: &'a str,
    pub name: &'a str,
    pub entry: Entry,
    pub depth: usize,
}

impl<'a> Disk<'a> {
    pub fn new(world: &'a dyn World, start: &'a Path, entries: usize) -> Self {
        Self { world, start, entries, looks: 0, cuts: 0, skips: 0 }
    }

    pub fn entry(&mut self, path: &Path) -> Option<Entry> {
        self.looks += 1;
        if is_known_path(path) && !self.is_worn_out() { self.world.entry(path) } else { None }
    }

    pub fn is_worn_out(&self) -> bool {
        self.looks > MAX_LOOKS
    }

    /// Takes matching or other work on names out of the budget. False once that is spent.
    pub fn charge(&mut self, entries: usize) -> bool {
        self.entries = self.entries.saturating_sub(entries);
        self.cuts += usize::from(self.entries == 0);
        self.entries > 0
    }

    fn is_skipped(&mut self, folder: &Path) -> bool {
        match folder.file_name().and_then(|name| name.to_str()) {
            Some("build") => BUILD_SIGNS.iter().any(|sign| self.entry(&resolve(folder, sign)).is_some()),
            name => name.is_some_and(is_skipped_folder),
        }
    }

    /// Whether the folder is in a dependency or build folder. What lies above the project does not count.
    fn is_off_limits(&mut self, folder: &Path) -> bool {
        let start = self.start;
        let Some(skipped) = folder.ancestors().take_while(|up| !start.starts_with(up)).find(|up| self.is_skipped(up))
        else {
            return false;
        };
        let project = self.world.variable("CLAUDE_PROJECT_DIR");
        let mut below = folder.ancestors().take_while(|up| up.starts_with(skipped));
        let holds_project = project.is_some_and(|project| Path::new(&project).starts_with(skipped))
            || below.any(|up| self.entry(&up.join(".git")).is_some());
        self.skips += usize::from(!holds_project);
        !holds_project
    }

    fn list(&mut self, folder: &Path) -> Vec<(String, Entry)> {
        if !self.charge(FOLDER_COST) || self.is_off_limits(folder) {
            return Vec::new();
        }
        let mut entries = self.world.list(folder, self.entries);
        self.charge(entries.len());
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        entries
    }

    /// Shows `visit` the root and what is under it; it answers whether to enter a folder. False if some was not reached.
    pub fn search(&mut self, cwd: &Path, root: &str, visit: &mut dyn FnMut(&Found) -> bool) -> bool {
        let (cuts, path) = (self.cuts, locate(cwd, root));
        if !self.charge(1) {
            return false;
        }
        let Some(entry) = self.entry(&path) else { return true };
        let name = root.trim_end_matches('/').rsplit('/').next().unwrap_or(root);
        let mut folders = std::collections::VecDeque::new();
        if visit(&Found { text: root, name, entry, depth: 0 }) && entry == Entry::Folder {
            folders.push_back((root.to_owned(), path, 1));
        }
        while let Some((folder, path, depth)) = folders.pop_front() {
            for (name, entry) in self.list(&path) {
                let text = join(&folder, &name);
                if visit(&Found { text: &text, name: &name, entry, depth }) && entry == Entry::Folder {
                    folders.push_back((text, path.join(name), depth + 1));
                }
            }
        }
        cuts == self.cuts
    }

    /// The files at or under `root` that `keep` accepts, then a mark if there may be more.
    pub fn files(&mut self, cwd: &Path, root: &str, keep: &dyn Fn(&Found) -> bool) -> Vec<String> {
        if !is_known_path(&locate(cwd, root)) {
            return vec![join(root, UNKNOWN)];
        }
        let mut names = Vec::new();
        let whole = self.search(cwd, root, &mut |found| {
            if found.entry == Entry::File && keep(found) {
                names.push(found.text.to_owned());
            }
            true
        });
        capped(names, whole, root)
    }

    /// The names that match, then a mark if there may be more.
    pub fn glob(&mut self, cwd: &Path, pattern: &str) -> Vec<String> {
        let cuts = self.cuts;
        if !is_known_path(&locate(cwd, pattern)) {
            return vec![unescape(pattern) + UNKNOWN];
        }
        let mut names = vec![if pattern.starts_with('/') { "/".to_owned() } else { String::new() }];
        let mut parts = pattern.split('/').filter(|part| !part.is_empty()).peekable();
        while let Some(part) = parts.next() {
            let last = parts.peek().is_none() && !pattern.ends_with('/');
            names = names.iter().flat_map(|folder| self.step(cwd, folder, part, last)).collect();
        }
        if pattern.ends_with('/') {
            names.iter_mut().for_each(|name| name.push('/'));
        }
        capped(names, cuts == self.cuts, "")
    }

    /// What one component of a pattern matches in a folder.
    fn step(&mut self, cwd: &Path, folder: &str, part: &str, last: bool) -> Vec<String> {
        if part == "**" {
            // As in zsh, which covers what bash matches with or without `globstar`.
            let mut names = Vec::new();
            self.search(cwd, folder, &mut |found| {
                let visible = found.depth == 0 || !found.name.starts_with('.');
                if visible && if last { found.depth > 0 } else { found.entry == Entry::Folder } {
                    names.push(found.text.to_owned());
                }
                visible
            });
            return names;
        }
        if !has_wildcard(part) {
            let name = join(folder, &unescape(part));
            let exists = !last || self.charge(1) && self.entry(&locate(cwd, &name)).is_some();
            return if exists && self.charge(1) { vec![name] } else { Vec::new() };
        }
        let pattern = Pattern::new(part);
        let fits = |(name, entry): &(String, Entry)| {
            (last || *entry != Entry::File)
                && (part.starts_with('.') || !name.starts_with('.'))
                && pattern.matches(name)
        };
        self.list(&locate(cwd, folder)).into_iter().filter(fits).map(|(name, _)| join(folder, &name)).collect()
    }
}

pub fn capped(mut names: Vec<String>, whole: bool, root: &str) -> Vec<String> {
    if !whole || names.len() > MAX_NAMES {
        names.truncate(MAX_NAMES);
        names.push(join(root, UNLISTED));
    }
    names
}
