//! Calls that run within another, and end with it.

use crate::agent::Decoded;
use crate::host::env;
use crate::model::call::{Caller, Reach};
use crate::model::event::{Action, Call, Ending, Event, Moment, Overlap};
use crate::store::calls;

/// The closing events that the client does not send, for the open calls that end with this event.
pub fn endings<'a>(decoded: &Decoded<'a>) -> Vec<Event<'a>> {
    let Some((start, state)) = decoded.inner_calls().and_then(|start| Some((start, env::state_dir()?))) else {
        return Vec::new();
    };
    let mut open = calls::all(&state);
    open.retain(|call| call.caller.session == decoded.event.session && call.caller.id.starts_with(&start));
    // Once those that only read are closed, they take no share in what the others did.
    open.sort_by_key(|call| call.reach != Reach::OnlyReads);
    open.into_iter().map(|call| decoded.event.at(ending(call.caller))).collect()
}

fn ending(Caller { id, tool, .. }: Caller) -> Moment<'static> {
    let action = Action::Unknown(Vec::new());
    let call = Call { id: id.into(), tool: tool.into(), action, overlap: Overlap::AfterWaiting, replaces: None };
    Moment::After(call, Ending { is_status_unknown: true, ..Ending::default() })
}
