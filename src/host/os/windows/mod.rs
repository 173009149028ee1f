//! Windows.

mod status;

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, WIN32_ERROR};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_DATA, GetDiskFreeSpaceExW, LOCK_FILE_FLAGS,
    LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::Diagnostics::Debug::{EXCEPTION_POINTERS, SetUnhandledExceptionFilter};
use windows_sys::Win32::System::IO::OVERLAPPED;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

pub use self::status::{OpenFolder, stat};
use super::figures::{Room, Volume};

pub fn client_temp_name() -> String {
    "claude".to_owned()
}

/// What the user may still write, so a quota counts.
pub fn room(path: &Path) -> io::Result<Room> {
    // A share's name has to end in a separator.
    let name: Vec<u16> = path.join("").as_os_str().encode_wide().chain([0]).collect();
    let mut bytes = 0;
    // SAFETY: the name ends in a NUL, and the other two results are optional.
    if unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut bytes, null_mut(), null_mut()) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(Room { bytes: Some(bytes), inodes: None })
}

/// A volume that is mounted on a folder looks like a link, and no sweep follows one.
pub fn volume(_: &Path) -> Option<Volume> {
    Some(Volume { device: 0, mount: 0 })
}

/// The profile folder's access list, which new files inherit, already shuts others out.
pub fn options() -> OpenOptions {
    File::options()
}

pub fn create_private_dirs(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Of a mode, only the owner's right to write counts. It is the read-only attribute.
pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

/// On a folder, the attribute only says that Explorer has a custom view of it.
pub fn set_path_mode(path: &Path, mode: u32) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    if !metadata.is_file() {
        return Ok(());
    }
    let mut permissions = metadata.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

/// A folder's absolute path gives a junction, which unlike a symlink needs no privilege.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if !link.with_file_name(target).is_dir() {
        symlink_file(target, link)
    } else if target.is_absolute() {
        junction::create(target, link)
    } else {
        symlink_dir(target, link)
    }
}

/// A new file takes its folder's access list.
pub fn copy_owner(_: &Metadata, _: &File) {}

pub fn copy_attributes(_: &Path, _: &File) {}

pub const CAN_SYNC_VOLUME: bool = false;

pub fn sync_volumes(_: &[std::path::PathBuf]) {}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// NTFS journals the names in a folder by itself.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

fn is_link_to_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.file_type().is_symlink_dir())
}

/// Removes a file or a link, and leaves what a link leads to.
pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    if is_link_to_folder(path) { fs::remove_dir(path) } else { fs::remove_file(path) }
}

/// A plain rename replaces neither a read-only file nor a link to a folder.
pub fn rename_over(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    if is_link_to_folder(to) {
        fs::remove_dir(to)?;
    }
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            let Some(found) = to.symlink_metadata().ok().filter(|found| found.permissions().readonly()) else {
                return Err(error);
            };
            set_path_mode(to, 0o644)?;
            fs::rename(from, to).or_else(|error| fs::set_permissions(to, found.permissions()).and(Err(error)))
        }
        renamed => renamed,
    }
}

/// Whether another program has the file open in a way that forbids reading or replacing it.
pub fn is_in_use(path: &Path) -> bool {
    let mut options = File::options();
    options.access_mode(FILE_READ_DATA | DELETE).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options.open(path).is_err_and(|error| has_code(&error, ERROR_SHARING_VIOLATION))
}

fn has_code(error: &io::Error, code: WIN32_ERROR) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    lock_far_byte(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub fn try_lock_shared(file: &File) -> Result<(), TryLockError> {
    lock_far_byte(file, 0)
}

/// Windows refuses others the bytes that are locked. One far past any file's end makes the lock advisory, as on Unix.
/// The file must be open for reading or writing: appending is not enough.
fn lock_far_byte(file: &File, flags: LOCK_FILE_FLAGS) -> Result<(), TryLockError> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = 1 << 30;
    // SAFETY: the handle is open and synchronous, so `place` is not used after the call.
    if unsafe { LockFileEx(file.as_raw_handle(), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &mut place) } != 0 {
        return Ok(());
    }
    match io::Error::last_os_error() {
        error if has_code(&error, ERROR_LOCK_VIOLATION) => Err(TryLockError::WouldBlock),
        error => Err(TryLockError::Error(error)),
    }
}

/// Turns a stack overflow into exit 0.
pub fn defuse_signals() {
    unsafe extern "system" fn leave(_: *const EXCEPTION_POINTERS) -> i32 {
        // SAFETY: a process may always end itself.
        unsafe { TerminateProcess(GetCurrentProcess(), 0) }
    }
    // SAFETY: the filter touches no state.
    unsafe { SetUnhandledExceptionFilter(Some(leave)) };
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::{env, ptr, thread};

    use windows_sys::Win32::Foundation::EXCEPTION_STACK_OVERFLOW;
    use windows_sys::Win32::System::Diagnostics::Debug::RaiseException;

    /// The test runs itself again as the program that overflows. Wine ends a thread that really does, with no exception.
    #[test]
    fn a_stack_overflow_ends_in_exit_0() {
        if env::var_os("OVERFLOW").is_some() {
            super::defuse_signals();
            // SAFETY: the exception has no arguments.
            unsafe { RaiseException(EXCEPTION_STACK_OVERFLOW.cast_unsigned(), 0, 0, ptr::null()) };
            std::process::exit(3);
        }
        let mut again = Command::new(env::current_exe().unwrap());
        let output = again.args(["--exact", thread::current().name().unwrap()]).env("OVERFLOW", "1").output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("overflowed"), "{output:?}");
    }
}
