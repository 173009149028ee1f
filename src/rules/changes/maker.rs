//! Who made a change. Undo must never take a person's work for the agent's.

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::names::Names;
use super::ran::Ran;
use crate::model::call::{Name, Pending, Prediction, Reach, Stage};
use crate::model::file::FileChange;
use crate::model::hash::Hash;
use crate::model::hints::Intent;
use crate::model::path::FilePath;
use crate::model::repository::GitChange;
use crate::rules::case::Case;

/// File times lag the clock.
const CLOCK_LAG: SignedDuration = SignedDuration::from_millis(10);

/// From the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    /// It was this call, or another of the same session that ran in the foreground beside it.
    Overlapped,
    /// It may also have been a person, or another session.
    Unsure,
}

impl Certainty {
    pub fn is_sure(self) -> bool {
        self == Self::Sure
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    /// By its position among the other calls. The one after the last is the closing call.
    Call(usize, Certainty),
    /// It will read the file back for itself.
    RunningFileTool,
    Outside,
}

/// In which part of the time since the last look a call could change files.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    /// It ran in the foreground, but not while it waited for permission.
    Foreground { waited_until: Option<Timestamp> },
    /// It ran in the foreground until then.
    Until(Timestamp),
    /// It was refused, interrupted, killed or put in the background, and its turn had not ended.
    Lingering,
    /// It runs on in the background after its turn.
    Detached,
}

struct Candidate<'a> {
    position: usize,
    call: &'a Pending,
    presence: Presence,
    names: Names<'a>,
    snapshots: HashSet<&'a str>,
}

pub struct Makers<'a> {
    case: &'a Case<'a>,
    /// The closing call comes last.
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Makers<'a> {
    pub fn new(case: &'a Case<'a>, closing: Option<(&'a Pending, &Ran<'_>)>) -> Self {
        let others = case.others.iter().map(|other| {
            let presence = match other.call.stage {
                Stage::Unfinished(ended) => Presence::Until(ended),
                Stage::Detached => Presence::Detached,
                _ if other.is_running() => Presence::Foreground { waited_until: None },
                _ => Presence::Lingering,
            };
            (&other.call, presence)
        });
        let own = closing.map(|(call, ran)| (call, Presence::Foreground { waited_until: ran.started(call, case.now) }));
        let mut candidates = Vec::new();
        for (position, (call, presence)) in others.chain(own).enumerate() {
            if call.reach != Reach::OnlyReads {
                let snapshots = call.snapshots.iter().map(|snapshot| snapshot.path.as_str()).collect();
                candidates.push(Candidate { position, call, presence, names: Names::of(call), snapshots });
            }
        }
        Self { case, candidates }
    }

    pub fn of_file(&self, change: &FileChange) -> Maker {
        if let Some(maker) = self.candidates.iter().rev().find_map(|candidate| self.as_file_tool(candidate, change)) {
            return maker;
        }
        let names = |candidate: &Candidate<'_>| {
            // A call that may never have run is not given a write that its text does not explain.
            let explains = |name: &Name| change.is_removal() || !matches!(name.intent, Intent::Remove | Intent::Shred);
            candidate
                .names
                .naming(change)
                .is_some_and(|name| candidate.presence != Presence::Lingering || explains(name))
        };
        let reaches = |candidate: &&Candidate<'_>| names(candidate) || self.reaches(candidate, change);
        let hints_at = |candidate: &Candidate<'_>| candidate.names.covering(change).is_some();
        choose(self.commands().filter(reaches).collect(), &change.path, change.at, names, hints_at)
    }

    /// Calls overlap for a whole repository, whichever of its files they name.
    pub fn of_repository(&self, change: &GitChange) -> Maker {
        let store = change.store();
        let reaches = |candidate: &&Candidate<'_>| candidate.call.tree_of(&store).is_some();
        let names = |candidate: &Candidate<'_>| candidate.names.removes(&store);
        choose(self.commands().filter(reaches).collect(), &store, change.at, names, |_| false)
    }

    fn commands(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.candidates.iter().filter(|candidate| candidate.call.reach == Reach::Anything)
    }

    /// A file tool makes the folders above its targets. A target itself is its change only if that went as predicted.
    fn as_file_tool(&self, candidate: &Candidate<'_>, change: &FileChange) -> Option<Maker> {
        let snapshot = candidate.call.snapshot(&change.path).filter(|_| candidate.call.reach == Reach::Targets)?;
        let own = Maker::Call(candidate.position, Certainty::Sure);
        match (candidate.presence, snapshot.prediction) {
            (_, None) => change.is_of_folder().then_some(own),
            // What the closing call finds apart from its own result was there before it wrote.
            _ if self.is_closing(candidate) => None,
            (Presence::Foreground { .. }, _) => Some(Maker::RunningFileTool),
            (Presence::Until(ended), _) if change.at <= ended => Some(own),
            (_, Some(Prediction::Text(hash))) => {
                let text = self.case.text(change.after_hash())?;
                (Hash::of(text.as_bytes()) == hash).then_some(own)
            }
            (_, Some(Prediction::Removed)) => change.is_removal().then_some(own),
            (_, Some(Prediction::Misfit | Prediction::Unknown)) => None,
        }
    }

    fn is_closing(&self, candidate: &Candidate<'_>) -> bool {
        candidate.position == self.case.others.len()
    }

    /// Whether the file is one that the call looked at when it began, or one that changed while the closing call ran.
    fn reaches(&self, candidate: &Candidate<'_>, change: &FileChange) -> bool {
        let Candidate { call, snapshots, .. } = candidate;
        let is_since_start = self.is_closing(candidate) && change.at.duration_since(call.at) >= -CLOCK_LAG;
        is_since_start || call.tree_of(&change.path).is_some() || snapshots.contains(change.path.as_str())
    }
}

/// Of the calls that could reach the path, the one that made its change at that time. `names` says whether a call
/// names it, and `hints_at` whether its text has it in any way.
fn choose(
    mut candidates: Vec<&Candidate<'_>>,
    path: &FilePath,
    at: Timestamp,
    names: impl Fn(&Candidate<'_>) -> bool,
    hints_at: impl Fn(&Candidate<'_>) -> bool,
) -> Maker {
    candidates.retain(|candidate| match candidate.presence {
        Presence::Foreground { waited_until: Some(start) } => at <= candidate.call.at || at >= start,
        Presence::Until(ended) => at <= ended,
        Presence::Detached => names(candidate),
        Presence::Foreground { waited_until: None } | Presence::Lingering => true,
    });
    let is_foreground =
        |candidate: &Candidate<'_>| matches!(candidate.presence, Presence::Foreground { .. } | Presence::Until(_));
    let rank = |candidate: &Candidate<'_>| {
        let works_there = candidate.call.tree_of(path).is_some_and(|tree| tree.is_own);
        (is_foreground(candidate), names(candidate), hints_at(candidate), works_there)
    };
    // Of equals, the last is taken: the closing call, or else the latest.
    let Some(best) = candidates.iter().max_by_key(|candidate| rank(candidate)) else { return Maker::Outside };
    let equals = || candidates.iter().filter(|candidate| rank(candidate) == rank(best));
    let certainty = if names(best) || (is_foreground(best) && equals().count() == 1) {
        Certainty::Sure
    } else if is_foreground(best) && equals().all(|other| other.call.caller.session == best.call.caller.session) {
        Certainty::Overlapped
    } else {
        Certainty::Unsure
    };
    Maker::Call(best.position, certainty)
}
