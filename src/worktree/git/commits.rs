//! What commits have at a path. Each of git's trees is read once.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::EntryKind;

use super::ObjectId;

/// One folder of a commit: each name's object, and its kind. Submodules are left out.
pub struct Tree {
    pub id: ObjectId,
    entries: HashMap<BString, (ObjectId, EntryKind)>,
    is_precomposed: bool,
}

impl Tree {
    pub fn blob(&self, name: &[u8]) -> Option<ObjectId> {
        self.entry(name).filter(|(_, kind)| *kind != EntryKind::Tree).map(|(id, _)| *id)
    }

    fn folder(&self, name: &[u8]) -> Option<ObjectId> {
        self.entry(name).filter(|(_, kind)| *kind == EntryKind::Tree).map(|(id, _)| *id)
    }

    /// On macOS, git composes the accents that a name on disk may have apart.
    fn entry(&self, name: &[u8]) -> Option<&(ObjectId, EntryKind)> {
        let composed = || {
            let name = str::from_utf8(name).ok()?;
            self.entries.get(gix::utils::str::precompose(name.into()).as_bytes().as_bstr())
        };
        match self.entries.get(name.as_bstr()) {
            None if self.is_precomposed => composed(),
            found => found,
        }
    }
}

/// A file that one commit has otherwise than another.
pub struct Changed {
    pub path: Vec<u8>,
    pub blob: ObjectId,
    pub kind: EntryKind,
    /// What the other has there.
    pub base: Option<ObjectId>,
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
            tree = self.tree(tree.folder(name)?)?;
        }
        Some(tree)
    }

    /// The commit itself, or the one that a tag stands for.
    pub fn peeled(&self, id: ObjectId) -> Option<ObjectId> {
        Some(ObjectId(self.repository.find_object(id.0).ok()?.peel_to_commit().ok()?.id))
    }

    /// In seconds since 1970.
    pub fn time(&self, commit: ObjectId) -> Option<i64> {
        Some(self.repository.find_commit(commit.0).ok()?.time().ok()?.seconds)
    }

    pub fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let Ok(commit) = self.repository.find_commit(commit.0) else { return Vec::new() };
        commit.parent_ids().map(|id| ObjectId(id.detach())).collect()
    }

    /// The commits that have a stash entry's files, each with the one that they differ from. Its third parent has the
    /// untracked ones.
    pub fn stashed(&self, entry: ObjectId) -> impl Iterator<Item = (Option<ObjectId>, ObjectId)> + use<> {
        let parents = self.parents(entry);
        let untracked = parents.get(2).map(|commit| (None, *commit));
        [(parents.first().copied(), entry)].into_iter().chain(untracked)
    }

    /// The files that `commit` adds to `base`, or changes.
    pub fn changed(&self, base: Option<ObjectId>, commit: ObjectId) -> Vec<Changed> {
        let top = |commit| self.folder(commit, b"");
        let Some(tree) = top(commit) else { return Vec::new() };
        let mut changed = Vec::new();
        // Each folder's path with its closing slash, its tree in `base`, and that in `commit`.
        let mut folders = vec![(Vec::new(), base.and_then(top), tree)];
        while let Some((prefix, base, tree)) = folders.pop() {
            let base = base.as_deref();
            for (name, &(id, kind)) in &tree.entries {
                let is_as_in_base = base.and_then(|base| base.entries.get(name)).is_some_and(|(other, _)| *other == id);
                if is_as_in_base {
                    continue;
                }
                let mut path = [prefix.as_slice(), name].concat();
                if kind != EntryKind::Tree {
                    changed.push(Changed { path, blob: id, kind, base: base.and_then(|base| base.blob(name)) });
                } else if let Some(inner) = self.tree(id) {
                    path.push(b'/');
                    folders.push((path, base.and_then(|base| self.tree(base.folder(name)?)), inner));
                }
            }
        }
        changed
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
        let entries = entries.map(|entry| (entry.filename.into(), (ObjectId(entry.oid.into()), entry.mode.kind())));
        Some(Tree { id, entries: entries.collect(), is_precomposed: self.repository.refs.precompose_unicode })
    }
}
