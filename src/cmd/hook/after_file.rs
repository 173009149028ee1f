//! After a file tool: read back from disk, judge, keep, and tell.

use std::path::Path;

use super::Hook;
use super::recheck::settle;
use crate::claude::edit;
use crate::host::file;
use crate::model::change::Change;
use crate::model::file::{Content, Found, State};
use crate::model::finding::Finding;
use crate::model::hash::Hash;
use crate::model::lines::{self, Difference};
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;
use crate::rules::guard::unread;
use crate::rules::outcome::{self, Facts, Outcome};
use crate::rules::receipt::{self, Rewrite};
use crate::rules::side_effects;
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
        let mut checked = self.assess(path, change, &earlier, &disk);
        // The payload's account of the earlier text is decoded only when the copy does not explain the disk.
        if checked.outcome.verdict != Verdict::Verified || earlier.bytes.is_none() {
            earlier = self.reconcile(earlier, &disk);
            (disk, checked) = settle(Path::new(path), disk, std::time::Instant::now(), |disk| {
                let checked = self.assess(path, change, &earlier, disk);
                (!checked.outcome.verdict.is_fault(), checked)
            });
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
        if changed {
            let _ = disk.content().map(|content| self.keep(path, content));
            let earlier = || earlier.state.zip(earlier.bytes.clone()).map(|(state, bytes)| Content { bytes, state });
            self.note_change(path, before, earlier, disk.state(), !outcome.verdict.is_fault());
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
            after,
            mode: earlier.state.map(|state| state.mode),
            no_copy: no_copy.into(),
            rules: self.speak(findings),
            ..self.record(path)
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

    fn assess(&self, path: &str, change: &Change<'_>, earlier: &Earlier<'_>, disk: &Found) -> Checked {
        let (mut findings, mut receipts) = (Vec::new(), Vec::new());
        let (old, new) = (earlier.bytes.as_deref(), disk.bytes().unwrap_or_default());
        let (before, after) = (Text::decode(old.unwrap_or_default()), Text::decode(new));
        let expected = (old.is_some() || !matches!(change, Change::Replace(_))).then(|| {
            edit::apply(&before.body, change, |step| {
                findings.extend(side_effects::broken_words(path, step));
                receipts.extend(receipt::of_replace_all(path, step));
            })
        });
        let facts = Facts {
            path,
            tool: &self.payload.tool_name,
            change,
            before: old.map(|_| &*before.body),
            expected: expected.as_ref().and_then(Option::as_deref),
            before_hash: earlier.state.map(|state| state.hash),
            failed: self.payload.failed(),
            user_modified: self.payload.user_modified(),
        };
        let outcome = outcome::judge(&facts, disk, &after);
        if !outcome.verdict.is_on_disk() {
            return Checked { alarm: outcome::alarm(&facts, &outcome, &after.body), outcome, ..Checked::default() };
        }
        // Line numbers have to fit the file as it is, after any formatter and after a MultiEdit's last step.
        let is_single = matches!(change, Change::Replace(replacements) if replacements.len() == 1);
        let stale_receipt = !receipts.is_empty() && (!is_single || outcome.verdict == Verdict::Altered);
        if stale_receipt || matches!(change, Change::Write(_)) && !before.body.is_empty() {
            let rewrite = Rewrite::between(&before.body, &after.body);
            receipts = rewrite.receipt(path).filter(|_| stale_receipt || rewrite.keeps_much).into_iter().collect();
        }
        receipts.extend(outcome::trimmed(path, &outcome));
        if let (Some(old), true) = (old, before.body != after.body) {
            findings.extend(side_effects::on_form(path, (old, &before), (new, &after)));
        }
        if let (Some(was), Some(is)) = (earlier.state, disk.state()) {
            findings.extend(side_effects::on_inode(path, was, is));
        }
        let written = Difference::between(&before.body, &after.body)
            .added
            .iter()
            .filter_map(|line| unread::mark(line.text))
            .collect();
        Checked { outcome, alarm: None, findings, receipts, written }
    }

    pub fn after_read(&mut self) {
        let (Some(target), Some(range)) = (self.payload.target(), self.payload.lines_read()) else { return };
        // The disk rather than the response, which cuts long lines and shows a notebook as cells.
        let Ok(bytes) = file::read(&target, crate::model::file::MAX_FILE) else { return };
        let text = Text::decode(&bytes).body;
        let marks = lines::split(&text).skip(range.start).take(range.len()).filter_map(unread::mark);
        self.session.see(&self.payload.agent, &target.to_string_lossy(), marks);
    }
}

#[derive(Default)]
struct Checked {
    outcome: Outcome,
    alarm: Option<Finding>,
    findings: Vec<Finding>,
    receipts: Vec<String>,
    /// The lines that the agent now knows, having written them.
    written: Vec<unread::Mark>,
}
