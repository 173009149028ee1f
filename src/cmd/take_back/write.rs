//! Writing a plan to the disk. Each file is replaced in one step, so a kill leaves it as it was or as it should be.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::current::CurrentFiles;
use crate::cmd::invocation::Invocation;
use crate::host::{file, os, parallel};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::path::FilePath;
use crate::store::copies::IN_MEMORY;
use crate::undo::plan::{Action, Planned};

/// Fewer files take no time to speak of.
const WORTH_PROGRESS: usize = 500;
/// For more files, one sync of their volume is quicker.
const MOST_SYNCED_ALONE: usize = 32;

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
pub fn all(invocation: &Invocation, id: &str, plan: &[Planned], files: &CurrentFiles) -> Vec<io::Result<()>> {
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
        let removed = || remove(&put.location(), put.is_folder_now(), put.to.is_some());
        results[put.position] = unless_saved(files, put.planned).and_then(|()| removed());
    }
    for (put, mode) in folders.iter().filter(|(put, _)| !put.is_folder_now()) {
        let made = os::create_private_dirs(&put.location());
        results[put.position] = made.and_then(|()| os::set_path_mode(&put.location(), mode | 0o700));
    }
    let writer = Writer { invocation, files, syncs_each: puts.len() <= MOST_SYNCED_ALONE || !os::CAN_SYNC_VOLUME };
    let written = parallel::map_files(&puts, |put| {
        let to = put.to.filter(|to| !to.is_folder() && results[put.position].is_ok())?;
        progress.inc(1);
        let temp = temp_path(&put.planned.goal.path, id, put.position);
        Some((put.position, writer.write(put.planned, to, &temp)))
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
    sync(&puts, writer.syncs_each);
    results
}

/// Makes the new names safe from a power cut, and the contents too unless each has been synced.
fn sync(puts: &[Put<'_>], are_contents_synced: bool) {
    let folders: BTreeSet<&str> = puts.iter().filter_map(|put| put.planned.goal.path.folder()).collect();
    let folders: Vec<PathBuf> = folders.into_iter().map(|it| FilePath::from_text(it).to_path().into_owned()).collect();
    if are_contents_synced {
        // A folder that has gone needs none, and the files are in place whether or not this works.
        folders.iter().for_each(|folder| drop(os::sync_folder(folder)));
    } else {
        os::sync_volumes(&folders);
    }
}

/// Somebody may save a file while the others are written.
fn unless_saved(files: &CurrentFiles, planned: &Planned) -> io::Result<()> {
    if files.is_as_read(&planned.goal.path) {
        Ok(())
    } else {
        Err(io::Error::other("it was saved just now, and stays so"))
    }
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

struct Writer<'a> {
    invocation: &'a Invocation,
    files: &'a CurrentFiles,
    syncs_each: bool,
}

impl Writer<'_> {
    fn write(&self, planned: &Planned, to: Version, temp: &Path) -> io::Result<()> {
        let path = planned.goal.path.to_path();
        if planned.now.is_some_and(|now| now.has_content_of(to)) {
            return unless_saved(self.files, planned).and_then(|()| os::set_path_mode(&path, to.mode));
        }
        let fill = || self.fill(planned, to, temp);
        let filled = fill().or_else(|error| match path.parent() {
            Some(folder) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| fill()),
            _ => Err(error),
        });
        let replaced =
            filled.and_then(|()| unless_saved(self.files, planned)).and_then(|()| os::rename_over(temp, &path));
        replaced.inspect_err(|_| drop(os::remove_file(temp)))
    }

    /// A copy is hashed before it is trusted.
    fn fill(&self, planned: &Planned, to: Version, temp: &Path) -> io::Result<()> {
        let copies = &self.invocation.copies;
        let refusal = |why: NoCopy| io::Error::other(why.to_string());
        let hash = to.hash.ok_or_else(|| refusal(NoCopy::Unknown))?;
        if to.kind == FileType::Link {
            return os::symlink(&copies.load(hash, IN_MEMORY).map_err(refusal)?.to_path_lossy(), temp);
        }
        let mut file = os::options().write(true).create_new(true).open(temp)?;
        if let Action::Put(_, Some(merged)) = &planned.action {
            // Without a copy of it, a redo after further changes could not merge.
            let _ = copies.keep(hash, merged);
            file.write_all(merged)?;
        } else {
            copies.write_to(hash, &mut file)?;
        }
        let replaced = planned.goal.path.to_path();
        if planned.now.is_some_and(|now| now.kind == FileType::File)
            && let Ok(existing) = replaced.symlink_metadata()
        {
            os::copy_owner(&existing, &file);
            os::copy_attributes(&replaced, &file);
        }
        os::set_mode(&file, to.mode)?;
        if self.syncs_each { os::sync(&file) } else { Ok(()) }
    }
}
