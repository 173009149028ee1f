//! Which commits lead to which.

use std::collections::BinaryHeap;
use std::rc::Rc;
use std::time::Instant;

use foldhash::{HashMap, HashSet};

use super::commits::{Commit, Commits};
use super::id::ObjectId;

/// A wrong clock can date a commit before its parent, so a walk that seems done goes on for this many more.
const SLOP: usize = 30;

/// Where a walk gives up.
#[derive(Clone, Copy)]
pub struct Bound {
    pub commits: usize,
    pub deadline: Option<Instant>,
}

impl Bound {
    pub const NONE: Self = Self { commits: usize::MAX, deadline: None };

    pub fn is_late(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

pub struct Range {
    /// Latest first.
    pub commits: Vec<Rc<Commit>>,
    /// False if the walk gave up. Then some commits may be missing, and a hidden one may lead to some of these.
    pub is_complete: bool,
}

/// In the order in which commits of one time are visited, last first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Wanted,
    Hidden,
}

struct Walk<'a> {
    commits: &'a Commits,
    marks: HashMap<ObjectId, Mark>,
    queue: BinaryHeap<(i64, Mark, ObjectId)>,
    /// The wanted commits in the queue.
    waiting: HashSet<ObjectId>,
    /// The commits that have been visited, and are still wanted.
    found: HashSet<ObjectId>,
}

impl Walk<'_> {
    fn mark(&mut self, id: ObjectId, mark: Mark) {
        let Some(commit) = self.commits.commit(id) else { return };
        if self.marks.get(&commit.id).is_some_and(|known| *known >= mark) {
            return;
        }
        self.marks.insert(commit.id, mark);
        self.queue.push((commit.time, mark, commit.id));
        if mark == Mark::Wanted {
            self.waiting.insert(commit.id);
        } else {
            self.waiting.remove(&commit.id);
            self.found.remove(&commit.id);
        }
    }
}

impl Commits {
    /// The commits that `tips` lead to and `hidden` do not, as `git rev-list TIPS --not HIDDEN` gives them.
    pub fn range(&self, tips: &[ObjectId], hidden: &[ObjectId], bound: Bound) -> Range {
        let mut walk = Walk {
            commits: self,
            marks: HashMap::default(),
            queue: BinaryHeap::new(),
            waiting: HashSet::default(),
            found: HashSet::default(),
        };
        tips.iter().for_each(|tip| walk.mark(*tip, Mark::Wanted));
        hidden.iter().for_each(|tip| walk.mark(*tip, Mark::Hidden));

        let mut range = Range { commits: Vec::new(), is_complete: true };
        let mut oldest = i64::MAX;
        let mut slop = SLOP;
        while let Some((time, mark, id)) = walk.queue.pop() {
            if walk.waiting.is_empty() {
                slop -= usize::from(time < oldest);
                if walk.found.is_empty() || slop == 0 {
                    break;
                }
            }
            if bound.is_late() || walk.found.len() >= bound.commits {
                range.is_complete = false;
                break;
            }
            let Some(commit) = self.commit(id).filter(|_| walk.marks[&id] == mark) else { continue };
            commit.parents.iter().for_each(|parent| walk.mark(*parent, mark));
            if walk.waiting.remove(&id) {
                walk.found.insert(id);
                oldest = oldest.min(time);
                range.commits.push(commit);
            }
        }
        range.commits.retain(|commit| walk.found.contains(&commit.id));
        range
    }
}
