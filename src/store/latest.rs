//! The latest version of each changed file, for all sessions, in 64 journals: an edit reads and extends only one.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::journal::Journal;
use crate::host::parallel;
use crate::model::hash::Hash;
use crate::model::latest::Latest;
use crate::model::path::FilePath;

pub fn key(path: &FilePath) -> u64 {
    Hash::of(path.as_bytes()).short()
}

/// With fewer, an edit has more to read. With more, most of their blocks on the disk stay empty.
const JOURNALS: u8 = 64;
/// That of decoding or encoding a file's entry, in `stat`s.
const EFFORT: usize = 3;

fn journal(state: &Path, number: u8) -> PathBuf {
    state.join(format!("latest/{number:02x}"))
}

/// Each journal's number, with its share of the files by their keys.
fn by_journal<'a, T>(files: impl Iterator<Item = (&'a FilePath, T)>) -> Vec<(u8, HashMap<u64, T>)> {
    let mut journals: BTreeMap<u8, HashMap<u64, T>> = BTreeMap::new();
    for (path, value) in files {
        let key = key(path);
        journals.entry(key as u8 % JOURNALS).or_default().insert(key, value);
    }
    journals.into_iter().collect()
}

fn effort<T>(journals: &[(u8, HashMap<u64, T>)]) -> usize {
    journals.iter().map(|(_, files)| files.len() * EFFORT).sum()
}

/// Those of the files that have an entry.
pub fn load<'a>(state: &Path, paths: impl IntoIterator<Item = &'a FilePath>) -> HashMap<FilePath, Latest> {
    let journals = by_journal(paths.into_iter().map(|path| (path, path)));
    let found = parallel::map(&journals, effort(&journals), |(number, paths)| {
        let journal = Journal::read(&journal(state, *number), u64::MAX);
        let lines = journal.lines().filter_map(|line| Some((*paths.get(&line.key)?, line))).take(paths.len());
        lines.filter_map(|(path, line)| Some((path.clone(), line.value()?))).collect::<Vec<_>>()
    });
    found.into_iter().flatten().collect()
}

pub fn save(state: &Path, files: &HashMap<FilePath, Latest>) -> io::Result<()> {
    let journals = by_journal(files.iter());
    let results = parallel::map(&journals, effort(&journals), |(number, files)| {
        Journal::append(&journal(state, *number), files.iter().map(|(key, latest)| (*key, latest)))
    });
    results.into_iter().collect()
}

/// Drops the superseded lines of the short journals. What fails is tried again next time.
pub fn compact(state: &Path) {
    for number in 0..JOURNALS {
        let _ = Journal::compact_if_short(&journal(state, number));
    }
}
