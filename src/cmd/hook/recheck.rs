//! Is the session's work still there?

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::Hook;
use super::settle::settle;
use crate::agent::claude::settings;
use crate::host::file;
use crate::model::file::{Content, Found, State};
use crate::model::finding::{Level, Rule};
use crate::model::hash::Hash;
use crate::model::plan::Reach;
use crate::model::record::{Record, Verdict};
use crate::rules::after::receipt;
use crate::rules::after::revert::{self, Fate, Loss, Work};
use crate::store::session::Turn;
use crate::store::session::calls::Pending;
use crate::store::session::files::{Landed, Tracked};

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

impl Hook<'_> {
    /// The calls that may be changing files right now: other agents', and commands in the background.
    pub fn in_flight(&self) -> Vec<Pending> {
        let mut pending = self.session.pending();
        pending.retain(|call| call.agent != self.payload.agent || self.session.call(&call.id).is_detached());
        pending
    }

    /// Whether the settings have a hook that could be a formatter or a fixer.
    pub fn has_fixer(&self) -> bool {
        settings::layers(&self.project).0.has_other_hook_after_edits()
    }

    /// Follows a change that this call made. Unless it `is_work`, the file has nothing left to lose.
    pub fn note_change(
        &mut self,
        record: &Record<'_>,
        earlier: impl Fn() -> Option<Content>,
        after: Option<State>,
        is_work: bool,
    ) {
        let (path, before) = (&*record.path, record.before);
        let mut tracked = self.session.tracked(path).unwrap_or_default();
        // The call may have started from a file whose last change was already undone. If it ended where that change
        // did, the two merely overlapped.
        let is_elsewhere = |last: State| before != Some(last.hash) && record.after != Some(last.hash);
        if let Some(earlier) = tracked.state.is_some_and(is_elsewhere).then(earlier).flatten() {
            let earlier = Found::File(earlier);
            let fate = self.work(path, &tracked).fate(&earlier, || self.has_fixer());
            match fate {
                Fate::Kept => {}
                Fate::Trimmed(lines) => self.give_receipt(Some(receipt::trimmed(path, &lines))),
                Fate::Lost(loss, first) => {
                    if !self.session.unwatched_tool().is_set() {
                        self.report_revert(path, &tracked, (loss, first), &earlier, true);
                    }
                    tracked.changes.truncate(first);
                }
            }
        }
        if is_work && after.is_some() {
            let (id, tool, agent) = (record.id.to_string(), record.tool.to_string(), record.agent.to_string());
            tracked.changes.push(Landed { id, tool, agent, before });
        } else {
            tracked.changes.clear();
        }
        self.session.track(path, Tracked { state: after, real: record.real.to_string(), ..tracked });
    }

    pub fn work<'a>(
        &'a self,
        path: &'a str,
        tracked: &Tracked,
    ) -> Work<'a, impl Fn(Hash) -> Option<Vec<u8>> + use<'a>> {
        let befores = tracked.changes.iter().map(|change| change.before).collect();
        let last = tracked.state.map(|state| state.hash);
        let copies = &self.copies;
        Work { path, befores, last, copy: |hash| copies.load(hash).ok() }
    }

    /// Returns the files in which the agent's own command threw verified work away.
    pub fn recheck(&mut self, cause: Cause) -> Vec<String> {
        let (watch, start) = (self.session.watch(), Instant::now());
        let (mut discarded, mut restamped, mut in_flight) = (Vec::new(), Vec::new(), None);
        // What such a tool did is no more a revert than a switch of branches is.
        let cause = match (self.session.unwatched_tool().clear(), cause) {
            (true, Cause::Outside | Cause::Command(Reach::Named | Reach::Unknown, _)) => {
                Cause::Command(Reach::Moves, None)
            }
            _ => cause,
        };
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
                // A server may run in the background all day, and must not blind the check.
                let harmless = if self.session.call(&call.id).is_detached() { Reach::Unknown } else { Reach::Named };
                call.reach > Some(harmless) || call.files.iter().any(|held| held.path == path)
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
        let (now, fate) = self.fate(path, &tracked, now, cause, start);
        let discards = matches!((&fate, cause), (Fate::Lost(..), Cause::Command(Reach::Discards | Reach::Unknown, _)));
        match (fate, cause) {
            _ if discards => {
                let (verdict, reason) = (Some(Verdict::Observed), "discarded verified work".into());
                self.records.push(Record { verdict, reason, ..self.replaced(path, &tracked, &now) });
                tracked.changes.clear();
            }
            (Fate::Lost(..), Cause::Command(Reach::Moves, _)) => tracked.changes.clear(),
            (Fate::Lost(loss, first), cause) => {
                if cause == Cause::Outside {
                    self.report_revert(path, &tracked, (loss, first), &now, false);
                }
                tracked.changes.truncate(first);
            }
            (Fate::Trimmed(lines), Cause::Outside) => self.give_receipt(Some(receipt::trimmed(path, &lines))),
            (Fate::Trimmed(_) | Fate::Kept, _) => {}
        }
        let _ = now.content().map(|content| self.keep(path, content));
        self.session.track(path, Tracked { state: now.state(), ..tracked });
        discards
    }

    /// What became of the work, and the file as it was judged.
    fn fate(&self, path: &str, tracked: &Tracked, now: Found, cause: Cause, start: Instant) -> (Found, Fate) {
        let work = self.work(path, tracked);
        let fate = match cause {
            Cause::Outside => {
                let judge = |now: &Found| {
                    let fate = work.fate(now, || self.has_fixer());
                    (!matches!(fate, Fate::Lost(..)), fate)
                };
                return settle(now, start, || file::look(Path::new(path)), judge);
            }
            Cause::Command(Reach::Discards, _) if work.is_discarded(&now, false) => Fate::Lost(Loss::Undone, 0),
            Cause::Command(Reach::Discards, _) => Fate::Kept,
            _ => work.fate(&now, || true),
        };
        (now, fate)
    }

    /// Whether the agent itself left the file like this, under another of its names.
    fn is_own_doing_by_link(&self, path: &str, now: &Found) -> bool {
        let (watch, real) = (self.session.watch(), file::real_path(Path::new(path)));
        let is_alias = |other: &&str| *other != path && file::real_path(Path::new(other)) == real;
        let mut aliases = watch.paths().filter(is_alias).filter_map(|other| self.session.tracked(other));
        aliases.any(|alias| alias.state.map(|state| state.hash) == now.hash())
    }

    /// A record that what the file last held has given way to `now`.
    fn replaced(&self, path: &str, tracked: &Tracked, now: &Found) -> Record<'static> {
        let has_copy = tracked.state.is_some_and(|state| self.copies.renew(state));
        Record {
            before: tracked.state.map(|state| state.hash),
            mode: tracked.state.map(|state| state.mode),
            after: now.hash(),
            real: tracked.real.clone().into(),
            no_copy: if has_copy { "" } else { "it was private, too large or too old to keep" }.into(),
            ..self.record(path)
        }
    }

    fn report_revert(
        &mut self,
        path: &str,
        tracked: &Tracked,
        (loss, first): (Loss, usize),
        now: &Found,
        changed_again: bool,
    ) {
        let undone = &tracked.changes[first..];
        let id = undone.last().map_or("", |change| &change.id);
        if self.is_own_doing_by_link(path, now) || self.session.once(&["reverted", path, id]) == Turn::Later {
            return;
        }
        let mut record = Record {
            verdict: Some(Verdict::Reverted),
            reason: <&str>::from(loss).into(),
            ..self.replaced(path, tracked, now)
        };
        if self.policy.level(Rule::Reverted) != Level::Off {
            let (told, shown) = revert::reverted(path, loss, record.no_copy.is_empty(), changed_again.then_some(id));
            self.reply.told.push(told.to_string());
            self.reply.shown.push(shown.to_string());
            record.rules.push(Rule::Reverted.to_string());
        }
        for Landed { id, tool, agent, .. } in undone.iter().cloned() {
            self.records.push(Record { id: id.into(), tool: tool.into(), agent: agent.into(), ..record.clone() });
        }
    }
}
