//! Giving a writer that is in mid-write the time to finish.

use std::time::{Duration, Instant};

use crate::host::{file, os};
use crate::model::file::FileState;
use crate::model::path::FilePath;

pub const FOR_A_WRITER: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(10);
/// Of many files that went at once, a few stand for the rest.
const MOST_POLLED: usize = 16;

/// Whether one of the files leaves the state in which it was judged before the deadline.
pub fn until_one_changes(files: &[(FilePath, Option<FileState>)], deadline: Instant) -> bool {
    while !files.is_empty() && Instant::now() < deadline {
        std::thread::sleep(POLL);
        if files.iter().take(MOST_POLLED).any(|(path, state)| has_changed(path, *state)) {
            return true;
        }
    }
    false
}

fn has_changed(path: &FilePath, state: Option<FileState>) -> bool {
    let path = path.to_path();
    match (os::stat(&path), state) {
        (Ok(stat), Some(state)) if state.stamp.proves(stat.stamp()) => false,
        (Ok(stat), Some(state)) => state.stamp.differs_from(stat.stamp()) || file::look(&path).hash() != state.hash(),
        (found, state) => found.is_ok() != state.is_some(),
    }
}
