//! Housekeeping, after the reply is out, and never in an ordinary call.

use std::time::{Duration, Instant};

use super::safety;
use crate::cmd::observe::Site;
use crate::model::event::{Event, Moment};
use crate::store::calls;
use crate::store::session::Session;
use crate::worktree::tidy;

const WEEK: Duration = Duration::from_secs(7 * 86_400);
const TIME_TO_PRUNE: Duration = Duration::from_secs(3);

pub fn run(site: &Site, event: &Event<'_>) {
    let is_at_stop = matches!(event.moment, Moment::Stop(_));
    let is_full = site.copies.settle_tally();
    let is_due = is_at_stop && site.copies.start_hourly_pruning();
    if is_at_stop {
        site.session.forget_calls();
        calls::tidy(&site.state, WEEK);
    }
    if is_due {
        safety::allow_time();
        Session::remove_idle(&site.state, WEEK);
        tidy::forget_idle(&site.state, site.copies.keep_for());
    }
    if is_due || is_full {
        safety::allow_time();
        let mut needed = tidy::needed(&site.state);
        let held = calls::all(&site.state).into_iter().flat_map(|call| call.held);
        needed.surely.extend(held.filter_map(|held| held.state?.hash()));
        // What could not be pruned now is tried again at the next occasion.
        let _ = site.copies.prune(&needed, Instant::now() + TIME_TO_PRUNE);
    }
}
