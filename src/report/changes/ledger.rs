//! Joins records into changes, one for each call and file, in whatever order the records come.
//!
//! A change counts in a period if it got a verdict there, with the latest such verdict. So a call that straddles an
//! edge counts once, a revert counts when it happened, and a period's figures do not move once it is over.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use jiff::Timestamp;

use super::names::{Lookup, Name, Names};
use super::summary::{Notices, Reading};
use crate::model::hash::Hash;
use crate::model::record::{Kind, Record, Verdict};
use crate::report::scope::Scope;
use crate::report::story::can_restore;

/// There may be millions, so this stays at 64 bytes.
pub(super) struct Change {
    /// A digest of session, call and path. Among a million, two meet once in 37 million runs.
    key: u64,
    /// When it got `verdict`; until then, when it was first heard of.
    pub at: Timestamp,
    /// The latest in the period.
    pub verdict: Option<Verdict>,
    /// The latest before the period.
    pub earlier: Option<Verdict>,
    pub earlier_at: Timestamp,
    /// Whether it has a verdict at any time.
    pub judged: bool,
    /// Whether what `verdict`'s event replaced went without a copy.
    pub no_copy: bool,
    pub path: Name,
    pub project: Name,
    pub tool: Name,
    pub reason: Name,
    /// Its place in `calls`, if it is pending or a fault in the period.
    pub call: u32,
}

/// What it takes to name a change to the reader.
pub(super) struct Call {
    pub id: Name,
    pub session: Name,
    /// A digest of the path and the content that a restore would put there.
    pub undo: Option<NonZeroU64>,
}

#[derive(Default)]
pub struct Ledger {
    pub(super) scope: Scope,
    pub(super) changes: Vec<Change>,
    pub(super) calls: Vec<Call>,
    pub(super) paths: Names,
    pub(super) names: Names,
    /// The latest restore for each `Call::undo`.
    pub(super) restored: HashMap<NonZeroU64, Timestamp>,
    pub(super) overridden: BTreeMap<String, u64>,
    pub(super) warned: BTreeMap<String, u64>,
    pub(super) notices: Notices,
    pub(super) temp_warnings: u64,
    /// The lowest of each run of readings in one minute.
    pub(super) readings: Vec<Reading>,
    pub(super) waits: Vec<u32>,
    last_timed: u64,
    lookup: Lookup,
    hasher: RandomState,
}

impl Ledger {
    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn add(&mut self, record: &Record<'_>) {
        // Ahead of the filter: a restore that is logged under one session may mend another's fault.
        if record.kind == Kind::Restore {
            let latest = self.restored.entry(self.undo(&record.path, record.after)).or_insert(record.at);
            *latest = record.at.max(*latest);
        }
        if !self.scope.concerns(record) {
            return;
        }
        if record.kind == Kind::Change {
            self.join(record);
        }
        if self.scope.period.contains(record.at) {
            self.count(record);
        }
    }

    fn undo(&self, path: &str, content: Option<Hash>) -> NonZeroU64 {
        NonZeroU64::MIN | self.hasher.hash_one((path, content))
    }

    fn join(&mut self, record: &Record<'_>) {
        let (at, period) = (record.at, self.scope.period);
        let key = self.hasher.hash_one((&record.session, &record.id, &record.path));
        let position = self.lookup.position(key, self.changes.len(), |position| self.changes[position].key == key);
        let is_new = position == self.changes.len();
        if is_new {
            self.changes.push(Change {
                key,
                at,
                verdict: None,
                earlier: None,
                earlier_at: Timestamp::MIN,
                judged: false,
                no_copy: false,
                path: self.paths.intern(&record.path),
                project: self.names.intern(&record.project),
                tool: self.names.intern(&record.tool),
                reason: 0,
                call: 0,
            });
        }
        let change = &mut self.changes[position];
        change.judged |= record.verdict.is_some();
        let may_be_named = match record.verdict {
            None => is_new && period.contains(at),
            Some(_) if period.is_after(at) && at >= change.earlier_at => {
                (change.earlier, change.earlier_at) = (record.verdict, at);
                false
            }
            Some(verdict) if period.contains(at) && (change.verdict.is_none() || at >= change.at) => {
                (change.verdict, change.at, change.no_copy) = (record.verdict, at, !record.no_copy.is_empty());
                change.reason = self.names.intern(&record.reason);
                verdict.is_fault()
            }
            Some(_) => false,
        };
        if may_be_named {
            change.call = self.calls.len() as u32;
            let undo = can_restore(record).then(|| self.undo(&record.path, record.before));
            self.calls.push(Call {
                id: self.names.push(&record.id),
                session: self.names.intern(&record.session),
                undo,
            });
        }
    }

    /// All that is counted by the record, not by the change.
    fn count(&mut self, record: &Record<'_>) {
        match record.kind {
            Kind::Space if record.temp_free.is_some() => self.temp_warnings += 1,
            Kind::Space => self.notices.space_elsewhere += 1,
            Kind::Claim => self.notices.false_claims += 1,
            Kind::Restore => self.notices.restores += 1,
            Kind::Discard | Kind::Folder | Kind::Outside | Kind::Git => {}
            Kind::Change => {
                for rule in &record.overridden {
                    *self.overridden.entry(rule.clone()).or_default() += 1;
                }
                // Blocks and faults are among the exits already.
                if !record.verdict.is_some_and(|verdict| verdict.is_fault() || verdict == Verdict::Blocked) {
                    for rule in &record.rules {
                        *self.warned.entry(rule.clone()).or_default() += 1;
                    }
                }
            }
        }
        if let Some(bytes) = record.temp_free {
            match self.readings.last_mut() {
                Some(last) if last.at.as_second() / 60 == record.at.as_second() / 60 => {
                    *last = Reading { bytes, at: record.at }.min(*last);
                }
                _ => self.readings.push(Reading { bytes, at: record.at }),
            }
        }
        // A shell command's records, one for each file, come together and repeat one figure.
        if let Some(ms) = record.ms {
            let call = self.hasher.hash_one((&record.session, &record.id));
            if std::mem::replace(&mut self.last_timed, call) != call {
                self.waits.push(ms.try_into().unwrap_or(u32::MAX));
            }
        }
    }
}
