//! Which parts go back, and which stay.

use std::cell::LazyCell;

use super::moves::Moves;
use super::objects;
use super::pushed::{Maker, Pushes};
use super::staging::StagingMove;
use super::stash::StashMove;
use super::wording::{self, Why};
use crate::model::lines::plural;
use crate::model::path::printable;
use crate::model::repository::{Step, part, short};
use crate::worktree::git::{Commits, ObjectId};
use crate::worktree::names;
use crate::worktree::repository::kept::Notes;
use crate::worktree::repository::parts::{self, BRANCHES, Operation, Parts};
use crate::worktree::repository::snapshot::Snapshot;
use crate::worktree::repository::staged::Staged;

#[derive(Default)]
pub struct Plan {
    pub moves: Moves,
    /// The objects that have to be put back first.
    pub let_go: Vec<ObjectId>,
    pub going: Vec<String>,
    pub staying: Vec<String>,
    pub leaves_head: bool,
    pub leaves_stash: bool,
}

pub struct Planner<'a> {
    pub notes: Notes,
    pub commits: &'a Commits,
    /// The repository as the moves will find it.
    pub base: &'a Snapshot,
    pub maker: Maker,
    /// Git will have all kept objects by then.
    pub is_all_back: bool,
}

/// The objects that a part needs back, or why it stays.
type Verdict = Result<Vec<ObjectId>, Why>;

fn branch_of(head: &str) -> Option<&str> {
    head.strip_prefix("ref: ")
}

impl Planner<'_> {
    pub fn run(&self, steps: &[Step]) -> Plan {
        let present = Parts::of(self.base);
        let find = |name: &str| steps.iter().find(|step| step.part == name);
        let is_due = |step: &&Step| present.value(&step.part) != step.before;
        let pushes = LazyCell::new(|| Pushes::read(self.commits, self.base, &present, steps));
        let is_pushed =
            |step: &Step| self.maker == Maker::Agent && step.part.starts_with(BRANCHES) && pushes.have_taken(step);
        let refs = steps.iter().filter(|step| step.part.starts_with("refs/")).filter(is_due);
        let mut refs: Vec<(&Step, Verdict)> =
            refs.map(|step| (step, self.judge_ref(&present, step, is_pushed))).collect();
        let mut head = find(part::HEAD).filter(is_due).map(|step| (step, self.judge_head(&present, step, steps)));
        let operation = find(part::OPERATION).filter(is_due).map(|step| (step, self.earlier_operation(&present, step)));

        // HEAD, its branches, the index and the operation fit only each other.
        let branches = [present.branch(), head.as_ref().and_then(|(step, _)| branch_of(&step.before))];
        let leaves_head = head.as_ref().is_some_and(|(_, verdict)| verdict.is_err())
            || refs.iter().any(|(step, verdict)| verdict.is_err() && branches.contains(&Some(&step.part)))
            || operation.as_ref().is_some_and(|(_, earlier)| earlier.is_err());
        if leaves_head {
            let own_branch = refs.iter_mut().filter(|(step, _)| present.branch() == Some(&step.part));
            for (step, verdict) in own_branch.chain(&mut head).filter(|(_, verdict)| verdict.is_ok()) {
                *verdict = Err(if step.part == part::HEAD { Why::WithHead } else { Why::CheckedOut });
            }
        }

        let mut plan = Plan { leaves_head, ..Plan::default() };
        for (step, verdict) in head.into_iter().chain(refs) {
            if plan.enter(step, &present.value(&step.part), verdict) {
                plan.moves.refs.push(step.clone());
            }
        }
        if let Some(step) = find(part::STASH) {
            self.add_stash(&mut plan, &present, step);
        }
        if let Some(step) = find(part::INDEX).filter(|step| step.before != self.base.staged.name) {
            self.add_staging(&mut plan, step);
        }
        if let Some((step, earlier)) = operation {
            let earlier = earlier.and_then(|earlier| if leaves_head { Err(Why::WithHead) } else { Ok(earlier) });
            let verdict = earlier.as_ref().map(|(_, let_go)| let_go.clone()).map_err(|why| *why);
            plan.enter(step, "", verdict);
            plan.moves.operation = earlier.ok().map(|(operation, _)| operation);
        }
        plan
    }

    fn judge_ref(&self, present: &Parts, step: &Step, is_pushed: impl Fn(&Step) -> bool) -> Verdict {
        if present.value(&step.part) != step.after {
            Err(Why::Moved)
        } else if present.elsewhere.contains(&step.part) {
            Err(Why::Elsewhere)
        } else if is_pushed(step) {
            Err(Why::Pushed)
        } else {
            self.needs(&parts::ids(&step.before))
        }
    }

    fn judge_head(&self, present: &Parts, step: &Step, steps: &[Step]) -> Verdict {
        // A branch with no step of its own must still be where HEAD found it.
        let has_moved = |head: &String| {
            let Some(branch) = branch_of(head).filter(|branch| steps.iter().all(|step| step.part != *branch)) else {
                return false;
            };
            let noted = self.notes.find::<Option<ObjectId>>(part::HEAD, head);
            noted.is_some_and(|noted| noted != present.refs.get(branch).and_then(|tip| present.resolve(tip)))
        };
        if present.value(part::HEAD) != step.after {
            Err(Why::Moved)
        } else if step.before.is_empty() {
            Err(Why::NotKept)
        } else if branch_of(&step.before).is_some_and(|branch| present.elsewhere.contains(branch)) {
            Err(Why::BranchElsewhere)
        } else if has_moved(&step.after) || has_moved(&step.before) {
            Err(Why::BranchMoved)
        } else {
            self.needs(&parts::ids(&step.before))
        }
    }

    /// The operation as it was before the step, with the objects that it needs back.
    fn earlier_operation(&self, present: &Parts, step: &Step) -> Result<(Operation, Vec<ObjectId>), Why> {
        if present.value(part::OPERATION) != step.after {
            return Err(Why::Changed);
        }
        let earlier: Operation = self.noted(part::OPERATION, &step.before)?;
        let let_go = self.needs(&[earlier.commits(), earlier.autostashes()].concat())?;
        Ok((earlier, let_go))
    }

    fn add_stash(&self, plan: &mut Plan, present: &Parts, step: &Step) {
        let stash =
            StashMove::plan(&self.notes, &parts::ids(&step.before), &parts::ids(&step.after), &present.stashed());
        if stash.is_empty() {
            return;
        }
        match self.needs(&stash.coming) {
            Ok(let_go) => plan.let_go.extend(let_go),
            Err(why) => {
                plan.leaves_stash = true;
                return plan.staying.push(wording::staying(part::STASH, "", why));
            }
        }
        let line = |id: &ObjectId, fate: &str| format!("the stash entry {} {fate}", short(&id.to_string()));
        plan.going.extend(stash.coming.iter().map(|id| line(id, "comes back")));
        plan.going.extend(stash.going.iter().map(|id| line(id, "goes")));
        plan.moves.stash = Some(stash);
    }

    fn add_staging(&self, plan: &mut Plan, step: &Step) {
        let planned = if plan.leaves_head { Err(Why::WithHead) } else { self.plan_staging(step) };
        let (staging, let_go) = match planned {
            Ok(planned) => planned,
            Err(why) => return plan.staying.push(wording::staying(part::INDEX, "", why)),
        };
        if !staging.paths.is_empty() {
            plan.going.push(format!("the staging of {} goes back", plural(staging.paths.len(), "file")));
        }
        for path in &staging.staying {
            plan.staying.push(format!("the staging of {} stays: {}", printable(&names::text(path)), Why::Changed));
        }
        plan.let_go.extend(let_go);
        plan.moves.staging = staging;
    }

    fn plan_staging(&self, step: &Step) -> Result<(StagingMove, Vec<ObjectId>), Why> {
        let load = |name: &str| {
            let staged: Staged = self.noted(part::INDEX, name)?;
            if staged.tree.is_none_or(|tree| self.commits.tree(tree).is_some()) {
                Ok(staged)
            } else {
                Err(Why::NotKept)
            }
        };
        let staging = StagingMove::plan(self.commits, &load(&step.before)?, &load(&step.after)?, &self.base.staged);
        let is_partial = self.base.is_partial();
        let is_needed = |blob: &ObjectId| !is_partial || self.commits.objects.read(*blob).is_some();
        let let_go = self.needs(&staging.blobs().into_iter().filter(is_needed).collect::<Vec<_>>())?;
        Ok((staging, let_go))
    }

    fn noted<T: Default + serde::de::DeserializeOwned>(&self, part: &str, value: &str) -> Result<T, Why> {
        if value.is_empty() { Ok(T::default()) } else { self.notes.find(part, value).ok_or(Why::NotKept) }
    }

    fn needs(&self, ids: &[ObjectId]) -> Verdict {
        let objects = &self.commits.objects;
        if self.is_all_back {
            return if ids.iter().all(|id| objects.read(*id).is_some()) { Ok(Vec::new()) } else { Err(Why::NotKept) };
        }
        objects::let_go(objects, ids, self.base.is_partial()).ok_or(Why::NotKept)
    }
}

impl Plan {
    /// Returns whether the part goes back.
    fn enter(&mut self, step: &Step, present: &str, verdict: Verdict) -> bool {
        match &verdict {
            Ok(let_go) => {
                self.let_go.extend(let_go);
                self.going.push(wording::going(&step.part, &step.after, &step.before));
            }
            Err(why) => self.staying.push(wording::staying(&step.part, present, *why)),
        }
        verdict.is_ok()
    }
}
