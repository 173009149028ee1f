//! Linux and macOS.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions, TryLockError};
pub use std::fs::{remove_file, rename as rename_over};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::{self, AtFlags, OFlag};
use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction, signal};
use nix::sys::stat::{self, FileStat, Mode};

use super::figures::{Room, Stat, Volume};
use crate::model::file::{FileType, Stamp};

pub fn client_temp_name() -> String {
    format!("claude-{}", nix::unistd::getuid())
}

/// Apple's `statvfs` cuts its counts to 32 bits, so a large volume can look full.
#[cfg(target_os = "macos")]
pub fn room(path: &Path) -> io::Result<Room> {
    let volume = nix::sys::statfs::statfs(path)?;
    let unit = u64::from(volume.block_size());
    Ok(Room {
        bytes: (unit > 0 && volume.blocks() > 0).then(|| unit.saturating_mul(volume.blocks_available())),
        inodes: None,
    })
}

#[cfg(not(target_os = "macos"))]
#[allow(clippy::unnecessary_cast, reason = "the widths differ between platforms")]
pub fn room(path: &Path) -> io::Result<Room> {
    let volume = nix::sys::statvfs::statvfs(path)?;
    let unit = volume.fragment_size() as u64;
    Ok(Room {
        bytes: (unit > 0 && volume.blocks() > 0).then(|| unit.saturating_mul(volume.blocks_available() as u64)),
        inodes: (volume.files() > 0).then(|| volume.files_available() as u64),
    })
}

/// Options under which a new file is the user's alone, and a FIFO cannot block the opening.
pub fn options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
    options
}

pub fn create_private_dirs(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

pub fn set_path_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Only root may give a file away, so a refusal is no error.
pub fn copy_owner(from: &Metadata, to: &File) {
    let _ = std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()));
}

/// On macOS, `sync_all` asks for more than a network share can do, and some shares cannot even do this.
pub fn sync(file: &File) -> io::Result<()> {
    match nix::unistd::fsync(file) {
        Err(Errno::ENOTSUP | Errno::EINVAL) => Ok(()),
        synced => Ok(synced?),
    }
}

/// Makes the names in a folder safe from a power cut.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    sync(&File::open(path)?)
}

pub const CAN_SYNC_VOLUME: bool = cfg!(target_os = "linux");

/// Writes out all that waits on the volumes of these folders, as far as that can be done.
pub fn sync_volumes(folders: &[std::path::PathBuf]) {
    let mut synced = Vec::new();
    for folder in folders.iter().filter_map(|folder| folder.ancestors().find_map(|known| File::open(known).ok())) {
        let volume = folder.metadata().map(|found| found.dev()).ok();
        if !synced.contains(&volume) {
            #[cfg(target_os = "linux")]
            let _ = nix::unistd::syncfs(&folder);
            synced.push(volume);
        }
    }
}

/// Some extended attributes are not the user's to set, so a refusal is no error.
pub fn copy_attributes(from: &Path, to: &File) {
    for name in xattr::list(from).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(from, &name) {
            let _ = xattr::FileExt::set_xattr(to, &name, &value);
        }
    }
}

/// No program can keep another from replacing a file.
pub fn is_in_use(_: &Path) -> bool {
    false
}

pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

pub fn try_lock_shared(file: &File) -> Result<(), TryLockError> {
    file.try_lock_shared()
}

pub fn stat(path: &Path) -> io::Result<Stat> {
    Ok(stat::lstat(path)?.into())
}

/// An open folder. The kernel walks its path once, however many of its files are looked at.
pub struct OpenFolder(OwnedFd);

impl OpenFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let flags = OFlag::O_RDONLY | OFlag::O_DIRECTORY | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC;
        Ok(Self(fcntl::open(path, flags, Mode::empty())?))
    }

    pub fn own_stat(&self) -> io::Result<Stat> {
        Ok(stat::fstat(&self.0)?.into())
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        Ok(stat::fstatat(&self.0, name, AtFlags::AT_SYMLINK_NOFOLLOW)?.into())
    }

    /// Whether the file is surely as it was when it had that stamp.
    pub fn has_stamp(&self, name: &[u8], stamp: Stamp) -> bool {
        self.stat(name).is_ok_and(|stat| stamp.proves(stat.stamp()))
    }
}

impl From<FileStat> for Stat {
    #[allow(clippy::unnecessary_cast, reason = "the widths differ between platforms")]
    fn from(found: FileStat) -> Self {
        let kind = match found.st_mode & libc::S_IFMT {
            libc::S_IFREG => Some(FileType::File),
            libc::S_IFLNK => Some(FileType::Link),
            libc::S_IFDIR => Some(FileType::Folder),
            _ => None,
        };
        Self {
            kind,
            // A symlink's own mode means nothing, and cannot be put back.
            mode: if kind == Some(FileType::Link) { 0o777 } else { found.st_mode as u32 & 0o7777 },
            size: found.st_size as u64,
            links: found.st_nlink as u64,
            inode: found.st_ino as u64,
            modified: (found.st_mtime as i64, found.st_mtime_nsec as i64),
            changed: (found.st_ctime as i64, found.st_ctime_nsec as i64),
            is_online_only: is_dataless(&found),
        }
    }
}

#[cfg(target_os = "macos")]
fn is_dataless(found: &FileStat) -> bool {
    const SF_DATALESS: u32 = 0x4000_0000;
    found.st_flags & SF_DATALESS != 0
}

/// Linux has such folders only as mounts.
#[cfg(not(target_os = "macos"))]
fn is_dataless(_: &FileStat) -> bool {
    false
}

/// The volume of a folder. This neither mounts one on demand nor waits for a server.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn volume(path: &Path) -> Option<Volume> {
    use nix::NixPath;
    let flags = libc::AT_SYMLINK_NOFOLLOW | libc::AT_NO_AUTOMOUNT | libc::AT_STATX_DONT_SYNC;
    // SAFETY: it holds only numbers.
    let mut found: libc::statx = unsafe { std::mem::zeroed() };
    // SAFETY: the name ends in a NUL, and the result has the type that the call fills in.
    let ask = |name: &std::ffi::CStr| unsafe {
        libc::statx(libc::AT_FDCWD, name.as_ptr(), flags, libc::STATX_MNT_ID, &mut found)
    };
    let status = path.with_nix_path(ask).ok()?;
    let device = libc::makedev(found.stx_dev_major, found.stx_dev_minor);
    (status == 0).then_some(Volume { device, mount: found.stx_mnt_id })
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn volume(path: &Path) -> Option<Volume> {
    Some(Volume { device: path.symlink_metadata().ok()?.dev(), mount: 0 })
}

pub fn survive_closed_pipes() {
    // SAFETY: no handler is installed.
    let _ = unsafe { signal(Signal::SIGPIPE, SigHandler::SigIgn) };
}

/// Turns a stack overflow or a failed allocation into exit 0, and a file size limit into a failed write.
pub fn defuse_signals() {
    extern "C" fn leave(_: libc::c_int) {
        // SAFETY: `_exit` is async-signal-safe.
        unsafe { libc::_exit(0) }
    }
    const SIZE: usize = 128 << 10;
    static mut SPARE_STACK: [u8; SIZE] = [0; SIZE];
    let stack = libc::stack_t { ss_sp: (&raw mut SPARE_STACK).cast(), ss_flags: 0, ss_size: SIZE };
    let action = SigAction::new(SigHandler::Handler(leave), SaFlags::SA_ONSTACK, SigSet::empty());
    // SAFETY: the handler touches no state, and nothing else uses its stack.
    unsafe {
        libc::sigaltstack(&stack, std::ptr::null_mut());
        for fatal in [Signal::SIGABRT, Signal::SIGSEGV, Signal::SIGBUS] {
            let _ = sigaction(fatal, &action);
        }
        let _ = signal(Signal::SIGXFSZ, SigHandler::SigIgn);
    }
}
