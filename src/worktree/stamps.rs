//! The first step of a sweep, and usually the only one: which stamps differ?

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use gix::bstr::ByteSlice;

use super::index::{Folder, Role};
use crate::host::{os, parallel};

/// How a folder differs from its record.
#[derive(Default)]
pub struct Difference {
    /// Its own stamp does, so that names may have come or gone.
    pub needs_listing: bool,
    /// The positions of the files whose stamps do.
    pub files: Vec<usize>,
}

pub struct OutOfTime;

/// The path of something in a tree.
pub fn absolute(root: &Path, inside: &[u8]) -> PathBuf {
    let mut path = root.to_owned();
    path.extend(inside.split_str("/").filter(|part| !part.is_empty()).map(ByteSlice::to_path_lossy));
    path
}

pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}

/// The folders that differ, by their positions.
pub fn compare(root: &Path, folders: &[Folder<'_>], deadline: Instant) -> Result<Vec<(usize, Difference)>, OutOfTime> {
    let is_late = AtomicBool::new(false);
    let effort = folders.iter().map(|folder| folder.summary.files + 3).sum();
    let differences = parallel::filter_map(folders, effort, |folder| {
        if Instant::now() > deadline {
            is_late.store(true, Ordering::Relaxed);
            return None;
        }
        (folder.role == Role::Watched).then(|| compare_folder(root, folder))?
    });
    if is_late.into_inner() { Err(OutOfTime) } else { Ok(differences) }
}

fn compare_folder(root: &Path, folder: &Folder<'_>) -> Option<Difference> {
    let Ok(open) = os::Folder::open(&absolute(root, &folder.path)) else {
        return Some(Difference { needs_listing: true, files: Vec::new() });
    };
    let needs_listing = !open.own_stat().is_ok_and(|stat| folder.stamp.proves(stat.stamp()));
    let mut files = Vec::new();
    for (position, (name, stamp)) in folder.stamps().enumerate() {
        if !open.has_stamp(name, stamp) {
            files.push(position);
        }
    }
    (needs_listing || !files.is_empty()).then_some(Difference { needs_listing, files })
}
