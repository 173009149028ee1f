//! Writing a plan to the disk. Each file is replaced in one step, so a kill leaves it as it was or as it should be.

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

fn is_folder(version: Option<Version>) -> bool {
    version.is_some_and(|version| version.kind == FileType::Folder)
}

/// The result for each file of the plan.
pub fn all(invocation: &Invocation, id: &str, plan: &[Planned]) -> Vec<io::Result<()>> {
    let mut puts: Vec<(usize, &Planned, Option<Version>)> = Vec::new();
    for (position, planned) in plan.iter().enumerate() {
        if let Action::Put(to, _) = planned.action {
            puts.push((position, planned, to));
        }
    }
    puts.sort_by_key(|(_, planned, _)| &planned.goal.path);
    let mut results: Vec<io::Result<()>> = plan.iter().map(|_| Ok(())).collect();
    let progress = progress(puts.len());

    // A folder that a call has shut would keep its files from coming back. Its final mode is set last.
    for (_, planned, to) in puts.iter().filter(|(_, planned, to)| is_folder(planned.now) && is_folder(*to)) {
        let _ = os::set_path_mode(&planned.goal.path.to_path(), to.map_or(0, |to| to.mode) | 0o700);
    }
    // What goes, from the inside out. It has all been kept, and its room may be needed.
    for (position, planned, to) in puts.iter().rev().filter(|(_, planned, _)| planned.now.is_some()) {
        if to.is_none() || is_folder(planned.now) != is_folder(*to) {
            results[*position] = remove(&planned.goal.path.to_path(), is_folder(planned.now), to.is_some());
        }
    }
    let folders: Vec<_> = puts.iter().filter(|(.., to)| is_folder(*to)).collect();
    for (position, planned, _) in &folders {
        results[*position] = os::create_private_dirs(&planned.goal.path.to_path());
    }
    let files = puts.iter().filter(|(position, _, to)| !is_folder(*to) && results[*position].is_ok());
    let files: Vec<_> = files.filter_map(|&(position, planned, to)| Some((position, planned, to?))).collect();
    let written = parallel::map_files(&files, |&(position, planned, to)| {
        progress.inc(1);
        (position, put(invocation, planned, to, &temp_path(&planned.goal.path, id, position)))
    });
    for (position, result) in written {
        results[position] = result;
    }
    // Last, since a folder's mode may forbid writing in it.
    for (position, planned, to) in folders.iter().rev() {
        if let (Ok(()), Some(to)) = (&results[*position], to) {
            results[*position] = os::set_path_mode(&planned.goal.path.to_path(), to.mode);
        }
    }
    results
}

fn progress(count: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Putting files back {wide_bar} {pos}/{len}")
        .ok()
        .filter(|_| count >= WORTH_PROGRESS);
    style.map_or_else(ProgressBar::hidden, |style| {
        ProgressBar::new(count as u64).with_style(style).with_finish(ProgressFinish::AndClear)
    })
}

/// A folder that holds other files stays, unless its place is needed.
fn remove(path: &Path, is_folder: bool, is_place_needed: bool) -> io::Result<()> {
    match if is_folder { fs::remove_dir(path) } else { os::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty && !is_place_needed => Ok(()),
        Err(error) if file::is_absent(&error) => Ok(()),
        removed => removed,
    }
}

fn put(invocation: &Invocation, planned: &Planned, to: Version, temp: &Path) -> io::Result<()> {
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
            fs::copy(invocation.copies.path(hash), temp)?;
            if file::hash(temp)? != hash {
                return Err(refusal(NoCopy::Damaged));
            }
            let file = os::options().write(true).open(temp)?;
            file.set_modified(std::time::SystemTime::now())?;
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
