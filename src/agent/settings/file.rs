//! Loading and saving a file of hooks, and finding a repository's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Event, Layer, Scope, Settings};
use crate::host::file;
use crate::model::path::{resolve, show};

const MAX_SETTINGS: u64 = 16 << 20;
const MAX_GIT_LINK: u64 = 8 << 10;

pub fn load(path: &Path, events: &[Event]) -> anyhow::Result<Settings> {
    let parsed = match file::read(path, MAX_SETTINGS) {
        Ok(bytes) => Settings::parse(&bytes, events),
        Err(error) if file::is_absent(&error) => Ok(Settings::default()),
        Err(error) => Err(error.into()),
    };
    parsed.with_context(|| show(path))
}

/// The files that could be loaded, and why the others could not. One that is named twice counts as the later, since in
/// the home folder the project's file is the user's.
pub fn load_all(files: Vec<(Scope, PathBuf)>, events: &[Event]) -> (Vec<Layer>, Vec<anyhow::Error>) {
    // Most of them do not exist, and resolving a missing path is slow.
    let real: Vec<_> =
        files.iter().map(|(_, path)| if path.exists() { file::real_path(path) } else { path.clone() }).collect();
    let mut layers = Vec::new();
    let mut errors = Vec::new();
    for (index, (scope, path)) in files.into_iter().enumerate() {
        if real[index + 1..].contains(&real[index]) {
            continue;
        }
        match load(&path, events) {
            Ok(settings) => layers.push(Layer { scope, path, settings }),
            Err(error) => errors.push(error),
        }
    }
    (layers, errors)
}

/// Writes the file, or removes it if the settings have none.
pub fn save(path: &Path, scope: Scope, settings: &Settings) -> anyhow::Result<()> {
    let real = file::real_path(path);
    let is_new_and_shared = scope == Scope::Project && !real.exists();
    let saved = match settings.bytes() {
        Some(bytes) => file::replace(path, bytes, is_new_and_shared.then_some(0o644)),
        None => fs::remove_file(&real),
    };
    saved.with_context(|| format!("cannot write {}", show(path)))
}

/// Both clients read some of a repository's files from its main checkout, whichever folder or worktree they start in.
pub struct Checkout {
    pub root: PathBuf,
    /// Differs from `root` in a linked worktree.
    pub main_root: PathBuf,
}

impl Checkout {
    pub fn around(folder: &Path) -> Option<Self> {
        let root = folder.ancestors().find(|root| root.join(".git").exists())?;
        Some(Self { root: root.to_owned(), main_root: main_root(root).unwrap_or_else(|| root.to_owned()) })
    }
}

/// A linked worktree's `.git` is a file that points to `MAIN/.git/worktrees/NAME`.
fn main_root(worktree: &Path) -> Option<PathBuf> {
    let link = String::from_utf8(file::read(&worktree.join(".git"), MAX_GIT_LINK).ok()?).ok()?;
    let own = resolve(worktree, link.strip_prefix("gitdir:")?.trim());
    let worktrees = own.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    Some(worktrees.parent()?.parent()?.to_owned())
}
