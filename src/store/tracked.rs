//! What is remembered of changed files, for all sessions, in 256 journals: an edit reads and extends only one.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::journal::Journal;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;

pub fn key(path: &FilePath) -> u64 {
    Hash::of(path.as_bytes()).short()
}

fn journal(state: &Path, key: u64) -> PathBuf {
    state.join(format!("tracked/{:02x}", key as u8))
}

/// Those of the files that are remembered.
pub fn load<'a>(state: &Path, paths: impl IntoIterator<Item = &'a FilePath>) -> HashMap<FilePath, Tracked> {
    let mut wanted: BTreeMap<PathBuf, HashMap<u64, &FilePath>> = BTreeMap::new();
    for path in paths {
        let key = key(path);
        wanted.entry(journal(state, key)).or_default().insert(key, path);
    }
    let mut found = HashMap::default();
    for (journal, paths) in wanted {
        let journal = Journal::read(&journal, u64::MAX);
        let lines = journal.lines().filter_map(|line| Some((*paths.get(&line.key)?, line))).take(paths.len());
        found.extend(lines.filter_map(|(path, line)| Some((path.clone(), line.value()?))));
    }
    found
}

pub fn save(state: &Path, files: &HashMap<FilePath, Tracked>, forgotten: &[FilePath]) -> io::Result<()> {
    let mut grouped: BTreeMap<PathBuf, Vec<(u64, Option<&Tracked>)>> = BTreeMap::new();
    let remembered = files.iter().map(|(path, tracked)| (path, Some(tracked)));
    for (path, tracked) in forgotten.iter().map(|path| (path, None)).chain(remembered) {
        let key = key(path);
        grouped.entry(journal(state, key)).or_default().push((key, tracked));
    }
    grouped.into_iter().try_for_each(|(journal, values)| Journal::append(&journal, values))
}
