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

/// Drops the copies of objects that a power cut has harmed. Returns whether all that was kept is still there.
pub fn check_unsynced(state: &Path, root: &FilePath) -> bool {
    let shelf = Shelf::of(state, root);
    let Some(objects) = shelf.objects() else { return false };
    let mut harmed = shelf.unsynced_objects();
    harmed.retain(|copy| !objects.is_sound(copy));
    harmed.iter().for_each(|copy| drop(os::remove_file(copy)));
    harmed.is_empty()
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
        if self.marker().exists() {
            let links = entries(&self.links()).map(|entry| entry.path());
            store::sync_files(&self.unsynced_objects().into_iter().chain(links).collect::<Vec<_>>());
        }
        store::remove(&self.marker())
    }

    fn objects(&self) -> Option<KeptObjects> {
        Some(KeptObjects::of(&self.state, &self.latest()?))
    }

    fn unsynced_objects(&self) -> Vec<PathBuf> {
        let Ok(marker) = os::stat(&self.marker()) else { return Vec::new() };
        let is_new_copy = |path: &PathBuf| os::stat(path).is_ok_and(|it| it.links == 1 && it.changed >= marker.changed);
        let files = self.objects().map(|objects| objects.all()).unwrap_or_default();
        files.iter().flat_map(KeptFile::with_companions).map(|file| file.kept).filter(is_new_copy).collect()
    }
}
