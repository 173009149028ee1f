//! The objects that git has let go of, and that earlier values need.

use foldhash::HashSet;
use gix::objs::{CommitRef, Kind, TagRefIter, TreeRefIter};

use crate::worktree::git::{ObjectId, Objects};

/// All that git lacks of these objects and of what they lead to. `None` if some are not kept either.
///
/// A shallow or partial clone may never have had an object, so there only the tips themselves must be found.
pub fn let_go(objects: &Objects, tips: &[ObjectId], is_partial: bool) -> Option<Vec<ObjectId>> {
    let mut found = Vec::new();
    let mut known = HashSet::default();
    let mut waiting = tips.to_vec();
    while let Some(id) = waiting.pop() {
        if !known.insert(id) || objects.is_in_git(id) {
            continue;
        }
        match objects.read(id) {
            Some((kind, bytes)) => waiting.extend(named_by(kind, &bytes, id.0.kind())?.into_iter().map(ObjectId)),
            None if is_partial && !tips.contains(&id) => continue,
            None => return None,
        }
        found.push(id);
    }
    Some(found)
}

fn named_by(kind: Kind, bytes: &[u8], hash: gix::hash::Kind) -> Option<Vec<gix::ObjectId>> {
    Some(match kind {
        Kind::Blob => Vec::new(),
        Kind::Tag => vec![TagRefIter::from_bytes(bytes, hash).target_id().ok()?],
        Kind::Commit => {
            let commit = CommitRef::from_bytes(bytes, hash).ok()?;
            commit.parents().chain([commit.tree()]).collect()
        }
        Kind::Tree => {
            let entries = TreeRefIter::from_bytes(bytes, hash).entries().ok()?;
            entries.iter().filter(|entry| !entry.mode.is_commit()).map(|entry| entry.oid.to_owned()).collect()
        }
    })
}
