//! What comes of each change of a call's: its verdict, and what is to be said of it.

use super::item::Item;
use super::loss::{self, Loss, Surroundings};
use super::ran::Ran;
use super::summary::{Summary, Telling};
use super::{edit, emptied};
use crate::model::actor::Actor;
use crate::model::decision::Decision;
use crate::model::file::NoCopy;
use crate::model::finding::Rule;
use crate::model::hints::Intent;
use crate::model::record::{Kind, Record, Verdict};
use crate::rules::case::Case;
use crate::rules::work::{self, Piece, Whose};

/// How many bytes of one call's files are inspected for harm.
const MOST_INSPECTED: u64 = 128 << 20;

/// What the calls that wrote some lost pieces get, because of the change that `cause` records.
pub struct LaterVerdicts {
    pub pieces: Vec<Piece>,
    pub cause: Record<'static>,
    pub verdict: Verdict,
    pub reason: &'static str,
}

/// What is carried from one of the call's changes to the next.
pub struct Judge<'a> {
    pub case: &'a Case<'a>,
    pub ran: Option<&'a Ran<'a>>,
    pub surroundings: Surroundings<'a>,
    pub has_stashed: bool,
    pub summary: Summary<'a>,
    pub inspected_bytes: u64,
}

impl<'a> Judge<'a> {
    /// Puts what is to be said of the change into the summary and its record.
    pub fn change(
        &mut self,
        decision: &mut Decision,
        item: &Item<'a>,
        record: &mut Record<'static>,
    ) -> Option<LaterVerdicts> {
        let case = self.case;
        let change = item.change;
        if item.intent() == Some(Intent::Shred) {
            decision.shredded.push(change.path.clone());
            record.no_copy = <&str>::from(NoCopy::Shredded).into();
        }
        let is_sure = item.certainty.is_sure();
        // An edit in place may leave the earlier content in a backup.
        let is_moved_away = self.surroundings.moves.arrival_of(change).is_some() && item.actor() != Actor::NamedEdit;
        if is_sure && !is_moved_away && emptied::is_accident(case, item, self.ran) {
            return Some(self.emptied(decision, item, record));
        }
        if let Some(loss) = loss::find(case, item, &self.surroundings) {
            let telling = Telling::of(item.is_named() || !is_sure, loss.whose);
            if telling != Telling::Nothing {
                return self.lost(decision, item, record, loss, telling);
            }
        } else if self.has_stashed && change.git.is_saved && change.git.is_committed && !change.git.was_committed {
            self.summary.stashed.push(change);
            set_aside(record, "stashed");
            return None;
        }
        if is_sure && !is_moved_away && self.surroundings.moves.departure_of(change).is_none() {
            self.inspected_bytes += change.after.map_or(0, |state| state.size.min(MOST_INSPECTED));
            let ran = self.ran.filter(|_| self.inspected_bytes <= MOST_INSPECTED);
            record.rules = edit::judge(case, decision, ran, item, &mut self.summary);
        }
        None
    }

    /// A change whose link an earlier look wrote gets a note, if there is anything to add.
    pub fn earlier_change(&mut self, decision: &mut Decision, item: &Item<'a>) -> Option<LaterVerdicts> {
        let mut note = Record { by: item.call.caller.id.clone().into(), ..item.link(self.case, false) };
        let later = self.change(decision, item, &mut note);
        if note.kind == Kind::Change && (note.verdict != Some(Verdict::Observed) || !note.rules.is_empty()) {
            decision.records.push(note);
        }
        later
    }

    fn emptied(&mut self, decision: &mut Decision, item: &Item<'a>, record: &mut Record<'static>) -> LaterVerdicts {
        let change = item.change;
        self.summary.emptied.push((change, item.name));
        record.verdict = Some(Verdict::Corrupt);
        record.reason = "emptied".into();
        name_rule(self.case, record, Rule::Emptied);
        let content = change.before_hash().filter(|_| !change.git.was_committed);
        decision.lost.extend(content);
        let pieces = content.map(|content| work::pieces(self.case, &change.path, content)).unwrap_or_default();
        LaterVerdicts { pieces, cause: record.clone(), verdict: Verdict::Discarded, reason: "emptied" }
    }

    fn lost(
        &mut self,
        decision: &mut Decision,
        item: &Item<'a>,
        record: &mut Record<'static>,
        loss: Loss,
        telling: Telling,
    ) -> Option<LaterVerdicts> {
        let Item { call, change, name, .. } = item;
        mark_as_told(self.case, record, telling, loss.whose);
        decision.lost.extend(record.before);
        self.summary.add_loss(item, &loss, telling);
        if telling == Telling::Notice {
            return None;
        }
        let is_of_this_turn = |piece: &Piece| piece.link.as_ref().is_some_and(|link| link.turn == call.caller.turn.id);
        let is_new_in_this_turn = loss.pieces.last().is_some_and(|piece| piece.is_creation() && is_of_this_turn(piece));
        let is_given_to_git = name.is_some_and(|name| name.intent == Intent::Git && name.path == change.path);
        let is_meant = loss.whose == Whose::Own && (is_new_in_this_turn || is_given_to_git);
        Some(LaterVerdicts {
            pieces: loss.pieces,
            cause: record.clone(),
            verdict: if is_meant { Verdict::Withdrawn } else { Verdict::Discarded },
            reason: if change.is_removal() { "removed" } else { "put back" },
        })
    }
}

pub fn mark_as_told(case: &Case<'_>, record: &mut Record<'static>, telling: Telling, whose: Whose) {
    // The work that went is what an undo has to bring back, whatever git put in its place.
    record.brought = None;
    record.reason = whose.words().into();
    match telling {
        Telling::Warning => {
            record.verdict = Some(Verdict::Discarded);
            name_rule(case, record, Rule::Discarded);
        }
        Telling::Notice => record.rules.push(Rule::Removed.to_string()),
        Telling::Receipt | Telling::Nothing => set_aside(record, whose.words()),
    }
}

fn name_rule(case: &Case<'_>, record: &mut Record<'static>, rule: Rule) {
    if case.is_on(rule) {
        record.rules.push(rule.to_string());
    }
}

/// Makes the change neither a fault nor a survivor.
fn set_aside(record: &mut Record<'static>, reason: &'static str) {
    record.kind = Kind::Discard;
    record.verdict = None;
    record.made_by = Some(Actor::Program);
    record.reason = reason.into();
}
