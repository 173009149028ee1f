//! All that differs between Unix and Windows.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;
use std::time::SystemTime;

pub use imp::*;

/// What a file system says of its room. `None` is a figure that it does not report.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    pub bytes: Option<u64>,
    pub inodes: Option<u64>,
}

/// A file's size and inode, and the times of its last write and its last change.
pub type Version = ([u64; 2], [u64; 4]);

/// For a process that ends soon: freed memory is used again rather than returned, and all threads share one heap.
pub fn hoard_memory() {
    // SAFETY: `mallopt` only sets parameters, and refuses bad ones.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        use nix::libc::{M_ARENA_MAX, M_MMAP_THRESHOLD, M_TOP_PAD, M_TRIM_THRESHOLD, mallopt};
        mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
        mallopt(M_TOP_PAD, 1 << 20);
        mallopt(M_TRIM_THRESHOLD, 128 << 20);
    }
}

#[cfg(unix)]
mod imp {
    use std::fs::Permissions;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::time::Duration;

    use nix::libc;
    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction, signal};

    use super::*;

    pub fn client_temp_name() -> String {
        format!("claude-{}", nix::unistd::getuid())
    }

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

    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(mode))
    }

    /// Only root may give a file away, so a refusal is no error.
    pub fn copy_owner(from: &Metadata, to: &File) {
        let _ = std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()));
    }

    pub fn links(metadata: &Metadata) -> u64 {
        metadata.nlink()
    }

    /// The inode, and the last change of any kind, which no program can set back.
    pub fn identity(metadata: &Metadata) -> Option<(u64, SystemTime)> {
        let changed = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
        Some((metadata.ino(), SystemTime::UNIX_EPOCH + changed))
    }

    /// Size and times, by a path that is taken from `base` if it is relative.
    #[allow(clippy::unnecessary_cast, reason = "the widths differ between platforms")]
    pub fn version_at(base: &File, path: &Path) -> Option<Version> {
        let it = nix::sys::stat::fstatat(base, path, nix::fcntl::AtFlags::empty()).ok()?;
        let times = [it.st_mtime as u64, it.st_mtime_nsec as u64, it.st_ctime as u64, it.st_ctime_nsec as u64];
        Some(([it.st_size as u64, it.st_ino as u64], times))
    }

    pub fn version(it: &Metadata) -> Version {
        ([it.size(), it.ino()], [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()].map(i64::cast_unsigned))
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
}

#[cfg(windows)]
mod imp {
    use super::*;

    pub fn client_temp_name() -> String {
        "claude".to_owned()
    }

    pub fn room(path: &Path) -> io::Result<Room> {
        path.metadata()?;
        Ok(Room { bytes: crate::host::volume::describe(path).map(|volume| volume.free), inodes: None })
    }

    /// The profile folder's access list, which new files inherit, already shuts others out.
    pub fn options() -> OpenOptions {
        File::options()
    }

    pub fn create_private_dirs(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).create(path)
    }

    /// Access lists are not read, so every file counts as private.
    pub fn mode(metadata: &Metadata) -> u32 {
        if metadata.permissions().readonly() { 0o400 } else { 0o600 }
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        file.set_permissions(permissions)
    }

    /// A new file takes its folder's access list.
    pub fn copy_owner(_: &Metadata, _: &File) {}

    /// The standard library has no link count on Windows.
    pub fn links(_: &Metadata) -> u64 {
        1
    }

    /// Nor a file index or change time, so files are always hashed again.
    pub fn identity(_: &Metadata) -> Option<(u64, SystemTime)> {
        None
    }

    /// A folder does not open as a file, so there is never a base to ask with.
    pub fn version_at(_: &File, _: &Path) -> Option<Version> {
        None
    }

    pub fn version(it: &Metadata) -> Version {
        use std::os::windows::fs::MetadataExt;
        ([it.len(), 0], [it.last_write_time(), it.creation_time(), 0, 0])
    }

    /// Windows has none of these signals.
    pub fn defuse_signals() {}
}
