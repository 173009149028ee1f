//! After a file tool: read back from disk, judge, keep, and tell.

use std::path::Path;
use std::time::Instant;

use super::Hook;
use super::settle::settle;
use crate::agent::claude::edit::apply;
use crate::host::file;
use crate::model::change::Change;
use crate::model::file::{Content, Found, State};
use crate::model::hash::Hash;
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;
use crate::rules::after::aftermath::{Checked, assess};
use crate::rules::after::outcome::{self, Facts, Outcome};
use crate::store::session::calls::{Call, Held};

/// What the call replaced.
struct Earlier<'a> {
    /// `None` if the file did not exist, or if nothing is known.
    state: Option<State>,
    /// Empty for a file that did not exist.
    bytes: Option<Vec<u8>>,
    /// The entry that `state` came from, unless the file had changed again by the time of the write.
    held: Option<&'a Held>,
}

impl Hook<'_> {
    pub fn after_file(&mut self) {
        let call = self.session.call(&self.payload.id);
        let Ok(pending) = call.close() else { return };
        let files = pending.as_ref().map_or(&[][..], |pending| &pending.files);
        match (self.payload.target(), self.payload.change()) {
            (Some(target), _) if self.ignores(&target) => {}
            (Some(target), _) if self.payload.staged() => {
                self.log_unverified(&target.to_string_lossy(), "staged for review")
            }
            (Some(target), Some(change)) => {
                let path = target.to_string_lossy();
                let mut record = self.check_file(&path, &change, &call, files.iter().find(|held| held.path == path));
                record.ms = pending.as_ref().and_then(|pending| self.milliseconds_since(pending.at));
                self.records.push(record);
                // Another hook may have sent the call to another file.
                for held in files.iter().filter(|held| held.path != path) {
                    self.records.push(Record { verdict: Some(Verdict::Abandoned), ..self.record(&held.path) });
                }
            }
            (target, _) => self.log_unverified(&target.unwrap_or_default().to_string_lossy(), "unreadable payload"),
        }
        call.unstage(files);
    }

    fn check_file(&mut self, path: &str, change: &Change<'_>, call: &Call, held: Option<&Held>) -> Record<'static> {
        let state = held.and_then(|held| held.state);
        let was_missing = held.is_some_and(|held| held.state.is_none() && held.no_copy.is_empty());
        let bytes = state.and_then(|state| self.held_bytes(call, state.hash)).or(was_missing.then(Vec::new));
        let (mut earlier, mut disk) = (Earlier { state, bytes, held }, file::look(Path::new(path)));
        let (tool, failed, user_modified) =
            (&*self.payload.tool_name, self.payload.failed(), self.payload.user_modified());
        let is_rewritten = state.zip(disk.state()).is_some_and(|(was, is)| was.stamp.digest != is.stamp.digest);
        let may_be_fixed = &|| is_rewritten && self.has_fixer();
        let facts = Facts { path, tool, change, failed, user_modified, may_be_fixed };
        let mut checked = assess(&facts, earlier.state, earlier.bytes.as_deref(), &disk, apply);
        // The payload's account of the earlier text is decoded only when the copy does not explain the disk.
        if checked.outcome.verdict != Verdict::Verified || earlier.bytes.is_none() {
            earlier = self.reconcile(earlier, &disk);
            (disk, checked) = settle(
                disk,
                Instant::now(),
                || file::look(Path::new(path)),
                |disk| {
                    let checked = assess(&facts, earlier.state, earlier.bytes.as_deref(), disk, apply);
                    (!checked.outcome.verdict.is_fault(), checked)
                },
            );
        }
        if checked.outcome.could_be_another_change() && self.is_contested(path, earlier.state, &disk) {
            checked = Checked {
                outcome: Outcome::of(Verdict::Unverified, "another call changed it at the same time"),
                ..Checked::default()
            };
        }

        let Checked { outcome, mut findings, receipts, written, alarm } = checked;
        let (before, after) = (earlier.state.map(|state| state.hash), disk.hash());
        let changed = before != after && outcome.verdict != Verdict::Failed && !matches!(disk, Found::Unreadable(_));
        let no_copy = if changed { self.keep_earlier(path, call, &earlier) } else { String::new() };
        let real = held.map_or_else(|| file::behind_links(path), |held| held.real.clone()).into();
        let record = Record { before, after, real, ..self.record(path) };
        if changed {
            let _ = disk.content().map(|content| self.keep(path, content));
            let earlier = || earlier.state.zip(earlier.bytes.clone()).map(|(state, bytes)| Content { bytes, state });
            self.note_change(&record, earlier, disk.state(), !outcome.verdict.is_fault());
        }
        self.session.see(&self.payload.agent, path, written);
        findings.extend(
            alarm.map(|alarm| {
                outcome::with_way_back(alarm, path, before.filter(|_| changed).map(|_| no_copy.is_empty()))
            }),
        );
        receipts.into_iter().for_each(|receipt| self.give_receipt(Some(receipt)));
        Record {
            verdict: Some(outcome.verdict),
            reason: outcome.reason.into(),
            before: before.filter(|_| !matches!(disk, Found::Unreadable(_))),
            mode: earlier.state.map(|state| state.mode),
            no_copy: no_copy.into(),
            rules: self.speak(findings),
            ..record
        }
    }

    /// Corrects the copy by the text that the client says it found: the file can change during the permission prompt.
    fn reconcile<'a>(&self, mut earlier: Earlier<'a>, disk: &Found) -> Earlier<'a> {
        earlier.bytes.take_if(|bytes| earlier.state.is_some_and(|state| state.hash != Hash::of(bytes)));
        let Some(original) = self.payload.original() else { return earlier };
        let original = Text::of(&original).body;
        let stored = Text::decode(earlier.bytes.as_deref().or(disk.bytes()).unwrap_or_default());
        if earlier.bytes.is_some() && stored.body == original {
            return earlier;
        }
        let bytes = stored.encode(&original);
        let (hash, size) = (Hash::of(&bytes), bytes.len() as u64);
        match (earlier.state, earlier.bytes.is_some()) {
            // With no copy to compare, the hash that was taken stands, and the text serves only to judge.
            (Some(_), false) => Earlier { bytes: Some(bytes), ..earlier },
            (state, _) => Earlier {
                state: state.or(disk.state()).map(|state| State { hash, size, ..state }),
                bytes: Some(bytes),
                held: None,
            },
        }
    }

    fn keep_earlier(&self, path: &str, call: &Call, earlier: &Earlier<'_>) -> String {
        match (earlier.held, earlier.state, &earlier.bytes) {
            (Some(held), ..) => self.keep_held(call, held),
            (None, Some(state), Some(bytes)) => {
                self.keep(path, &Content { bytes: bytes.clone(), state }).err().unwrap_or_default().to_owned()
            }
            _ => "the earlier content is unknown".to_owned(),
        }
    }

    /// Whether another of the session's agents is changing the file too, or just has.
    fn is_contested(&self, path: &str, earlier: Option<State>, disk: &Found) -> bool {
        let latest = self.session.tracked(path).and_then(|tracked| tracked.state).map(|state| state.hash);
        latest == disk.hash() && latest != earlier.map(|state| state.hash)
            || self.in_flight().iter().any(|call| call.files.iter().any(|held| held.path == path))
    }
}
