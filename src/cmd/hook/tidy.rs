//! Housekeeping, after the reply is out, and in an ordinary call only if that has filled the store.
//!
//! What fails here, or finds no time, is tried again at the next occasion.

use std::time::{Duration, Instant};

use super::safety;
use crate::cmd::invocation::Invocation;
use crate::model::coverage::Gap;
use crate::model::decision::{Message, Voice};
use crate::model::event::{Event, Moment};
use crate::model::finding::Level;
use crate::rules::coverage;
use crate::store::copies::Needed;
use crate::store::session::Session;
use crate::store::state::{self, SESSIONS_KEPT};
use crate::store::{calls, ended, latest};
use crate::worktree::{self, repository};

const CALLS_KEPT: Duration = Duration::from_secs(7 * 86_400);
/// However large it is, what git has let go of stays this long, so that an offer to restore it can be taken up.
const REPOSITORY_GRACE: Duration = Duration::from_secs(86_400);
/// No step of packing begins after this time.
const TIME_TO_PACK: Duration = Duration::from_millis(500);
/// No step of merging packs, or of removing what has expired, begins after this time.
const TIME_TO_REWRITE: Duration = Duration::from_millis(250);
const TIME_TO_MAKE_ROOM: Duration = Duration::from_secs(3);

/// To be called before anything reads the session's state.
pub fn resume(invocation: &Invocation) {
    if invocation.is_after_pause() {
        let _ = ended::unfold(&invocation.state, &invocation.caller.session);
    }
}

pub fn run(invocation: &Invocation, event: &Event<'_>) {
    let Invocation { state, copies, .. } = invocation;
    let is_turn_over = matches!(event.moment, Moment::Stop(_) | Moment::Interrupted | Moment::SessionEnd);
    let has_filled_store = copies.settle_tally();
    if !is_turn_over && !has_filled_store {
        return;
    }
    safety::allow_time();
    let began = Instant::now();
    if copies.pack(began + TIME_TO_PACK).unwrap_or(true) {
        let _ = state::sync_log(state);
    }
    let is_hourly = is_turn_over && copies.start_hourly_pruning();
    if is_turn_over {
        invocation.session.forget_calls();
        calls::tidy(state, CALLS_KEPT);
        repository::tidy(state, copies.keep_for(), Instant::now() + TIME_TO_REWRITE);
    }
    if matches!(event.moment, Moment::SessionEnd) {
        let _ = ended::fold(state, &event.session);
        latest::compact(state);
    }
    if is_hourly {
        let _ = state::tag_as_cache(state);
        Session::remove_idle(state, SESSIONS_KEPT);
        worktree::tidy::forget_idle(state, copies.keep_for());
        state::forget_idle_files(state, copies.keep_for().max(SESSIONS_KEPT));
    }
    if is_hourly || (has_filled_store && copies.excess(0) > 0) {
        prune(invocation, began);
    }
    let _ = copies.merge(began + TIME_TO_REWRITE);
}

fn prune(invocation: &Invocation, began: Instant) {
    let Invocation { state, copies, .. } = invocation;
    let repositories = repository::let_go_bytes(state);
    let excess = copies.excess(repositories);
    let deadline = if excess > 0 { began + TIME_TO_MAKE_ROOM } else { Instant::now() + TIME_TO_REWRITE };
    let mut evicted = copies.prune(|| needed(invocation), repositories, deadline).unwrap_or_default();
    let over_share = repositories.saturating_sub(copies.share_of_repositories());
    if excess > 0 && over_share > 0 {
        evicted.extend(repository::make_room(state, over_share.min(copies.excess(repositories)), REPOSITORY_GRACE));
    }
    if evicted.is_empty() {
        return;
    }
    let finding = coverage::describe(&Gap::Evicted(evicted));
    if invocation.policy.level(finding.rule) != Level::Off {
        let _ = invocation.session.leave_note(&Message { voice: Voice::User, text: finding.to_string() });
    }
}

fn needed(invocation: &Invocation) -> Needed {
    let mut needed = worktree::tidy::needed(&invocation.state);
    let snapshots = calls::all(&invocation.state).into_iter().flat_map(|call| call.snapshots);
    needed.surely.extend(snapshots.filter_map(|snapshot| snapshot.state?.hash()));
    needed
}
