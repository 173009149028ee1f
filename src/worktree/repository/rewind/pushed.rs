//! Whether the commits that a step put on a branch have been pushed.

use crate::model::repository::Step;
use crate::worktree::git::{Bound, Commits, ObjectId};
use crate::worktree::repository::parts::{self, BRANCHES, Parts};
use crate::worktree::repository::snapshot::Snapshot;

/// Who made the steps that are to be taken back.
#[derive(Clone, Copy, PartialEq)]
pub enum Maker {
    /// What it has published stays.
    Agent,
    /// An undo publishes nothing, so all of it can go back.
    Undo,
}

pub struct Pushes<'a> {
    commits: &'a Commits,
    /// Where the local branches were before the steps.
    earlier_tips: Vec<ObjectId>,
    pushes: Vec<Push<'a>>,
}

struct Push<'a> {
    /// The remote-tracking ref that it moved.
    name: &'a str,
    from: Option<ObjectId>,
    to: ObjectId,
}

impl<'a> Pushes<'a> {
    /// A fetch moves a remote-tracking ref too, so only its reflog tells of a push.
    pub fn read(commits: &'a Commits, present: &Snapshot, parts: &'a Parts, steps: &[Step]) -> Self {
        let has_step = |name: &str| steps.iter().any(|step| step.part == name);
        let mut earlier_tips = parts.tips(|name| name.starts_with(BRANCHES) && !has_step(name));
        let of_branches = steps.iter().filter(|step| step.part.starts_with(BRANCHES));
        earlier_tips.extend(of_branches.filter_map(|step| ObjectId::parse(&step.before)));

        let mut pushes = Vec::new();
        for (name, log) in present.logs(parts.refs.keys().map(String::as_str).filter(|name| parts::is_remote(name))) {
            let entries = log.iter().filter(|entry| entry.is_push());
            pushes.extend(entries.map(|push| Push {
                name,
                from: ObjectId::unless_null(push.from),
                to: ObjectId(push.to),
            }));
        }
        Self { commits, earlier_tips, pushes }
    }

    /// A commit that was on a local branch before counts only if it went to the remote's branch of this name.
    pub fn have_taken(&self, step: &Step) -> bool {
        let (Some(branch), Some(tip)) = (step.part.strip_prefix(BRANCHES), ObjectId::parse(&step.after)) else {
            return false;
        };
        let is_namesake = |remote: &str| remote.splitn(4, '/').nth(3) == Some(branch);
        let namesakes: Vec<_> = self.pushes.iter().filter(|push| is_namesake(push.name)).collect();
        let earlier = ObjectId::parse(&step.before);
        self.is_any_pushed(tip, &self.earlier_tips, &self.pushes.iter().collect::<Vec<_>>())
            || earlier.is_some_and(|earlier| self.is_any_pushed(tip, &[earlier], &namesakes))
    }

    /// Whether one of the pushes brought its ref some commit that leads up to `tip` from `bases`.
    fn is_any_pushed(&self, tip: ObjectId, bases: &[ObjectId], pushes: &[&Push<'_>]) -> bool {
        let count_without =
            |hidden: &[ObjectId]| self.commits.range(&[tip], &[bases, hidden].concat(), Bound::NONE).commits.len();
        let all = count_without(&[]);
        let ends: Vec<ObjectId> = pushes.iter().map(|push| push.to).collect();
        let brought_some = |push: &&Push<'_>| count_without(&[push.to]) < count_without(push.from.as_slice());
        count_without(&ends) < all && pushes.iter().rev().any(brought_some)
    }
}
