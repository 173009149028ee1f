//! Is the session's work still there?

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::Hook;
use crate::host::file;
use crate::model::file::{Content, Found, State};
use crate::model::finding::{Level, Rule};
use crate::model::hash::Hash;
use crate::model::plan::Reach;
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;
use crate::rules::landing::is_cosmetic;
use crate::rules::revert::{self, Loss};
use crate::store::session::Turn;
use crate::store::session::calls::Pending;
use crate::store::session::files::{Landed, Tracked};

const SETTLING: Duration = Duration::from_millis(200);
const TIME_TO_RECHECK: Duration = Duration::from_millis(450);

/// What has happened since the files were last looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The user had the floor, and may do anything.
    BetweenTurns,
    /// The agent ran a command, which began at that time.
    Command(Reach, Option<SystemTime>),
    /// Nothing that the agent did could have changed them.
    Outside,
}

/// Judges a file, and reads it again for a moment while the result is bad: its writer may be in mid-write.
pub fn settle<T>(
    path: &Path,
    mut found: Found,
    start: Instant,
    mut judge: impl FnMut(&Found) -> (bool, T),
) -> (Found, T) {
    let (mut is_good, mut result) = judge(&found);
    while !is_good && start.elapsed() < SETTLING {
        std::thread::sleep(Duration::from_millis(10));
        let again = file::look(path);
        if again.hash() != found.hash() {
            (is_good, result) = judge(&again);
        }
        found = again;
    }
    (found, result)
}

impl Hook<'_> {
    /// The calls that may be changing files right now: other agents', and commands in the background.
    pub fn in_flight(&self) -> Vec<Pending> {
        let mut pending = self.session.pending();
        pending.retain(|call| call.agent != self.payload.agent || self.session.call(&call.id).is_detached());
        pending
    }

    /// Follows a change that this call made. Unless it `is_work`, the file has nothing left to lose.
    pub fn note_change(
        &mut self,
        path: &str,
        before: Option<Hash>,
        earlier: impl Fn() -> Option<Content>,
        after: Option<State>,
        is_work: bool,
    ) {
        let mut tracked = self.session.tracked(path).unwrap_or_default();
        // The call may have started from a file whose last change was already undone. If it ended where that change
        // did, the two merely overlapped.
        let is_elsewhere = |last: State| before != Some(last.hash) && after.map(|state| state.hash) != Some(last.hash);
        if let Some(earlier) = tracked.state.is_some_and(is_elsewhere).then(earlier).flatten() {
            let earlier = Found::File(earlier);
            if let Some((loss, first)) = self.loss(path, &tracked, &earlier) {
                self.report_revert(path, &tracked, (loss, first), &earlier);
                tracked.changes.truncate(first);
            }
        }
        if is_work && after.is_some() {
            let text = |text: &str| text.to_owned();
            tracked.changes.push(Landed {
                id: text(&self.payload.id),
                tool: text(&self.payload.tool_name),
                agent: text(&self.payload.agent),
                before,
            });
        } else {
            tracked.changes.clear();
        }
        self.session.track(path, Tracked { state: after, ..tracked });
    }

    fn loss(&self, path: &str, tracked: &Tracked, now: &Found) -> Option<(Loss, usize)> {
        let befores: Vec<_> = tracked.changes.iter().map(|change| change.before).collect();
        revert::loss(path, &befores, tracked.state?.hash, now, |hash| self.copies.load(hash).ok())
    }

    /// Returns the files in which the agent's own command threw verified work away.
    pub fn recheck(&mut self, cause: Cause) -> Vec<String> {
        let (watch, start) = (self.session.watch(), Instant::now());
        let (mut discarded, mut restamped, mut in_flight) = (Vec::new(), Vec::new(), None);
        let stamp_now = file::stamp_digests(&self.project);
        for (_, path) in watch.stamps().filter(|(stamp, path)| stamp_now(path) != Some(*stamp)) {
            // Looked at later, a change would be put down to the wrong cause. Letting the file go only costs a check.
            let Some(tracked) = self.session.tracked(path).filter(|_| start.elapsed() < TIME_TO_RECHECK) else {
                restamped.push((path, None));
                continue;
            };
            let now = file::look(Path::new(path));
            if now.hash() == tracked.state.map(|state| state.hash) || matches!(now, Found::Unreadable(_)) {
                restamped.push((path, now.state()));
                continue;
            }
            let busy = |call: &Pending| {
                let may_reach = call.reach > Some(Reach::Named) && !self.session.call(&call.id).is_detached();
                may_reach || call.files.iter().any(|held| held.path == path)
            };
            if cause == Cause::BetweenTurns || !in_flight.get_or_insert_with(|| self.in_flight()).iter().any(busy) {
                discarded.extend(self.explain(path, tracked, now, cause, start).then(|| path.to_owned()));
            }
        }
        self.session.restamp(&restamped);
        discarded
    }

    /// Deals with a file that is no longer as it was last seen. True if the agent's command discarded work in it.
    fn explain(&mut self, path: &str, mut tracked: Tracked, now: Found, cause: Cause, start: Instant) -> bool {
        let changed_at = || {
            Path::new(path)
                .ancestors()
                .find_map(|known| known.metadata().ok())
                .map(|metadata| file::changed_at(&metadata))
        };
        let cause = match cause {
            Cause::Command(Reach::Named, _) => Cause::Outside,
            Cause::Command(Reach::Unknown, began) if changed_at() < began => Cause::Outside,
            cause => cause,
        };
        let (now, loss) = settle(Path::new(path), now, start, |now| {
            let loss = self.loss(path, &tracked, now);
            (loss.is_none() || cause != Cause::Outside, loss)
        });
        let has_work = !tracked.changes.is_empty();
        let discards = match cause {
            Cause::Command(Reach::Discards, _) => {
                has_work && (loss.is_some() || !self.is_reformatted(path, &tracked, &now))
            }
            Cause::Command(Reach::Unknown, _) => loss.is_some(),
            _ => false,
        };
        if discards {
            let record = Record {
                verdict: Some(Verdict::Observed),
                reason: "discarded verified work".into(),
                ..self.replaced(path, &tracked, &now)
            };
            self.records.push(record);
        } else if let (Cause::Outside, Some(loss)) = (cause, loss) {
            self.report_revert(path, &tracked, loss, &now);
        }
        let is_other_content = discards || matches!(cause, Cause::Command(Reach::Moves, _)) && loss.is_some();
        tracked.changes.truncate(if is_other_content { 0 } else { loss.map_or(usize::MAX, |(_, first)| first) });
        let _ = now.content().map(|content| self.keep(path, content));
        self.session.track(path, Tracked { state: now.state(), ..tracked });
        discards
    }

    fn is_reformatted(&self, path: &str, tracked: &Tracked, now: &Found) -> bool {
        let last = tracked.state.and_then(|state| self.copies.peek(state.hash));
        last.zip(now.bytes())
            .is_some_and(|(last, now)| is_cosmetic(path, &Text::decode(&last).body, &Text::decode(now).body))
    }

    /// A record that what the file last held has given way to `now`.
    fn replaced(&self, path: &str, tracked: &Tracked, now: &Found) -> Record<'static> {
        let has_copy = tracked.state.is_some_and(|state| self.copies.renew(state));
        Record {
            before: tracked.state.map(|state| state.hash),
            mode: tracked.state.map(|state| state.mode),
            after: now.hash(),
            no_copy: if has_copy { "" } else { "it was private, too large or too old to keep" }.into(),
            ..self.record(path)
        }
    }

    fn report_revert(&mut self, path: &str, tracked: &Tracked, (loss, first): (Loss, usize), now: &Found) {
        let undone = &tracked.changes[first..];
        if self.session.once(&["reverted", path, undone.last().map_or("", |change| &change.id)]) == Turn::Later {
            return;
        }
        let mut record = Record {
            verdict: Some(Verdict::Reverted),
            reason: <&str>::from(loss).into(),
            ..self.replaced(path, tracked, now)
        };
        if self.policy.level(Rule::Reverted) != Level::Off {
            let (told, shown) = revert::reverted(path, loss, record.no_copy.is_empty());
            self.reply.told.push(told.to_string());
            self.reply.shown.push(shown.to_string());
            record.rules.push(Rule::Reverted.to_string());
        }
        for Landed { id, tool, agent, .. } in undone.iter().cloned() {
            self.records.push(Record { id: id.into(), tool: tool.into(), agent: agent.into(), ..record.clone() });
        }
    }
}
