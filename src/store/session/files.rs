//! The files that a session has changed or seen.
//!
//! `files/` has one entry for each changed file. `watch` lists them all with their stamps, so that a recheck needs one
//! read and a `stat` for each, and an edit only appends.

use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use foldhash::{HashSet, HashSetExt};
use serde::{Deserialize, Serialize};

use super::{Session, key};
use crate::host::{file, os};
use crate::model::file::{MAX_FILE, State};
use crate::model::hash::Hash;
use crate::store::{create, lock};

const MOST_CHANGES: usize = 32;
/// Stands for a stamp that proves nothing. No file's stamp will equal it.
const UNSETTLED: u64 = 0;
/// Stands for a file that has no work left to lose.
const RETIRED: u64 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tracked {
    /// The file when last seen; `None` if it was gone.
    pub state: Option<State>,
    /// Where its path led, if through a symlink.
    pub real: String,
    /// The agent's changes that it still held, oldest first.
    pub changes: Vec<Landed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landed {
    pub id: String,
    pub tool: String,
    pub agent: String,
    pub before: Option<Hash>,
}

/// Entries of a NUL, a stamp in 16 hex digits and a path. The last one for a path counts.
pub struct Watch(Vec<u8>);

impl Watch {
    fn entries(&self) -> impl Iterator<Item = (u64, &str)> {
        let mut end = self.0.len();
        let mut known = HashSet::with_capacity(end / 64);
        memchr::memrchr_iter(0, &self.0).filter_map(move |start| {
            let (stamp, path) =
                str::from_utf8(&self.0[start + 1..std::mem::replace(&mut end, start)]).ok()?.split_at_checked(16)?;
            Some((u64::from_str_radix(stamp, 16).ok()?, path)).filter(|_| known.insert(path))
        })
    }

    /// Every file that the session has changed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(_, path)| path)
    }

    /// The files that hold work, with the stamps that prove them unchanged.
    pub fn stamps(&self) -> impl Iterator<Item = (u64, &str)> {
        self.entries().filter(|(stamp, _)| *stamp != RETIRED)
    }
}

fn entry(stamp: u64, path: &str) -> String {
    format!("\0{stamp:016x}{path}")
}

impl Session {
    fn tracked_path(&self, path: &str) -> PathBuf {
        self.folder.join("files").join(key(&[path]))
    }

    pub fn tracked(&self, path: &str) -> Option<Tracked> {
        // An entry is overwritten in place, so the end of a longer one may follow it.
        let bytes = file::read(&self.tracked_path(path), MAX_FILE).ok()?;
        serde_json::Deserializer::from_slice(&bytes).into_iter().next()?.ok()
    }

    pub fn track(&self, path: &str, mut tracked: Tracked) {
        tracked.changes.drain(..tracked.changes.len().saturating_sub(MOST_CHANGES));
        let write = |mut file: std::fs::File| file.write_all(&serde_json::to_vec(&tracked)?);
        if create(&self.tracked_path(path), os::options().write(true)).and_then(write).is_err() {
            // An outdated entry would make the agent's own change look like someone else's.
            let _ = std::fs::remove_file(self.tracked_path(path));
        }
        self.restamp(&[(path, tracked.state.filter(|_| !tracked.changes.is_empty()))]);
    }

    /// A file with no state is no longer rechecked.
    pub fn restamp(&self, files: &[(&str, Option<State>)]) {
        let stamp = |state: Option<State>| {
            state.map_or(RETIRED, |state| if state.stamp.settled { state.stamp.digest } else { UNSETTLED })
        };
        let entries: String = files.iter().map(|(path, state)| entry(stamp(*state), path)).collect();
        if let Some(Ok(mut watch)) =
            (!files.is_empty()).then(|| create(&self.folder.join("watch"), os::options().append(true)))
        {
            lock(&watch);
            let _ = watch.write_all(entries.as_bytes());
        }
    }

    pub fn watch(&self) -> Watch {
        let mut watch = Watch(Vec::new());
        let Ok(mut file) = os::options().read(true).write(true).open(self.folder.join("watch")) else { return watch };
        lock(&file);
        let _ = file.read_to_end(&mut watch.0);
        // A mark at the start says how long the list was when it last had no superseded entries.
        let compact: usize = watch.0.get(..12).and_then(|mark| str::from_utf8(mark).ok()?.parse().ok()).unwrap_or(0);
        if watch.0.len() > compact + compact / 4 + 4096 {
            let entries: String = watch.entries().map(|(stamp, path)| entry(stamp, path)).collect();
            let text = format!("{:012}{entries}", entries.len());
            let _ = file
                .rewind()
                .and_then(|()| file.write_all(text.as_bytes()))
                .and_then(|()| file.set_len(text.len() as u64));
        }
        watch
    }

    fn seen_path(&self, agent: &str, path: &str) -> PathBuf {
        self.folder.join("seen").join(key(&[agent, path]))
    }

    pub fn seen(&self, agent: &str, path: &str) -> Vec<u32> {
        let bytes = file::read(&self.seen_path(agent, path), MAX_FILE).unwrap_or_default();
        bytes.as_chunks().0.iter().map(|mark| u32::from_le_bytes(*mark)).collect()
    }

    pub fn see(&self, agent: &str, path: &str, marks: impl IntoIterator<Item = u32>) {
        let bytes: Vec<u8> = marks.into_iter().flat_map(u32::to_le_bytes).collect();
        if !bytes.is_empty() {
            let _ = create(&self.seen_path(agent, path), os::options().append(true))
                .and_then(|mut seen| seen.write_all(&bytes));
        }
    }
}
