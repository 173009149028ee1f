//! What is in a folder, and whether that makes it one to watch.

use std::io;
use std::path::Path;

use serde_bytes::ByteBuf;

use super::context::Context;
use crate::host::os;
use crate::model::coverage::Unentered;
use crate::model::file_types::is_repository;
use crate::worktree::index::{Folder, Listing, Role};
use crate::worktree::rebuildable::{self, Rebuildable};

#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Watch,
    WatchWhileSmall,
    Leave(Role),
}

/// The names in a folder, sorted.
#[derive(Default)]
pub struct Contents {
    pub files: Vec<ByteBuf>,
    pub folders: Vec<ByteBuf>,
    pub has_git: bool,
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

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty() && !self.has_git
    }

    /// Git takes any folder with these in it for a repository.
    fn is_git_store(&self) -> bool {
        ["HEAD", "objects", "refs"].into_iter().all(|name| self.has(name))
    }

    /// What becomes of the folder at `location`, whose path in the tree is `inside`. `known` is what it was until now.
    pub fn treatment(
        &self,
        context: &Context<'_>,
        inside: &[u8],
        location: &Path,
        known: Option<&Folder<'_>>,
    ) -> Treatment {
        if inside.is_empty() {
            let is_bare = self.is_git_store() && context.header.git.as_ref().is_some_and(|git| git.checkout.is_bare());
            return if is_bare { Treatment::Leave(Role::Unentered(Unentered::Repository)) } else { Treatment::Watch };
        }
        if self.has_git {
            return Treatment::Leave(Role::Nested);
        }
        // One that git tracks is a test's fixture.
        if self.is_git_store() && !context.git.is_some_and(|git| git.has_folder(inside)) {
            let is_own = context.git.is_some_and(|git| git.checkout().repository.to_path() == location);
            return Treatment::Leave(if is_own { Role::Unentered(Unentered::Repository) } else { Role::Nested });
        }
        // A new line in `.gitignore` does not show that somebody's `out` or `build` folder has become a tool's.
        let was_work = known.is_some_and(|known| known.role == Role::Watched && !known.may_be_output);
        let git = context.git.map(|git| (git, inside));
        match rebuildable::judge(location, |name| self.has(name), git) {
            Rebuildable::Surely => Treatment::Leave(Role::LeftOut),
            Rebuildable::Perhaps if was_work => Treatment::Watch,
            Rebuildable::Perhaps if rebuildable::is_large(location) => {
                Treatment::Leave(Role::Unentered(Unentered::LargeOutput))
            }
            Rebuildable::Perhaps => Treatment::WatchWhileSmall,
            Rebuildable::No => Treatment::Watch,
        }
    }
}

/// The role of a folder that is not even to be opened, since another volume may be slow or dead.
pub fn role_unopened(context: &Context<'_>, inside: &[u8], location: &Path) -> Option<Role> {
    if inside.is_empty() {
        return None;
    }
    if context.watcher.leaves_out(location) {
        return Some(Role::LeftOut);
    }
    if os::volume(location)? == os::volume(context.root)? {
        return None;
    }
    // Containers often give `node_modules` a volume of its own.
    let is_rebuildable = rebuildable::is_rebuildable(location, |_| false, context.git.map(|git| (git, inside)));
    Some(if is_rebuildable { Role::LeftOut } else { Role::Unentered(Unentered::OtherVolume) })
}
