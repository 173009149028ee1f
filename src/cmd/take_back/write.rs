//! Writing a plan to the disk. Each file is replaced in one step, so a kill leaves it as it was or as it should be.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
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
    temp: PathBuf,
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

    /// The version that it is to have, if that is a file or a symlink with other content than now.
    fn new_content(&self) -> Option<Version> {
        self.to.filter(|to| !to.is_folder() && !self.planned.now.is_some_and(|now| now.has_content_of(*to)))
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
            puts.push(Put { position, planned, to, temp: temp_path(&planned.goal.path, id, position) });
        }
    }
    puts.sort_by_key(|put| &put.planned.goal.path);
    let mut results: Vec<io::Result<()>> = plan.iter().map(|_| Ok(())).collect();
    let progress = progress(puts.len());
    let syncs_each = puts.len() <= MOST_SYNCED_ALONE || !os::CAN_SYNC_VOLUME;
    let writer = Writer { invocation, files, syncs_each };

    // A folder that a call has shut would keep its files from coming back. If this fails, their errors tell.
    for (put, mode) in folders(&puts).filter(|(put, _)| put.is_folder_now()) {
        let _ = os::set_path_mode(&put.location(), mode | 0o700);
    }
    let filled = writer.prepare_units(&puts, &mut results);
    puts.retain(|put| results[put.position].is_ok());

    // What goes, from the inside out. It has all been kept, and its room may be needed.
    for put in puts.iter().rev().filter(|put| put.needs_removal()) {
        let removed = || remove(&put.location(), put.is_folder_now(), put.to.is_some());
        results[put.position] = unless_saved(files, put.planned).and_then(|()| removed());
    }
    for (put, mode) in folders(&puts).filter(|(put, _)| !put.is_folder_now()) {
        let made = os::create_private_dirs(&put.location());
        results[put.position] = made.and_then(|()| os::set_path_mode(&put.location(), mode | 0o700));
    }
    let written = parallel::map_files(&puts, |put| {
        let to = put.to.filter(|to| !to.is_folder() && results[put.position].is_ok())?;
        progress.inc(1);
        Some((put.position, writer.write(put, to, &filled)))
    });
    for (position, result) in written.into_iter().flatten() {
        results[position] = result;
    }
    // Last, since a folder's mode may forbid writing in it.
    for (put, mode) in folders(&puts).rev() {
        if results[put.position].is_ok() {
            results[put.position] = os::set_path_mode(&put.location(), mode);
        }
    }
    sync(&puts, syncs_each);
    results
}

/// Those that are to be folders, each with its mode.
fn folders<'a>(puts: &'a [Put<'a>]) -> impl DoubleEndedIterator<Item = (&'a Put<'a>, u32)> {
    puts.iter().filter_map(|put| Some((put, put.folder_mode()?)))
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
    /// Fills the temp files of the databases and folders that go back whole, before any of their files is touched. If
    /// one of them cannot be written or was saved just now, all of its unit fail. Gives the positions that are filled.
    fn prepare_units(&self, puts: &[Put<'_>], results: &mut [io::Result<()>]) -> HashSet<usize> {
        let members: Vec<(&Put<'_>, &FilePath)> =
            puts.iter().filter_map(|put| Some((put, put.planned.unit.as_ref()?))).collect();
        let mut filled = HashSet::default();
        let fill = |(put, _): &(&Put<'_>, _)| {
            let to = put.new_content().filter(|_| self.files.has_folder_for(&put.planned.goal.path))?;
            Some((put.position, self.fill(put.planned, to, &put.temp)))
        };
        for (position, result) in parallel::map_files(&members, fill).into_iter().flatten() {
            filled.insert(position);
            results[position] = result;
        }

        let mut failed: HashMap<&FilePath, &FilePath> = HashMap::default();
        for (put, unit) in &members {
            if results[put.position].is_ok() {
                results[put.position] = unless_saved(self.files, put.planned);
            }
            if results[put.position].is_err() {
                failed.insert(unit, &put.planned.goal.path);
            }
        }
        for (put, unit) in &members {
            let Some(other) = failed.get(unit) else { continue };
            let _ = os::remove_file(&put.temp);
            if results[put.position].is_ok() {
                results[put.position] = Err(io::Error::other(format!("it goes back only with {other}")));
            }
        }
        filled
    }

    /// `filled` has the positions whose temp files are ready.
    fn write(&self, put: &Put<'_>, to: Version, filled: &HashSet<usize>) -> io::Result<()> {
        let (Put { planned, temp, .. }, path) = (put, put.location());
        if put.new_content().is_none() {
            return unless_saved(self.files, planned).and_then(|()| os::set_path_mode(&path, to.mode));
        }
        let fill = || if filled.contains(&put.position) { Ok(()) } else { self.fill(planned, to, temp) };
        let ready = fill().or_else(|error| match path.parent() {
            Some(folder) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| fill()),
            _ => Err(error),
        });
        let replaced =
            ready.and_then(|()| unless_saved(self.files, planned)).and_then(|()| os::rename_over(temp, &path));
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
