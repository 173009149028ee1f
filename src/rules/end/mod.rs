//! At the end of a turn, or of a subagent's work.

pub mod conflict;

use super::case::Case;
use super::claims::{self, Unfounded};
use crate::model::call::Caller;
use crate::model::decision::{Decision, Message, Note, Voice};
use crate::model::finding::Rule;
use crate::model::path::resolve;
use crate::model::record::{Kind, Record};

pub fn decide(case: &Case<'_>, decision: &mut Decision) {
    if !case.caller.agent.is_empty() {
        // A subagent that is sent back loses its report, so the facts wait for its parent.
        let unfounded = unfounded(case, decision, &format!("report {}", case.caller.agent));
        if let Some(finding) = claims::of_report(&unfounded) {
            let message = Message { voice: Voice::Warn, text: finding.to_string() };
            decision.notes.push(Note { session: case.caller.session.clone(), message });
        }
        return;
    }
    if let Some(finding) = claims::of_closing_message(&unfounded(case, decision, "closing")) {
        case.say(decision, sending_back(case), &finding);
    }
    for (path, text) in &case.conflicted {
        if let Some(finding) = conflict::left_over(path, text)
            && case.is_first(decision, format!("markers {} {path}", case.progress.turn.id))
        {
            case.say(decision, Voice::User, &finding);
            if case.is_on(finding.rule) {
                let message = Message { voice: Voice::Model, text: finding.to_string() };
                decision.notes.push(Note { session: case.caller.session.clone(), message });
            }
        }
    }
}

/// A block needs a mark that remembers it, or the model could be sent back for ever.
fn sending_back(case: &Case<'_>) -> Voice {
    if case.lookup.can_mark() { Voice::Block } else { Voice::User }
}

/// Gives a subagent's parent the facts along with the report.
pub fn check_report(case: &Case<'_>, decision: &mut Decision, subagent: &str) {
    if let Some(finding) = claims::of_report(&unfounded(case, decision, &format!("report {subagent}"))) {
        case.say(decision, Voice::Warn, &finding);
    }
}

/// The claims that the evidence is against, and that `source` has not been challenged on before.
fn unfounded(case: &Case<'_>, decision: &mut Decision, source: &str) -> Vec<Unfounded> {
    let mut unfounded: Vec<Unfounded> =
        case.claims.iter().filter_map(|(statement, evidence)| claims::challenge(statement, evidence)).collect();
    unfounded.retain(|claim| case.is_first(decision, format!("claim {source} {}", claim.path)));
    let caller = if case.caller.id.is_empty() {
        Caller { id: format!("stop-{}", case.now.as_millisecond()), ..case.caller.clone() }
    } else {
        case.caller.clone()
    };
    for claim in &unfounded {
        let path = resolve(&case.caller.project.to_path(), &claim.path);
        let record = caller.record(&path.to_string_lossy(), case.now);
        let rules = vec![Rule::FalseClaim.to_string()];
        decision.records.push(Record { kind: Kind::Claim, reason: claim.why.to_string().into(), rules, ..record });
    }
    unfounded
}
