//! Which files other programs have open, as far as the system tells.

use std::path::{Path, PathBuf};

/// Those of the processes that this user may look into. Only Linux lists them.
pub fn all() -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let own = Path::new("/proc").join(std::process::id().to_string());
    let is_another = |folder: &PathBuf| {
        *folder != own && folder.file_name().is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
    };
    let descriptors = entries(Path::new("/proc")).filter(is_another).flat_map(|process| entries(&process.join("fd")));
    descriptors.filter_map(|descriptor| descriptor.read_link().ok()).collect()
}

/// Whether a process holds a lock on the file, as SQLite does on a database with a write-ahead log.
#[cfg(unix)]
pub fn is_locked(path: &Path) -> bool {
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;

    // SAFETY: zeroes are a valid value of this struct of numbers, and stand for the whole file.
    let mut lock: libc::flock = unsafe { std::mem::zeroed() };
    lock.l_type = libc::F_WRLCK as libc::c_short;
    let Ok(file) = super::os::options().read(true).open(path) else { return false };
    fcntl(&file, FcntlArg::F_GETLK(&mut lock)).is_ok() && lock.l_type != libc::F_UNLCK as libc::c_short
}

/// On Windows, a program that has a database open lets nobody replace it.
#[cfg(windows)]
pub fn is_locked(path: &Path) -> bool {
    super::os::is_in_use(path)
}
