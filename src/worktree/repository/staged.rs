//! The entries of git's index, as the few in which it differs from a commit's tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::index::entry::Flags;
use gix::index::extension::Tree as CachedTree;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use crate::model::hash::Hash;
use crate::worktree::git::{Commits, Node, ObjectId};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Staged {
    /// The value of the part `index`. It depends on the entries alone, and is empty if there are none.
    pub name: String,
    pub tree: Option<ObjectId>,
    /// All the entries at each path where those are not as in the tree.
    pub differences: BTreeMap<ByteBuf, Vec<Stage>>,
}

/// One entry. A path in conflict has up to three.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub number: u8,
    pub mode: u32,
    pub id: ObjectId,
    /// `git add -N` made it, and it has no content yet.
    pub is_intended: bool,
}

/// A path, and one of its entries.
type Entry = (Vec<u8>, Stage);

impl Stage {
    fn of(node: Node) -> Self {
        Self { number: 0, mode: node.kind as u32, id: node.id, is_intended: false }
    }

    pub fn is_submodule(self) -> bool {
        self.mode == 0o160_000
    }
}

impl Staged {
    /// `None` if the index is there and cannot be read.
    pub fn read(index: &Path, hash: gix::hash::Kind, commits: &Commits, head: Option<ObjectId>) -> Option<Self> {
        if !index.exists() {
            return Some(Self::default());
        }
        // Its checksum would take longer than all the rest, and so would starting threads.
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at(index, hash, true, options).ok()?;
        let entries = entries(&index, commits);
        if entries.is_empty() {
            return Some(Self::default());
        }
        let name = format!("{:.16}", Hash::of(&encode(&entries)));
        let mut staged = Self { name, tree: commits.top(head), differences: BTreeMap::new() };
        staged.compare(commits, &entries, b"", staged.tree, index.tree());
        Some(staged)
    }

    /// Notes the differences in one folder. `prefix` is empty or ends in a slash, and starts each of the entries.
    fn compare(
        &mut self,
        commits: &Commits,
        entries: &[Entry],
        prefix: &[u8],
        tree: Option<ObjectId>,
        cached: Option<&CachedTree>,
    ) {
        let is_valid = |cached: &&CachedTree| cached.num_entries == Some(entries.len() as u32);
        if cached.filter(is_valid).is_some_and(|cached| Some(ObjectId(cached.id)) == tree) {
            return;
        }
        let tree = tree.and_then(|id| commits.tree(id));
        let mut unmatched = tree.map(|tree| tree.nodes.clone()).unwrap_or_default();
        // A folder's name has its closing slash.
        let name_length =
            |path: &[u8]| path[prefix.len()..].find_byte(b'/').map_or(path.len(), |at| prefix.len() + at + 1);
        for group in entries.chunk_by(|(one, _), (other, _)| one[..name_length(one)] == other[..name_length(other)]) {
            let path = &group[0].0[..name_length(&group[0].0)];
            let is_folder = path.ends_with(b"/");
            let name = path[prefix.len()..path.len() - usize::from(is_folder)].as_bstr();
            let node = unmatched.get(name).copied().filter(|node| node.is_folder() == is_folder);
            if node.is_some() {
                unmatched.remove(name);
            }
            if is_folder {
                let cached = cached.and_then(|cached| cached.children.iter().find(|child| *child.name == **name));
                self.compare(commits, group, path, node.map(|node| node.id), cached);
            } else if !group.iter().map(|(_, stage)| *stage).eq(node.map(Stage::of)) {
                self.differences.insert(path.to_vec().into(), group.iter().map(|(_, stage)| *stage).collect());
            }
        }
        for (name, node) in unmatched {
            let removed = files_of(commits, [prefix, &name].concat(), node);
            self.differences.extend(removed.into_iter().map(|(path, _)| (path.into(), Vec::new())));
        }
    }

    pub fn at(&self, commits: &Commits, path: &[u8]) -> Vec<Stage> {
        if let Some(stages) = self.differences.get(Bytes::new(path)) {
            return stages.clone();
        }
        let node = self.tree.and_then(|tree| commits.node_in_tree(tree, path));
        node.filter(|node| !node.is_folder()).map(Stage::of).into_iter().collect()
    }

    pub fn is_in_conflict(&self, path: &[u8]) -> bool {
        self.differences.get(Bytes::new(path)).is_some_and(|stages| stages.iter().any(|stage| stage.number > 0))
    }

    /// The paths at which the two have other entries.
    pub fn differing(&self, other: &Self, commits: &Commits) -> Vec<Vec<u8>> {
        let in_trees = commits.changed_in_trees(self.tree, other.tree).into_iter().map(|changed| changed.path);
        let noted = self.differences.keys().chain(other.differences.keys()).map(|path| path.to_vec());
        let paths: BTreeSet<Vec<u8>> = in_trees.chain(noted).collect();
        paths.into_iter().filter(|path| self.at(commits, path) != other.at(commits, path)).collect()
    }
}

/// In the index's order. A sparse index has one entry for a whole folder, which stands here as its files.
fn entries(index: &gix::index::File, commits: &Commits) -> Vec<Entry> {
    let mut entries = Vec::with_capacity(index.entries().len());
    for entry in index.entries() {
        let (path, id) = (entry.path(index).to_vec(), ObjectId(entry.id));
        if let Some(folder) = path.strip_suffix(b"/") {
            entries.extend(files_of(commits, folder.to_vec(), Node { id, kind: gix::objs::tree::EntryKind::Tree }));
        } else {
            let is_intended = entry.flags.contains(Flags::INTENT_TO_ADD);
            entries.push((path, Stage { number: entry.stage_raw() as u8, mode: entry.mode.bits(), id, is_intended }));
        }
    }
    entries
}

/// The node itself, or all that is in it.
fn files_of(commits: &Commits, path: Vec<u8>, node: Node) -> Vec<Entry> {
    if !node.is_folder() {
        return vec![(path, Stage::of(node))];
    }
    let files = commits.changed_in_trees(None, Some(node.id)).into_iter();
    files.filter_map(|file| Some(([&path, &b"/"[..], &file.path].concat(), Stage::of(file.after?)))).collect()
}

fn encode(entries: &[Entry]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(entries.len() * 80);
    for (path, stage) in entries {
        bytes.extend_from_slice(path);
        bytes.extend_from_slice(&[0, stage.number, stage.is_intended.into()]);
        bytes.extend_from_slice(&stage.mode.to_le_bytes());
        bytes.extend_from_slice(stage.id.0.as_bytes());
    }
    bytes
}
