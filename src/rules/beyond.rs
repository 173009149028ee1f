//! What a call puts at stake beyond the watched tree.

use super::case::Case;
use crate::model::call::{Pending, Stakes};
use crate::model::decision::{Decision, Message, Voice};
use crate::model::finding::{Finding, Level, Rule};
use crate::model::path::suggest;
use crate::model::policy::Policy;
use crate::model::threat::{Place, Threat};

/// Asks the user before a command that nothing could undo. Returns whether it did.
pub fn ask(case: &Case<'_>, decision: &mut Decision, call: &Pending) -> bool {
    let Some(threat) = call.stakes.threats.first() else { return false };
    if let Some(question) = question(case.policy, &call.stakes) {
        decision.messages.push(question);
        return true;
    }
    case.say(decision, Voice::Warn, &irreversible(threat));
    false
}

pub fn question(policy: &Policy, stakes: &Stakes) -> Option<Message> {
    let threat = stakes.threats.first().filter(|_| policy.level(Rule::Irreversible) == Level::Block)?;
    Some(Message { voice: Voice::Ask, text: irreversible(threat).to_string() })
}

fn irreversible(threat: &Threat) -> Finding {
    let share = if threat.is_partial { "most of what is in " } else { "" };
    let place = match threat.place {
        Place::Drive => "a whole drive",
        Place::Home => "the home folder",
        Place::AboveHome => "which holds the home folder",
        Place::AboveProject => "which holds the project",
        Place::State => "where hookguard keeps its copies",
    };
    Rule::Irreversible.says(format!(
        "this command, or a script that it runs, would destroy {share}{}, {place}. That could not be undone. If it is not \
         meant, look for a variable that is not set or a path that is too short.",
        threat.path
    ))
}

pub fn forced_push(call: &Pending) -> Option<Finding> {
    call.stakes.forces_push.then(|| {
        Rule::NoCopy.says(
            "this call forces a push with no lease. It would drop any commits that others have pushed since the last \
             fetch, and nothing here has a copy of those. Use `--force-with-lease` in place of `--force` or `+`.",
        )
    })
}

/// Tells the user where the watch ends.
pub fn own_up(case: &Case<'_>, decision: &mut Decision) {
    let Some(call) = &case.call else { return };
    if call.stakes.is_in_home && case.is_first(decision, "gap home".to_owned()) {
        let finding = Rule::Uncovered.says(format!(
            "{} is or holds the home folder, so it is not watched as a whole: only the files that a call names are kept. \
             Start the agent in a project's own folder to have all of that watched.",
            case.caller.project
        ));
        case.say(decision, Voice::User, &finding);
    }
    if let Some(path) = &call.stakes.unregistered {
        let finding = Rule::Uncovered.says(format!(
            "a change to {path} during this call has turned the hook off, so later work is neither checked nor kept. To \
             turn it on again: {}, or else hookguard install",
            suggest("restore", path)
        ));
        case.say(decision, Voice::User, &finding);
    }
}
