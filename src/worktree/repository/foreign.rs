//! Mercurial, Sapling and jj. Their stores are neither read nor kept, beyond the marks of a checkout and of a commit.

use std::io::Read;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::host::os;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::worktree::locate;

/// Each store's name, its file that says what is checked out, and the one that it writes when it saves the tree's files.
const STORES: [[&str; 3]; 3] = [
    [".hg", "dirstate", "last-message.txt"],
    [".sl", "dirstate", "last-message.txt"],
    [".jj", "working_copy/checkout", "repo/op_heads/heads"],
];
/// A dirstate starts with its two parents. The rest changes with each `hg status`.
const PARENTS: u64 = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignStore {
    pub folder: FilePath,
    /// Its position in `STORES`.
    kind: usize,
    /// A digest of what is checked out, and of when work was last shelved.
    checkout: u64,
    saved_at: Timestamp,
    /// The first sweep that found the same checkout again. What has changed since is in no commit.
    settled_at: Option<Timestamp>,
}

/// A checkout or a commit since the last sweep.
pub struct ForeignMove {
    /// A file that changed between these times was written by a checkout.
    pub began_at: Timestamp,
    pub ended_at: Timestamp,
    /// The store has what a file held, unless that was seen to change after this time.
    pub held_until: Timestamp,
}

impl ForeignStore {
    /// The store that is at the root or above it.
    pub fn find(root: &Path) -> Option<Self> {
        let mut folders = root.ancestors().take_while(|folder| !locate::holds_home(folder));
        folders.find_map(|folder| (0..STORES.len()).find_map(|kind| Self::read(&folder.join(STORES[kind][0]), kind)))
    }

    /// This store as it is now.
    pub fn again(&self, now: Timestamp) -> Option<Self> {
        let present = Self::read(&self.folder.to_path(), self.kind)?;
        let settled_at = (present.checkout == self.checkout).then(|| self.settled_at.unwrap_or(now));
        Some(Self { settled_at, ..present })
    }

    pub fn move_since(&self, earlier: &Self) -> Option<ForeignMove> {
        if self.checkout == earlier.checkout {
            return None;
        }
        let ended_at = os::stat(&self.folder.to_path().join(STORES[self.kind][1])).ok()?.changed_at();
        let has_saved = self.saved_at != earlier.saved_at;
        let held_until = earlier.settled_at.filter(|_| !has_saved).unwrap_or(Timestamp::MAX);
        Some(ForeignMove { began_at: self.saved_at, ended_at, held_until })
    }

    fn read(folder: &Path, kind: usize) -> Option<Self> {
        let [_, mark, saved] = STORES.get(kind)?.map(|name| folder.join(name));
        let mut start = Vec::new();
        os::options().read(true).open(mark).ok()?.take(PARENTS).read_to_end(&mut start).ok()?;
        // In a second workspace of jj, `repo` is a file.
        let saved_at = os::stat(&saved).or_else(|_| os::stat(&folder.join("working_copy/tree_state")));
        let saved_at = saved_at.map(|stat| stat.changed_at()).unwrap_or_default();
        // Shelving saves the tree's files, and then checks the same commit out again.
        let shelved_at = os::stat(&folder.join("shelved")).map(|stat| stat.modified).unwrap_or_default();
        start.extend(format!("{shelved_at:?}").bytes());
        Some(Self {
            folder: FilePath::of(folder),
            kind,
            checkout: Hash::of(&start).short(),
            saved_at,
            settled_at: None,
        })
    }
}
