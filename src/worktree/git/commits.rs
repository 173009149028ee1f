//! What commits have at a path. Each of git's trees is read once.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use gix::bstr::{BString, ByteSlice};

use super::ObjectId;

/// One folder of a commit: each name's object, and whether that is a folder. Submodules are left out.
pub struct Tree {
    pub id: ObjectId,
    entries: HashMap<BString, (ObjectId, bool)>,
    is_precomposed: bool,
}

impl Tree {
    pub fn blob(&self, name: &[u8]) -> Option<ObjectId> {
        self.entry(name).filter(|(_, is_folder)| !is_folder).map(|(id, _)| *id)
    }

    /// On macOS, git composes the accents that a name on disk may have apart.
    fn entry(&self, name: &[u8]) -> Option<&(ObjectId, bool)> {
        let composed = || {
            let name = str::from_utf8(name).ok().filter(|_| self.is_precomposed)?;
            self.entries.get(gix::utils::str::precompose(name.into()).as_bytes().as_bstr())
        };
        self.entries.get(name.as_bstr()).or_else(composed)
    }
}

pub struct Commits {
    repository: gix::Repository,
    tops: RefCell<HashMap<ObjectId, Option<ObjectId>>>,
    trees: RefCell<HashMap<ObjectId, Option<Rc<Tree>>>>,
}

/// A path's folder and its name.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

impl Commits {
    pub fn new(repository: gix::Repository) -> Self {
        Self { repository, tops: RefCell::default(), trees: RefCell::default() }
    }

    pub fn blob(&self, commit: ObjectId, path: &[u8]) -> Option<ObjectId> {
        let (folder, name) = split(path);
        self.folder(commit, folder)?.blob(name)
    }

    /// `commit` may be a tag.
    pub fn folder(&self, commit: ObjectId, path: &[u8]) -> Option<Rc<Tree>> {
        let peel = || Some(ObjectId(self.repository.find_object(commit.0).ok()?.peel_to_tree().ok()?.id));
        let top = (*self.tops.borrow_mut().entry(commit).or_insert_with(peel))?;
        let mut tree = self.tree(top)?;
        for name in path.split_str("/").filter(|name| !name.is_empty()) {
            let (id, _) = *tree.entry(name).filter(|(_, is_folder)| *is_folder)?;
            tree = self.tree(id)?;
        }
        Some(tree)
    }

    pub fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let Ok(commit) = self.repository.find_commit(commit.0) else { return Vec::new() };
        commit.parent_ids().map(|id| ObjectId(id.detach())).collect()
    }

    fn tree(&self, id: ObjectId) -> Option<Rc<Tree>> {
        const MOST_KEPT: usize = 1024;
        let mut trees = self.trees.borrow_mut();
        if trees.len() > MOST_KEPT {
            trees.clear();
        }
        trees.entry(id).or_insert_with(|| self.read(id).map(Rc::new)).clone()
    }

    fn read(&self, id: ObjectId) -> Option<Tree> {
        let tree = self.repository.find_tree(id.0).ok()?;
        let decoded = tree.decode().ok()?.entries;
        let entries = decoded.iter().filter(|entry| !entry.mode.is_commit());
        let entries = entries.map(|entry| (entry.filename.into(), (ObjectId(entry.oid.into()), entry.mode.is_tree())));
        Some(Tree { id, entries: entries.collect(), is_precomposed: self.repository.refs.precompose_unicode })
    }
}
