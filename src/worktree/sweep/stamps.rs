//! The first step of a sweep, and usually the only one: which stamps differ?

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use super::slow;
use crate::host::os::{self, OpenFolder};
use crate::host::parallel;
use crate::model::coverage::Unentered;
use crate::worktree::index::{Folder, Role};
use crate::worktree::names::{absolute, is_within};
use crate::worktree::watcher::Limits;

const FILES_BETWEEN_LOOKS_AT_THE_CLOCK: usize = 32;

/// How a folder differs from the index.
#[derive(Clone, Default)]
pub struct Difference {
    /// Its own stamp does, so that names may have come or gone.
    pub needs_listing: bool,
    /// The positions of the files whose stamps do.
    pub files: Vec<usize>,
    /// It takes too long to tell, so it has to be left out with all in it.
    pub is_slow: bool,
}

impl Difference {
    pub fn of_listing() -> Self {
        Self { needs_listing: true, ..Self::default() }
    }
}

pub struct OutOfTime;

/// One try at one folder.
#[derive(Default)]
struct Compared {
    difference: Option<Difference>,
    is_cut_short: bool,
    stamps_read: usize,
    took: Duration,
}

/// The folders that differ, by their positions.
///
/// A try that runs out of time has warmed the system's caches. Only if the next gets no further is a folder to blame.
pub fn compare(root: &Path, folders: &[Folder<'_>], limits: &Limits) -> Result<BTreeMap<usize, Difference>, OutOfTime> {
    let effort = folders.iter().map(|folder| folder.summary.files + 3).sum();
    let mut slow_folders: Vec<&[u8]> = Vec::new();
    let mut read_before = 0;
    loop {
        let deadline = limits.deadline.min(Instant::now() + limits.stamps);
        let results = parallel::map(folders, effort, |folder| {
            let is_left = slow_folders.iter().any(|left| is_within(&folder.path, left));
            if is_left { Compared::default() } else { compare_folder(root, folder, deadline) }
        });
        if !results.iter().any(|result| result.is_cut_short) {
            let difference = |(position, result): (usize, Compared)| {
                let is_slow = slow_folders.contains(&&*folders[position].path);
                Some((
                    position,
                    is_slow.then(|| Difference { is_slow, ..Difference::default() }).or(result.difference)?,
                ))
            };
            return Ok(results.into_iter().enumerate().filter_map(difference).collect());
        }
        if Instant::now() + limits.stamps > limits.deadline {
            return Err(OutOfTime);
        }
        let read: usize = results.iter().map(|result| result.stamps_read).sum();
        if read < read_before + read_before / 4 {
            let times = folders.iter().zip(&results).map(|(folder, result)| (&*folder.path, result.took));
            slow_folders.push(slow::culprit(times).ok_or(OutOfTime)?);
        }
        read_before = read;
    }
}

fn compare_folder(root: &Path, folder: &Folder<'_>, deadline: Instant) -> Compared {
    if folder.role != Role::Watched {
        return Compared {
            difference: may_have_other_role(root, folder).then(Difference::of_listing),
            ..Compared::default()
        };
    }
    let began = Instant::now();
    if began > deadline {
        return Compared { is_cut_short: true, ..Compared::default() };
    }
    let Ok(open) = OpenFolder::open(&absolute(root, &folder.path)) else {
        return Compared { difference: Some(Difference::of_listing()), ..Compared::default() };
    };
    let needs_listing = !open.own_stat().is_ok_and(|stat| folder.stamp.proves(stat.stamp()));
    let mut compared = Compared { stamps_read: 1, ..Compared::default() };
    let mut files = Vec::new();
    for (position, (name, stamp)) in folder.stamps().enumerate() {
        if compared.stamps_read.is_multiple_of(FILES_BETWEEN_LOOKS_AT_THE_CLOCK) && Instant::now() > deadline {
            compared.is_cut_short = true;
            break;
        }
        compared.stamps_read += 1;
        if !open.has_stamp(name, stamp) {
            files.push(position);
        }
    }
    compared.difference =
        (needs_listing || !files.is_empty()).then_some(Difference { needs_listing, files, is_slow: false });
    compared.took = began.elapsed();
    compared
}

/// Whether the reason why a folder is not watched may have passed. Most reasons are looked at only in a review.
fn may_have_other_role(root: &Path, folder: &Folder<'_>) -> bool {
    let location = || absolute(root, &folder.path);
    match folder.role {
        Role::Unentered(Unentered::OtherVolume) => os::volume(&location()) == os::volume(root),
        Role::Unentered(Unentered::LargeOutput) => {
            !os::stat(&location()).is_ok_and(|stat| folder.stamp.proves(stat.stamp()))
        }
        _ => false,
    }
}
