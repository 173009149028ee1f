//! What git had to do with a file's change, by the repository's state alone.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::change::Change;
use super::lines;
use super::parts::BRANCHES;
use super::snapshot::Snapshot;
use crate::model::repository::{Brought, part};
use crate::worktree::git::{Changed, Commits, Node, ObjectId};
use crate::worktree::reflog::{Deed, LogEntry};

/// Of more stash entries, an old one is taken for applied only if it has gone from the list.
const LATEST_ENTRIES: usize = 20;
/// How many branches are searched for a file that was checked out of one.
const MOST_BRANCHES: usize = 50;

type Paths = HashSet<Vec<u8>>;

pub struct Origins<'a> {
    change: &'a Change,
    commits: &'a Commits,
    /// Changed by commits that were made since the last look, other than by a merge or a rebase.
    own: Paths,
    /// Changed by new stash entries, and by new commits of staged work that git still leads to.
    saved: Paths,
    /// What the earlier stash entries change at each path.
    stashed: OnceCell<HashMap<Vec<u8>, Vec<Changed>>>,
}

fn ends(entry: &LogEntry) -> (Option<ObjectId>, Option<ObjectId>) {
    (ObjectId::unless_null(entry.from), ObjectId::unless_null(entry.to))
}

impl<'a> Origins<'a> {
    pub fn new(change: &'a Change, commits: &'a Commits) -> Self {
        let paths = |(from, to)| commits.changed(from, to).into_iter().map(|changed| changed.path);
        let own = change.moves.iter().filter(|entry| entry.deed() == Deed::Commit);
        let own = own.flat_map(|entry| paths(ends(entry))).collect();

        let of_staged = change.moves.iter().filter(|entry| entry.takes_staged()).filter_map(|entry| ends(entry).1);
        let made = change.still_held(commits, of_staged.collect()).into_iter();
        let made = made.filter_map(|id| Some((commits.commit(id)?.parent(), id)));
        let earlier_entries = [change.before.stashed(), change.before.operation.autostashes()].concat();
        let entries = [change.after.stashed(), change.after.operation.autostashes()].concat();
        let new_entries = entries.into_iter().filter(|entry| !earlier_entries.contains(entry));
        let saves = made.chain(new_entries.flat_map(|entry| commits.stashed(entry)));
        let saved = saves.flat_map(|(base, commit)| paths((base, Some(commit)))).collect();
        Self { change, commits, own, saved, stashed: OnceCell::new() }
    }

    pub fn is_in_own_commit(&self, path: &[u8]) -> bool {
        self.own.contains(path)
    }

    pub fn is_saved(&self, path: &[u8]) -> bool {
        self.saved.contains(path)
    }

    /// The two functions give the file's content before and now, if there is any.
    pub fn brought(
        &self,
        path: &[u8],
        earlier: impl Fn() -> Option<Vec<u8>>,
        present: impl Fn() -> Option<Vec<u8>>,
    ) -> Option<Brought> {
        let Change { earlier: then, now, before, after, .. } = self.change;
        if now.staged.is_in_conflict(path) {
            // Within one operation, only `git checkout -m` makes a conflict again, over what had resolved it.
            let is_same_operation = self.change.step(part::OPERATION).is_none() && !after.operation.0.is_empty();
            let is_known = then.staged.at(self.commits, path) == now.staged.at(self.commits, path);
            return (!is_known && !is_same_operation).then_some(Brought::Conflict);
        }
        if self.is_from_stash(path, &earlier, &present) {
            return Some(Brought::Stash);
        }
        let is_from_other_commits = if self.is_in_own_commit(path) {
            let mut others = self.change.moves.iter().filter(|entry| entry.deed() != Deed::Commit).map(ends);
            others.any(|(from, to)| self.commits.differ_at(from, to, path))
        } else {
            then.is_attached
                && now.is_attached
                && self.commits.differ_at(before.head_commit(), after.head_commit(), path)
        };
        (is_from_other_commits || self.is_staged_from_commits(path)).then_some(Brought::Commits)
    }

    fn is_from_stash(
        &self,
        path: &[u8],
        earlier: &impl Fn() -> Option<Vec<u8>>,
        present: &impl Fn() -> Option<Vec<u8>>,
    ) -> bool {
        let Some(changes) = self.stashed.get_or_init(|| self.read_stash()).get(path) else { return false };
        let (earlier, present) = (earlier(), present());
        changes.iter().any(|changed| {
            let read = |node: Option<Node>| self.commits.objects.blob(node?.id);
            let (base, stashed) = (read(changed.before), read(changed.after));
            let has_it = |content: &Option<Vec<u8>>| match (content, &stashed) {
                (Some(content), Some(stashed)) => lines::is_applied(base.as_deref(), stashed, content),
                (content, stashed) => content.is_none() && stashed.is_none(),
            };
            has_it(&present) && !has_it(&earlier)
        })
    }

    fn read_stash(&self) -> HashMap<Vec<u8>, Vec<Changed>> {
        let Change { before, after, .. } = self.change;
        let left = after.stashed();
        let entries = before.operation.autostashes().into_iter().chain(before.stashed().into_iter().rev());
        let entries = entries.enumerate().filter(|(age, entry)| *age < LATEST_ENTRIES || !left.contains(entry));
        let mut stashed: HashMap<Vec<u8>, Vec<Changed>> = HashMap::default();
        for (base, commit) in entries.flat_map(|(_, entry)| self.commits.stashed(entry)) {
            for changed in self.commits.changed(base, Some(commit)) {
                stashed.entry(changed.path.clone()).or_default().push(changed);
            }
        }
        stashed
    }

    /// Whether git staged the path's new content itself, as a merge with no commit does, or `git checkout BRANCH PATH`.
    fn is_staged_from_commits(&self, path: &[u8]) -> bool {
        let Change { earlier, now, after, .. } = self.change;
        let staged = now.staged.at(self.commits, path);
        let is_as_committed = !now.staged.differences.contains_key(serde_bytes::Bytes::new(path));
        if is_as_committed || staged == earlier.staged.at(self.commits, path) {
            return false;
        }
        let stamp = |it: &Snapshot| it.items.get(&it.own("SQUASH_MSG")).map(|item| item.modified);
        let has_squashed = stamp(now).is_some() && stamp(now) != stamp(earlier);
        let is_merging = self.change.step(part::OPERATION).is_some_and(|step| !step.after.is_empty());
        let is_on_branch = |blob: ObjectId| {
            let branches = after.tips(|name| name.starts_with(BRANCHES)).into_iter();
            let tips = branches.chain(after.tips(|name| name.starts_with("refs/remotes/"))).take(MOST_BRANCHES);
            tips.into_iter().any(|tip| self.commits.blob(tip, path) == Some(blob))
        };
        has_squashed || is_merging || staged.first().is_some_and(|stage| is_on_branch(stage.id))
    }
}
