//! How much room a directory has, and what takes it up.

use std::collections::HashMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::os::{self, Room};

/// The nearest directory at or above the path that exists, and its room.
pub fn measure(path: &Path) -> (&Path, Room) {
    path.ancestors().find_map(|known| Some((known, os::room(known).ok()?))).unwrap_or((path, Room::default()))
}

/// Tries a one-byte write, and says why the directory refuses it.
pub fn refusal(folder: &Path) -> Option<&'static str> {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(b"\n"));
    match written.err()?.kind() {
        ErrorKind::StorageFull => Some("no space left"),
        ErrorKind::QuotaExceeded => Some("quota exceeded"),
        ErrorKind::FileTooLarge => Some("file size limit"),
        ErrorKind::ReadOnlyFilesystem => Some("read-only file system"),
        ErrorKind::PermissionDenied => Some("permission denied"),
        ErrorKind::NotADirectory => Some("not a directory"),
        _ => None,
    }
}

/// The mount point and the file system, for a warning. This lists every mount.
#[cfg(target_os = "linux")]
pub fn describe(path: &Path) -> Option<(PathBuf, String)> {
    let disks = sysinfo::Disks::new_with_refreshed_list_specifics(sysinfo::DiskRefreshKind::nothing()).ok()?;
    let path = super::file::real_path(path);
    let holders = disks.iter().filter(|disk| path.starts_with(disk.mount_point()));
    let disk = holders.max_by_key(|disk| disk.mount_point().as_os_str().len())?;
    Some((disk.mount_point().to_owned(), disk.file_system().to_string_lossy().into_owned()))
}

/// On Windows and macOS, the path names its volume: `D:` or `/Volumes/Data`.
#[cfg(not(target_os = "linux"))]
pub fn describe(_: &Path) -> Option<(PathBuf, String)> {
    None
}

/// The three largest entries of a folder, as far as a short search of its own volume gets.
pub fn largest(folder: &Path) -> Vec<(PathBuf, u64)> {
    const MOST_ENTRIES: usize = 20_000;
    let deadline = Instant::now() + Duration::from_millis(100);
    let mut sizes: HashMap<PathBuf, u64> = HashMap::new();
    let walk = || WalkDir::new(folder).same_file_system(true);
    // The top level goes first, so that one deep tree cannot hide a large file beside it.
    let entries = walk().min_depth(1).max_depth(1).into_iter().chain(walk().min_depth(2));
    let in_time = entries.take(MOST_ENTRIES).take_while(|_| Instant::now() < deadline);
    for entry in in_time.flatten().filter(|entry| entry.file_type().is_file()) {
        if let (Ok(metadata), Some(top)) = (entry.metadata(), entry.path().ancestors().nth(entry.depth() - 1)) {
            *sizes.entry(top.to_owned()).or_default() += metadata.len();
        }
    }
    let mut sizes: Vec<_> = sizes.into_iter().filter(|(_, size)| *size > 0).collect();
    sizes.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    sizes.truncate(3);
    sizes
}
