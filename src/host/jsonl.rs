//! Finding files of JSON lines.

use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;
use walkdir::WalkDir;

use super::file::real_path;

pub struct Source {
    /// With no link in it, so that a file that is reached twice can be told.
    pub path: PathBuf,
    pub size: u64,
}

pub type Unreadable = (PathBuf, io::Error);

pub fn has_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"))
}

/// The file itself, or every `.jsonl` file down to `depth` under a folder, through links too.
/// An inner error stands for a file or folder that may hold lines and could not be reached.
pub fn find(root: &Path, depth: usize) -> io::Result<Vec<Result<Source, Unreadable>>> {
    let metadata = fs::metadata(root)?;
    // A pipe has no real path.
    let root = if fs::canonicalize(root).is_ok() { real_path(root) } else { root.to_owned() };
    if !metadata.is_dir() {
        return Ok(vec![Ok(Source { path: root, size: metadata.len() })]);
    }
    let mut found = Vec::new();
    let mut folders = vec![(root, depth)];
    let mut walked = HashSet::default();
    while let Some((folder, depth)) = folders.pop() {
        if !walked.insert(folder.clone()) {
            continue;
        }
        for entry in WalkDir::new(&folder).min_depth(1).max_depth(depth) {
            match entry {
                Ok(link) if link.path_is_symlink() && link.path().is_dir() => {
                    if link.depth() < depth {
                        folders.push((real_path(link.path()), depth - link.depth()));
                    }
                }
                Ok(entry) if has_ending(entry.path()) => found.extend(source(entry)),
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(&folder).to_owned();
                    found.extend(error.into_io_error().map(|cause| Err((path, cause))));
                }
            }
        }
    }
    Ok(found)
}

fn source(entry: walkdir::DirEntry) -> Option<Result<Source, Unreadable>> {
    match fs::metadata(entry.path()) {
        Ok(metadata) => metadata.is_file().then(|| {
            let path = if entry.path_is_symlink() { real_path(entry.path()) } else { entry.into_path() };
            Ok(Source { path, size: metadata.len() })
        }),
        Err(error) => Some(Err((entry.into_path(), error))),
    }
}
