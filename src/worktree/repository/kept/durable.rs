//! Kept repositories and power cuts. A link is as safe as git's own file, but a copy is not until it has been synced.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::objects::{KeptFile, KeptObjects};
use super::shelf::Shelf;
use crate::host::os;
use crate::model::path::FilePath;
use crate::store::{self, entries};

/// Makes the copies of the work tree's repository safe from a power cut.
pub fn sync_copies(state: &Path, root: &FilePath) -> io::Result<()> {
    Shelf::of(state, root).sync_copies()
}

/// Whether all that is kept of the work tree's repository is known to have outlasted any power cut.
pub fn is_intact(state: &Path, root: &FilePath) -> bool {
    let shelf = Shelf::of(state, root);
    !shelf.marker().exists() && shelf.latest().is_some()
}

impl Shelf {
    /// It is there while some copies are not synced, and is as old as the first of them.
    fn marker(&self) -> PathBuf {
        self.folder.join("unsynced")
    }

    /// To be called before a copy is made.
    pub(super) fn note_unsynced(&self) -> io::Result<()> {
        match store::create(&self.marker(), os::options().write(true).create_new(true)) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        }
    }

    pub(super) fn sync_copies(&self) -> io::Result<()> {
        if !self.marker().exists() {
            return Ok(());
        }
        // Without a snapshot the marker stays, so that the next turn checks the copies.
        let objects = KeptObjects::of(&self.state, &self.latest().ok_or(ErrorKind::NotFound)?);
        let mut copies = self.unsynced(&objects);
        copies.extend(entries(&self.links()).map(|entry| entry.path()));
        store::sync_files(&copies);
        store::remove(&self.marker())
    }

    /// Drops the copies of objects that a power cut has harmed, so that they are made again.
    pub fn drop_harmed(&self, objects: &KeptObjects) {
        let harmed = self.unsynced(objects).into_iter().filter(|copy| !objects.is_sound(copy));
        harmed.for_each(|copy| drop(os::remove_file(copy)));
    }

    fn unsynced(&self, objects: &KeptObjects) -> Vec<PathBuf> {
        let Ok(marker) = os::stat(&self.marker()) else { return Vec::new() };
        let is_new_copy = |path: &PathBuf| os::stat(path).is_ok_and(|it| it.links == 1 && it.changed >= marker.changed);
        objects.all().iter().flat_map(KeptFile::with_companions).map(|file| file.kept).filter(is_new_copy).collect()
    }
}
