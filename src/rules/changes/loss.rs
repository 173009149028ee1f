//! What comes of a call's change that empties its file or takes work out of it.

use super::discard::{self, Taken, Whose};
use super::emptied;
use super::item::Item;
use super::ran::Ran;
use super::summary::Summary;
use crate::model::finding::Rule;
use crate::model::record::{Kind, Record, Verdict, by_git};
use crate::model::tracked::Layer;
use crate::rules::book::Effect;
use crate::rules::case::Case;

/// `None` if the change is no such loss. Otherwise the record and the summary tell of it.
pub fn judge<'a>(
    case: &Case<'_>,
    ran: Option<&Ran<'_>>,
    item: &Item<'a>,
    record: &mut Record<'static>,
    summary: &mut Summary<'a>,
) -> Option<Effect> {
    let change = item.change;
    if emptied::is_accident(item, ran) {
        summary.emptied.push((change, item.name));
        record.verdict = Some(Verdict::Corrupt);
        record.reason = "emptied".into();
        name_rule(case, record, Rule::Emptied);
        let fault = if change.git.was_committed { None } else { Some((Verdict::Discarded, "emptied")) };
        return Some(Effect::Takes { first: discard::after_last_held(case, item), fault });
    }

    match discard::taken(case, item)? {
        Taken::Harmlessly => Some(Effect::Takes { first: 0, fault: None }),
        Taken::Stashed => {
            summary.stashed.push(change);
            set_aside(record, by_git::STASHED);
            Some(Effect::Takes { first: 0, fault: None })
        }
        Taken::Discarded(first, whose) => {
            summary.discarded.push((change, whose));
            note_other_sessions(item, &item.tracked.layers[first..], summary);
            if whose == Whose::Users {
                record.verdict = Some(Verdict::Discarded);
                record.reason = "the user's work".into();
            } else {
                set_aside(record, "the agent's work");
            }
            if whose >= Whose::EarlierSessions {
                name_rule(case, record, Rule::Discarded);
            }
            let reason = if change.is_removal() { "removed" } else { "put back" };
            let fault = if whose == Whose::OwnByName { None } else { Some((Verdict::Discarded, reason)) };
            Some(Effect::Takes { first, fault })
        }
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
    record.reason = reason.into();
}

fn note_other_sessions<'a>(item: &Item<'a>, lost: &[Layer], summary: &mut Summary<'a>) {
    let path = &item.change.path;
    for caller in lost.iter().filter_map(Layer::caller) {
        if caller.session != item.call.caller.session {
            let files = summary.lost_by_session.entry(caller.session.clone()).or_default();
            if files.last() != Some(&path) {
                files.push(path);
            }
        }
    }
}
