//! Hints from a command's text: whether it only reads, what it names, and what it means to do. Nothing is run.
//!
//! `syntax` parses the text and `walk` follows it. `programs` says what each call means, and `ledger` adds that up.

mod arg;
mod budget;
mod disk;
mod expand;
mod ledger;
mod location;
mod pattern;
mod programs;
mod redirect;
mod scope;
mod site;
mod stream;
mod syntax;
mod walk;

use std::path::Path;

pub use crate::model::hints::Dialect;
use crate::model::hints::Hints;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
    /// A symlink in a listing, a device, a FIFO.
    Other,
}

/// What the command's surroundings look like now.
pub trait World {
    fn variable(&self, name: &str) -> Option<String>;
    /// Follows symlinks.
    fn entry(&self, path: &Path) -> Option<Entry>;
    /// At most `most` entries, in no order. Does not follow symlinks.
    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)>;
}

/// `cwd` is the absolute path of the folder in which the command starts.
pub fn hints(command: &str, dialect: Dialect, cwd: &Path, world: &dyn World) -> Hints {
    walk::follow(command, dialect, cwd, world)
}
