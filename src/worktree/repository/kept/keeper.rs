//! Keeping one of git's files by a hard link, or by a copy where there can be none.

use std::cell::{Cell, OnceCell};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::room::let_go_bytes;
use super::shelf::Shelf;
use crate::host::{file, os};
use crate::model::coverage::Uncopied;
use crate::model::file::NoCopy;
use crate::model::path::FilePath;
use crate::worktree::privacy;
use crate::worktree::watcher::Watcher;

pub struct Keeper<'a> {
    watcher: &'a Watcher<'a>,
    shelf: &'a Shelf,
    /// False if copies are off, or the tree is private.
    pub may_keep: bool,
    /// What may still be copied.
    room: OnceCell<Cell<u64>>,
    shortfall: Cell<Option<Uncopied>>,
}

impl<'a> Keeper<'a> {
    pub fn new(watcher: &'a Watcher<'a>, shelf: &'a Shelf, root: &FilePath) -> Self {
        let refusal = if watcher.copies.advance_budget() == 0 {
            Some(NoCopy::Off)
        } else {
            (!privacy::may_copy_tree(root, watcher.project)).then_some(NoCopy::Private)
        };
        let shortfall = Cell::new(refusal.map(Uncopied::none));
        Self { watcher, shelf, may_keep: refusal.is_none(), room: OnceCell::new(), shortfall }
    }

    pub fn links(&self) -> PathBuf {
        self.shelf.links()
    }

    /// A file that is kept already, or has gone meanwhile, is no failure.
    pub fn link(&self, original: &Path, kept: &Path) -> Result<(), NoCopy> {
        if self.watcher.is_out_of_time() {
            return Err(NoCopy::OutOfTime);
        }
        match link(original, kept) {
            Err(_) if !kept.exists() => self.copy(original, kept),
            _ => Ok(()),
        }
    }

    pub fn copy(&self, original: &Path, kept: &Path) -> Result<(), NoCopy> {
        let size = match original.metadata() {
            Ok(metadata) => metadata.len(),
            Err(error) if file::is_absent(&error) => return Ok(()),
            Err(_) => return Err(NoCopy::Unreadable),
        };
        let Watcher { copies, state, .. } = self.watcher;
        copies.admit(size)?;
        // Files come first, since git often has a repository's content on a remote too.
        let room = self.room.get_or_init(|| copies.share_of_repositories().saturating_sub(let_go_bytes(state)).into());
        room.set(room.get().checked_sub(size).ok_or(NoCopy::NoRoom)?);
        self.shelf.note_unsynced().and_then(|()| copy(original, kept, 0o600)).map_err(|_| NoCopy::Unwritable)
    }

    pub fn note_unkept(&self, size: u64, why: NoCopy) {
        let mut shortfall = self.shortfall.get().unwrap_or(Uncopied::none(why));
        shortfall.add(1, size);
        self.shortfall.set(Some(shortfall));
    }

    pub fn shortfall(&self) -> Option<Uncopied> {
        self.shortfall.get()
    }
}

/// Makes the link's folder on first use. A link that is there already counts as made.
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    let linked = fs::hard_link(original, link).or_else(|error| match link.parent() {
        Some(folder) if error.kind() == ErrorKind::NotFound => {
            os::create_private_dirs(folder)?;
            fs::hard_link(original, link)
        }
        _ => Err(error),
    });
    linked.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

/// The copy gets its name only once it is whole. Where the file system can, this clones.
pub fn copy(original: &Path, copy: &Path, mode: u32) -> io::Result<()> {
    let folder = copy.parent().ok_or(ErrorKind::InvalidInput)?;
    os::create_private_dirs(folder)?;
    let make = |temp: &Path| fs::copy(original, temp).inspect_err(|_| drop(os::remove_file(temp)));
    let temp = tempfile::Builder::new().prefix("tmp_").make_in(folder, make)?.into_temp_path();
    os::set_path_mode(&temp, mode)?;
    os::rename_over(&temp, copy)
}
