//! Housekeeping, after the reply is out, and never in an ordinary call.

use std::time::{Duration, Instant};

use super::safety;
use crate::cmd::invocation::Invocation;
use crate::model::event::{Event, Moment};
use crate::store::calls;
use crate::store::session::Session;
use crate::store::state::SESSIONS_KEPT;
use crate::worktree::tidy;

const CALLS_KEPT: Duration = Duration::from_secs(7 * 86_400);
const TIME_TO_PRUNE: Duration = Duration::from_secs(3);

pub fn run(invocation: &Invocation, event: &Event<'_>) {
    let is_at_stop = matches!(event.moment, Moment::Stop(_));
    let is_full = invocation.copies.settle_tally();
    let is_due = is_at_stop && invocation.copies.start_hourly_pruning();
    if is_at_stop {
        invocation.session.forget_calls();
        calls::tidy(&invocation.state, CALLS_KEPT);
    }
    if is_due {
        safety::allow_time();
        Session::remove_idle(&invocation.state, SESSIONS_KEPT);
        tidy::forget_idle(&invocation.state, invocation.copies.keep_for());
    }
    if is_due || is_full {
        safety::allow_time();
        let mut needed = tidy::needed(&invocation.state);
        let snapshots = calls::all(&invocation.state).into_iter().flat_map(|call| call.snapshots);
        needed.surely.extend(snapshots.filter_map(|snapshot| snapshot.state?.hash()));
        // What could not be pruned now is tried again at the next occasion.
        let _ = invocation.copies.prune(&needed, Instant::now() + TIME_TO_PRUNE);
    }
}
