//! What Windows says of a file, and of all the files in a folder at once.
//!
//! The standard library gives neither the time of the last change, nor a file's id, nor its number of links.

use std::ffi::OsString;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::mem::offset_of;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use gix::bstr::ByteSlice;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_READONLY,
    FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_ATTRIBUTE_REPARSE_POINT, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_ID_BOTH_DIR_INFO, FILE_INFO_BY_HANDLE_CLASS, FILE_LIST_DIRECTORY,
    FILE_READ_ATTRIBUTES, FileBasicInfo, FileIdBothDirectoryInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};

use crate::host::os::figures::{FileTime, Stat};
use crate::model::file::{FileType, Stamp};

pub fn stat(path: &Path) -> io::Result<Stat> {
    // No other program can refuse this kind of access.
    match open(path, FILE_READ_ATTRIBUTES) {
        // Such a name, as with `*` or `?` in it, is no file's.
        Err(error) if error.kind() == ErrorKind::InvalidFilename => Err(ErrorKind::NotFound.into()),
        opened => stat_of(&opened?),
    }
}

fn open(path: &Path, access: u32) -> io::Result<File> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    File::options().access_mode(access).custom_flags(flags).open(path)
}

fn stat_of(file: &File) -> io::Result<Stat> {
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open.
    if unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) } == 0 {
        return Err(io::Error::last_os_error());
    }
    let mut times = FILE_BASIC_INFO::default();
    // SAFETY: that is the type for this class.
    unsafe { query(file, FileBasicInfo, &mut times) }?;

    let has = |attribute: u32| found.dwFileAttributes & attribute != 0;
    // A file in a cloud folder is a reparse point too.
    let (kind, mode) = if has(FILE_ATTRIBUTE_REPARSE_POINT) && file.metadata()?.is_symlink() {
        (FileType::Link, 0o777)
    } else if has(FILE_ATTRIBUTE_DIRECTORY) {
        (FileType::Folder, 0o755)
    } else {
        (FileType::File, if has(FILE_ATTRIBUTE_READONLY) { 0o444 } else { 0o644 })
    };
    let whole = |high: u32, low: u32| (u64::from(high) << 32) | u64::from(low);
    Ok(Stat {
        kind: Some(kind),
        mode,
        size: whole(found.nFileSizeHigh, found.nFileSizeLow),
        links: found.nNumberOfLinks.into(),
        inode: whole(found.nFileIndexHigh, found.nFileIndexLow),
        modified: file_time(times.LastWriteTime),
        changed: change_time(times.ChangeTime, times.LastWriteTime),
        is_online_only: has(FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | FILE_ATTRIBUTE_OFFLINE),
    })
}

/// # Safety
///
/// Whatever Windows gives for the class must be a valid `T`.
unsafe fn query<T: ?Sized>(file: &File, class: FILE_INFO_BY_HANDLE_CLASS, result: &mut T) -> io::Result<()> {
    let size = size_of_val(result) as u32;
    // SAFETY: the handle is open, and the size is that of the result.
    let status = unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), class, (&raw mut *result).cast(), size) };
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// From tenths of a microsecond since 1601.
fn file_time(ticks: i64) -> FileTime {
    const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
    (ticks / 10_000_000 - SECONDS_BEFORE_1970, ticks % 10_000_000 * 100)
}

/// FAT has no time of change.
fn change_time(changed: i64, modified: i64) -> FileTime {
    file_time(if changed == 0 { modified } else { changed })
}

/// A folder with its listing, which has the makings of each file's stamp. Opening every file would be far slower.
pub struct OpenFolder {
    path: PathBuf,
    stat: Stat,
    listed: HashMap<Vec<u8>, Stamp>,
}

impl OpenFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let folder = open(path, FILE_READ_ATTRIBUTES | FILE_LIST_DIRECTORY)?;
        let stat = stat_of(&folder)?;
        if !stat.is_folder() {
            return Err(ErrorKind::NotADirectory.into());
        }
        Ok(Self { path: path.to_owned(), stat, listed: list(&folder) })
    }

    /// FAT leaves a folder's times alone when names come and go, so a digest of the names stands in for its size.
    pub fn own_stat(&self) -> io::Result<Stat> {
        let digest = self.listed.keys().map(|name| FixedState::default().hash_one(name)).fold(0, u64::wrapping_add);
        Ok(Stat { size: digest, ..self.stat })
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        stat(&self.path.join(name.to_path_lossy()))
    }

    /// A listing misses a change that was made through another hard link. But it shows every file with one link, so
    /// the stamp of one with more never matches it, and that file is opened.
    pub fn has_stamp(&self, name: &[u8], stamp: Stamp) -> bool {
        let is_listed_so = self.listed.get(name).is_some_and(|listed| stamp.proves(*listed));
        is_listed_so || self.stat(name).is_ok_and(|stat| stamp.proves(stat.stamp()))
    }
}

/// As far as the volume gives it.
fn list(folder: &File) -> HashMap<Vec<u8>, Stamp> {
    let mut listed = HashMap::default();
    // Entries are aligned to eight bytes.
    let mut buffer = vec![0_u64; 8 << 10];
    // SAFETY: any bytes are valid numbers.
    while unsafe { query(folder, FileIdBothDirectoryInfo, buffer.as_mut_slice()) }.is_ok() {
        // SAFETY: likewise.
        let (_, mut rest, _) = unsafe { buffer.align_to::<u8>() };
        while let Some((entry, name)) = first_entry(rest) {
            listed.insert(name, stamp_of(&entry));
            match entry.NextEntryOffset {
                0 => break,
                next => rest = rest.get(next as usize..).unwrap_or_default(),
            }
        }
    }
    listed
}

fn first_entry(bytes: &[u8]) -> Option<(FILE_ID_BOTH_DIR_INFO, Vec<u8>)> {
    let head = bytes.get(..size_of::<FILE_ID_BOTH_DIR_INFO>())?;
    // SAFETY: the bytes are as many as the type has, and it holds only numbers.
    let entry = unsafe { head.as_ptr().cast::<FILE_ID_BOTH_DIR_INFO>().read_unaligned() };
    let name = bytes[offset_of!(FILE_ID_BOTH_DIR_INFO, FileName)..].get(..entry.FileNameLength as usize)?;
    let units: Vec<u16> = name.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    Some((entry, OsString::from_wide(&units).into_encoded_bytes()))
}

fn stamp_of(entry: &FILE_ID_BOTH_DIR_INFO) -> Stamp {
    let stat = Stat {
        kind: None,
        mode: 0,
        size: entry.EndOfFile.cast_unsigned(),
        links: 1,
        inode: entry.FileId.cast_unsigned(),
        modified: file_time(entry.LastWriteTime),
        changed: change_time(entry.ChangeTime, entry.LastWriteTime),
        is_online_only: false,
    };
    stat.stamp()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_listing_has_the_stamp_of_each_file_but_for_hard_links() {
        let scratch = tempfile::tempdir().unwrap();
        // More than one buffer holds.
        let names: Vec<String> =
            (0..400).map(|number| format!("{number} 書 {}", "x".repeat(number % 90 + 1))).collect();
        for name in &names {
            fs::write(scratch.path().join(name), name).unwrap();
        }
        fs::hard_link(scratch.path().join(&names[0]), scratch.path().join("link")).unwrap();

        let folder = OpenFolder::open(scratch.path()).unwrap();
        for name in &names {
            let stamp = folder.stat(name.as_bytes()).unwrap().stamp();
            assert_eq!(folder.listed[name.as_bytes()] == stamp, *name != names[0], "{name}");
            assert!(folder.has_stamp(name.as_bytes(), stamp));
        }
    }
}
