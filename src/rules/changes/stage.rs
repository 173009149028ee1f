//! What has become of a call whose closing event has not been served. This is the one answer to "is it over?".

use jiff::{SignedDuration, Timestamp};

use crate::model::call::{Caller, Pending, Reach, Stage};
use crate::model::event::{Moment, Overlap};
use crate::model::turn::SessionState;

/// A client that lets calls overlap waits at least this long for one before the agent goes on without it.
const SHORTEST_WAIT: SignedDuration = SignedDuration::from_millis(250);

/// The event from which another call is looked at.
pub struct Viewpoint<'a> {
    pub observer: &'a Caller,
    /// `None` for one of hookguard's own commands.
    pub moment: Option<&'a Moment<'a>>,
    /// The event's own call, if that is ending.
    pub own: Option<&'a Pending>,
    pub now: Timestamp,
}

/// The stage that the call is in after this look. `session` is where its own session stands.
pub fn next_stage(call: &Pending, session: &SessionState, viewpoint: &Viewpoint<'_>) -> Stage {
    let is_same_agent = call.caller.is_same_agent(viewpoint.observer);
    let closing = match viewpoint.moment {
        Some(Moment::Stop(closing)) if is_same_agent => Some(closing),
        _ => None,
    };
    let is_turn_over = match session {
        SessionState::Gone | SessionState::Idle => true,
        // A subagent may work on while the user starts the next turn.
        SessionState::InTurn(turn) => turn.at > call.caller.turn.at && call.caller.agent.is_empty(),
        SessionState::Unknown => false,
    };
    let has_task_ended = closing.is_some_and(|closing| match call.task.as_str() {
        // The client does not list a job that the shell sent off, so that job gets its turn and the pause after it.
        "" => call.stage == Stage::Detached,
        task => !closing.tasks.iter().any(|running| running == task),
    });
    match call.stage {
        Stage::Closing => Stage::Closing,
        Stage::Unfinished(_) | Stage::Over => Stage::Over,
        Stage::Background | Stage::Detached if has_task_ended || *session == SessionState::Gone => Stage::Over,
        Stage::Background if is_turn_over => Stage::Detached,
        Stage::Background | Stage::Detached => call.stage,
        Stage::Open | Stage::LeftBehind if is_turn_over || closing.is_some() => Stage::Over,
        Stage::Open if is_same_agent => stage_beside(call, viewpoint),
        Stage::Open | Stage::LeftBehind => call.stage,
    }
}

/// What a later event of its own agent says of an open call.
fn stage_beside(call: &Pending, viewpoint: &Viewpoint<'_>) -> Stage {
    let has_agent_gone_on = match viewpoint.moment {
        Some(Moment::Before(next)) if next.replaces.as_deref() == Some(&call.caller.id) => return Stage::Over,
        _ if matches!(call.overlap, Overlap::WithinMessage(_)) => {
            matches!(viewpoint.moment, Some(Moment::Before(next)) if next.overlap != call.overlap)
        }
        _ if call.overlap == Overlap::AfterWaiting => {
            viewpoint.own.map_or(viewpoint.now, |own| own.at).duration_since(call.at) >= SHORTEST_WAIT
        }
        // Other calls of an agent's come one after the other, or are all opened before any is closed.
        Some(Moment::After(..)) => viewpoint.own.is_some_and(|own| call.at < own.at && own.reach == Reach::Anything),
        _ => true,
    };
    match call.reach {
        _ if !has_agent_gone_on => Stage::Open,
        Reach::Anything => Stage::LeftBehind,
        Reach::Targets | Reach::OnlyReads => Stage::Over,
    }
}
