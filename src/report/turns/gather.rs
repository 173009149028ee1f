//! From the log's end to the latest turns, reading no further than they reach.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use jiff::Timestamp;

use super::{Removal, Session, Timeline, Turn, Undone};
use crate::model::path::FilePath;
use crate::model::path::suggest;
use crate::model::record::tool;
use crate::model::record::{Kind, Record, Verdict};
use crate::report::faults::{self, Fault, Faulted, Replaced, Restores};
use crate::report::git;
use crate::report::patch::net;
use crate::report::scope::Scope;
use crate::undo::goal::{Claim, Goal};
use crate::undo::marks::{self, Marked, Reading, mark};
use crate::undo::scope::{has_effect, is_of_turn};
use crate::undo::selection::own_goals;

/// `records` come latest first. A turn counts if it changed a file, moved git or had a fault within the scope.
pub fn timeline(
    records: impl Iterator<Item = Record<'static>>,
    scope: &Scope,
    most: usize,
    logs: &[String],
) -> Timeline {
    let mut gathered = Gathered::default();
    let mut reading = Reading::default();
    for marked in mark(records) {
        reading.advance(&marked.record);
        // Records that lack a turn are older than all that have one.
        let is_past_all_turns = gathered.has_changes_without_turn && !gathered.turns.is_empty();
        let is_past_period = scope.period.since.is_some_and(|since| reading.is_past(since));
        let may_end = gathered.has_more || is_past_all_turns || is_past_period;
        if may_end && gathered.earliest.is_none_or(|began| reading.is_past(began)) {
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
    /// The turns that ended without an answer.
    interrupted: HashSet<String>,
    has_more: bool,
    has_changes_without_turn: bool,
}

impl Gathered {
    fn add(&mut self, marked: Marked, scope: &Scope, most: usize) {
        let record = &marked.record;
        let is_fault = record.verdict.is_some_and(Verdict::is_fault);
        if is_fault || record.is_later_verdict() {
            let is_latest = self.settled.insert((record.id.to_string(), record.path.to_string()));
            if is_fault && is_latest {
                self.faults.push(record.clone());
            }
        }
        if record.tool == tool::INTERRUPT {
            self.interrupted.insert(record.turn.to_string());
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
            let interrupted = self.interrupted.contains(&*last.turn);
            session.turns.push(Turn { interrupted, ..turn(&records, faults) });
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
    let is_of_own_call = record.by.is_empty() || record.by == record.id;
    let is_own_loss = is_of_own_call && (record.verdict.is_some_and(Verdict::is_fault) || record.is_removal_of_work());
    let is_for_tools = record.kind == Kind::Folder && record.ignored;
    let says_nothing = record.kind == Kind::Git && record.steps.is_empty() && !is_git_move(record);
    (is_of_turn(record) && !is_for_tools && !says_nothing) || (is_own_loss && record.verdict != Some(Verdict::Reverted))
}

fn is_git_move(record: &Record<'_>) -> bool {
    record.kind == Kind::Git && record.from != record.to && (record.files.is_empty() || !record.steps.is_empty())
}

fn faulted<'a>(record: &'a Record<'_>) -> Option<Faulted<'a>> {
    Some(Faulted {
        at: record.at,
        id: &record.id,
        cause: record.cause(),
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
    let changes = || records.iter().rev().filter(|marked| is_of_turn(&marked.record));
    let undone = if changes().all(|marked| marked.is_live() && marked.undone != marks::Undone::InPart) {
        Undone::No
    } else if has_effect(changes().filter(|marked| marked.is_live()).map(|marked| &marked.record)) {
        Undone::Partly
    } else {
        Undone::Yes
    };
    let all_goals = own_goals(changes().map(|marked| &marked.record));
    let count = |is_counted: fn(&Goal) -> bool| all_goals.iter().filter(|goal| is_counted(goal)).count() as u64;
    let unsure_git = changes().any(|marked| marked.record.kind == Kind::Git && marked.record.unsure);
    let unsure = count(|goal| goal.has(Claim::Unsure)) + u64::from(unsure_git);
    let data = count(Goal::has_new_data);
    let goals: Vec<Goal> = all_goals.into_iter().filter(net::is_shown).collect();
    let last = &records[0].record;
    Turn {
        id: last.turn.to_string(),
        at: last.turn_at.unwrap_or(last.at),
        branch: records.iter().map(|marked| &marked.record.branch).find(|it| !it.is_empty()).map(|it| it.to_string()),
        prompt: None,
        files: goals.len() as u64,
        lines: None,
        git_moves: records.iter().filter(|marked| is_git_move(&marked.record)).count() as u64,
        git: git::steps(changes().map(|marked| &marked.record)),
        undone,
        interrupted: false,
        unsure,
        data,
        removals: removals(records),
        faults,
        goals,
    }
}

/// One for each call, latest first.
fn removals(records: &[Marked]) -> Vec<Removal> {
    let mut by_call: IndexMap<&str, Removal> = IndexMap::new();
    for marked in records.iter().filter(|marked| marked.record.is_removal_of_work()) {
        let record = &marked.record;
        let first = || Removal {
            id: record.id.to_string(),
            path: record.file(),
            files: 0,
            restore: None,
            versions: Vec::new(),
        };
        let removal = by_call.entry(&record.id).or_insert_with(first);
        removal.path = record.file();
        removal.files += 1;
        if marked.is_live() && record.no_copy.is_empty() {
            removal.restore = Some(suggest("restore", &record.id));
            removal.versions.push(record.before);
        }
    }
    by_call.into_values().collect()
}
