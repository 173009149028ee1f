//! Finding files of JSON lines, and reading them a block at a time.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use memchr::{memchr, memrchr};
use walkdir::WalkDir;

/// Small enough to stay in a core's cache while it is searched several times.
const BLOCK: usize = 128 << 10;
const MAX_LINE: usize = 64 << 20;

pub struct Source {
    pub path: PathBuf,
    pub size: u64,
}

/// The file itself, or every `.jsonl` file under a folder. An error stands for a part that could not be listed.
pub fn find(root: &Path) -> io::Result<impl Iterator<Item = Result<Source, (PathBuf, io::Error)>>> {
    fs::metadata(root)?;
    // A pipe has no real path.
    let root = fs::canonicalize(root).unwrap_or_else(|_| root.to_owned());
    Ok(WalkDir::new(root).into_iter().filter_map(|entry| match entry {
        Ok(entry) => {
            let is_named = entry.depth() == 0 && !entry.file_type().is_dir();
            let has_ending = entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"));
            match (is_named || has_ending).then(|| fs::metadata(entry.path()))? {
                Ok(found) => {
                    (is_named || found.is_file()).then(|| Ok(Source { path: entry.into_path(), size: found.len() }))
                }
                Err(error) => Some(Err((entry.into_path(), error))),
            }
        }
        Err(error) => Some(Err((error.path()?.to_owned(), error.into_io_error()?))),
    }))
}

/// Visits a file in blocks of whole lines, through a buffer that can serve again.
/// Returns the number of lines that were too long to hold, and were passed over.
pub fn blocks(path: &Path, buffer: &mut Vec<u8>, mut visit: impl FnMut(&[u8])) -> io::Result<u64> {
    let mut file = File::open(path)?;
    let (mut held, mut too_long, mut is_passing) = (0, 0, false);
    loop {
        if buffer.len() < held + BLOCK {
            buffer.resize(held + BLOCK, 0);
        }
        let end = match file.read(&mut buffer[held..held + BLOCK]) {
            Ok(0) => break,
            Ok(count) => held + count,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        held = match memrchr(b'\n', &buffer[held..end]).map(|at| held + at + 1) {
            Some(cut) => {
                let start = if is_passing { memchr(b'\n', buffer).unwrap_or(0) } else { 0 };
                visit(&buffer[start..cut]);
                buffer.copy_within(cut..end, 0);
                is_passing = false;
                end - cut
            }
            None if is_passing || end > MAX_LINE => {
                too_long += u64::from(!is_passing);
                is_passing = true;
                0
            }
            None => end,
        };
    }
    visit(&buffer[..held]);
    Ok(too_long)
}
