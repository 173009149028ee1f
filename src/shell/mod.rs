//! A command's possible targets and intent, found without running anything.

mod disk;
mod expand;
mod flow;
mod ledger;
mod options;
mod paths;
mod pattern;
mod programs;
mod redirect;
mod script;
mod state;
mod syntax;
mod walk;

use std::path::Path;

use self::disk::Disk;
use self::ledger::Ledger;
use self::state::Shell;
use crate::model::plan::Plan;

const MAX_LENGTH: usize = 1 << 20;
const MAX_TOKENS: usize = 50_000;
const MAX_DEPTH: usize = 24;
const MAX_TARGETS: usize = 2_000;
/// Folder entries that may be listed to find targets, and to find files that are only shown.
const MAX_ENTRIES: usize = 40_000;
const MAX_ENTRIES_TO_SHOW: usize = 500;
/// In units of about one byte copied.
const MAX_WORK: usize = 24 << 20;

const TOO_LONG: &str = "the command is too long";
const TOO_DEEP: &str = "the command is nested too deeply";
const TOO_MANY_FILES: &str = "the command reaches too many files";
const TOO_MUCH_WORK: &str = "the command has too many steps";
const BAD_SYNTAX: &str = "the command could not be parsed";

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

pub fn plan(command: &str, cwd: &Path, world: &dyn World) -> Plan {
    let script = syntax::parse(command);
    let follow = |entries| -> Ledger { Shell::new(Disk::new(world, cwd, entries), cwd).follow(&script) };
    // Most globs and searches feed a program that only reads, so the first pass lists no folder.
    let first = follow(0);
    let ledger = match (first.lacks_targets, first.lacks_shown) {
        (true, _) => follow(MAX_ENTRIES),
        (_, true) => follow(MAX_ENTRIES_TO_SHOW),
        _ => first,
    };
    let mut plan = ledger.into_plan();
    plan.targets.retain(|target| world.entry(&target.path) != Some(Entry::Folder));
    plan
}
