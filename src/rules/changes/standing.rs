//! Whether a call whose closing event has not come is still running.

use jiff::{SignedDuration, Timestamp};

use crate::model::call::{Caller, Pending, Reach, Stage};
use crate::model::event::{Call, Moment};
use crate::rules::facts::Standing;

/// The longest that the client lets a command run.
pub const LONGEST_CALL: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_BACKGROUND: SignedDuration = SignedDuration::from_hours(24);
/// A client waits at least this long for a call before it lets the agent go on.
const SHORTEST_WAIT: SignedDuration = SignedDuration::from_millis(250);

/// What has become of another call, as seen from an event of `observer`'s. `own` is that event's call.
pub fn standing(
    other: &Pending,
    observer: &Caller,
    moment: Option<&Moment<'_>>,
    own: Option<&Pending>,
    now: Timestamp,
) -> Standing {
    let age = now.duration_since(other.at);
    let is_same_session = other.caller.session == observer.session;
    let is_same_agent = other.caller.is_same_agent(observer);
    let is_over = match (other.stage, moment) {
        (Stage::Closing, _) => false,
        (Stage::Unfinished(_), _) => true,
        (_, Some(Moment::SessionEnd)) if is_same_session => true,
        (Stage::Background, Some(Moment::Stop(closing))) if is_same_session && observer.agent.is_empty() => {
            // One that the client does not list was sent off by the shell, and is given this turn and the pause after it.
            let is_listed = !other.task.is_empty();
            if is_listed { !closing.tasks.contains(&other.task) } else { other.caller.turn != observer.turn }
        }
        (Stage::Background, _) => age > LONGEST_BACKGROUND,
        (Stage::Open, Some(Moment::Before(call))) if is_same_agent && is_replaced_by(other, call) => true,
        (Stage::Open, Some(Moment::Before(_) | Moment::After(..)))
            if is_same_agent && other.may_overlap && other.caller.turn == observer.turn =>
        {
            return standing_beside(other, own.map_or(now, |own| own.at));
        }
        // Other calls of an agent's come one after the other, or are all opened before any is closed.
        (Stage::Open, Some(Moment::After(..))) if is_same_agent => {
            own.is_some_and(|own| other.at < own.at && own.reach == Reach::Anything)
        }
        (Stage::Open, _) => is_same_agent || age > LONGEST_CALL,
    };
    match other.stage {
        _ if is_over => Standing::Over,
        Stage::Background => Standing::Background,
        _ => Standing::Running,
    }
}

fn is_replaced_by(other: &Pending, call: &Call<'_>) -> bool {
    call.replaces.as_deref() == Some(&other.caller.id)
}

/// What has become of a call that may overlap with one that its agent opened at `opened`.
fn standing_beside(other: &Pending, opened: Timestamp) -> Standing {
    let was_left_behind = opened.duration_since(other.at) >= SHORTEST_WAIT;
    match other.reach {
        _ if !was_left_behind => Standing::Running,
        Reach::Anything => Standing::Background,
        Reach::Targets | Reach::OnlyReads => Standing::Over,
    }
}
