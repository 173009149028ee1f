//! A command's possible targets and intent, found without running anything.

use std::path::Path;

use crate::model::plan::Plan;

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

pub fn plan(_command: &str, _cwd: &Path, _world: &dyn World) -> Plan {
    Plan::default()
}
