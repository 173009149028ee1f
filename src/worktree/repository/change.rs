//! The steps from one snapshot to the next.

use std::io;

use jiff::Timestamp;
use serde_bytes::Bytes;

use super::kept::Shelf;
use super::parts::{self, Parts};
use super::snapshot::{Content, Damage, Snapshot};
use crate::model::repository::{Step, part};
use crate::worktree::git::{Bound, Commits, ObjectId};
use crate::worktree::reflog::LogEntry;

/// Where git has none of this many of the latest commits, its history has been replaced.
const HISTORY: Bound = Bound { commits: 1000, deadline: None };

pub struct Change {
    pub(super) earlier: Snapshot,
    pub(super) now: Snapshot,
    pub(super) before: Parts,
    pub(super) after: Parts,
    pub steps: Vec<Step>,
    /// The new entries of HEAD's reflog, oldest first.
    pub(super) moves: Vec<LogEntry>,
}

/// The value of any part but the repository itself.
pub fn value(snapshot: &Snapshot, parts: &Parts, name: &str) -> String {
    if name == part::INDEX { snapshot.staged.name.clone() } else { parts.value(name) }
}

/// The steps of all parts but the repository itself and the remote-tracking refs.
pub fn steps(earlier: &Snapshot, before: &Parts, now: &Snapshot, after: &Parts) -> Vec<Step> {
    let moved = before.refs.iter().filter(|(name, target)| after.refs.get(*name) != Some(target));
    let created = after.refs.iter().filter(|(name, _)| !before.refs.contains_key(*name));
    let refs = moved.chain(created).map(|(name, _)| name.as_str()).filter(|name| parts::has_steps(name));
    let names = [part::HEAD].into_iter().chain(refs).chain([part::STASH, part::INDEX, part::OPERATION]);
    let step = |name: &str| Step {
        part: name.to_owned(),
        before: value(earlier, before, name),
        after: value(now, after, name),
    };
    names.map(step).filter(|step| step.before != step.after).collect()
}

impl Change {
    pub(super) fn between(earlier: Snapshot, now: Snapshot, after: Parts, commits: &Commits) -> Self {
        let before = Parts::of(&earlier);
        let steps = steps(&earlier, &before, &now, &after);
        let log = now.log_item("HEAD");
        let stamps = [&earlier, &now].map(|snapshot| snapshot.items.get(&log).map(|item| item.stamp));
        let has_same_log = stamps[0].zip(stamps[1]).is_some_and(|(earlier, now)| !earlier.differs_from(now));
        let moves = if has_same_log { Vec::new() } else { now.log_since(&earlier, "HEAD") };
        let mut change = Self { earlier, now, before, after, steps, moves };

        if !change.earlier.is_attached && !change.now.is_attached {
            change.steps.clear();
        } else if change.is_another_repository(commits) {
            // The first work tree answers for what the others share with it.
            if change.earlier.checkout.is_linked_worktree() && change.now.checkout.is_linked_worktree() {
                change.steps.retain(|step| !parts::is_shared(&step.part));
            }
            let (before, after) = (change.earlier.name(), change.now.name());
            change.steps.insert(0, Step { part: part::REPOSITORY.to_owned(), before, after });
        } else if change.now.checkout.is_bare() {
            // It is a remote, and what is on a remote is never taken back.
            change.steps.clear();
        } else {
            change.steps.retain(|step| !change.after.elsewhere.contains(&step.part));
        }
        change
    }

    /// The damage that is new since the earlier snapshot.
    pub(super) fn damage(&self) -> Option<&Damage> {
        self.now.damage.as_ref().filter(|_| self.earlier.is_attached && self.earlier.damage.is_none())
    }

    /// Whether the repository came, went, was damaged or gave way to another, so that moving refs would not bring it back.
    fn is_another_repository(&self, commits: &Commits) -> bool {
        let Self { earlier, now, .. } = self;
        let config = |snapshot: &Snapshot| snapshot.items.get("config").map(|item| item.content.clone());
        let has_config = |snapshot: &Snapshot| snapshot.setting("config", "repositoryformatversion").is_some();
        let has_lost_config = has_config(earlier) && !has_config(now);
        if earlier.is_attached != now.is_attached || has_lost_config || self.damage().is_some() {
            return true;
        }
        let has_other_config = config(earlier) != config(now);
        let is_in_git = |id: ObjectId| commits.objects.is_in_git(id);
        let is_made_anew = earlier.identity != now.identity;
        match self.before.head_commit() {
            // A repository that was only copied or mounted anew is still the same.
            _ if is_made_anew && (has_other_config || !self.steps.is_empty()) => true,
            _ if earlier.damage.is_some() => false,
            Some(head) if earlier.has_objects && !is_in_git(head) && commits.commit(head).is_some() => {
                has_other_config || !commits.range(&[head], &[], HISTORY).commits.iter().any(|it| is_in_git(it.id))
            }
            _ => false,
        }
    }

    pub(super) fn step(&self, name: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.part == name)
    }

    /// Keeps what is needed to rewind the steps, in either direction.
    pub(super) fn keep(&self, shelf: &Shelf) -> io::Result<()> {
        let mut notes = shelf.notes();
        for (snapshot, parts, other) in
            [(&self.earlier, &self.before, &self.after), (&self.now, &self.after, &self.before)]
        {
            if self.step(part::HEAD).is_some() {
                notes.add(part::HEAD, &parts.value(part::HEAD), &parts.head_commit());
            }
            if self.step(part::INDEX).is_some() {
                notes.add(part::INDEX, &snapshot.staged.name, &snapshot.staged);
            }
            if self.step(part::OPERATION).is_some() && snapshot.is_whole() {
                notes.add(part::OPERATION, &parts.operation.name(), &parts.operation);
            }
            for entry in parts.stash.iter().filter(|entry| other.stash.iter().all(|other| other.to != entry.to)) {
                notes.add(part::STASH, &entry.to.to_string(), &(entry.time, Bytes::new(&entry.message)));
            }
        }
        notes.write()?;
        let has_gone = self.step(part::REPOSITORY).is_some() && self.earlier.is_attached;
        if has_gone { shelf.retire(&self.earlier) } else { Ok(()) }
    }

    /// When the latest of git's files changed, by its own clock. `None` if the repository is gone.
    pub fn at(&self) -> Option<Timestamp> {
        let is_changed =
            |name: &String, stamp| self.earlier.items.get(name).is_none_or(|it| it.stamp.differs_from(stamp));
        // A refresh of the index says nothing of when a ref moved.
        let is_of_step = |name: &String| self.step(part::INDEX).is_some() || *name != self.now.own("index");
        let changed = self.now.items.iter().filter(|(name, item)| is_changed(name, item.stamp) && is_of_step(name));
        let times = changed.filter(|(name, item)| item.content != Content::Folder || name.starts_with("refs"));
        let (seconds, nanoseconds) = times.map(|(_, item)| item.modified).max().filter(|_| self.now.is_attached)?;
        Timestamp::new(seconds, nanoseconds as i32).ok()
    }

    /// Those of the commits that git still leads to.
    pub(super) fn still_held(&self, commits: &Commits, mut ids: Vec<ObjectId>) -> Vec<ObjectId> {
        let bound = Bound { commits: 10_000, deadline: None };
        let head = Vec::from_iter(self.after.head_commit());
        if !commits.range(&ids, &head, bound).commits.is_empty() {
            let dropped = commits.range(&ids, &self.after.holders(), bound).commits;
            ids.retain(|id| dropped.iter().all(|commit| commit.id != *id));
        }
        ids
    }
}
