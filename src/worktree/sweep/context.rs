//! What the steps of one sweep share.

use std::path::Path;

use jiff::Timestamp;

use super::demands::Demands;
use crate::worktree::git::{Git, GitState};
use crate::worktree::index::Header;
use crate::worktree::watcher::Watcher;

pub struct Context<'a> {
    pub watcher: &'a Watcher<'a>,
    pub root: &'a Path,
    pub git: Option<&'a Git>,
    pub demands: &'a Demands,
    /// The header of the index that the sweep starts from.
    pub earlier: &'a Header,
    /// The same with git and the config as they are now.
    pub header: &'a Header,
    /// Every folder is listed, and every file's standing in git is looked at again.
    pub is_review: bool,
    /// The config may have ignored a file until now.
    pub has_other_globs: bool,
    pub last_swept: Timestamp,
    pub now: Timestamp,
}

impl Context<'_> {
    pub fn has_head_moved(&self) -> bool {
        self.header.head().is_some() && self.earlier.head() != self.header.head()
    }

    /// Where the repository stood at the last sweep and where it stands now, if there was one both times.
    pub fn git_states(&self) -> Option<(&GitState, &GitState)> {
        Some((self.earlier.git.as_ref()?, self.header.git.as_ref()?))
    }

    pub fn may_have_dropped_work(&self) -> bool {
        self.git_states().is_some_and(|(earlier, now)| earlier.stashes != now.stashes || earlier.left != now.left)
    }
}
