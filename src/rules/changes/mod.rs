//! The changes that a look at the disk found: whose each one is, and what comes of it.

mod call;
mod edit;
mod emptied;
mod git;
mod harm;
mod idle;
mod item;
mod judge;
mod loss;
mod maker;
mod moves;
mod names;
mod output;
mod outside;
mod ran;
mod stage;
mod summary;
mod unanswered;
mod whole;

pub use self::call::judge_targets;
use self::call::{Course, Share};
pub use self::git::enter_rewind;
use self::maker::{Maker, Makers};
use self::ran::Ran;
pub use self::stage::{Viewpoint, next_stage};
use super::book;
use super::case::Case;
use super::facts::Awaited;
use crate::model::call::{News, Stage};
use crate::model::decision::{Decision, Written};
use crate::model::event::{Action, Moment};
use crate::model::file::{FileChange, is_same};
use crate::model::latest::Latest;

/// `moment` is `None` for one of hookguard's own commands.
pub fn judge(case: &Case<'_>, decision: &mut Decision, moment: Option<&Moment<'_>>) {
    let mut closing = None;
    if let (Some(Moment::After(call, ending)), Some(pending)) = (moment, &case.call) {
        let text = if let Action::Shell(text, _) = &call.action { text } else { "" };
        closing =
            Some((pending, Ran { text, output: &ending.output, failed: ending.failed, duration: ending.duration }));
    }

    let makers = Makers::new(case, closing.as_ref().map(|(call, ran)| (*call, ran)));
    // One for each of the other calls, and then the closing call's.
    let mut shares: Vec<Share<'_>> = (0..=case.others.len()).map(|_| Share::default()).collect();
    let mut outside_changes = Vec::new();
    for change in &case.changes {
        match makers.of_file(change) {
            Maker::Call(position, certainty) if position == case.others.len() || !change.is_idle() => {
                shares[position].changes.push((change, certainty));
            }
            _ if change.is_idle() => restamp(case, decision, change),
            Maker::RunningFileTool => {}
            Maker::Call(..) | Maker::Outside => outside_changes.push(change),
        }
    }
    for change in &case.git_changes {
        match makers.of_repository(change) {
            Maker::Call(position, certainty) => shares[position].git.push((change, certainty)),
            Maker::RunningFileTool | Maker::Outside => git::enter_outside(case, decision, change),
        }
    }

    outside::judge(case, decision, &outside_changes);
    let own_share = shares.pop().unwrap_or_default();
    for (other, share) in case.others.iter().zip(shares) {
        let call = &other.call;
        if other.next != call.stage {
            unanswered::move_on(case, decision, other, &share);
        } else if other.is_running() && !share.is_empty() {
            decision.news.push((call.caller.clone(), News::Linked));
            call::enter(case, decision, call, &share, Course::Midway);
        } else if !share.is_empty() {
            call::enter(case, decision, call, &share, Course::Unended);
        }
    }
    if let Some((call, ran)) = &closing {
        if call.has_links && ran.started(call, case.now).is_some() {
            decision.records.push(unanswered::doubt(case, call, "waited for permission"));
        }
        call::enter(case, decision, call, &own_share, Course::Ended(ran));
    }
    let was_killed = |other: &&Awaited| other.call.stage == Stage::Open && other.next == Stage::Over;
    let of_other_sessions = case.others.iter().filter(was_killed).map(|other| &other.call.caller);
    for caller in case.interrupted.iter().chain(of_other_sessions.filter(|it| it.session != case.caller.session)) {
        decision.records.push(unanswered::interruption(case, caller));
    }
    keep_watching(case, decision);
}

/// A file that had to be read again is as it was, and its new stamp spares the next look.
fn restamp(case: &Case<'_>, decision: &mut Decision, change: &FileChange) {
    let Some(latest) = case.latest.get(&change.path) else { return };
    let is_rechecked = case.writes.iter().any(|write| write.path == change.path);
    if is_rechecked && is_same(latest.state, change.after) && latest.state != change.after {
        decision.latest.insert(change.path.clone(), Latest { state: change.after, ..*latest });
    }
}

/// Brings the stamps of the session's rechecked files up to date, and lets go of those that are gone.
fn keep_watching(case: &Case<'_>, decision: &mut Decision) {
    let noted: foldhash::HashSet<_> = decision.writes.iter().map(|write| write.path.clone()).collect();
    for write in case.writes.iter().filter(|write| !noted.contains(&write.path)) {
        let stamp = book::latest(case, decision, &write.path).and_then(|latest| latest.stamp());
        if stamp != write.stamp {
            decision.writes.push(Written { stamp, ..write.clone() });
        }
    }
}
