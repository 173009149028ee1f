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

use std::path::{Path, PathBuf};

use self::disk::Disk;
pub use crate::model::hints::Dialect;
use crate::model::hints::{Hazards, Hints, Intent, Named};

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
    /// The text of a regular file of at most `most` bytes.
    fn text(&self, _file: &Path, _most: u64) -> Option<String> {
        None
    }
    /// Where a symlink leads in the end.
    fn link_target(&self, _link: &Path) -> Option<PathBuf> {
        None
    }
    /// Whether all changes in the folder are seen and kept anyway, so that searching it would be wasted.
    fn is_watched(&self, _folder: &Path) -> bool {
        false
    }
}

/// `cwd` is the absolute path of the folder in which the command starts.
pub fn hints(command: &str, dialect: Dialect, cwd: &Path, world: &dyn World) -> Hints {
    let mut hints = walk::follow(command, cwd, &Disk::new(world, dialect)).into_hints();
    hints.shown.retain(|path| world.entry(path) == Some(Entry::File));
    for heredoc in &mut hints.heredocs {
        heredoc.is_final &= !hints.outlives;
    }
    hints
}

/// Follows the command once more, warily. That may read scripts and search folders.
pub fn hazards(command: &str, dialect: Dialect, cwd: &Path, world: &dyn World) -> Hazards {
    let mut disk = Disk::new(world, dialect);
    disk.is_wary = true;
    let ledger = walk::follow(command, cwd, &disk);
    let mut named = ledger.hints.named;
    if ledger.harms_unnamed {
        named
            .extend(ledger.candidates.iter().filter_map(|file| Some(Named::new(file.path()?.into(), Intent::Mention))));
    }
    for file in named.iter_mut().filter(|file| file.intent != Intent::Shred && ledger.removed.contains(&file.path)) {
        file.intent = Intent::Remove;
    }
    let destroyed: foldhash::HashSet<&PathBuf> = named
        .iter()
        .filter(|file| file.intent.removes() || file.intent == Intent::Empty)
        .map(|file| &file.path)
        .collect();
    let is_mostly_destroyed =
        |files: &[PathBuf]| 2 * files.iter().filter(|file| destroyed.contains(file)).count() > files.len();
    let cleared = disk
        .bulks
        .take()
        .into_iter()
        .filter(|(_, files)| is_mostly_destroyed(files))
        .map(|(folder, _)| folder)
        .collect();
    Hazards { named, cleared, forces_push: ledger.forces_push }
}
