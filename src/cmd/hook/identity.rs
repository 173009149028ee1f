//! One id for both events of a call, under a client that gives it none.

use std::time::Duration;

use crate::agent::Decoded;
use crate::host::env;
use crate::model::event::Moment;
use crate::store::session::Session;

/// A call that ends sooner is not taken to have waited for permission.
const SHORTEST_ANSWER: Duration = Duration::from_secs(2);

/// Each event comes with a made-up id. A closing event takes over that of the latest call that was like it.
pub fn settle(decoded: &mut Decoded<'_>) {
    let is_noted = decoded.event.call().is_some_and(|call| call.action.may_write());
    let Some(likeness) = decoded.likeness.filter(|_| is_noted) else { return };
    let Some(state) = env::state_dir() else { return };
    let session = Session::new(&state, &decoded.event.session);
    match &mut decoded.event.moment {
        // Without the note, the closing event is judged as one whose call was not seen to begin.
        Moment::Before(call) => drop(session.note_call(likeness, &call.id)),
        Moment::After(call, _) => {
            let Some((id, age)) = session.latest_call(likeness) else { return };
            call.id = id.into();
            if age > SHORTEST_ANSWER {
                decoded.look_up_duration();
            }
        }
        _ => {}
    }
}
