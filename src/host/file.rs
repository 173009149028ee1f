//! Reading and replacing users' files.

use std::fs::{self, Metadata};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::os::{self, Stat};
use crate::model::file::{Content, FileType, MAX_FILE, NoCopy, OnDisk, Unreadable};
use crate::model::hash::Hash;
use crate::model::path::FilePath;

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Reads and hashes the regular file that is at the path now.
pub fn look(path: &Path) -> OnDisk {
    let now = Timestamp::now();
    let read = os::stat(path).and_then(|stat| match stat.kind {
        Some(FileType::File) => Ok((content(path, &stat, MAX_FILE)?, stat)),
        _ => Err(ErrorKind::InvalidInput.into()),
    });
    match read {
        Ok((bytes, stat)) => OnDisk::File(Content { state: stat.state(Some(Hash::of(&bytes)), now), bytes }),
        Err(error) if is_absent(&error) => OnDisk::Missing,
        Err(error) => OnDisk::Unreadable(match error.kind() {
            ErrorKind::InvalidInput => Unreadable::NotRegular,
            ErrorKind::FileTooLarge => Unreadable::TooLarge,
            ErrorKind::PermissionDenied => Unreadable::Denied,
            _ => Unreadable::Failed,
        }),
    }
}

/// A regular file's bytes, through symlinks, unless there are more than `limit`.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Merely opening a device or a FIFO can have effects.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"));
    }
    read_regular(path, metadata.len(), limit)
}

/// The bytes of a regular file, or the target of a symlink.
pub fn content(path: &Path, stat: &Stat, limit: u64) -> io::Result<Vec<u8>> {
    match stat.kind {
        Some(FileType::Link) => Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes()),
        Some(FileType::File) if stat.is_online_only => Err(io::Error::other(NoCopy::OnlineOnly.to_string())),
        Some(FileType::File) => read_regular(path, stat.size, limit),
        _ => Err(ErrorKind::InvalidInput.into()),
    }
}

fn read_regular(path: &Path, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::new(ErrorKind::FileTooLarge, format!("larger than {}", crate::model::file::size(limit)));
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    os::options().read(true).open(path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Hashes a regular file of any size in little memory.
pub fn hash(path: &Path) -> io::Result<Hash> {
    Hash::of_stream(BufReader::with_capacity(256 << 10, os::options().read(true).open(path)?))
}

/// When the path last changed; if it is gone, when the nearest folder that is left did.
pub fn changed_at(path: &Path) -> Timestamp {
    path.ancestors().find_map(|known| os::stat(known).ok()).map(|stat| stat.changed_at()).unwrap_or_default()
}

/// The path with every symlink resolved and each name as the disk spells it, also when its end does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.with_file_name("").join(target);
    }
    let resolve_through = |existing: &Path| {
        let start = fs::canonicalize(existing).ok()?;
        let rest = path.strip_prefix(existing).ok()?;
        Some(start.iter().chain(rest).collect())
    };
    let real = path.ancestors().find_map(resolve_through).unwrap_or(path);
    if cfg!(windows) { FilePath::of(&real).to_path().into_owned() } else { real }
}

/// Replaces a file in one step, through a symlink if it is one. Without `mode`, it keeps the one it has.
pub fn replace(path: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
    let path = real_path(path);
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // On Windows, the library's own files are marked as temporary, and a rename would leave that.
    let create = |temp: &Path| os::options().write(true).create_new(true).open(temp);
    let mut temp = tempfile::Builder::new().prefix(".hookguard-").make_in(folder, create)?;
    temp.write_all(bytes)?;
    if let Ok(existing) = fs::metadata(&path) {
        os::copy_owner(&existing, temp.as_file());
    }
    if let Some(mode) = mode.or_else(|| Some(os::stat(&path).ok()?.mode)) {
        os::set_mode(temp.as_file(), mode)?;
    }
    os::sync(temp.as_file())?;
    os::rename_over(temp.path(), &path)
}

/// At most `length` bytes of a regular file as text, from its start or up to its end.
pub fn read_part(path: &Path, length: u64, from_end: bool) -> io::Result<String> {
    let size = fs::metadata(path).ok().filter(Metadata::is_file).ok_or(ErrorKind::InvalidInput)?.len();
    let mut file = os::options().read(true).open(path)?;
    file.seek(SeekFrom::Start(if from_end { size.saturating_sub(length) } else { 0 }))?;
    let mut bytes = Vec::with_capacity(size.min(length) as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
