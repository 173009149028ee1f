//! What commits have at a path. Each of git's commits and trees is read once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::EntryKind;
use gix::objs::{CommitRef, Kind, TagRefIter, TreeRefIter};

use super::id::ObjectId;
use super::objects::Objects;
use crate::model::hash::Hash;
use crate::worktree::names::split;

/// What a tree has under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub id: ObjectId,
    pub kind: EntryKind,
}

impl Node {
    pub fn is_folder(self) -> bool {
        self.kind == EntryKind::Tree
    }

    /// Whether it is a file or a symlink, rather than a folder or a submodule.
    pub fn is_blob(self) -> bool {
        !matches!(self.kind, EntryKind::Tree | EntryKind::Commit)
    }
}

/// One folder of a commit.
pub struct Tree {
    pub id: ObjectId,
    pub nodes: HashMap<BString, Node>,
}

impl Tree {
    /// On macOS, git composes the accents that a name on disk may have apart.
    pub fn node(&self, name: &[u8]) -> Option<Node> {
        let composed = || {
            let name = str::from_utf8(name).ok()?;
            self.nodes.get(gix::utils::str::precompose(name.into()).as_bytes().as_bstr())
        };
        self.nodes.get(name.as_bstr()).or_else(composed).copied()
    }

    pub fn blob(&self, name: &[u8]) -> Option<ObjectId> {
        self.node(name).filter(|node| node.is_blob()).map(|node| node.id)
    }
}

pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// In seconds since 1970.
    pub time: i64,
    /// Digests of the author with the date, which an amend and a rebase carry over, and of the message's first line.
    pub authorship: u64,
    pub subject: u64,
}

impl Commit {
    pub fn parent(&self) -> Option<ObjectId> {
        self.parents.first().copied()
    }
}

/// A path at which two trees differ, and that is a folder in neither of them.
pub struct Changed {
    pub path: Vec<u8>,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

pub struct Commits {
    pub objects: Arc<Objects>,
    commits: RefCell<HashMap<ObjectId, Option<Rc<Commit>>>>,
    trees: RefCell<HashMap<ObjectId, Option<Rc<Tree>>>>,
}

impl Commits {
    pub fn new(objects: Arc<Objects>) -> Self {
        Self { objects, commits: RefCell::default(), trees: RefCell::default() }
    }

    /// The commit itself, or the one that a tag stands for.
    pub fn commit(&self, id: ObjectId) -> Option<Rc<Commit>> {
        self.commits.borrow_mut().entry(id).or_insert_with(|| self.read_commit(id).map(Rc::new)).clone()
    }

    pub fn tree(&self, id: ObjectId) -> Option<Rc<Tree>> {
        const MOST_KEPT: usize = 1024;
        let mut trees = self.trees.borrow_mut();
        if trees.len() > MOST_KEPT {
            trees.clear();
        }
        trees.entry(id).or_insert_with(|| self.read_tree(id).map(Rc::new)).clone()
    }

    /// The top tree of a commit, if there is one.
    pub fn top(&self, commit: Option<ObjectId>) -> Option<ObjectId> {
        Some(self.commit(commit?)?.tree)
    }

    pub fn blob(&self, commit: ObjectId, path: &[u8]) -> Option<ObjectId> {
        self.node(commit, path).filter(|node| node.is_blob()).map(|node| node.id)
    }

    pub fn node(&self, commit: ObjectId, path: &[u8]) -> Option<Node> {
        self.node_in_tree(self.commit(commit)?.tree, path)
    }

    pub fn node_in_tree(&self, top: ObjectId, path: &[u8]) -> Option<Node> {
        let (folder, name) = split(path);
        self.folder_in_tree(top, folder)?.node(name)
    }

    pub fn folder(&self, commit: ObjectId, path: &[u8]) -> Option<Rc<Tree>> {
        self.folder_in_tree(self.commit(commit)?.tree, path)
    }

    fn folder_in_tree(&self, top: ObjectId, path: &[u8]) -> Option<Rc<Tree>> {
        let mut tree = self.tree(top)?;
        for name in path.split_str("/").filter(|name| !name.is_empty()) {
            tree = self.tree(tree.node(name).filter(|node| node.is_folder())?.id)?;
        }
        Some(tree)
    }

    /// Whether the two commits differ at the path. `None` stands for a commit with no files.
    pub fn differ_at(&self, one: Option<ObjectId>, other: Option<ObjectId>, path: &[u8]) -> bool {
        let node = |commit: Option<ObjectId>| self.node(commit?, path).filter(|node| !node.is_folder());
        one != other && node(one) != node(other)
    }

    /// The commits that have a stash entry's files, each after the one that it differs from: the work tree's, the
    /// index's, and that of the untracked files.
    pub fn stashed(&self, entry: ObjectId) -> Vec<(Option<ObjectId>, ObjectId)> {
        let Some(commit) = self.commit(entry) else { return Vec::new() };
        let staged = commit.parents.get(1).map(|staged| (commit.parent(), *staged));
        let untracked = commit.parents.get(2).map(|untracked| (None, *untracked));
        [(commit.parent(), entry)].into_iter().chain(staged).chain(untracked).collect()
    }

    pub fn changed(&self, before: Option<ObjectId>, after: Option<ObjectId>) -> Vec<Changed> {
        self.changed_in_trees(self.top(before), self.top(after))
    }

    /// Sorted by path.
    pub fn changed_in_trees(&self, before: Option<ObjectId>, after: Option<ObjectId>) -> Vec<Changed> {
        let mut changed = Vec::new();
        // Each folder's path with its closing slash, and its two trees.
        let mut folders = vec![(Vec::new(), before, after)];
        while let Some((prefix, before, after)) = folders.pop() {
            if before == after {
                continue;
            }
            let trees = [before, after].map(|id| self.tree(id?));
            let nodes = |name: &BString| trees.each_ref().map(|tree| tree.as_ref()?.nodes.get(name).copied());
            let [earlier_names, later_names] = trees.each_ref().map(|tree| tree.iter().flat_map(|it| it.nodes.keys()));
            for name in earlier_names.chain(later_names.filter(|name| nodes(name)[0].is_none())) {
                let nodes = nodes(name);
                if nodes[0] == nodes[1] {
                    continue;
                }
                let path = [prefix.as_slice(), name].concat();
                let [before, after] = nodes.map(|node| node.filter(|node| node.is_folder()).map(|node| node.id));
                folders.push(([path.as_slice(), b"/"].concat(), before, after));
                let [before, after] = nodes.map(|node| node.filter(|node| !node.is_folder()));
                if before != after {
                    changed.push(Changed { path, before, after });
                }
            }
        }
        changed.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        changed
    }

    fn read_commit(&self, mut id: ObjectId) -> Option<Commit> {
        const MOST_TAGS: usize = 16;
        let hash = id.0.kind();
        for _ in 0..MOST_TAGS {
            let (kind, bytes) = self.objects.read(id)?;
            match kind {
                Kind::Tag => id = ObjectId(TagRefIter::from_bytes(&bytes, hash).target_id().ok()?),
                Kind::Commit => {
                    let commit = CommitRef::from_bytes(&bytes, hash).ok()?;
                    return Some(Commit {
                        id,
                        tree: ObjectId(commit.tree()),
                        parents: commit.parents().map(ObjectId).collect(),
                        time: commit.committer().map_or(0, |committer| committer.seconds()),
                        authorship: Hash::of(commit.author).short(),
                        subject: Hash::of(commit.message.lines().next().unwrap_or_default()).short(),
                    });
                }
                Kind::Tree | Kind::Blob => return None,
            }
        }
        None
    }

    fn read_tree(&self, id: ObjectId) -> Option<Tree> {
        let (_, bytes) = self.objects.read(id).filter(|(kind, _)| *kind == Kind::Tree)?;
        let entries = TreeRefIter::from_bytes(&bytes, id.0.kind()).entries().ok()?;
        let nodes = entries
            .iter()
            .map(|entry| (entry.filename.into(), Node { id: ObjectId(entry.oid.into()), kind: entry.mode.kind() }));
        Some(Tree { id, nodes: nodes.collect() })
    }
}
