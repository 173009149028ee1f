//! What the steps of one sweep share.

use std::path::Path;

use foldhash::HashMap;
use jiff::Timestamp;

use super::demands::Demands;
use crate::worktree::git::{Changed, Git};
use crate::worktree::index::Header;
use crate::worktree::repository::{ForeignMove, Look};
use crate::worktree::watcher::Watcher;

pub struct Context<'a> {
    pub watcher: &'a Watcher<'a>,
    pub root: &'a Path,
    pub git: Option<&'a Git>,
    pub look: &'a Look,
    /// The paths at which the checked-out commit differs from the one at the last sweep.
    pub head_diff: &'a HashMap<Vec<u8>, Changed>,
    pub demands: &'a Demands,
    /// The header of the index that the sweep starts from.
    pub earlier: &'a Header,
    /// That header, with git and the config as they are now.
    pub header: &'a Header,
    /// Every folder is listed, and every file's standing in git is looked at again.
    pub is_review: bool,
    /// The config may have ignored a file until now.
    pub has_other_globs: bool,
    /// The tree itself is new since the last sweep of the one around it.
    pub has_arrived: bool,
    pub last_swept: Timestamp,
    pub now: Timestamp,
}

impl Context<'_> {
    pub fn has_head_moved(&self) -> bool {
        self.header.head().is_some() && self.earlier.head() != self.header.head()
    }

    pub fn is_first_sight(&self) -> bool {
        self.earlier.is_blank() && !self.has_arrived
    }

    pub fn move_of_other_store(&self) -> Option<ForeignMove> {
        self.header.other_store.as_ref()?.move_since(self.earlier.other_store.as_ref()?)
    }
}
