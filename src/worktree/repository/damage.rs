//! Whether git's objects were removed from under its refs, as by a `find -size +10M -delete`.

use super::kept::Shelf;
use super::parts::Parts;
use super::snapshot::Snapshot;
use crate::worktree::git::{Bound, Commits, ObjectId};

const MOST_TIPS: usize = 100;
const MOST_COMMITS: usize = 1000;
const MOST_NAMED: usize = 20;

/// The first few commits that the refs lead to, and that are kept while git no longer has them whole. Unless the packs
/// have changed, the checked-out commit stands for all.
pub fn lacking(
    shelf: &Shelf,
    commits: &Commits,
    (earlier, now): (&Snapshot, &Snapshot),
    parts: &Parts,
    has_same_packs: bool,
) -> Vec<ObjectId> {
    if !now.is_attached {
        return Vec::new();
    }
    let mut suspects = Vec::from_iter(parts.head_commit());
    // A shallow clone may have let go of its earlier history on purpose.
    if (!has_same_packs || !earlier.lacking.is_empty()) && !now.items.contains_key("shallow") {
        let tips: Vec<ObjectId> = parts.holders().into_iter().take(MOST_TIPS).collect();
        let history = commits.range(&tips, &[], Bound { commits: MOST_COMMITS, deadline: None }).commits;
        suspects = history.iter().map(|commit| commit.id).collect();
    }
    suspects.retain(|id| is_lacking(commits, *id));
    // A `git gc` in the background may have moved them since the packs were listed.
    let afresh = shelf.commits(&now.checkout, []);
    suspects.into_iter().filter(|id| is_lacking(&afresh, *id)).take(MOST_NAMED).collect()
}

fn is_lacking(commits: &Commits, id: ObjectId) -> bool {
    let is_only_kept = |id: ObjectId| !commits.objects.is_in_git(id) && commits.objects.read(id).is_some();
    is_only_kept(id) || commits.top(Some(id)).is_some_and(is_only_kept)
}
