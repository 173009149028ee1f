//! Taking a repository's parts back to their earlier values. Files in the work tree are never touched.

mod moves;
mod objects;
mod planner;
mod program;
mod pushed;
mod staging;
mod stash;
mod whole;
mod wording;
mod writing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::planner::{Plan, Planner};
pub use self::pushed::Maker;
use self::whole::{Outcome, Whole};
use self::wording::Why;
use super::capture::glance_with_staged;
use super::history::all_commits;
use super::kept::{KeptObjects, Shelf};
use crate::model::path::FilePath;
use crate::model::repository::{Step, part};
use crate::worktree::locate::Checkout;

pub struct Rewind {
    state: PathBuf,
    whole: Option<Whole>,
    /// The repository in which the parts move, once `whole` is done.
    target: Option<(Checkout, KeptObjects)>,
    plan: Plan,
}

impl Rewind {
    /// Plans to take net steps back from `after` to `before`, and changes nothing.
    pub fn plan(state: &Path, root: &FilePath, steps: &[Step], maker: Maker) -> Self {
        let mut rewind = Self { state: state.to_owned(), whole: None, target: None, plan: Plan::default() };
        let shelf = Shelf::of(state, root);
        if steps.is_empty() {
            return rewind;
        }
        let Some(commits) = all_commits(&shelf, root) else { return rewind.leaving_all(Why::NotKept) };
        let present = Checkout::of_tree(&root.to_path()).map(|checkout| glance_with_staged(&checkout, &commits));
        let present = present.filter(|present| present.is_attached);

        let (base, steps) = match whole::plan(&shelf, &commits, present, steps, maker) {
            Outcome::Stays(why) => return rewind.leaving_all(why),
            Outcome::Done => return rewind,
            Outcome::Goes(whole) => {
                rewind.plan.going.push(whole.describe());
                rewind.whole = Some(whole);
                return rewind;
            }
            Outcome::Parts { whole, base, steps } => {
                rewind.whole = whole;
                (base, steps)
            }
        };
        let is_all_back = rewind.whole.as_ref().is_some_and(Whole::has_all_objects);
        let planner = Planner { notes: shelf.notes(), commits: &commits, base: &base, maker, is_all_back };
        rewind.plan = planner.run(&steps);
        rewind.plan.going.splice(0..0, rewind.whole.as_ref().map(Whole::describe));
        rewind.target = Some((base.checkout.clone(), KeptObjects::of(state, &base)));
        rewind
    }

    fn leaving_all(mut self, why: Why) -> Self {
        self.plan.staying.push(wording::staying(part::REPOSITORY, "", why));
        self.plan.leaves_head = true;
        self.plan.leaves_stash = true;
        self
    }

    /// A line for each part that goes back.
    pub fn going(&self) -> Vec<String> {
        self.plan.going.clone()
    }

    /// A line for each part that stays, with the reason.
    pub fn staying(&self) -> Vec<String> {
        self.plan.staying.clone()
    }

    /// Whether the work tree is left with no repository.
    pub fn is_removal(&self) -> bool {
        matches!(self.whole, Some(Whole::Removal { .. }))
    }

    /// Whether HEAD goes back. It does not if it or its branch has a step that stays. The index and the operation then stay too.
    pub fn takes_back_head(&self) -> bool {
        !self.plan.leaves_head
    }

    /// False if the stash list has a step that stays.
    pub fn takes_back_stash(&self) -> bool {
        !self.plan.leaves_stash
    }

    /// Fails if git is needed and missing, or is at work in the repository.
    pub fn check(&self) -> Result<()> {
        if let Some(whole) = &self.whole {
            program::check_unlocked(whole.checkout(), [])?;
        }
        match &self.target {
            Some((checkout, _)) if !self.plan.moves.is_empty() => self.plan.moves.check(checkout, self.whole.is_none()),
            _ => Ok(()),
        }
    }

    /// After a kill, a new plan for the same steps does the rest.
    pub fn apply(&self, reflog_message: &str) -> Result<()> {
        if let Some(whole) = &self.whole {
            whole.apply(&self.state).with_context(|| format!("cannot write {}", whole.checkout().repository))?;
        }
        let Some((checkout, kept)) = self.target.as_ref().filter(|_| !self.plan.moves.is_empty()) else {
            return Ok(());
        };
        let files = kept.holding(self.plan.let_go.iter().copied());
        kept.put_back(&files).with_context(|| format!("cannot put objects back into {}", checkout.repository))?;
        self.plan.moves.apply(checkout, reflog_message)
    }
}
