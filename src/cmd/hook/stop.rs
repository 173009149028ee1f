//! The end of a turn: close calls that never ran, recheck, and prune.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Hook;
use super::recheck::Cause;
use crate::agent::claude::payload::Event;
use crate::host::file;
use crate::model::file::Found;
use crate::model::record::{Record, Verdict};
use crate::store::log;
use crate::store::session::calls::Pending;
use crate::store::session::files::Tracked;
use crate::store::session::{Session, Turn};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A call that leaves a file this large is no ordinary one, and a run of them could fill the copies within one turn.
const LARGE_FILE: u64 = 256 << 10;

impl Hook<'_> {
    pub fn stop(&mut self) {
        self.close_leftovers("");
        // With no call in this turn, nobody looked at the files when it began.
        self.recheck(if self.session.is_in_turn(&self.payload.prompt) { Cause::Outside } else { Cause::BetweenTurns });
        self.check_closing_message();
        let unseen = self
            .session
            .notes(None, false)
            .into_iter()
            .filter(|note| self.session.once(&["note", note]) == Turn::First);
        self.reply.shown.extend(unseen);
        self.session.end_turn();
    }

    /// Closes the pending calls of an agent that has stopped.
    pub fn close_leftovers(&mut self, agent: &str) {
        let mut pending = self.session.pending();
        pending.retain(|call| call.agent == agent);
        let records: Vec<_> = pending.iter().flat_map(|call| self.close_unanswered(&self.session, call)).collect();
        self.records.extend(records);
    }

    /// A call with no result was refused, interrupted, or left to run in the background. The disk tells which.
    fn close_unanswered(&self, session: &Session, pending: &Pending) -> Vec<Record<'static>> {
        let call = session.call(&pending.id);
        if !call.abandon() {
            return Vec::new();
        }
        let record = |path: &str, verdict: Verdict| Record {
            id: pending.id.clone().into(),
            session: pending.session.clone().into(),
            agent: pending.agent.clone().into(),
            project: pending.project.clone().into(),
            tool: pending.tool.clone().into(),
            verdict: Some(verdict),
            ..self.record(path)
        };
        let (is_detached, mut records) = (call.is_detached(), Vec::new());
        for held in &pending.files {
            let (before, now, tracked) =
                (held.state.map(|state| state.hash), file::look(Path::new(&held.path)), session.tracked(&held.path));
            let is_explained =
                tracked.as_ref().is_some_and(|tracked| tracked.state.map(|state| state.hash) == now.hash());
            // A file tool that ran would have reported back.
            if pending.reach.is_none() || before == now.hash() || is_explained || matches!(now, Found::Unreadable(_)) {
                continue;
            }
            let (verdict, reason) =
                if is_detached { (Verdict::Observed, "") } else { (Verdict::Unverified, "no result arrived") };
            let (mode, no_copy) = (held.state.map(|state| state.mode), self.keep_held(&call, held).into());
            records.push(Record {
                before,
                after: now.hash(),
                mode,
                real: held.real.clone().into(),
                no_copy,
                reason: reason.into(),
                ..record(&held.path, verdict)
            });
            session.track(&held.path, Tracked { state: now.state(), ..Tracked::default() });
        }
        if let Some(held) = pending.files.first().filter(|_| records.is_empty() && !is_detached) {
            let hash = held.state.map(|state| state.hash);
            records.push(Record { before: hash, after: hash, ..record(&held.path, Verdict::Abandoned) });
        }
        call.unstage(&pending.files);
        records
    }

    /// Housekeeping, after the reply is out, and never in an ordinary call.
    pub fn tidy(&self) {
        let at_stop = matches!(self.payload.event, Event::Stop | Event::SubagentStop);
        let is_due = at_stop && self.copies.start_hourly_pruning();
        if is_due || (at_stop || self.copies.written() >= LARGE_FILE) && self.copies.is_over(&self.policy) {
            self.copies.prune(&self.policy);
        }
        if at_stop {
            self.session.sweep_calls();
        }
        let start = Instant::now();
        let sessions = is_due.then(|| Session::all(&self.state)).into_iter().flatten();
        for (session, idle) in
            sessions.filter(|(_, idle)| *idle > DAY).take_while(|_| start.elapsed().as_millis() < 100)
        {
            for pending in session.pending() {
                let _ = log::append(&self.state, &self.close_unanswered(&session, &pending));
            }
            if idle > 7 * DAY {
                session.remove();
            }
        }
    }
}
