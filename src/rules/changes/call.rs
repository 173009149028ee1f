//! The changes that one call made: a record for each, and what is said of them.

use foldhash::HashMap;

use super::discard::{self, Taken};
use super::item::Item;
use super::names::Names;
use super::owner::Owned;
use super::ran::Ran;
use super::summary::Summary;
use super::{edit, idle, loss, moves};
use crate::model::call::Pending;
use crate::model::decision::{Decision, WriteFate};
use crate::model::file::{FileChange, NoCopy};
use crate::model::hints::{GitUse, Intent};
use crate::model::record::{Record, Verdict};
use crate::model::tracked::{Author, Layer};
use crate::rules::book::{self, Effect};
use crate::rules::case::Case;

/// How many bytes of one call's files are inspected for harm.
const MOST_INSPECTED: u64 = 128 << 20;

/// `ran` is `None` for a call that was not seen to end.
pub fn judge(case: &Case<'_>, decision: &mut Decision, call: &Pending, ran: Option<&Ran<'_>>, owned: Vec<Owned>) {
    let changes: Vec<&FileChange> = owned.iter().map(|owned| &owned.change).collect();
    let names = Names::of(call);
    let moves = moves::find(case, &changes);
    let mut arrivals: HashMap<usize, Vec<Layer>> =
        moves.iter().map(|(from, to)| (*to, book::tracked(case, decision, changes[*from]).layers)).collect();
    let mut judge = Judge { case, ran, summary: Summary::default(), inspected_bytes: 0, has_noted_a_write: false };

    for (position, Owned { change, is_shared }) in owned.iter().enumerate() {
        if change.is_idle() {
            continue;
        }
        let item = Item { call, change, name: names.covering(change), tracked: book::tracked(case, decision, change) };
        let circumstances = Circumstances {
            is_shared: *is_shared,
            is_moved_away: moves.contains_key(&position),
            arriving: arrivals.remove(&position),
        };
        let mut record = judge.record(&item, *is_shared);
        if let Some(arrival) = moves.get(&position).map(|to| changes[*to])
            && arrival.after_hash() != change.before_hash()
        {
            record.moved_to = arrival.path.as_str().to_owned().into();
        }
        let effect = judge.effect(decision, &item, circumstances, &mut record);
        judge.enter(decision, &item, record, effect);
    }

    if let Some(ran) = ran
        && !call.outlives
    {
        idle::judge(case, decision, call, ran, &changes);
    }
    if call.caller.session == case.caller.session {
        judge.summary.tell(case, decision, call);
    }
}

/// What other changes and other calls say about a change.
struct Circumstances {
    is_shared: bool,
    is_moved_away: bool,
    /// The layers of a file that was moved to this path.
    arriving: Option<Vec<Layer>>,
}

/// What is carried from one of the call's changes to the next.
struct Judge<'a> {
    case: &'a Case<'a>,
    ran: Option<&'a Ran<'a>>,
    summary: Summary<'a>,
    inspected_bytes: u64,
    has_noted_a_write: bool,
}

impl<'a> Judge<'a> {
    fn record(&self, item: &Item<'_>, is_shared: bool) -> Record<'static> {
        let Item { call, change, name, .. } = item;
        let is_target = || call.snapshot(&change.path).is_some_and(|snapshot| snapshot.prediction.is_some());
        Record {
            verdict: if change.is_of_folder() { None } else { Some(Verdict::Observed) },
            unnamed: name.is_none() && !is_target(),
            shared: is_shared,
            transient: change.after.is_none() && call.transient_trees.iter().any(|root| change.path.is_within(root)),
            new_base: call.git == GitUse::Moves && change.git.has_new_base,
            temp_free: call.temp_free,
            ms: if self.ran.is_some() { call.milliseconds_at(self.case.now) } else { None },
            ..book::record(self.case, &call.caller, change)
        }
    }

    /// What the change does to the work in its file. What is to be said of it goes into the summary and the record.
    fn effect(
        &mut self,
        decision: &mut Decision,
        item: &Item<'a>,
        Circumstances { is_shared, is_moved_away, arriving }: Circumstances,
        record: &mut Record<'static>,
    ) -> Effect {
        let change = item.change;
        let is_judged = !is_shared && !is_moved_away && !change.is_of_folder();
        if is_judged && let Some(effect) = loss::judge(self.case, self.ran, item, record, &mut self.summary) {
            return effect;
        }
        if is_shared && !is_moved_away && matches!(discard::taken(self.case, item), Some(Taken::Discarded(..))) {
            self.summary.vanished.push(change);
        }
        if let Some(layers) = arriving
            && change.is_creation()
        {
            return Effect::Arrives(if layers.is_empty() { vec![Layer::by_person(None)] } else { layers });
        }

        let author = item.author(self.case);
        if let Some(reason) = item.part_of_git(self.case) {
            record.reason = reason.into();
        }
        if is_judged {
            self.inspected_bytes += change.after.map_or(0, |state| state.size);
            let ran = if self.inspected_bytes <= MOST_INSPECTED { self.ran } else { None };
            record.rules = edit::judge(self.case, decision, ran, item, author, &mut self.summary);
        }
        Effect::Adds(author)
    }

    fn enter(&mut self, decision: &mut Decision, item: &Item<'_>, mut record: Record<'static>, effect: Effect) {
        let Item { call, change, .. } = item;
        if item.intent() == Some(Intent::Shred) {
            decision.shredded.push(change.path.clone());
            record.no_copy = <&str>::from(NoCopy::Shredded).into();
        }
        let is_agents_edit = matches!(effect, Effect::Adds(Author::FileTool | Author::NamedEdit));
        let fate = match effect {
            Effect::Takes { fault: Some(_), .. } => WriteFate::Discarded,
            _ => WriteFate::Landed,
        };
        book::enter(self.case, decision, Some(&call.caller), change, record, effect);

        if call.caller.session != self.case.caller.session || change.is_of_folder() {
            return;
        }
        let is_watched =
            is_agents_edit || item.tracked.has_agents_work() || decision.tracked[&change.path].has_agents_work();
        // Of a program's files, one is enough to show that the turn changed something.
        if is_watched || !self.has_noted_a_write {
            book::note_write(self.case, decision, &change.path, fate);
            self.has_noted_a_write = true;
        }
    }
}
