//! Joins records into changes, one for each call and file, in whatever order the records come.
//!
//! A change counts in a period if it got a verdict there, with the latest such verdict. So a call that straddles an
//! edge counts once, a revert counts when it happened, and a period's figures do not move once it is over.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::RandomState;
use indexmap::IndexMap;
use jiff::Timestamp;
use string_interner::{DefaultStringInterner, DefaultSymbol};

use super::summary::{Notices, Reading};
use crate::model::record::{Client, Kind, Record, Verdict};
use crate::report::faults::{Replaced, Restores};
use crate::report::scope::Scope;
use crate::report::turns::gather::is_news;

/// How many turns the page's timeline has.
pub const TURNS: usize = 50;

pub(super) type Name = DefaultSymbol;
pub(super) type Names = DefaultStringInterner;

/// There may be millions, so this is kept small.
pub(super) struct Change {
    /// When it got `verdict`; until then, when it was first heard of.
    pub at: Timestamp,
    /// The latest in the period.
    pub verdict: Option<Verdict>,
    /// The latest before the period.
    pub earlier: Option<Verdict>,
    pub earlier_at: Timestamp,
    /// Whether it has a verdict at any time.
    pub judged: bool,
    pub client: Client,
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
    /// What took its work away; else its own id.
    pub cause: Name,
    pub session: Name,
    /// Only for a fault, since most calls here are pending ones.
    pub replaced: Option<Box<Replaced>>,
}

#[derive(Default)]
pub struct Ledger {
    pub(super) scope: Scope,
    /// By a digest of session, call and path. Among a million, two meet once in 37 million runs.
    pub(super) changes: IndexMap<u64, Change, foldhash::fast::RandomState>,
    pub(super) calls: Vec<Call>,
    pub(super) paths: Names,
    pub(super) ids: Names,
    pub(super) names: Names,
    pub(super) restores: Restores,
    pub(super) overridden: BTreeMap<String, u64>,
    pub(super) warned: BTreeMap<String, u64>,
    pub(super) notices: Notices,
    pub(super) temp_warnings: u64,
    /// The lowest of each run of readings in one minute.
    pub(super) readings: Vec<Reading>,
    pub(super) waits: Vec<u32>,
    /// When the latest turns began; one more than the timeline has.
    turns: BTreeSet<Timestamp>,
    restore_ids: HashSet<String>,
    last_timed: u64,
    hasher: RandomState,
}

impl Ledger {
    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn add(&mut self, record: &Record<'_>) {
        // Ahead of the filter: a restore that is logged under one session may mend another's fault.
        self.restores.add(record);
        if !self.scope.concerns(record) {
            return;
        }
        if record.kind == Kind::Change {
            self.join(record);
        }
        if self.scope.period.contains(record.at) {
            self.count(record);
            self.note_turn(record);
        }
    }

    /// The time from which the timeline needs the records, if there is any turn.
    pub fn timeline_start(&self) -> Option<Timestamp> {
        self.turns.first().copied()
    }

    fn note_turn(&mut self, record: &Record<'_>) {
        if is_news(record) {
            self.turns.extend(record.turn_at);
        }
        if self.turns.len() > TURNS + 1 {
            self.turns.pop_first();
        }
    }

    fn join(&mut self, record: &Record<'_>) {
        let at = record.at;
        let period = self.scope.period;
        let known = self.changes.len();
        let entry = self.changes.entry(self.hasher.hash_one((&record.session, &record.id, &record.path)));
        let is_new = entry.index() == known;
        let project = if record.main_tree.is_empty() { &record.project } else { &record.main_tree };
        let change = entry.or_insert_with(|| Change {
            at,
            verdict: None,
            earlier: None,
            earlier_at: Timestamp::MIN,
            judged: false,
            client: record.client,
            path: self.paths.get_or_intern(&record.path),
            project: self.names.get_or_intern(project),
            tool: self.names.get_or_intern(&record.tool),
            reason: self.names.get_or_intern(""),
            call: 0,
        });
        change.judged |= record.verdict.is_some();
        let may_be_named = match record.verdict {
            None => is_new && period.contains(at),
            Some(_) if period.is_after(at) && at >= change.earlier_at => {
                change.earlier = record.verdict;
                change.earlier_at = at;
                false
            }
            Some(verdict) if period.contains(at) && (change.verdict.is_none() || at >= change.at) => {
                change.verdict = record.verdict;
                change.at = at;
                change.reason = self.names.get_or_intern(&record.reason);
                verdict.is_fault()
            }
            Some(_) => false,
        };
        if may_be_named {
            change.call = self.calls.len() as u32;
            let id = self.ids.get_or_intern(&record.id);
            self.calls.push(Call {
                id,
                cause: if record.by.is_empty() { id } else { self.ids.get_or_intern(&record.by) },
                session: self.names.get_or_intern(&record.session),
                replaced: record.verdict.is_some().then(|| Box::new(Replaced::by(record))),
            });
        }
    }

    /// All that is counted by the record, not by the change.
    fn count(&mut self, record: &Record<'_>) {
        match record.kind {
            Kind::Space if record.temp_free.is_some() => self.temp_warnings += 1,
            Kind::Space => self.notices.space_elsewhere += 1,
            Kind::Claim => self.notices.false_claims += 1,
            Kind::Restore if record.replaced_something() => {
                self.notices.restores += u64::from(self.restore_ids.insert(record.id.to_string()));
            }
            Kind::Discard => self.notices.set_aside += 1,
            Kind::Restore | Kind::Folder | Kind::Outside | Kind::Git | Kind::Unended => {}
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
