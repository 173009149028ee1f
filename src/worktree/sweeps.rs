//! The sweeps of one process. Each tree stays locked until what was found in it has been stored.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use foldhash::HashMap;
use jiff::Timestamp;

use super::sweep::{Failure, NextIndex, Swept, sweep};
use super::watcher::Watcher;
use super::{index, repository};
use crate::host::os;
use crate::model::call::{Name, SweptTree};
use crate::model::coverage::{Gap, Unkept};
use crate::model::file::FileChange;
use crate::model::file_types::is_repository;
use crate::model::latest::Latest;
use crate::model::path::FilePath;
use crate::model::repository::GitChange;
use crate::store::{self, config};

/// One failure may be a cold cache. After this many in a row, a tree is left alone for a while.
const MOST_FAILURES: u64 = 2;
const REST: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub struct Sweeps {
    pub trees: Vec<SweptTree>,
    pub changes: Vec<FileChange>,
    pub git_changes: Vec<GitChange>,
    pub latest: HashMap<FilePath, Latest>,
    pub unkept: Vec<Unkept>,
    pub gaps: Vec<Gap>,
    /// The folders that no sweep entered.
    pub left_out: Vec<FilePath>,
    tried: Vec<FilePath>,
    /// The nested trees that have come since the last sweep.
    arrived: Vec<FilePath>,
    /// The folders that may hold work, and that no sweep entered either.
    unentered: Vec<FilePath>,
    /// Each swept tree's root, with the folder of its repository.
    repositories: Vec<(FilePath, FilePath)>,
    locks: Vec<Locked>,
}

struct Locked {
    /// Its time is that of the tree's last sweep, and its length the number of failures since.
    lock: File,
    location: PathBuf,
    began: SystemTime,
    next: NextIndex,
    superseded: Vec<PathBuf>,
}

impl Sweeps {
    /// Whether the tree has been swept before.
    pub fn is_known(state: &Path, root: &FilePath) -> bool {
        index::location(state, root).exists()
    }

    /// Sweeps a tree and those in it. `names` are what a command that is about to run names.
    pub fn add(&mut self, watcher: &Watcher<'_>, root: &FilePath, names: &[Name]) {
        let mut roots = vec![root.clone()];
        while let Some(next) = roots.pop() {
            if !self.tried.contains(&next) {
                self.tried.push(next.clone());
                match self.sweep_one(watcher, &next, names) {
                    Ok(nested) => roots.extend(nested.into_iter().rev()),
                    Err(gap) => self.gaps.push(gap),
                }
            }
        }
        // A repository may have been moved, or have been a clone of another here.
        for change in self.git_changes.iter_mut().filter(|change| !change.losses.is_empty()) {
            let own = self.repositories.iter().find(|(root, _)| *root == change.root).map(|(_, own)| own);
            let mut others = self.repositories.iter().map(|(_, other)| other).filter(|other| Some(*other) != own);
            if others.any(|other| repository::has_all_of_gone(other, &change.steps)) {
                change.losses.clear();
            }
        }
    }

    /// Sweeps a tree in which no call is at hand, under the config with which it is watched.
    pub fn add_known(&mut self, watcher: &Watcher<'_>, root: &FilePath) {
        let project = index::read_header(&index::location(watcher.state, root)).map(|header| header.project);
        match project {
            Some(project) if project != *watcher.project => {
                let policy = config::load(&project.to_path()).policy;
                self.add(&watcher.for_project(&project, &policy), root, &[]);
            }
            _ => self.add(watcher, root, &[]),
        }
    }

    /// Returns the roots of the nested trees.
    fn sweep_one(&mut self, watcher: &Watcher<'_>, root: &FilePath, names: &[Name]) -> Result<Vec<FilePath>, Gap> {
        let unusable = |error: io::Error| Gap::of_store(watcher.state, &error);
        let location = index::location(watcher.state, root);
        let lock = store::create(&location.with_extension("lock"), os::options().write(true)).map_err(unusable)?;
        if !store::lock(&lock, watcher.limits.deadline.saturating_duration_since(Instant::now())) {
            return Err(Gap::TooSlow(root.clone()));
        }
        let metadata = lock.metadata().map_err(unusable)?;
        let touched = metadata.modified().map_err(unusable)?;
        let failures = metadata.len();
        let is_resting = failures >= MOST_FAILURES && touched.elapsed().is_ok_and(|age| age < REST);
        if is_resting && watcher.limits.may_give_up {
            return Err(Gap::TooSlow(root.clone()));
        }

        let began = SystemTime::now();
        // A failure has set the lock's time too.
        let last_swept =
            if failures == 0 { Timestamp::try_from(touched).unwrap_or_default() } else { Timestamp::default() };
        let swept = sweep(watcher, root, last_swept, names, self.arrived.contains(root));
        if swept.is_err() {
            lock.set_len(failures + 1).map_err(unusable)?;
        } else if failures > 0 {
            lock.set_len(0).map_err(unusable)?;
        }
        let Swept { found, nested, arrived, left_out, unentered, gaps, next, repository, superseded } =
            swept.map_err(|failure| match failure {
                Failure::TooSlow => Gap::TooSlow(root.clone()),
                Failure::Store(error) => unusable(error),
            })?;
        self.trees.push(SweptTree { root: root.clone(), is_own: false });
        self.changes.extend(found.changes);
        if let Some(repository) = repository {
            self.git_changes.extend(found.git_change.and_then(|change| self.without_repeats(change, &repository)));
            self.repositories.push((root.clone(), repository));
        }
        self.arrived.extend(arrived);
        self.latest.extend(found.latest);
        self.unkept.extend(found.unkept);
        self.gaps.extend(gaps);
        self.left_out.extend(left_out);
        self.unentered.extend(unentered);
        let began = if found.is_unfinished { touched } else { began };
        self.locks.push(Locked { lock, location, began, next, superseded });
        Ok(nested)
    }

    /// Each worktree of a repository finds the changes to what they share. `None` if the others have found all.
    fn without_repeats(&self, mut change: GitChange, repository: &FilePath) -> Option<GitChange> {
        let is_sibling = |other: &&GitChange| self.repositories.contains(&(other.root.clone(), repository.clone()));
        for other in self.git_changes.iter().filter(is_sibling) {
            change.steps.retain(|step| !repository::is_shared(&step.part) || !other.steps.contains(step));
            change.losses.retain(|loss| other.losses.iter().all(|known| !known.commits.contains(&loss.commits[0])));
        }
        (!change.steps.is_empty() || !change.losses.is_empty() || change.from != change.to).then_some(change)
    }

    /// Whether the path is kept with a swept tree's repository, and is not one of the few there that people edit.
    fn is_of_repository(&self, path: &FilePath) -> bool {
        let is_edited =
            |inside: &str| ["config", "hooks", "info"].iter().any(|name| Path::new(inside).starts_with(name));
        self.repositories.iter().any(|(root, repository)| {
            path.below(root) == Some(".git") || path.below(repository).is_some_and(|inside| !is_edited(inside))
        })
    }

    /// The root of the innermost swept tree that holds the path.
    pub fn root_of(&self, path: &FilePath) -> Option<&FilePath> {
        let innermost = self.tried.iter().filter(|root| path.is_within(root)).max_by_key(|root| root.len());
        innermost.filter(|root| self.trees.iter().any(|tree| tree.root == **root))
    }

    /// The folder that was left out, if the path is in one.
    pub fn left_out_around(&self, path: &FilePath) -> Option<&FilePath> {
        let root = self.root_of(path)?;
        self.left_out.iter().find(|folder| folder.is_within(root) && path.is_within(folder))
    }

    /// Whether the sweeps see what happens at the path.
    pub fn covers(&self, path: &FilePath) -> bool {
        if self.is_of_repository(path) {
            return true;
        }
        let Some(root) = self.root_of(path) else { return false };
        let is_in_repository =
            |inside: &str| Path::new(inside).iter().any(|name| is_repository(name.as_encoded_bytes()));
        let is_around = |folder: &FilePath| path.is_within(folder) && !root.is_within(folder);
        let is_unentered = self.unentered.iter().any(is_around);
        let is_of_tree = path.below(root).is_some_and(|inside| !is_in_repository(inside));
        is_of_tree && !is_unentered && self.left_out_around(path).is_none()
    }

    /// Puts the new indexes in place. Until then, the next sweep would find the same changes.
    pub fn finish(&self) -> io::Result<()> {
        for Locked { lock, location, began, next, superseded } in &self.locks {
            match next {
                NextIndex::Stays => {}
                NextIndex::Replaced => {
                    index::adopt(location)?;
                    // What stays is superseded again by the next snapshot.
                    superseded.iter().for_each(|path| drop(os::remove_file(path)));
                }
                NextIndex::Removed => store::remove(location)?,
            }
            lock.set_modified(*began)?;
        }
        Ok(())
    }
}
