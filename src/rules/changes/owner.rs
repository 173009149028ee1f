//! Whose change it is. Undo must never take a person's work for the agent's.

use jiff::{SignedDuration, Timestamp};

use super::names::Names;
use crate::model::call::{Caller, Pending, Prediction, Reach, Stage};
use crate::model::coverage::Gap;
use crate::model::event::{Call, Ending, Moment};
use crate::model::file::FileChange;
use crate::model::hash::Hash;
use crate::model::hints::GitUse;
use crate::rules::case::Case;
use crate::rules::facts::Standing;

/// The longest that the client lets a command run.
const LONGEST_CALL: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_BACKGROUND: SignedDuration = SignedDuration::from_hours(24);
/// Between the end of a tool and this hook's look at the clock.
const HOOK_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// A client waits at least this long for a call before it lets the agent go on.
const SHORTEST_WAIT: SignedDuration = SignedDuration::from_millis(250);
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

/// What has become of another call, as seen from an event of `observer`'s. `own` is that event's call.
pub fn standing(
    other: &Pending,
    observer: &Caller,
    moment: Option<&Moment<'_>>,
    own: Option<&Pending>,
    now: Timestamp,
) -> Standing {
    let age = now.duration_since(other.at);
    let is_same_session = other.caller.session == observer.session;
    let is_same_agent = other.caller.is_same_agent(observer);
    let is_over = match (other.stage, moment) {
        (Stage::Closing, _) => false,
        (Stage::Unfinished(_), _) => true,
        (_, Some(Moment::SessionEnd)) if is_same_session => true,
        (Stage::Background, Some(Moment::Stop(closing))) if is_same_session && observer.agent.is_empty() => {
            // One that the client does not list was sent off by the shell, and is given this turn and the pause after it.
            let is_listed = !other.task.is_empty();
            if is_listed { !closing.tasks.contains(&other.task) } else { other.caller.turn != observer.turn }
        }
        (Stage::Background, _) => age > LONGEST_BACKGROUND,
        (Stage::Open, Some(Moment::Before(call))) if is_same_agent && is_replaced_by(other, call) => true,
        (Stage::Open, Some(Moment::Before(_) | Moment::After(..)))
            if is_same_agent && other.may_overlap && other.caller.turn == observer.turn =>
        {
            return standing_beside(other, own.map_or(now, |own| own.at));
        }
        // Other calls of an agent's come one after the other, or are all opened before any is closed.
        (Stage::Open, Some(Moment::After(..))) if is_same_agent => {
            own.is_some_and(|own| other.at < own.at && own.reach == Reach::Anything)
        }
        (Stage::Open, _) => is_same_agent || age > LONGEST_CALL,
    };
    match other.stage {
        _ if is_over => Standing::Over,
        Stage::Background => Standing::Background,
        _ => Standing::Running,
    }
}

fn is_replaced_by(other: &Pending, call: &Call<'_>) -> bool {
    call.replaces.as_deref() == Some(&other.caller.id)
}

/// What has become of a call that may overlap with one that its agent opened at `opened`.
fn standing_beside(other: &Pending, opened: Timestamp) -> Standing {
    let was_left_behind = opened.duration_since(other.at) >= SHORTEST_WAIT;
    match other.reach {
        _ if !was_left_behind => Standing::Running,
        Reach::Anything => Standing::Background,
        Reach::Targets | Reach::OnlyReads => Standing::Over,
    }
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
        let mut running = self.others.iter().filter(|other| other.standing == Standing::Running);
        let rival = running
            .by_ref()
            .filter_map(|other| Some((other, other.call.tree_of(&change.path)?.is_own)))
            .max_by_key(|(_, is_own)| *is_own);
        match (closing.filter(|closing| closing.reaches(change)), rival) {
            (Some(_), None) => Owner::Closing { is_shared: false },
            (Some(closing), Some((rival, is_rivals_tree))) => {
                let is_own_tree = closing.call.tree_of(&change.path).is_some_and(|tree| tree.is_own);
                let discards = |call: &Pending| call.git >= GitUse::Discards && change.git.is_committed;
                let has_better_claim = is_own_tree && !is_rivals_tree
                    || closing.names.covering(change).is_some()
                    || discards(closing.call) && !discards(rival.call);
                if has_better_claim {
                    Owner::Closing { is_shared: false }
                } else if is_rivals_tree && !is_own_tree || discards(rival.call) && !discards(closing.call) {
                    Owner::Running(rival.position)
                } else {
                    Owner::Closing { is_shared: true }
                }
            }
            (None, Some((rival, _))) => Owner::Running(rival.position),
            (None, None) => Owner::Nobody { may_be_agents: self.may_be_agents(change) },
        }
    }

    /// A call that cannot be seen to end owns only what it names or has git discard, or what had changed when its hook was cut off.
    fn claim_by_name(&self, other: &Suspect<'_>, change: &FileChange) -> Option<Owner> {
        let prediction =
            (other.call.reach == Reach::Targets).then(|| other.call.snapshot(&change.path)?.prediction).flatten();
        let is_named = other.names.targeting(change).is_some();
        let owns = |is_shared| Some(Owner::Other { position: other.position, is_shared });
        match (other.standing, other.call.stage) {
            (Standing::Running, _) if prediction.is_some() => Some(Owner::FileTool),
            (Standing::Running, _) => is_named.then_some(Owner::Running(other.position)),
            (_, Stage::Unfinished(ended)) if change.at <= ended => {
                let is_within = is_named || prediction.is_some() || other.call.tree_of(&change.path).is_some();
                owns(false).filter(|_| is_within)
            }
            _ if prediction.is_some_and(|prediction| self.meets(prediction, change)) => owns(false),
            _ if is_discarded_by(other.call, change) => owns(false),
            // A person who refused the command may have made the change by hand.
            (Standing::Over, Stage::Open) if is_named => owns(self.case.is_after_pause),
            _ => owns(false).filter(|_| is_named),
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
            let may_have = *standing == Standing::Over && call.stage == Stage::Open || call.git != GitUse::None;
            may_have && call.tree_of(&change.path).is_some()
        })
    }
}

/// Whether the command has git discard work, and the file soon became as that leaves it.
fn is_discarded_by(call: &Pending, change: &FileChange) -> bool {
    let is_as_git_leaves_it = change.git.is_committed && !change.git.was_committed && change.git.saved_in.is_none();
    let may_take_it = call.git >= if change.git.is_ignored { GitUse::DiscardsIgnored } else { GitUse::Discards };
    let is_soon = change.at.duration_since(call.at) < LONGEST_CALL;
    may_take_it && is_as_git_leaves_it && is_soon && call.tree_of(&change.path).is_some()
}

impl ClosingCall<'_> {
    /// Whether the call was then still waiting for permission.
    fn was_waiting_at(&self, at: Timestamp, now: Timestamp) -> bool {
        let ran_for = self.ending.duration.and_then(|duration| SignedDuration::try_from(duration).ok());
        let waited = now.duration_since(self.call.at);
        at > self.call.at
            && ran_for.is_some_and(|ran_for| at.duration_since(self.call.at) < waited - ran_for - HOOK_DELAY)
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
