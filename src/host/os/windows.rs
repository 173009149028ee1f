//! Windows.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::{FileTime, Room, Stat};
use crate::model::file::FileType;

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

pub fn set_path_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    std::fs::set_permissions(path, permissions)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if link.with_file_name(target).is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// A new file takes its folder's access list.
pub fn copy_owner(_: &Metadata, _: &File) {}

/// The standard library has no link count on Windows.
pub fn links(_: &Metadata) -> u64 {
    1
}

pub fn stat(path: &Path) -> io::Result<Stat> {
    let metadata = path.symlink_metadata()?;
    let kind = if metadata.is_symlink() {
        FileType::Link
    } else if metadata.is_dir() {
        FileType::Folder
    } else {
        FileType::File
    };
    let modified = file_time(metadata.last_write_time());
    let changed = modified.max(file_time(metadata.creation_time()));
    Ok(Stat { kind: Some(kind), mode: mode(&metadata), size: metadata.len(), links: 1, inode: 0, modified, changed })
}

/// From tenths of a microsecond since 1601.
fn file_time(ticks: u64) -> FileTime {
    const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
    ((ticks / 10_000_000) as i64 - SECONDS_BEFORE_1970, (ticks % 10_000_000) as i64 * 100)
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        if stat(path)?.is_folder() { Ok(Self(path.to_owned())) } else { Err(io::ErrorKind::NotADirectory.into()) }
    }

    pub fn own_stat(&self) -> io::Result<Stat> {
        stat(&self.0)
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        stat(&self.0.join(name.to_path_lossy()))
    }
}

/// Windows has none of these signals.
pub fn defuse_signals() {}
