//! Reading a git repository. It is opened only when first asked about, writes nothing, and runs no filter or helper.

mod ancestry;
mod commits;
mod files;
mod holders;
mod id;
pub(super) mod objects;
mod refs;

use std::cell::OnceCell;
use std::sync::Arc;

pub(super) use self::ancestry::Bound;
pub(super) use self::commits::{Changed, Commit, Commits, Node};
use self::files::Files;
use self::holders::Holders;
pub use self::id::ObjectId;
pub use self::objects::Objects;
use self::refs::Refs;
pub(super) use self::refs::{AUTOSTASHES, OPERATION_HEADS, STASH};
use super::locate::Checkout;
use crate::host::os::Stat;

fn open(checkout: &Checkout) -> Option<gix::Repository> {
    let mut permissions = gix::open::Permissions::all();
    permissions.env.git_prefix = gix::sec::Permission::Deny;
    permissions.env.objects = gix::sec::Permission::Deny;
    // On Windows, finding the system's files means asking git.
    permissions.config.system = !cfg!(windows);
    permissions.attributes.system = !cfg!(windows);
    let options = gix::open::Options::default().permissions(permissions);
    gix::open_opts(&*checkout.root.to_path(), options.config_overrides(["core.useReplaceRefs=false"])).ok()
}

/// One work tree's repository. Paths are from its root, with `/` between their parts.
pub struct Git {
    pub objects: Arc<Objects>,
    pub(super) commits: Commits,
    checkout: Checkout,
    /// Holds `None` before the first commit.
    head: OnceCell<Option<ObjectId>>,
    opened: OnceCell<Option<Opened>>,
}

struct Opened {
    repository: gix::Repository,
    refs: Refs,
    files: Files,
    holders: Holders,
}

impl Git {
    pub fn new(checkout: Checkout) -> Self {
        let objects = Arc::new(Objects::new(&checkout.repository.to_path(), Vec::new()));
        let commits = Commits::new(Arc::clone(&objects));
        Self { objects, commits, checkout, head: OnceCell::new(), opened: OnceCell::new() }
    }

    /// For a repository whose checked-out commit has been read already.
    pub(super) fn at(checkout: Checkout, head: Option<ObjectId>, commits: Commits) -> Self {
        Self { objects: Arc::clone(&commits.objects), commits, checkout, head: head.into(), opened: OnceCell::new() }
    }

    pub fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    fn opened(&self) -> Option<&Opened> {
        let open = || {
            let repository = open(&self.checkout)?;
            let refs = Refs::new(&self.checkout, repository.clone());
            refs.head()?;
            Some(Opened { repository, refs, files: Files::default(), holders: Holders::default() })
        };
        self.opened.get_or_init(open).as_ref()
    }

    pub fn hash_kind(&self) -> Option<gix::hash::Kind> {
        Some(self.opened()?.repository.object_hash())
    }

    pub fn is_readable(&self) -> bool {
        self.opened().is_some()
    }

    pub fn head(&self) -> Option<ObjectId> {
        *self.head.get_or_init(|| self.opened()?.refs.head()?)
    }

    /// The blob that the checked-out commit has at the path.
    pub fn committed(&self, path: &[u8]) -> Option<ObjectId> {
        self.commits.blob(self.head()?, path)
    }

    /// Whether git ignores the path and the checked-out commit lacks it.
    pub fn ignores(&self, path: &[u8]) -> bool {
        self.opened().is_some_and(|git| self.committed(path).is_none() && git.files.is_excluded(&git.repository, path))
    }

    /// Whether git ignores whatever may come into a folder. Many tools put a `.gitignore` of `*` into theirs.
    pub fn ignores_all_in(&self, folder: &[u8]) -> bool {
        let is_excluded = |git: &Opened| git.files.is_excluded(&git.repository, &[folder, b"/anything"].concat());
        !self.has_folder(folder) && self.opened().is_some_and(is_excluded)
    }

    /// Whether the checked-out commit has a folder at the path.
    pub fn has_folder(&self, folder: &[u8]) -> bool {
        self.head().is_some_and(|head| self.commits.folder(head, folder).is_some())
    }

    /// The blob that git's index has for the file, if the index also shows the file to be as git last saw it.
    pub fn staged(&self, path: &[u8], stat: &Stat) -> Option<ObjectId> {
        let git = self.opened()?;
        git.files.staged(&git.repository, path, stat)
    }

    /// The blob that git's index has at the path.
    pub fn indexed(&self, path: &[u8]) -> Option<ObjectId> {
        let git = self.opened()?;
        git.files.entry(&git.repository, path).map(|entry| ObjectId(entry.id))
    }

    /// Whether a file of this size that git takes for the blob has exactly the blob's bytes. Git may have converted
    /// it under settings that no longer hold, so the sizes are compared whatever those say now.
    pub fn is_verbatim(&self, path: &[u8], blob: ObjectId, size: u64) -> bool {
        let is_unfiltered = self.opened().is_some_and(|git| !git.files.is_filtered(&git.repository, path));
        is_unfiltered && self.objects.size(blob) == Some(size)
    }

    /// Whether the checked-out commit changes the path. A first commit has every file, and so changes none.
    pub fn is_changed_by_head(&self, path: &[u8]) -> bool {
        let parent = self.head().and_then(|head| self.commits.commit(head)?.parent());
        parent.is_some_and(|parent| self.commits.blob(parent, path) != self.committed(path))
    }

    /// Whether a merge, a rebase or the like is under way.
    pub fn is_in_operation(&self) -> bool {
        let Some(git) = self.opened() else { return false };
        let is_picking = ["CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().any(|name| git.refs.in_tables(name).is_some());
        is_picking || git.repository.state().is_some_and(|state| state != gix::state::InProgress::Bisect)
    }
}
