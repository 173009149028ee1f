//! Whether git has some content at a path: in the commit of a ref, a stash entry or an operation in progress.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::commits::{Tree, split};
use super::{Git, ObjectId, Opened, with_lf};
use crate::model::file::Holder;

/// Git's files and refs that name a commit which an operation still needs.
const OPERATIONS: [&str; 6] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
    "rebase-merge/orig-head",
    "rebase-apply/orig-head",
];
const AUTOSTASHES: [&str; 3] = ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];

type Versions = Rc<[(Holder, Rc<Tree>)]>;

#[derive(Default)]
pub struct Holders {
    commits: OnceCell<Vec<(Holder, ObjectId)>>,
    /// The distinct versions of each folder among those commits.
    folders: RefCell<HashMap<Vec<u8>, Versions>>,
}

impl Git {
    /// The first of the places that have these bytes at the path, with either kind of line ending.
    pub fn holder(&self, path: &[u8], bytes: &[u8]) -> Option<Holder> {
        let git = self.opened()?;
        let id = |bytes: &[u8]| gix::objs::compute_hash(git.repository.object_hash(), Kind::Blob, bytes).ok();
        let ids = [id(bytes), with_lf(bytes).and_then(|converted| id(&converted))];
        let (folder, name) = split(path);
        let versions = self.versions(git, folder);
        let holding = versions.iter().find(|(_, tree)| tree.blob(name).is_some_and(|blob| ids.contains(&Some(blob.0))));
        holding.map(|(holder, _)| *holder)
    }

    fn versions(&self, git: &Opened, folder: &[u8]) -> Versions {
        let find = || {
            let commits = self.holding_commits(git);
            let trees =
                commits.iter().filter_map(|(holder, commit)| Some((*holder, git.commits.folder(*commit, folder)?)));
            let mut known = HashSet::default();
            trees.filter(|(_, tree)| known.insert(tree.id)).collect()
        };
        git.holders.folders.borrow_mut().entry(folder.to_vec()).or_insert_with(find).clone()
    }

    /// In the order of `Holder`.
    pub(super) fn holding_commits<'a>(&self, git: &'a Opened) -> &'a [(Holder, ObjectId)] {
        git.holders.commits.get_or_init(|| {
            let special = |name: &&str| git.refs.special(name);
            let needed = OPERATIONS.iter().filter_map(special).chain(git.refs.tips());
            let entries = git.refs.stashes().into_iter().chain(AUTOSTASHES.iter().filter_map(special));
            // An entry's second parent has the index, and its third the untracked files.
            let with_parts = |entry| [entry].into_iter().chain(git.commits.parents(entry).into_iter().skip(1));

            let mut commits = Vec::from_iter(git.head.map(|head| (Holder::Head, head)));
            commits.extend(needed.map(|commit| (Holder::Commit, commit)));
            commits.extend(entries.flat_map(with_parts).map(|commit| (Holder::Stash, commit)));
            commits.extend(git.refs.special("ORIG_HEAD").map(|commit| (Holder::FormerHead, commit)));
            let mut known = HashSet::default();
            commits.retain(|(_, commit)| known.insert(*commit));
            commits
        })
    }
}
