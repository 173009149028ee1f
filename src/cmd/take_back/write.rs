//! Writing a plan to the disk. Each file is replaced in one step, so a kill leaves it as it was or as it should be.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cmd::invocation::Invocation;
use crate::host::{file, os, parallel};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::IN_MEMORY;
use crate::undo::plan::{Action, Planned};

/// Fewer files take no time to speak of.
const WORTH_PROGRESS: usize = 500;

/// The name is one that a later run can work out, should this one be killed.
pub fn temp_path(path: &FilePath, id: &str, position: usize) -> PathBuf {
    path.to_path().with_file_name(format!(".hookguard-{id}-{position}"))
}

/// A path that the plan writes or removes.
struct Put<'a> {
    /// Its position in the plan.
    position: usize,
    planned: &'a Planned,
    to: Option<Version>,
}

impl Put<'_> {
    fn location(&self) -> Cow<'_, Path> {
        self.planned.goal.path.to_path()
    }

    fn is_folder_now(&self) -> bool {
        self.planned.now.is_some_and(Version::is_folder)
    }

    /// Its mode, if it is to be a folder.
    fn folder_mode(&self) -> Option<u32> {
        self.to.filter(|to| to.is_folder()).map(|to| to.mode)
    }

    /// Whether what is there has to go first, since a rename cannot replace it.
    fn needs_removal(&self) -> bool {
        match (self.planned.now, self.to) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(now), Some(to)) => now.is_folder() != to.is_folder(),
        }
    }
}

/// The result for each file of the plan.
pub fn all(invocation: &Invocation, id: &str, plan: &[Planned]) -> Vec<io::Result<()>> {
    let mut puts = Vec::new();
    for (position, planned) in plan.iter().enumerate() {
        if let Action::Put(to, _) = planned.action {
            puts.push(Put { position, planned, to });
        }
    }
    puts.sort_by_key(|put| &put.planned.goal.path);
    let folders: Vec<(&Put<'_>, u32)> = puts.iter().filter_map(|put| Some((put, put.folder_mode()?))).collect();
    let mut results: Vec<io::Result<()>> = plan.iter().map(|_| Ok(())).collect();
    let progress = progress(puts.len());

    // A folder that a call has shut would keep its files from coming back. If this fails, their errors tell.
    for (put, mode) in folders.iter().filter(|(put, _)| put.is_folder_now()) {
        let _ = os::set_path_mode(&put.location(), mode | 0o700);
    }
    // What goes, from the inside out. It has all been kept, and its room may be needed.
    for put in puts.iter().rev().filter(|put| put.needs_removal()) {
        results[put.position] = remove(&put.location(), put.is_folder_now(), put.to.is_some());
    }
    for (put, _) in &folders {
        results[put.position] = os::create_private_dirs(&put.location());
    }
    let written = parallel::map_files(&puts, |put| {
        let to = put.to.filter(|to| !to.is_folder() && results[put.position].is_ok())?;
        progress.inc(1);
        let temp = temp_path(&put.planned.goal.path, id, put.position);
        Some((put.position, write_file(invocation, put.planned, to, &temp)))
    });
    for (position, result) in written.into_iter().flatten() {
        results[position] = result;
    }
    // Last, since a folder's mode may forbid writing in it.
    for (put, mode) in folders.iter().rev() {
        if results[put.position].is_ok() {
            results[put.position] = os::set_path_mode(&put.location(), *mode);
        }
    }
    results
}

fn progress(count: usize) -> ProgressBar {
    match ProgressStyle::with_template("Putting files back {wide_bar} {pos}/{len}") {
        Ok(style) if count >= WORTH_PROGRESS => {
            ProgressBar::new(count as u64).with_style(style).with_finish(ProgressFinish::AndClear)
        }
        _ => ProgressBar::hidden(),
    }
}

/// A folder that holds other files stays, unless its place is needed.
fn remove(path: &Path, is_folder: bool, is_place_needed: bool) -> io::Result<()> {
    let removed = if is_folder { fs::remove_dir(path) } else { os::remove_file(path) };
    match removed {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty && !is_place_needed => Ok(()),
        Err(error) if file::is_absent(&error) => Ok(()),
        removed => removed,
    }
}

fn write_file(invocation: &Invocation, planned: &Planned, to: Version, temp: &Path) -> io::Result<()> {
    let path = planned.goal.path.to_path();
    if planned.now.is_some_and(|now| now.kind == to.kind && now.hash == to.hash) {
        return os::set_path_mode(&path, to.mode);
    }
    let hash = to.hash.ok_or_else(|| io::Error::other(NoCopy::Unknown.to_string()))?;
    let fill = || match &planned.action {
        Action::Put(_, Some(merged)) => {
            // Without a copy of it, a redo after further changes could not merge.
            let _ = invocation.copies.keep(hash, merged);
            create(temp, to, merged, &path)
        }
        _ => from_copy(invocation, hash, temp, to, &path),
    };
    let filled = fill().or_else(|error| match path.parent() {
        Some(folder) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| fill()),
        _ => Err(error),
    });
    filled.and_then(|()| os::rename_over(temp, &path)).inspect_err(|_| drop(os::remove_file(temp)))
}

/// The copy is hashed before it is trusted.
fn from_copy(invocation: &Invocation, hash: Hash, temp: &Path, to: Version, replaces: &Path) -> io::Result<()> {
    let refusal = |why: NoCopy| io::Error::other(why.to_string());
    match invocation.copies.load(hash, IN_MEMORY) {
        Ok(bytes) => create(temp, to, &bytes, replaces),
        Err(NoCopy::TooLarge) => {
            let mut file = os::options().write(true).create_new(true).open(temp)?;
            invocation.copies.write_to(hash, &mut file)?;
            finish(&file, to, replaces)
        }
        Err(why) => Err(refusal(why)),
    }
}

fn create(temp: &Path, to: Version, bytes: &[u8], replaces: &Path) -> io::Result<()> {
    if to.kind == FileType::Link {
        return os::symlink(&bytes.to_path_lossy(), temp);
    }
    let mut file = os::options().write(true).create_new(true).open(temp)?;
    file.write_all(bytes)?;
    finish(&file, to, replaces)
}

fn finish(file: &fs::File, to: Version, replaces: &Path) -> io::Result<()> {
    if let Ok(existing) = replaces.symlink_metadata() {
        os::copy_owner(&existing, file);
    }
    os::set_mode(file, to.mode)
}
