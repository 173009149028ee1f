//! Whose change it is. Undo must never take a person's work for the agent's.

use jiff::{SignedDuration, Timestamp};

use super::names::Names;
use super::standing::LONGEST_CALL;
use crate::model::call::{Pending, Prediction, Reach, Stage};
use crate::model::coverage::Gap;
use crate::model::event::Ending;
use crate::model::file::FileChange;
use crate::model::hash::Hash;
use crate::model::hints::GitUse;
use crate::rules::case::Case;
use crate::rules::facts::Standing;

/// Between the end of a tool and this hook's look at the clock.
const HOOK_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// File times lag the clock.
const CLOCK_LAG: SignedDuration = SignedDuration::from_millis(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The call that is ending. It is shared if another that is still running may have made it.
    Closing { is_shared: bool },
    /// A call that is over or in the background, by its position among the others.
    Other { position: usize, is_shared: bool },
    /// A command that may be running, and will judge the change when it ends.
    Running(usize),
    /// A file tool that is running, and will look for itself.
    FileTool,
    /// `may_be_agents`: a call that cannot be shown to have made it may have.
    Nobody { may_be_agents: bool },
}

/// A change that has been given to a call.
pub struct Owned {
    pub change: FileChange,
    /// Another call, or a person, may just as well have made it.
    pub is_shared: bool,
}

struct Suspect<'a> {
    position: usize,
    call: &'a Pending,
    standing: Standing,
    names: Names<'a>,
}

struct ClosingCall<'a> {
    call: &'a Pending,
    ending: &'a Ending<'a>,
    names: Names<'a>,
    snapshots: foldhash::HashSet<&'a str>,
}

pub struct Owners<'a> {
    case: &'a Case<'a>,
    closing: Option<ClosingCall<'a>>,
    others: Vec<Suspect<'a>>,
}

impl<'a> Owners<'a> {
    pub fn new(case: &'a Case<'a>, closing: Option<(&'a Pending, &'a Ending<'a>)>) -> Self {
        let others = case.others.iter().enumerate().filter(|(_, (call, _))| call.reach != Reach::OnlyReads);
        let suspect = |(position, (call, standing)): (usize, &'a (Pending, Standing))| Suspect {
            position,
            call,
            standing: *standing,
            names: Names::of(call),
        };
        let closing = closing.filter(|(call, _)| call.reach != Reach::OnlyReads).map(|(call, ending)| ClosingCall {
            call,
            ending,
            names: Names::of(call),
            snapshots: call
                .snapshots
                .iter()
                .filter(|snapshot| snapshot.prediction.is_none())
                .map(|snapshot| snapshot.path.as_str())
                .collect(),
        });
        Self { case, closing, others: others.map(suspect).collect() }
    }

    pub fn of(&self, change: &FileChange) -> Owner {
        let closing = self.closing.as_ref().filter(|closing| !closing.was_waiting_at(change.at, self.case.now));
        if closing.is_some_and(|closing| closing.names.targeting(change).is_some()) {
            return Owner::Closing { is_shared: false };
        }
        if let Some(owner) = self.others.iter().find_map(|other| self.claim_by_name(other, change)) {
            return owner;
        }
        let rival = self
            .others
            .iter()
            .filter(|other| other.standing == Standing::Running && other.call.tree_of(&change.path).is_some())
            .max_by_key(|other| works_in_tree_of(other.call, change));
        match (closing.filter(|closing| closing.reaches(change)), rival) {
            (Some(_), None) => Owner::Closing { is_shared: false },
            (Some(closing), Some(rival)) => {
                if closing.names.covering(change).is_some() || is_likelier(closing.call, rival.call, change) {
                    Owner::Closing { is_shared: false }
                } else if is_likelier(rival.call, closing.call, change) {
                    Owner::Running(rival.position)
                } else {
                    Owner::Closing { is_shared: true }
                }
            }
            (None, Some(rival)) => Owner::Running(rival.position),
            (None, None) => Owner::Nobody { may_be_agents: self.may_be_agents(change) },
        }
    }

    /// A call that cannot be seen to end owns only what it names or has git discard, or what had changed when its hook was cut off.
    fn claim_by_name(&self, other: &Suspect<'_>, change: &FileChange) -> Option<Owner> {
        let prediction = match other.call.reach {
            Reach::Targets => other.call.snapshot(&change.path).and_then(|snapshot| snapshot.prediction),
            _ => None,
        };
        let is_named = other.names.targeting(change).is_some();
        let sole_owner = Owner::Other { position: other.position, is_shared: false };
        match (other.standing, other.call.stage) {
            (Standing::Running, _) if prediction.is_some() => Some(Owner::FileTool),
            (Standing::Running, _) => is_named.then_some(Owner::Running(other.position)),
            (_, Stage::Unfinished(ended)) if change.at <= ended => {
                let is_within = is_named || prediction.is_some() || other.call.tree_of(&change.path).is_some();
                is_within.then_some(sole_owner)
            }
            _ if prediction.is_some_and(|prediction| self.meets(prediction, change)) => Some(sole_owner),
            _ if is_discarded_by(other.call, change) => Some(sole_owner),
            // A person who refused the command may have made the change by hand.
            (Standing::Over, Stage::Open) if is_named => {
                Some(Owner::Other { position: other.position, is_shared: self.case.is_after_pause })
            }
            _ => is_named.then_some(sole_owner),
        }
    }

    fn meets(&self, prediction: Prediction, change: &FileChange) -> bool {
        match prediction {
            Prediction::Text(hash) => {
                self.case.text(change.after_hash()).is_some_and(|text| Hash::of(text.as_bytes()) == hash)
            }
            Prediction::Removed => change.is_removal(),
            Prediction::Misfit | Prediction::Unknown => false,
        }
    }

    fn may_be_agents(&self, change: &FileChange) -> bool {
        // What cannot be stored is found again, by a later look that knows nothing of its call.
        if self.case.gaps.iter().any(|gap| matches!(gap, Gap::Store(..))) {
            return true;
        }
        self.others.iter().any(|Suspect { call, standing, .. }| {
            // A server may run in the background all day, and must not blind the check.
            let was_interrupted = *standing == Standing::Over && call.stage == Stage::Open;
            let may_have = was_interrupted || call.git != GitUse::None;
            may_have && call.tree_of(&change.path).is_some()
        })
    }
}

/// Whether the changed file is in the call's own tree, rather than one that it only entered.
fn works_in_tree_of(call: &Pending, change: &FileChange) -> bool {
    call.tree_of(&change.path).is_some_and(|tree| tree.is_own)
}

/// Whether something points to `call` as the change's maker that does not point to `rival`.
fn is_likelier(call: &Pending, rival: &Pending, change: &FileChange) -> bool {
    let may_have_reset_it = |call: &Pending| call.git >= GitUse::Discards && change.git.is_committed;
    let by_tree = works_in_tree_of(call, change) && !works_in_tree_of(rival, change);
    let by_git = may_have_reset_it(call) && !may_have_reset_it(rival);
    by_tree || by_git
}

/// Whether the command has git discard work, and the file soon became as that leaves it.
pub fn is_discarded_by(call: &Pending, change: &FileChange) -> bool {
    let is_as_git_leaves_it = change.git.is_committed && !change.git.was_committed && change.git.saved_in.is_none();
    let needed = if change.git.is_ignored { GitUse::DiscardsIgnored } else { GitUse::Discards };
    let is_soon = change.at.duration_since(call.at) < LONGEST_CALL;
    call.git >= needed && is_as_git_leaves_it && is_soon && call.tree_of(&change.path).is_some()
}

impl ClosingCall<'_> {
    /// Whether the call was then still waiting for permission.
    fn was_waiting_at(&self, at: Timestamp, now: Timestamp) -> bool {
        let Some(Ok(ran_for)) = self.ending.duration.map(SignedDuration::try_from) else { return false };
        let waited = now.duration_since(self.call.at) - ran_for - HOOK_DELAY;
        at > self.call.at && at.duration_since(self.call.at) < waited
    }

    /// Whether the change lies between the call's two looks at the disk.
    fn reaches(&self, change: &FileChange) -> bool {
        let is_held = self.snapshots.contains(change.path.as_str());
        let is_since_start = change.at.duration_since(self.call.at) >= -CLOCK_LAG;
        match self.call.reach {
            Reach::Anything => is_held || self.call.tree_of(&change.path).is_some() || is_since_start,
            Reach::Targets => is_held,
            Reach::OnlyReads => false,
        }
    }
}
