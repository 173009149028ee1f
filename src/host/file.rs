//! Reading and replacing users' files.

use std::fs::{self, Metadata};
use std::hash::BuildHasher;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::quality::FixedState;

use super::os;
use crate::model::file::{Content, Found, MAX_FILE, Stamp, State};
use crate::model::hash::Hash;

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Reads and hashes whatever is at the path now.
pub fn look(path: &Path) -> Found {
    match read_with_metadata(path, MAX_FILE) {
        Ok((bytes, metadata)) => {
            let (mode, links) = (os::mode(&metadata), os::links(&metadata));
            let state =
                State { hash: Hash::of(&bytes), size: bytes.len() as u64, mode, links, stamp: stamp(&metadata) };
            Found::File(Content { bytes, state })
        }
        Err(error) if is_absent(&error) => Found::Missing,
        Err(error) => Found::Unreadable(match error.kind() {
            ErrorKind::InvalidInput => "not a regular file",
            ErrorKind::FileTooLarge => "larger than 64 MB",
            ErrorKind::PermissionDenied => "no permission to read it",
            _ => "cannot be read",
        }),
    }
}

/// A regular file's bytes, unless there are more than `limit`.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    Ok(read_with_metadata(path, limit)?.0)
}

fn read_with_metadata(path: &Path, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    // Merely opening a device or a FIFO can have effects.
    let metadata = fs::metadata(path)?;
    let too_large =
        || io::Error::new(ErrorKind::FileTooLarge, format!("larger than {}", crate::model::file::size(limit)));
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"));
    } else if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    os::options().read(true).open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok((bytes, metadata)) }
}

pub fn stamp_digest(metadata: &Metadata) -> u64 {
    digest(os::version(metadata))
}

/// `stamp_digest` for many paths, most of them under one folder: the kernel then walks that part only once.
pub fn stamp_digests(folder: &Path) -> impl Fn(&str) -> Option<u64> + use<> {
    let prefix = folder.join("").to_string_lossy().into_owned();
    let base = os::options().read(true).open(&prefix).ok();
    move |path| match (&base, path.strip_prefix(&prefix)) {
        (Some(base), Some(inside)) => os::version_at(base, Path::new(inside)).map(digest),
        _ => fs::metadata(path).ok().as_ref().map(stamp_digest),
    }
}

fn digest(version: os::Version) -> u64 {
    FixedState::default().hash_one(version)
}

fn stamp(metadata: &Metadata) -> Stamp {
    let settled = os::identity(metadata).is_some_and(|(_, changed)| {
        // A whole number of seconds suggests a file system with a coarse clock.
        let coarse = changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
        changed.elapsed().is_ok_and(|age| age > Duration::from_millis(if coarse { 2000 } else { 10 }))
    });
    Stamp { digest: stamp_digest(metadata), settled }
}

/// When the file was last written, moved or otherwise changed.
pub fn changed_at(metadata: &Metadata) -> SystemTime {
    os::identity(metadata).map(|(_, changed)| changed).or(metadata.modified().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The path with every symlink resolved, also when its end does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.with_file_name("").join(target);
    }
    let resolved =
        |known: &Path| Some(fs::canonicalize(known).ok()?.iter().chain(path.strip_prefix(known).ok()?).collect());
    path.ancestors().find_map(resolved).unwrap_or(path.clone())
}

/// The real path if it is another, and else nothing.
pub fn behind_links(path: &str) -> String {
    let real = real_path(Path::new(path));
    if real == Path::new(path) { String::new() } else { real.to_string_lossy().into_owned() }
}

/// Replaces a file in one step, through a symlink if it is one. Without `mode`, it keeps the one it has.
pub fn replace(path: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
    let path = real_path(path);
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut temp = tempfile::Builder::new().prefix(".hookguard-").tempfile_in(folder)?;
    temp.write_all(bytes)?;
    let existing = fs::metadata(&path).ok();
    if let Some(existing) = &existing {
        os::copy_owner(existing, temp.as_file());
    }
    if let Some(mode) = mode.or(existing.as_ref().map(os::mode)) {
        os::set_mode(temp.as_file(), mode)?;
    }
    temp.as_file().sync_all()?;
    temp.persist(&path)?;
    Ok(())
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
