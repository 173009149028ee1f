//! Planning the return of a repository that was removed, damaged or replaced, and the removal of one that was made.

use std::io;
use std::path::Path;

use super::pushed::Maker;
use super::wording::Why;
use super::writing;
use crate::model::lines::plural;
use crate::model::repository::{Step, part};
use crate::worktree::git::Commits;
use crate::worktree::locate::Checkout;
use crate::worktree::reflog::LogEntry;
use crate::worktree::repository::capture::glance_with_staged;
use crate::worktree::repository::change::{self, value};
use crate::worktree::repository::history::is_related;
use crate::worktree::repository::kept::Shelf;
use crate::worktree::repository::parts::{self, BRANCHES, Parts};
use crate::worktree::repository::snapshot::{Damage, Snapshot};

pub enum Whole {
    /// The repository is written as it was kept, in place of any that is there.
    Return(Box<Snapshot>),
    /// It is there, and gets back the objects that were removed from it.
    Refill(Box<Snapshot>),
    /// It has outlasted its work tree, which is only tied to it again.
    /// Without `has_own_folder`, the work tree's HEAD, index and reflog are written too.
    Reattachment { snapshot: Box<Snapshot>, has_own_folder: bool },
    /// Without `has_own_folder`, only the work tree's tie to it goes.
    Removal { checkout: Checkout, has_own_folder: bool },
}

pub enum Outcome {
    Stays(Why),
    /// It is gone, as it is to be.
    Done,
    Goes(Whole),
    /// `whole` will leave `base`, in which these steps are still to be taken back.
    Parts {
        whole: Option<Whole>,
        base: Box<Snapshot>,
        steps: Vec<Step>,
    },
}

impl Whole {
    pub fn checkout(&self) -> &Checkout {
        match self {
            Self::Return(snapshot) | Self::Refill(snapshot) | Self::Reattachment { snapshot, .. } => &snapshot.checkout,
            Self::Removal { checkout, .. } => checkout,
        }
    }

    pub fn has_all_objects(&self) -> bool {
        matches!(self, Self::Return(_) | Self::Refill(_))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Return(snapshot) => {
                let branches = Parts::of(snapshot).tips(|name| name.starts_with(BRANCHES)).len();
                let branches = if branches == 1 { plural(1, "branch") } else { format!("{branches} branches") };
                let limit = if snapshot.is_whole() { "" } else { ", as far as it was kept" };
                format!("the repository comes back with its {branches}{limit}")
            }
            Self::Refill(_) => "the repository gets its objects back".to_owned(),
            Self::Reattachment { .. } => "the work tree gets its repository back".to_owned(),
            Self::Removal { .. } => "the repository goes".to_owned(),
        }
    }

    pub fn apply(&self, state: &Path) -> io::Result<()> {
        match self {
            Self::Return(snapshot) => writing::write_all(state, snapshot),
            Self::Refill(snapshot) => writing::write_objects(state, snapshot),
            Self::Reattachment { snapshot, has_own_folder } => writing::reattach(snapshot, *has_own_folder),
            Self::Removal { checkout, has_own_folder } => writing::remove(checkout, *has_own_folder),
        }
    }
}

pub fn plan(shelf: &Shelf, commits: &Commits, present: Option<Snapshot>, steps: &[Step], maker: Maker) -> Outcome {
    let others: Vec<Step> = steps.iter().filter(|step| step.part != part::REPOSITORY).cloned().collect();
    let Some(step) = steps.iter().find(|step| step.part == part::REPOSITORY) else {
        return match present {
            Some(base) => Outcome::Parts { whole: None, base: Box::new(base), steps: others },
            None => Outcome::Stays(Why::Gone),
        };
    };
    let is_kept = || shelf.latest().is_some_and(|latest| latest.is_attached && latest.is_whole());
    if step.before.is_empty() {
        let has_own_folder = others.iter().any(|step| step.part == part::HEAD && step.before.is_empty());
        return match present {
            None => Outcome::Done,
            Some(present) if maker == Maker::Agent && !is_only_of_steps(&present, &others) => {
                Outcome::Stays(Why::Changed)
            }
            Some(present) if maker == Maker::Agent && is_published(&present) => Outcome::Stays(Why::Pushed),
            Some(present) if has_moved(&present, &others, None) => Outcome::Stays(Why::Changed),
            Some(_) if !is_kept() => Outcome::Stays(Why::PresentNotKept),
            Some(present) => Outcome::Goes(Whole::Removal { checkout: present.checkout, has_own_folder }),
        };
    }

    let Some(earlier) = shelf.retired(&step.before) else { return Outcome::Stays(Why::NotKept) };
    let earlier_parts = Parts::of(&earlier);
    let head = earlier_parts.head_commit();
    if head.is_some_and(|head| commits.commit(head).is_none()) {
        return Outcome::Stays(Why::NotKept);
    }
    let Some(present) = present else { return into_empty_place(commits, earlier, others) };
    let present_parts = Parts::of(&present);
    let damage = shelf.latest().and_then(|latest| latest.damage).filter(|_| earlier.damage.is_none());
    let (is_damaged, is_unreadable) = (damage.is_some(), matches!(damage, Some(Damage::Files)));
    if is_unreadable && present.checkout.is_linked_worktree() {
        return reattaching(earlier, present, others, false);
    }
    let is_back = (is_damaged || head.is_none_or(|head| commits.objects.is_in_git(head)))
        && !is_unreadable
        && present.content("config") == earlier.content("config")
        && (step.after.is_empty() || !has_moved_from(&present_parts, &earlier_parts, &others));
    if is_back || present.checkout.is_linked_worktree() {
        // An earlier rewind may have been killed once the repository was back.
        let is_as_kept =
            |step: &Step| value(&present, &present_parts, &step.part) == value(&earlier, &earlier_parts, &step.part);
        let from_kept = |step: Step| if is_as_kept(&step) { leading_to(&present, &present_parts, step) } else { step };
        let steps = others.into_iter().map(from_kept).collect();
        let whole = is_damaged.then(|| Whole::Refill(Box::new(earlier)));
        return Outcome::Parts { whole, base: Box::new(present), steps };
    }
    let is_stranger = step.after.is_empty() && head.is_none_or(|head| !is_related(commits, &present_parts, head));
    if !is_stranger && has_moved(&present, &others, Some(&earlier_parts)) {
        Outcome::Stays(Why::Changed)
    } else if !is_kept() {
        Outcome::Stays(Why::PresentNotKept)
    } else {
        returning(earlier, others, (!is_stranger).then_some(&present))
    }
}

/// Whether the repository holds nothing but what the steps that made it put there.
fn is_only_of_steps(present: &Snapshot, steps: &[Step]) -> bool {
    let left: foldhash::HashSet<(&str, &str)> = steps.iter().map(|step| (&*step.part, &*step.after)).collect();
    let none = Snapshot::empty(present.checkout.clone());
    let held = change::steps(&none, &Parts::default(), present, &Parts::of(present));
    held.iter().all(|step| left.contains(&(&*step.part, &*step.after)))
}

/// Whether it is a remote, or has pushed to one.
fn is_published(present: &Snapshot) -> bool {
    let parts = Parts::of(present);
    let logs = present.logs(parts.refs.keys().map(String::as_str).filter(|name| parts::is_remote(name)));
    present.checkout.is_bare() || logs.iter().flat_map(|(_, log)| log).any(LogEntry::is_push)
}

/// The step as if it had ended where the snapshot has the part.
fn leading_to(snapshot: &Snapshot, parts: &Parts, step: Step) -> Step {
    Step { after: value(snapshot, parts, &step.part), ..step }
}

/// Whether a ref or HEAD is neither where a step left it, nor where it is to go or was kept.
fn has_moved(present: &Snapshot, steps: &[Step], kept: Option<&Parts>) -> bool {
    let present = Parts::of(present);
    let mut of_refs = steps.iter().filter(|step| step.part == part::HEAD || step.part.starts_with("refs/"));
    of_refs.any(|step| {
        let found = present.value(&step.part);
        found != step.after && found != step.before && kept.is_none_or(|kept| found != kept.value(&step.part))
    })
}

/// Whether some ref is neither where it is to go nor where it was kept.
fn has_moved_from(present: &Parts, kept: &Parts, steps: &[Step]) -> bool {
    steps.iter().filter(|step| step.part.starts_with("refs/")).any(|step| {
        let found = present.value(&step.part);
        found != step.before && found != kept.value(&step.part)
    })
}

/// The work tree has no repository, but a submodule's or the first work tree's may still be where it was.
fn into_empty_place(commits: &Commits, earlier: Snapshot, steps: Vec<Step>) -> Outcome {
    let base = glance_with_staged(&earlier.checkout, commits);
    if base.items.is_empty() {
        let absent = Snapshot::empty(earlier.checkout.clone());
        let may_differ = !earlier.checkout.is_linked_worktree();
        return returning(earlier, steps, may_differ.then_some(&absent));
    }
    let has_own_folder = base.items.contains_key(&base.own("HEAD"));
    reattaching(earlier, base, steps, has_own_folder)
}

/// `base` is the repository as it is now.
fn reattaching(earlier: Snapshot, mut base: Snapshot, steps: Vec<Step>, has_own_folder: bool) -> Outcome {
    if !has_own_folder {
        base.items.extend(earlier.under(&earlier.own("")).map(|(name, item)| (name.clone(), item.clone())));
        base.links.clone_from(&earlier.links);
        base.staged = earlier.staged.clone();
    }
    let parts = Parts::of(&base);
    let is_rewritten = |step: &Step| !has_own_folder && !parts::is_shared(&step.part);
    let steps = steps.into_iter().map(|step| if is_rewritten(&step) { leading_to(&base, &parts, step) } else { step });
    let steps = steps.collect();
    let whole = Whole::Reattachment { snapshot: Box::new(earlier), has_own_folder };
    Outcome::Parts { whole: Some(whole), base: Box::new(base), steps }
}

/// The kept repository is as it was just before it went, which may be after the first of the steps. A part with no
/// step was before them all as it is in `present`.
fn returning(earlier: Snapshot, steps: Vec<Step>, present: Option<&Snapshot>) -> Outcome {
    let kept = Parts::of(&earlier);
    let mut unstepped = Vec::new();
    if let Some(present) = present {
        let has_step: foldhash::HashSet<&str> = steps.iter().map(|step| step.part.as_str()).collect();
        unstepped = change::steps(present, &Parts::of(present), &earlier, &kept);
        unstepped.retain(|step| {
            !has_step.contains(step.part.as_str()) && step.part != part::HEAD && step.part != part::INDEX
        });
    }
    let steps = steps.into_iter().map(|step| leading_to(&earlier, &kept, step)).chain(unstepped).collect();
    Outcome::Parts { base: Box::new(earlier.clone()), whole: Some(Whole::Return(Box::new(earlier))), steps }
}
