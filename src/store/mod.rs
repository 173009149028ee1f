//! What hookguard keeps: the log, copies of files, each session's state, and the user's config.

pub mod config;
pub mod copies;
pub mod history;
pub mod installs;
pub mod log;
pub mod session;
pub mod state;

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::host::os;

pub const LOCK_WAIT: Duration = Duration::from_millis(80);

/// Opens a file of the state directory, making its folders on first use.
fn create(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match options.create(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            os::create_private_dirs(path.parent().ok_or(error)?)?;
            options.open(path)
        }
        opened => opened,
    }
}

/// Locks the file until it is closed. A holder that is stuck must not stall the agent, so this gives up after a moment.
fn lock(file: &File) {
    let start = Instant::now();
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < LOCK_WAIT {
        std::thread::sleep(Duration::from_micros(200));
    }
}
