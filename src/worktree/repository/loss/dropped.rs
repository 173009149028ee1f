//! The commits that git led to at the last look, and no longer does.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::model::repository::part;
use crate::worktree::git::{Bound, Commit, Commits, ObjectId};
use crate::worktree::reflog::LogEntry;
use crate::worktree::reftable::Target;
use crate::worktree::repository::change::Change;
use crate::worktree::repository::parts;

/// The commits that one part led to.
pub struct Dropped {
    pub part: String,
    /// What it leads to now.
    pub successor: Option<ObjectId>,
    /// Never empty. The tip comes first.
    pub commits: Vec<Rc<Commit>>,
    pub is_stash_entry: bool,
    pub is_complete: bool,
}

impl Dropped {
    /// The latest of the commits that these were made on.
    pub fn base(&self, commits: &Commits) -> Option<ObjectId> {
        let own: HashSet<ObjectId> = self.commits.iter().map(|commit| commit.id).collect();
        let parents = self.commits.iter().flat_map(|commit| &commit.parents).filter(|parent| !own.contains(parent));
        parents.filter_map(|parent| commits.commit(*parent)).max_by_key(|base| base.time).map(|base| base.id)
    }
}

/// What a part led to, and may no longer.
struct Left {
    part: String,
    tips: Vec<ObjectId>,
    successor: Option<ObjectId>,
    is_stash_entry: bool,
}

impl Left {
    fn new(part: &str, tip: ObjectId, successor: Option<ObjectId>) -> Self {
        Self { part: part.to_owned(), tips: vec![tip], successor, is_stash_entry: false }
    }
}

pub fn find(change: &Change, commits: &Commits, bound: Bound) -> Vec<Dropped> {
    let mut left = left(change);
    // Most often a branch has only moved on, and then no other ref need be read.
    let near: Vec<ObjectId> = left.iter().filter_map(|left| left.successor).chain(change.after.head_commit()).collect();
    let tips = |left: &[Left]| left.iter().flat_map(|left| left.tips.clone()).collect::<Vec<_>>();
    let nearby = commits.range(&tips(&left), &near, Bound { commits: 50, ..bound });
    if nearby.is_complete && nearby.commits.is_empty() {
        return Vec::new();
    }
    let holders = change.after.holders();
    let held: HashSet<ObjectId> = holders.iter().copied().collect();
    left.retain(|left| !left.tips.iter().all(|tip| held.contains(tip)));
    if left.is_empty() {
        return Vec::new();
    }

    let range = commits.range(&tips(&left), &holders, bound);
    let mut unclaimed: HashMap<ObjectId, usize> = range.commits.iter().map(|commit| commit.id).zip(0..).collect();
    let mut all = Vec::new();
    for Left { part, tips, successor, is_stash_entry } in left {
        let mut waiting: Vec<ObjectId> = tips.iter().filter_map(|tip| Some(commits.commit(*tip)?.id)).collect();
        let mut positions = Vec::new();
        while let Some(id) = waiting.pop() {
            if let Some(position) = unclaimed.remove(&id) {
                positions.push(position);
                waiting.extend(&range.commits[position].parents);
            }
        }
        if let Some((_, behind_tip)) = positions.split_first_mut() {
            behind_tip.sort_unstable();
            let commits = positions.iter().map(|position| Rc::clone(&range.commits[*position])).collect();
            all.push(Dropped { part, successor, commits, is_stash_entry, is_complete: range.is_complete });
        }
    }
    all
}

fn left(change: &Change) -> Vec<Left> {
    let Change { before, after, .. } = change;
    if change.step(part::REPOSITORY).is_some() {
        // The first tip is taken from the end.
        let tips = before.holders().into_iter().rev().collect();
        return vec![Left { part: part::REPOSITORY.to_owned(), tips, successor: None, is_stash_entry: false }];
    }
    let mut left = Vec::new();
    for step in change.steps.iter().filter(|step| step.part.starts_with("refs/")) {
        let tip = ObjectId::parse(&step.before);
        left.extend(tip.map(|tip| Left::new(&step.part, tip, ObjectId::parse(&step.after))));
    }
    if let (Some(_), Some(Target::Object(tip))) = (change.step(part::HEAD), &before.head) {
        left.push(Left::new(part::HEAD, ObjectId(*tip), after.head_commit()));
    }
    left.extend(pushed_over(change));
    let mut add = |part: &str, earlier: Vec<ObjectId>, now: Vec<ObjectId>, is_stash_entry: bool| {
        let gone = earlier.into_iter().rev().filter(|tip| !now.contains(tip));
        left.extend(gone.map(|tip| Left { is_stash_entry, ..Left::new(part, tip, None) }));
    };
    add(part::OPERATION, before.operation.commits(), after.operation.commits(), false);
    add(part::OPERATION, before.operation.autostashes(), after.operation.autostashes(), true);
    add(part::STASH, before.stashed(), after.stashed(), true);
    left
}

/// A fetch may take commits from a remote-tracking ref too, but those were lost by somebody else.
fn pushed_over(change: &Change) -> Vec<Left> {
    let Change { earlier, now, before, after, .. } = change;
    let is_moved = |name: &String, target: &Target| parts::is_remote(name) && before.refs.get(name) != Some(target);
    let moved = after.refs.iter().filter(|(name, target)| is_moved(name, target)).map(|(name, _)| name.as_str());
    let mut left = Vec::new();
    for (name, log) in now.logs(moved) {
        let known = before.refs.get(name);
        let is_new =
            |entry: &&LogEntry| known.map_or(entry.time >= earlier.taken_at, |it| *it != Target::Object(entry.to));
        for push in log.iter().rev().take_while(is_new).filter(|entry| entry.is_push()) {
            left.extend(ObjectId::unless_null(push.from).map(|tip| Left::new(name, tip, Some(ObjectId(push.to)))));
        }
    }
    left
}
