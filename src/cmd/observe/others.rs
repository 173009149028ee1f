//! The other calls that are between their two events, in any session. Any of them may explain a change.

use foldhash::HashMap;

use crate::cmd::invocation::Invocation;
use crate::cmd::session_state::{self, Effort};
use crate::model::call::Pending;
use crate::model::event::Moment;
use crate::model::record::Record;
use crate::model::turn::SessionState;
use crate::rules::changes::{Viewpoint, next_stage};
use crate::rules::facts::Awaited;
use crate::store::calls;
use crate::store::history::History;
use crate::undo::subject;

/// Oldest first. `own` is the event's call, if that is ending.
pub fn awaited(
    invocation: &Invocation,
    moment: Option<&Moment<'_>>,
    own: Option<&Pending>,
    effort: Effort,
) -> Vec<Awaited> {
    let mut others = calls::all(&invocation.state);
    others.retain(|other| !other.caller.is_same_call(&invocation.caller));
    others.sort_by_key(|other| other.at);

    let viewpoint = Viewpoint { observer: &invocation.caller, moment, own, now: invocation.began };
    let mut sessions: HashMap<String, SessionState> = HashMap::default();
    if let Some(moment) = moment {
        let own_state = invocation.progress.state_after(moment, !invocation.caller.agent.is_empty());
        sessions.insert(invocation.caller.session.clone(), own_state);
    }
    let with_next_stage = |call: Pending| {
        let id = &call.caller.session;
        let session = sessions.entry(id.clone()).or_insert_with(|| session_state::of(&invocation.state, id, effort));
        Awaited { next: next_stage(&call, session, &viewpoint), call }
    };
    others.into_iter().map(with_next_stage).collect()
}

/// Reads the links that other looks have logged for the call, which is about to be judged.
pub fn add_links(invocation: &Invocation, call: &mut Pending) {
    let Pending { caller, at, .. } = &*call;
    let history = History::local(&invocation.state);
    let records = history.backwards_since(&caller.id, *at, |records| subject::of_id(records, &caller.id, *at));
    let is_own_link = |record: &Record<'_>| record.is_link() && record.session == caller.session;
    // Without them, only what this look finds is judged.
    call.links =
        records.unwrap_or_default().chosen.into_iter().map(|marked| marked.record).filter(is_own_link).collect();
}
