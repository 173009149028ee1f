//! What hookguard keeps: the log, copies of files, what it knows of them and of each session, and the user's config.

pub mod away;
pub mod calls;
pub mod commit;
pub mod config;
pub mod copies;
pub mod ended;
pub mod history;
pub mod installs;
mod journal;
pub mod latest;
pub mod log;
pub mod session;
pub mod state;
pub mod undoing;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::host::{file, os};
use crate::model::hash::Hash;

/// How long a write waits for a lock. A holder that is stuck must not stall the agent.
pub const LOCK_WAIT: Duration = Duration::from_millis(80);

/// Opens a file of the state directory, making its folders on first use.
pub fn create(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match options.create(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            os::create_private_dirs(path.parent().ok_or(error)?)?;
            options.open(path)
        }
        opened => opened,
    }
}

/// Locks the file until it is closed. False if another process held it for all that time.
pub fn lock(file: &File, patience: Duration) -> bool {
    wait_for(|| os::try_lock(file), patience)
}

/// Takes a lock that others may hold too, and that only `lock` excludes.
fn lock_shared(file: &File, patience: Duration) -> bool {
    wait_for(|| os::try_lock_shared(file), patience)
}

fn wait_for(try_lock: impl Fn() -> Result<(), TryLockError>, patience: Duration) -> bool {
    let start = Instant::now();
    while matches!(try_lock(), Err(TryLockError::WouldBlock)) {
        if start.elapsed() > patience {
            return false;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    true
}

/// Gives a file the present time, making it if need be.
fn touch(path: &Path) -> io::Result<()> {
    create(path, os::options().write(true))?.set_modified(SystemTime::now())
}

/// Makes files of one volume and their names safe from a power cut, as far as that can be done.
pub fn sync_files(files: &[PathBuf]) {
    /// Beyond this many, their whole volume is synced sooner than each file.
    const ONE_BY_ONE: usize = 64;
    if files.len() > ONE_BY_ONE && os::CAN_SYNC_VOLUME {
        return os::sync_volumes(&files[..1]);
    }
    for path in files {
        // Windows syncs only a file that is open for writing, and elsewhere a file may be read-only.
        let _ = os::options().read(true).write(cfg!(windows)).open(path).and_then(|file| os::sync(&file));
    }
    let folders: BTreeSet<&Path> = files.iter().filter_map(|path| path.parent()).collect();
    folders.into_iter().for_each(|folder| drop(os::sync_folder(folder)));
}

/// Removes a file, which may be gone already.
pub fn remove(path: &Path) -> io::Result<()> {
    os::remove_file(path).or_else(|error| if file::is_absent(&error) { Ok(()) } else { Err(error) })
}

/// Removes a file or a folder with all in it, which may be gone already.
pub fn remove_all(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { remove(path) }
}

/// An id from a payload as a file name with no dot in it.
fn file_name(id: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if (1..=64).contains(&id.len()) && id.bytes().all(is_plain) {
        id.into()
    } else {
        format!("{:.32}", Hash::of_parts([id])).into()
    }
}

/// What is in a folder, which may be missing.
pub fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The time since it was last written.
pub fn age(entry: &fs::DirEntry) -> Option<Duration> {
    entry.metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// The time since the file at the path was last written.
fn path_age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
