//! Reading a git repository. It is opened only when first asked about, writes nothing, and runs no filter or helper.

mod commits;
mod files;
mod holders;
mod left;
mod refs;
mod state;

use std::cell::OnceCell;
use std::fmt;
use std::sync::{Mutex, OnceLock};

use gix::bstr::ByteSlice;
use gix::objs::Kind;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use self::commits::Changed;
use self::commits::Commits;
use self::files::Files;
use self::holders::Holders;
use self::refs::Refs;
pub use self::state::{GitState, Saves};
use super::locate::Checkout;
use crate::host::os::Stat;
use crate::model::file::Holder;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(gix::ObjectId);

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        gix::ObjectId::try_from(<&[u8]>::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl ObjectId {
    /// Whether it is the id of a blob with exactly these bytes.
    pub fn names(self, bytes: &[u8]) -> bool {
        gix::objs::compute_hash(self.0.kind(), Kind::Blob, bytes).is_ok_and(|id| id == self.0)
    }

    /// Whether it is the id that the bytes get once git has converted their line endings.
    pub fn names_with_lf(self, bytes: &[u8]) -> bool {
        with_lf(bytes).is_some_and(|converted| self.names(&converted))
    }

    /// Whether git could have made this blob of the bytes, with or without converting their line endings.
    pub fn names_either_way(self, bytes: &[u8]) -> bool {
        self.names(bytes) || self.names_with_lf(bytes)
    }
}

fn with_lf(bytes: &[u8]) -> Option<Vec<u8>> {
    bytes.contains_str("\r\n").then(|| bytes.replace("\r\n", "\n"))
}

/// A repository's blobs, for several threads.
pub struct Objects {
    checkout: Checkout,
    shared: OnceLock<Option<gix::ThreadSafeRepository>>,
    idle: Mutex<Vec<gix::Repository>>,
}

impl Objects {
    fn handle(&self) -> Option<gix::Repository> {
        self.shared.get_or_init(|| open(&self.checkout)).as_ref().map(gix::ThreadSafeRepository::to_thread_local)
    }

    /// The blob's bytes, if they are there and have that id.
    pub fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        let idle = self.idle.lock().ok()?.pop();
        let handle = idle.or_else(|| self.handle())?;
        let bytes = handle.find_blob(id.0).ok().map(|mut blob| blob.take_data());
        self.idle.lock().ok()?.push(handle);
        bytes
    }
}

/// The blobs of a worktree that was removed are still in the repository.
fn open(checkout: &Checkout) -> Option<gix::ThreadSafeRepository> {
    let mut permissions = gix::open::Permissions::all();
    permissions.env.git_prefix = gix::sec::Permission::Deny;
    permissions.env.objects = gix::sec::Permission::Deny;
    // On Windows, finding the system's files means asking git.
    permissions.config.system = !cfg!(windows);
    permissions.attributes.system = !cfg!(windows);
    let options =
        || gix::open::Options::default().permissions(permissions).config_overrides(["core.useReplaceRefs=false"]);
    let places = [&checkout.root, &checkout.repository];
    places.iter().find_map(|place| gix::ThreadSafeRepository::open_opts(&*place.to_path(), options()).ok())
}

/// One work tree's repository. Paths are from its root, with `/` between their parts.
pub struct Git {
    pub objects: Objects,
    opened: OnceCell<Option<Opened>>,
}

struct Opened {
    repository: gix::Repository,
    /// `None` before the first commit.
    head: Option<ObjectId>,
    refs: Refs,
    commits: Commits,
    files: Files,
    holders: Holders,
}

impl Git {
    pub fn new(checkout: Checkout) -> Self {
        Self { objects: Objects { checkout, shared: OnceLock::new(), idle: Mutex::default() }, opened: OnceCell::new() }
    }

    pub fn checkout(&self) -> &Checkout {
        &self.objects.checkout
    }

    fn opened(&self) -> Option<&Opened> {
        let open = || {
            let repository = self.objects.handle()?;
            let refs = Refs::new(self.checkout(), repository.clone());
            let head = refs.head()?;
            let commits = Commits::new(repository.clone());
            Some(Opened { repository, head, refs, commits, files: Files::default(), holders: Holders::default() })
        };
        self.opened.get_or_init(open).as_ref()
    }

    pub fn hash_kind(&self) -> Option<gix::hash::Kind> {
        Some(self.objects.handle()?.object_hash())
    }

    pub fn is_readable(&self) -> bool {
        self.opened().is_some()
    }

    pub fn head(&self) -> Option<ObjectId> {
        self.opened()?.head
    }

    /// The blob that the checked-out commit has at the path.
    pub fn committed(&self, path: &[u8]) -> Option<ObjectId> {
        let git = self.opened()?;
        git.commits.blob(git.head?, path)
    }

    /// Whether git ignores the path and the checked-out commit lacks it.
    pub fn ignores(&self, path: &[u8]) -> bool {
        self.opened().is_some_and(|git| self.committed(path).is_none() && git.files.is_excluded(&git.repository, path))
    }

    /// The same for whatever may come into a folder. Many tools put a `.gitignore` of `*` into theirs.
    pub fn ignores_all_in(&self, folder: &[u8]) -> bool {
        let Some(git) = self.opened() else { return false };
        !self.has_folder(folder) && git.files.is_excluded(&git.repository, &[folder, b"/anything"].concat())
    }

    /// Whether the checked-out commit has a folder at the path.
    pub fn has_folder(&self, folder: &[u8]) -> bool {
        self.opened().is_some_and(|git| git.head.is_some_and(|head| git.commits.folder(head, folder).is_some()))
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

    /// Whether a file of this size that git takes for the blob has exactly the blob's bytes.
    pub fn is_verbatim(&self, path: &[u8], blob: ObjectId, size: u64) -> bool {
        self.opened().is_some_and(|git| git.files.is_verbatim(&git.repository, path, blob, size))
    }

    /// Whether the checked-out commit changes the path. A first commit has every file, and so changes none.
    pub fn is_changed_by_head(&self, path: &[u8]) -> bool {
        let (Some(git), Some(head)) = (self.opened(), self.head()) else { return false };
        git.commits.parents(head).first().is_some_and(|parent| git.commits.blob(*parent, path) != self.committed(path))
    }

    /// Whether a merge, a rebase or the like is under way.
    pub fn is_in_operation(&self) -> bool {
        let Some(git) = self.opened() else { return false };
        let is_picking = ["CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().any(|name| git.refs.in_tables(name).is_some());
        is_picking || git.repository.state().is_some_and(|state| state != gix::state::InProgress::Bisect)
    }

    /// The files that a stash entry adds or changes.
    pub fn files_of_stash(&self, entry: ObjectId) -> Vec<Changed> {
        let Some(Opened { commits, .. }) = self.opened() else { return Vec::new() };
        commits.stashed(entry).flat_map(|(base, commit)| commits.changed(base, commit)).collect()
    }

    /// Leaves out those of a commit's files that a later commit may have taken from it.
    pub fn not_taken_over(&self, commit: ObjectId, mut files: Vec<Changed>) -> Vec<Changed> {
        let Some(git @ Opened { commits, .. }) = self.opened() else { return Vec::new() };
        let made_at = commits.time(commit);
        let tips = self.holding_commits(git).iter().filter(|(holder, _)| *holder == Holder::Commit);
        let later: Vec<ObjectId> = tips.map(|(_, tip)| *tip).filter(|tip| commits.time(*tip) >= made_at).collect();
        files.retain(|file| later.iter().all(|tip| commits.blob(*tip, &file.path) == file.base));
        files
    }
}
