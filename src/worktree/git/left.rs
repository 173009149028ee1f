//! The branches that a work tree has lately left after committing to them. Deleting one changes no file, and may still
//! take the only copy of what was uncommitted a moment before.

use serde::{Deserialize, Serialize};

use super::{ObjectId, Opened};
use crate::worktree::reftable::{LogEntry, commits_made};

/// Each costs every sweep one `stat`.
const MOST_REMEMBERED: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftBranch {
    pub name: String,
    pub tip: ObjectId,
}

/// Those of `earlier`, and those that the moves after the first `known` have left, as long as a ref names their tips.
pub(super) fn update(git: &Opened, earlier: &[LeftBranch], log: &[LogEntry], known: usize) -> Vec<LeftBranch> {
    let made_here = commits_made(log);
    let mut left = earlier.to_vec();
    for entry in log.iter().skip(known) {
        let Some((from, to)) = entry.switch() else { continue };
        left.retain(|branch| branch.name != from && branch.name != to);
        if entry.from != entry.to && made_here.contains(&entry.from) {
            left.push(LeftBranch { name: from.to_owned(), tip: ObjectId(entry.from) });
        }
    }
    if !left.is_empty() {
        let tips = git.refs.tips();
        left.retain(|branch| tips.contains(&branch.tip));
    }
    left.split_off(left.len().saturating_sub(MOST_REMEMBERED))
}
