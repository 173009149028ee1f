//! One call's share of a look: a link for each change, and the judgement of all that the call has done.

use foldhash::HashMap;

use super::item::Item;
use super::judge::{Judge, LaterVerdicts, mark_as_told};
use super::loss::{self, Surroundings};
use super::maker::Certainty;
use super::moves::Moves;
use super::names::Names;
use super::ran::Ran;
use super::summary::{Summary, Telling};
use super::{git, idle, whole};
use crate::model::call::{Pending, Reach, Stage};
use crate::model::decision::{Decision, WriteFate};
use crate::model::file::FileChange;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::model::repository::{GitChange, Step, part};
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::work::Whose;

/// What one look has put down to a call.
#[derive(Default)]
pub struct Share<'a> {
    pub changes: Vec<(&'a FileChange, Certainty)>,
    pub git: Vec<(&'a GitChange, Certainty)>,
}

impl Share<'_> {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.git.is_empty()
    }
}

/// How far a call has come, which decides whether its changes are judged now.
#[derive(Clone, Copy)]
pub enum Course<'a> {
    /// It is still running. Nothing is judged, since a file that looks emptied may be in mid-write.
    Midway,
    /// It will not be seen to end, so its changes so far are judged.
    Unended,
    /// Its closing event has come.
    Ended(&'a Ran<'a>),
}

pub fn enter(case: &Case<'_>, decision: &mut Decision, call: &Pending, share: &Share<'_>, course: Course<'_>) {
    let names = Names::of(call);
    let fresh: Vec<_> = share.changes.iter().copied().filter(|(change, _)| !change.is_idle()).collect();
    let fresh_moves = Moves::find(case, fresh.iter().map(|(change, _)| *change));
    let mut records: HashMap<&FilePath, Record<'static>> = HashMap::default();
    for &found in &fresh {
        let item = Item::new(case, call, &names, found);
        let mut record = item.link(case, matches!(course, Course::Ended(_)));
        fresh_moves.note(item.change, &mut record);
        records.insert(&item.change.path, record);
    }

    let whole = match course {
        Course::Midway => Vec::new(),
        Course::Ended(ran) => whole::changes(case, call, &fresh, ran.started(call, case.now).is_some()),
        Course::Unended => whole::changes(case, call, &fresh, !matches!(call.stage, Stage::Unfinished(_))),
    };
    let changes: Vec<&FileChange> = whole.iter().map(|(change, _)| change).collect();
    let moves = if call.links.is_empty() { fresh_moves } else { Moves::find(case, changes.iter().copied()) };
    let mut judge = Judge {
        case,
        ran: if let Course::Ended(ran) = course { Some(ran) } else { None },
        surroundings: Surroundings::of(case, &changes, &moves),
        has_stashed: share.git.iter().flat_map(|(change, _)| &change.steps).any(may_stash),
        summary: Summary::default(),
        inspected_bytes: 0,
    };
    let mut later = Vec::new();
    for (change, certainty) in whole.iter().filter(|(change, _)| !change.is_of_folder()) {
        let item = Item::new(case, call, &names, (change, *certainty));
        match records.get_mut(&change.path).filter(|record| record.after_version() == change.after.map(|it| it.version))
        {
            Some(record) => later.extend(judge.change(decision, &item, record)),
            None => later.extend(judge.earlier_change(decision, &item)),
        }
    }

    let is_own_session = call.caller.session == case.caller.session;
    let mut has_noted_a_write = false;
    for (change, _) in &fresh {
        let Some(record) = records.remove(&change.path) else { continue };
        // Of a program's files, one is enough to show that the turn changed something.
        let is_noted = record.actor().is_agents_hand() || !has_noted_a_write;
        book::enter(case, decision, change, record);
        if is_own_session && is_noted && !change.is_of_folder() {
            book::note_write(case, decision, &change.path, WriteFate::Landed);
            has_noted_a_write = true;
        }
    }
    for LaterVerdicts { pieces, cause, verdict, reason } in later {
        book::judge_again(decision, &pieces, &cause, verdict, reason);
        if is_own_session {
            book::note_write(case, decision, &cause.file(), WriteFate::Discarded);
        }
    }
    for &(change, certainty) in &share.git {
        git::enter(case, decision, call, change, certainty, &mut judge.summary);
    }
    if let Course::Ended(ran) = course
        && !call.outlives
        && !call.has_links
    {
        idle::judge(case, decision, call, ran, &share.changes.iter().map(|(change, _)| *change).collect::<Vec<_>>());
    }
    judge.summary.tell(case, decision, call);
}

/// A rebase or a merge that stops half-way keeps a stash entry of its own.
fn may_stash(step: &Step) -> bool {
    step.part == part::STASH || (step.part == part::OPERATION && step.before.is_empty())
}

/// Tells the user if what the closing call's patch removed, or its heredoc replaced, was their work.
/// What a file tool replaces is for its guards to judge.
pub fn judge_targets(case: &Case<'_>, decision: &mut Decision, call: &Pending) {
    let is_replaced = |change: &FileChange| change.is_removal() || call.reach == Reach::Anything;
    let changes: Vec<FileChange> =
        case.targets.iter().map(|target| target.change(call, case.now)).filter(is_replaced).collect();
    if changes.is_empty() {
        return;
    }
    let names = Names::of(call);
    let moves = Moves::default();
    let surroundings = Surroundings::of(case, &[], &moves);
    let mut summary = Summary::default();
    for change in &changes {
        let is_its_link =
            |record: &&mut Record<'_>| record.id == call.caller.id && record.path == *change.path && record.is_link();
        let Some(link) = decision.records.iter_mut().rfind(is_its_link).filter(|link| link.moved_to.is_empty()) else {
            continue;
        };
        let item = Item::new(case, call, &names, (change, Certainty::Sure));
        if let Some(loss) = loss::find(case, &item, &surroundings).filter(|loss| loss.whose != Whose::Own) {
            mark_as_told(case, link, Telling::Notice, loss.whose);
            decision.lost.extend(change.before_hash());
            summary.add_loss(&item, &loss, Telling::Notice);
        }
    }
    summary.tell(case, decision, call);
}
