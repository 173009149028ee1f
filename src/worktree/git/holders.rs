//! What git has at a path: in the commit of a ref, a stash entry or an operation in progress.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::commits::Tree;
use super::id::{ObjectId, with_lf};
use super::refs::{AUTOSTASHES, OPERATION_HEADS};
use super::{Git, Opened};
use crate::model::file::MAX_FILE;
use crate::worktree::names::split;

/// How many of the commits that lead up to the checked-out one are looked at. One call may have made several.
const RECENT_COMMITS: usize = 16;
const MOST_VERSIONS: usize = 16;

type Versions = Rc<[Rc<Tree>]>;

#[derive(Default)]
pub struct Holders {
    commits: OnceCell<Vec<ObjectId>>,
    /// The distinct versions of each folder among those commits.
    folders: RefCell<HashMap<Vec<u8>, Versions>>,
}

impl Git {
    /// Whether git has some content at the path, with either kind of line ending. It is read only if git has any there.
    pub fn holds(&self, path: &[u8], read: impl FnOnce() -> Option<Vec<u8>>) -> bool {
        let committed = self.committed(path);
        if committed.is_none() && self.held_blobs(path).is_empty() {
            return false;
        }
        let (Some(hash), Some(bytes)) = (self.hash_kind(), read()) else { return false };
        let id = |bytes: &[u8]| gix::objs::compute_hash(hash, Kind::Blob, bytes).ok().map(ObjectId);
        let ids = [id(&bytes), with_lf(&bytes).and_then(|converted| id(&converted))];
        let is_it = |blob: ObjectId| ids.contains(&Some(blob));
        committed.is_some_and(is_it) || self.held_blobs(path).into_iter().any(is_it)
    }

    /// The first few of the contents that git has at the path, the likeliest to matter first.
    pub fn held_versions(&self, path: &[u8]) -> Vec<Vec<u8>> {
        let is_readable = |blob: &ObjectId| self.objects.size(*blob).is_some_and(|size| size <= MAX_FILE);
        let blobs = self.held_blobs(path).into_iter().filter(is_readable);
        blobs.filter_map(|blob| self.objects.blob(blob)).take(MOST_VERSIONS).collect()
    }

    fn held_blobs(&self, path: &[u8]) -> Vec<ObjectId> {
        let Some(git) = self.opened() else { return Vec::new() };
        let (folder, name) = split(path);
        let mut known = HashSet::default();
        self.versions(git, folder).iter().filter_map(|tree| tree.blob(name)).filter(|id| known.insert(*id)).collect()
    }

    fn versions(&self, git: &Opened, folder: &[u8]) -> Versions {
        let find = || {
            let commits = git.holders.commits.get_or_init(|| self.holding_commits(git));
            let mut known = HashSet::default();
            let trees = commits.iter().filter_map(|commit| self.commits.folder(*commit, folder));
            trees.filter(|tree| known.insert(tree.id)).collect()
        };
        git.holders.folders.borrow_mut().entry(folder.to_vec()).or_insert_with(find).clone()
    }

    fn holding_commits(&self, git: &Opened) -> Vec<ObjectId> {
        let special = |name: &&str| git.refs.special(name);
        let entries = AUTOSTASHES.iter().filter_map(special).chain(git.refs.stashes().into_iter().rev());
        let mut stashed = entries.flat_map(|entry| self.commits.stashed(entry)).map(|(_, commit)| commit);
        let mut recent = std::iter::successors(self.head(), |commit| self.commits.commit(*commit)?.parent());

        let mut commits: Vec<ObjectId> = recent.by_ref().take(2).collect();
        commits.extend(stashed.by_ref().take(MOST_VERSIONS / 2));
        commits.extend(OPERATION_HEADS.iter().filter_map(special));
        commits.extend(recent.take(RECENT_COMMITS).chain(stashed).chain(git.refs.tips()));
        let mut known = HashSet::default();
        commits.retain(|commit| known.insert(*commit));
        commits
    }
}
