//! Which tree a path belongs to. This reads a few of git's small files, and opens no repository.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::reftable::{Stack, Target};
use crate::host::{env, file, path};
use crate::model::path::FilePath;

/// What the file `HEAD` says when the real one is in a reftable.
const HEAD_IN_REFTABLE: &str = "refs/heads/.invalid";

/// A git work tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    pub root: FilePath,
    /// The folder with its own HEAD and index.
    pub git_dir: FilePath,
    /// The `.git` folder that all worktrees of the repository share.
    pub repository: FilePath,
}

fn first_line(path: &Path) -> Option<String> {
    Some(String::from_utf8(file::read(path, 8192).ok()?).ok()?.lines().next()?.trim().to_owned())
}

impl Checkout {
    /// The checkout whose top is this very folder.
    pub fn at(root: &Path) -> Option<Self> {
        let git = root.join(".git");
        if git.metadata().ok()?.is_dir() {
            let git_dir = FilePath::of(&git);
            // While a command runs, Codex's sandbox keeps an empty `.git` in each folder that it may write to, `/tmp` too.
            let is_repository = git.join("HEAD").symlink_metadata().is_ok();
            return is_repository.then(|| Self { root: FilePath::of(root), repository: git_dir.clone(), git_dir });
        }
        let git_dir = root.join(first_line(&git)?.strip_prefix("gitdir:")?.trim());
        let repository = first_line(&git_dir.join("commondir")).map_or(git_dir.clone(), |common| git_dir.join(common));
        Some(Self {
            root: FilePath::of(root),
            git_dir: path::followed(&git_dir),
            repository: path::followed(&repository),
        })
    }

    /// The checkout at the folder, or the bare repository that the folder is. That is kept like a work tree with no files.
    pub(super) fn of_tree(root: &Path) -> Option<Self> {
        Self::at(root).or_else(|| {
            let is_store = root.join("HEAD").is_file() && root.join("objects").is_dir() && root.join("refs").is_dir();
            let folder = is_store.then(|| FilePath::of(root))?;
            Some(Self { root: folder.clone(), git_dir: folder.clone(), repository: folder })
        })
    }

    /// The innermost checkout that holds the path. A repository of the home folder's dotfiles is none.
    pub fn holding(path: &FilePath) -> Option<Self> {
        path.to_path().ancestors().take_while(|folder| !holds_home(folder)).find_map(Self::at)
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.repository
    }

    pub fn is_bare(&self) -> bool {
        self.root == self.repository
    }

    /// When its folder was made. Where the system cannot say, a linked worktree has a file that git writes only once.
    pub fn made_at(&self) -> Option<Timestamp> {
        let added = || self.git_file("commondir").metadata().and_then(|file| file.modified());
        self.root.to_path().metadata().ok()?.created().or_else(|_| added()).ok()?.try_into().ok()
    }

    /// The repository's first work tree, if this is another.
    pub fn main_tree(&self) -> Option<FilePath> {
        if !self.is_linked_worktree() {
            return None;
        }
        let repository = self.repository.to_path();
        let is_bare = !repository.ends_with(".git");
        Some(FilePath::of(if is_bare { &repository } else { repository.parent()? }))
    }

    pub(super) fn has_reftable(&self) -> bool {
        self.shared_file("reftable").exists()
    }

    /// `None` on a detached HEAD.
    pub fn branch(&self) -> Option<String> {
        let mut name = first_line(&self.git_file("HEAD"))?.strip_prefix("ref:")?.trim().to_owned();
        if name == HEAD_IN_REFTABLE {
            let head = Stack::read(&self.git_dir.to_path()).refs().remove(b"HEAD".as_slice());
            let Some(Target::Symbolic(target)) = head else { return None };
            name = target;
        }
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    pub(super) fn git_file(&self, name: &str) -> PathBuf {
        self.git_dir.to_path().join(name)
    }

    pub(super) fn shared_file(&self, name: &str) -> PathBuf {
        self.repository.to_path().join(name)
    }
}

pub fn home() -> Option<&'static Path> {
    static HOME: OnceLock<Option<PathBuf>> = OnceLock::new();
    HOME.get_or_init(|| env::home().map(|home| file::real_path(&home))).as_deref()
}

/// Whether it is the home folder, one above it, or the top of a volume. None of those is ever a tree.
pub fn holds_home(folder: &Path) -> bool {
    folder.parent().is_none() || home().is_some_and(|home| home.starts_with(folder))
}

/// The root of the tree that holds the path: its git work tree, or else the project's folder.
pub fn tree_of(path: &FilePath, project: &FilePath) -> Option<FilePath> {
    match Checkout::holding(path) {
        Some(checkout) => Some(checkout.root),
        None if path.is_within(project) && can_be_tree(project) => Some(project.clone()),
        None => None,
    }
}

/// The tree that is swept for a call in this folder.
pub fn tree_for(cwd: &FilePath, project: &FilePath) -> Option<FilePath> {
    tree_of(cwd, project).or_else(|| tree_of(project, project))
}

fn can_be_tree(folder: &FilePath) -> bool {
    let folder = folder.to_path();
    folder.is_absolute() && !holds_home(&folder)
}

/// Whether the path lies in a temp directory. A home folder that was put there does not.
pub fn is_temporary(path: &FilePath, client_temp: Option<&Path>) -> bool {
    let is_in = |folder: &Path| path.is_within(&path::followed(folder));
    let is_at_home = home().is_some_and(is_in);
    let is_only_through_home = |folder: &Path| is_at_home && holds_home(&file::real_path(folder));
    let is_in_temp = |folder: &PathBuf| is_in(folder) && !is_only_through_home(folder);
    let is_beside_clients = client_temp.and_then(Path::parent).is_some_and(|base| !holds_home(base) && is_in(base));
    is_beside_clients || env::temp_dirs().iter().any(is_in_temp)
}
