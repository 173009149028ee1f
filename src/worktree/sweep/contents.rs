//! What is in a folder, and whether that makes it one to watch.

use std::io;
use std::path::Path;

use serde_bytes::ByteBuf;

use super::context::Context;
use crate::model::file_types::is_repository;
use crate::worktree::index::{Listing, Role};
use crate::worktree::rebuildable::is_rebuildable;

/// The names in a folder, sorted.
#[derive(Default)]
pub struct Contents {
    pub files: Vec<ByteBuf>,
    pub folders: Vec<ByteBuf>,
    has_git: bool,
}

impl Contents {
    pub fn read(location: &Path) -> io::Result<Self> {
        let mut contents = Self::default();
        for entry in location.read_dir()? {
            let entry = entry?;
            let name = ByteBuf::from(entry.file_name().into_encoded_bytes());
            if is_repository(&name) {
                contents.has_git |= name == b".git";
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                contents.folders.push(name);
            } else {
                contents.files.push(name);
            }
        }
        contents.files.sort_unstable();
        contents.folders.sort_unstable();
        Ok(contents)
    }

    /// For a folder whose stamp shows that no name has come or gone.
    pub fn as_indexed(listing: &Listing) -> Self {
        let files = listing.files.iter().map(|(name, _)| name.clone()).collect();
        Self { files, folders: listing.folders.clone(), has_git: false }
    }

    fn has(&self, name: &str) -> bool {
        let is_among =
            |names: &[ByteBuf]| names.binary_search_by(|other| other.as_slice().cmp(name.as_bytes())).is_ok();
        is_among(&self.files) || is_among(&self.folders)
    }

    /// The role of the folder at `location`, whose path in the tree is `inside`.
    pub fn role(&self, context: &Context<'_>, inside: &[u8], location: &Path, was_watched: bool) -> Role {
        let has = |name: &str| self.has(name);
        // A new line in `.gitignore` does not show that somebody's `out` or `build` folder has become a tool's.
        let may_hold_work = was_watched && !is_rebuildable(location, has, None);
        if inside.is_empty() {
            Role::Watched
        } else if context.watcher.leaves_out(location) {
            Role::LeftOut
        } else if self.has_git {
            Role::Nested
        } else if !may_hold_work && is_rebuildable(location, has, context.git.map(|git| (git, inside))) {
            Role::LeftOut
        } else {
            Role::Watched
        }
    }
}
