//! The first step of a sweep, and usually the only one: which stamps differ?

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use crate::host::os::OpenFolder;
use crate::host::parallel;
use crate::worktree::index::{Folder, Role, absolute};

/// How a folder differs from the index.
#[derive(Default)]
pub struct Difference {
    /// Its own stamp does, so that names may have come or gone.
    pub needs_listing: bool,
    /// The positions of the files whose stamps do.
    pub files: Vec<usize>,
}

impl Difference {
    pub fn of_listing() -> Self {
        Self { needs_listing: true, files: Vec::new() }
    }
}

pub struct OutOfTime;

/// The folders that differ, by their positions.
pub fn compare(
    root: &Path,
    folders: &[Folder<'_>],
    deadline: Instant,
) -> Result<BTreeMap<usize, Difference>, OutOfTime> {
    let effort = folders.iter().map(|folder| folder.summary.files + 3).sum();
    let results = parallel::map(folders, effort, |folder| {
        if Instant::now() > deadline { Err(OutOfTime) } else { Ok(compare_folder(root, folder)) }
    });
    let mut differences = BTreeMap::new();
    for (position, result) in results.into_iter().enumerate() {
        if let Some(difference) = result? {
            differences.insert(position, difference);
        }
    }
    Ok(differences)
}

fn compare_folder(root: &Path, folder: &Folder<'_>) -> Option<Difference> {
    if folder.role != Role::Watched {
        return None;
    }
    let Ok(open) = OpenFolder::open(&absolute(root, &folder.path)) else { return Some(Difference::of_listing()) };
    let needs_listing = !open.own_stat().is_ok_and(|stat| folder.stamp.proves(stat.stamp()));
    let mut files = Vec::new();
    for (position, (name, stamp)) in folder.stamps().enumerate() {
        if !open.has_stamp(name, stamp) {
            files.push(position);
        }
    }
    (needs_listing || !files.is_empty()).then_some(Difference { needs_listing, files })
}
