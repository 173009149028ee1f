//! Mercurial, Sapling and jj. Their stores are not read, beyond the mark of what is checked out.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::host::os;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::worktree::locate;

const MARKS: [&str; 3] = [".hg/dirstate", ".sl/dirstate", ".jj/working_copy/checkout"];
/// A dirstate starts with its two parents. The rest changes with each `hg status`.
const PARENTS: u64 = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignStore {
    mark: FilePath,
    digest: u64,
}

impl ForeignStore {
    /// The store that is at the root or above it.
    pub fn find(root: &Path) -> Option<Self> {
        let folders = root.ancestors().take_while(|folder| !locate::holds_home(folder));
        folders.flat_map(|folder| MARKS.map(|mark| folder.join(mark))).find_map(|mark| Self::read(&mark))
    }

    /// The same store as it is now.
    pub fn again(&self) -> Option<Self> {
        Self::read(&self.mark.to_path())
    }

    pub fn has_moved_since(&self, earlier: &Self) -> bool {
        self.mark == earlier.mark && self.digest != earlier.digest
    }

    fn read(mark: &Path) -> Option<Self> {
        let mut start = Vec::new();
        os::options().read(true).open(mark).ok()?.take(PARENTS).read_to_end(&mut start).ok()?;
        Some(Self { mark: FilePath::of(mark), digest: Hash::of(&start).short() })
    }
}
