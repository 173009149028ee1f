//! From the log's end to the latest turns, reading no further than they reach.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use jiff::Timestamp;

use super::{Session, Timeline, Turn, Undone};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, Verdict};
use crate::report::faults::{self, Fault, Faulted, Replaced, Restores};
use crate::report::patch::net;
use crate::report::scope::Scope;
use crate::undo::goal::Goal;
use crate::undo::marks::{self, Horizon, Marked, cause, is_change_by_call, is_later_verdict, mark};
use crate::undo::own::agents_goals;

/// `records` come latest first. A turn counts if it changed a file, moved git or had a fault within the scope.
pub fn timeline(
    records: impl Iterator<Item = Record<'static>>,
    scope: &Scope,
    most: usize,
    logs: &[String],
) -> Timeline {
    let mut gathered = Gathered::default();
    let mut horizon = Horizon::default();
    for marked in mark(records) {
        horizon.advance(&marked.record);
        // Records that lack a turn are older than all that have one.
        let is_past_all_turns = gathered.has_changes_without_turn && !gathered.turns.is_empty();
        let is_past_period = scope.period.since.is_some_and(|since| horizon.is_past(since));
        let may_end = gathered.has_more || is_past_all_turns || is_past_period;
        if may_end && gathered.earliest.is_none_or(|began| horizon.is_past(began)) {
            break;
        }
        gathered.restores.add(&marked.record);
        // A session that was started elsewhere may still change the project's files.
        let is_in_project = || scope.project.as_ref().is_some_and(|it| !it.anywhere && it.holds(&marked.record.path));
        if scope.concerns(&marked.record) || is_in_project() {
            gathered.add(marked, scope, most);
        }
    }
    gathered.finish(logs)
}

#[derive(Default)]
struct Gathered {
    /// By session and turn, each with its records latest first.
    turns: IndexMap<(String, String), Vec<Marked>>,
    /// When the first of them began.
    earliest: Option<Timestamp>,
    /// Those that are the latest verdict of their change.
    faults: Vec<Record<'static>>,
    /// The calls and files whose latest verdict has been read, where an earlier one could be a fault.
    settled: HashSet<(String, String)>,
    restores: Restores,
    has_more: bool,
    has_changes_without_turn: bool,
}

impl Gathered {
    fn add(&mut self, marked: Marked, scope: &Scope, most: usize) {
        let record = &marked.record;
        let is_fault = record.verdict.is_some_and(Verdict::is_fault);
        if is_fault || is_later_verdict(record) {
            let is_latest = self.settled.insert((record.id.to_string(), record.path.to_string()));
            if is_fault && is_latest {
                self.faults.push(record.clone());
            }
        }
        if !is_news(record) {
            return;
        }
        let Some(began) = record.turn_at else {
            self.has_changes_without_turn |= record.kind != Kind::Git;
            return;
        };
        let key = (record.session.to_string(), record.turn.to_string());
        if let Some(records) = self.turns.get_mut(&key) {
            records.push(marked);
        } else if scope.period.contains(record.at) {
            if self.turns.len() == most {
                self.has_more = true;
                return;
            }
            self.earliest = Some(self.earliest.map_or(began, |earliest| earliest.min(began)));
            self.turns.insert(key, vec![marked]);
        }
    }

    fn finish(self, logs: &[String]) -> Timeline {
        let mut turns: Vec<Vec<Marked>> = self.turns.into_values().collect();
        turns.sort_by_key(|records| Reverse(records[0].record.turn_at));
        let events = faults::events(self.faults.iter().filter_map(faulted), usize::MAX, &self.restores, logs);
        let faults = by_turn(events, &turns);
        let mut sessions: IndexMap<String, Session> = IndexMap::new();
        for (records, faults) in turns.into_iter().zip(faults) {
            let last = &records[0].record;
            let session = sessions.entry(last.session.to_string()).or_insert_with(|| Session {
                id: last.session.to_string(),
                client: last.client,
                project: FilePath::from_text(&last.project),
                turns: Vec::new(),
            });
            session.turns.push(turn(&records, faults));
        }
        Timeline {
            sessions: sessions.into_values().collect(),
            unwatched: Vec::new(),
            has_more: self.has_more,
            has_changes_without_turn: self.has_changes_without_turn,
        }
    }
}

/// Whether the record gives its turn a place in the timeline.
pub fn is_news(record: &Record<'_>) -> bool {
    let is_own_fault = record.verdict.is_some_and(Verdict::is_fault) && !is_later_verdict(record);
    let changes_file = record.kind != Kind::Folder && is_change_by_call(record);
    changes_file || is_own_fault || is_git_move(record)
}

fn is_git_move(record: &Record<'_>) -> bool {
    record.kind == Kind::Git && record.from != record.to
}

fn faulted<'a>(record: &'a Record<'_>) -> Option<Faulted<'a>> {
    Some(Faulted {
        at: record.at,
        id: &record.id,
        cause: cause(record),
        session: &record.session,
        tool: &record.tool,
        path: &record.path,
        verdict: record.verdict?,
        reason: &record.reason,
        replaced: Replaced::by(record),
    })
}

/// Each goes to the turn whose call did the harm; else to the one whose work was harmed; else, if it came from outside,
/// to the one in which it was noticed.
fn by_turn(events: Vec<Fault>, turns: &[Vec<Marked>]) -> Vec<Vec<Fault>> {
    let mut turn_of_call: HashMap<&str, usize> = HashMap::default();
    for (position, records) in turns.iter().enumerate() {
        turn_of_call.extend(records.iter().map(|marked| (&*marked.record.id, position)));
    }
    let mut faults = vec![Vec::new(); turns.len()];
    for fault in events {
        let mut position = turn_of_call.get(&*fault.cause).or(turn_of_call.get(&*fault.id)).copied();
        if position.is_none() && fault.verdict == Verdict::Reverted {
            position = Some(turns.partition_point(|records| records[0].record.turn_at > Some(fault.at)));
        }
        if let Some(of_turn) = position.and_then(|position| faults.get_mut(position)) {
            of_turn.push(fault);
        }
    }
    faults
}

/// `records` come latest first, and there is at least one.
fn turn(records: &[Marked], faults: Vec<Fault>) -> Turn {
    let changes = || records.iter().rev().filter(|marked| is_change_by_call(&marked.record));
    let shown = |mut goals: Vec<Goal>| {
        goals.retain(net::is_shown);
        goals
    };
    let is_live = |marked: &&Marked| marked.undone == marks::Undone::No;
    let undone = if changes().all(|marked| is_live(&marked)) {
        Undone::No
    } else if shown(agents_goals(changes().filter(is_live).map(|marked| &marked.record))).is_empty() {
        Undone::Yes
    } else {
        Undone::Partly
    };
    let goals = shown(agents_goals(changes().map(|marked| &marked.record)));
    let last = &records[0].record;
    Turn {
        id: last.turn.to_string(),
        at: last.turn_at.unwrap_or(last.at),
        branch: records.iter().map(|marked| &marked.record.branch).find(|it| !it.is_empty()).map(|it| it.to_string()),
        prompt: None,
        files: goals.len() as u64,
        lines: None,
        git_moves: records.iter().filter(|marked| is_git_move(&marked.record)).count() as u64,
        undone,
        faults,
        goals,
    }
}
