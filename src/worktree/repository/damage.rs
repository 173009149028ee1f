//! Whether another program has damaged the repository, as a `find` that removes or edits too many files does.

use foldhash::HashSet;
use gix::bstr::ByteSlice;

use super::parts::Parts;
use super::snapshot::Snapshot;
use crate::worktree::git::{Bound, Commits, ObjectId};

const MOST_TIPS: usize = 100;
const MOST_COMMITS: usize = 1000;
/// Once this many objects have been looked for, only each commit and its top tree are.
const MOST_OBJECTS: usize = 20_000;
const MOST_NAMED: usize = 20;

/// Whether git can read HEAD and the refs.
pub fn has_readable_refs(snapshot: &Snapshot, parts: &Parts) -> bool {
    let packed = snapshot.content("packed-refs").unwrap_or_default();
    let is_header = |line: &[u8]| line.starts_with(b"# pack-refs with:");
    let has_sound_start = packed.lines().next().is_none_or(|line| is_header(line) || ObjectId::parse(line).is_some());
    // A reftable may be replaced while it is read, and then seems to have no HEAD.
    let has_head = parts.head.is_some() || snapshot.has_reftable() || snapshot.content(&snapshot.own("HEAD")).is_none();
    has_sound_start && has_head && snapshot.items.contains_key("refs")
}

/// The first few commits that the refs lead to, and that need an object which is kept while git no longer has it.
pub fn incomplete_commits(commits: &Commits, snapshot: &Snapshot, parts: &Parts) -> Vec<ObjectId> {
    if snapshot.is_partial() {
        // It may have let go of the rest on purpose.
        return parts.head_commit().into_iter().filter(|head| is_only_kept(commits, *head)).collect();
    }
    let tips: Vec<ObjectId> = parts.holders().into_iter().take(MOST_TIPS).collect();
    let history = commits.range(&tips, &[], Bound { commits: MOST_COMMITS, deadline: None }).commits;
    let mut seen = HashSet::default();
    let incomplete =
        history.iter().filter(|it| is_only_kept(commits, it.id) || lacks_part(commits, it.tree, &mut seen));
    incomplete.map(|commit| commit.id).take(MOST_NAMED).collect()
}

/// Whether git has lost the tree, or something in it that has not been `seen` in another.
fn lacks_part(commits: &Commits, id: ObjectId, seen: &mut HashSet<ObjectId>) -> bool {
    if is_only_kept(commits, id) {
        return true;
    }
    let Some(tree) = (seen.len() < MOST_OBJECTS).then(|| commits.tree(id)).flatten() else { return false };
    tree.nodes.values().any(|node| {
        seen.insert(node.id)
            && if node.is_folder() { lacks_part(commits, node.id, seen) } else { is_only_kept(commits, node.id) }
    })
}

fn is_only_kept(commits: &Commits, id: ObjectId) -> bool {
    !commits.objects.is_in_git(id) && commits.objects.read(id).is_some()
}
