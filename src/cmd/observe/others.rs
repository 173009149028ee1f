//! The other calls that are between their two events, in any session. Any of them may explain a change.

use crate::agent;
use crate::cmd::invocation::Invocation;
use crate::model::call::{Pending, Stage};
use crate::model::event::Moment;
use crate::rules::changes::standing;
use crate::rules::facts::Standing;
use crate::store::calls;
use crate::store::session::Session;

/// Oldest first.
pub fn awaited(
    invocation: &Invocation,
    moment: Option<&Moment<'_>>,
    own: Option<&Pending>,
) -> Vec<(Pending, Standing)> {
    let mut others = calls::all(&invocation.state);
    others.retain(|other| !other.caller.is_same_call(&invocation.caller));
    others.sort_by_key(|other| other.at);
    let with_standing = |other: Pending| {
        let standing = standing(&other, &invocation.caller, moment, own, invocation.began);
        (other, standing)
    };
    others.into_iter().map(with_standing).collect()
}

/// No event tells of an interruption, or of a refusal that ends the turn. Only the transcript does.
pub fn end_interrupted(invocation: &Invocation, others: &mut [(Pending, Standing)]) {
    for (call, standing) in others {
        let is_of_other_session = call.caller.session != invocation.caller.session;
        if *standing == Standing::Running && is_of_other_session && was_interrupted(invocation, call) {
            *standing = Standing::Over;
        }
    }
}

fn was_interrupted(invocation: &Invocation, call: &Pending) -> bool {
    let ends_with_its_turn = call.stage == Stage::Open && call.caller.agent.is_empty() && !call.may_overlap;
    let transcript = || Session::new(&invocation.state, &call.caller.session).progress()?.transcript;
    ends_with_its_turn && transcript().is_some_and(|transcript| agent::ends_interrupted(&transcript.to_path()))
}
