//! Which changes `undo` and `diff` are about: a turn's, a session's, or all since a time.

use std::collections::VecDeque;

use jiff::Timestamp;

use super::goal::Goal;
use super::marks::{Horizon, Marked, Undone, is_change_by_call, mark};
use super::moves;
use super::own::{self, agents_goals};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// The latest turn here that changed files and is not undone.
    LatestTurn,
    /// By its id.
    Turn(String),
    /// By its id. `None` is the latest session that changed files here.
    Session(Option<String>),
    Since(Timestamp),
}

pub struct Scope<'a> {
    pub span: Span,
    /// If there are any, only the files at and under these, and where they were moved from.
    pub paths: Vec<FilePath>,
    /// Whether a record's file belongs to the work tree in which the command was run.
    pub is_here: &'a dyn Fn(&Record<'_>) -> bool,
}

/// A scope's records, oldest first.
#[derive(Default)]
pub struct Selection {
    pub changes: Vec<Marked>,
    /// Those that tell of git moving to another commit or branch.
    pub git_moves: Vec<Record<'static>>,
}

impl Selection {
    /// The agent's changes that are not undone yet.
    pub fn goals(&self) -> Vec<Goal> {
        agents_goals(self.live())
    }

    /// Those of them that `undo` takes back.
    pub fn goals_to_undo(&self) -> Vec<Goal> {
        own::goals_to_undo(self.live())
    }

    /// The records of the changes that are not undone.
    pub fn live(&self) -> impl Iterator<Item = &Record<'static>> {
        self.changes.iter().filter(|change| change.undone == Undone::No).map(|change| &change.record)
    }

    fn add(&mut self, marked: Marked) {
        if marked.record.kind == Kind::Git {
            self.git_moves.push(marked.record);
        } else {
            self.changes.push(marked);
        }
    }

    /// Turns what was gathered latest first around.
    fn finish(mut self, paths: &[FilePath]) -> Self {
        self.changes.reverse();
        self.git_moves.reverse();
        if !paths.is_empty() {
            moves::narrow(&mut self.changes, |record| is_among(record, paths));
        }
        self
    }
}

fn is_among(record: &Record<'_>, paths: &[FilePath]) -> bool {
    paths.iter().any(|path| record.file().is_within(path))
}

fn is_of_call(record: &Record<'_>) -> bool {
    if record.kind == Kind::Git { !record.turn.is_empty() } else { is_change_by_call(record) }
}

/// `records` come latest first, and are read no further than they have to be. `None` if there is no such turn or session.
pub fn select(records: impl Iterator<Item = Record<'static>>, scope: &Scope<'_>) -> Option<Selection> {
    let marked = mark(records);
    let selection = match &scope.span {
        Span::LatestTurn => first_turn(marked, |turn| is_due(turn, scope))?,
        Span::Turn(id) => first_turn(marked, |turn| turn.changes.iter().any(|change| change.record.turn == **id))?,
        Span::Session(id) => session(marked, id.clone(), scope)?,
        Span::Since(time) => since(marked, *time, scope),
    };
    Some(selection.finish(&scope.paths))
}

/// `turn` has its records latest first.
fn is_due(turn: &Selection, scope: &Scope<'_>) -> bool {
    let here = || turn.changes.iter().rev().filter(|change| (scope.is_here)(&change.record));
    // Running the same command again finds it done, and does not go on to an earlier turn.
    let was_asked_before = |change: &Marked| change.undone == Undone::ByPath && is_among(&change.record, &scope.paths);
    let live = agents_goals(here().filter(|change| change.undone == Undone::No).map(|change| &change.record));
    let has_work_to_undo = live.iter().any(|goal| !goal.is_only_scaffolding() && !goal.is_live_data());
    has_work_to_undo || (!scope.paths.is_empty() && here().any(was_asked_before))
}

/// Of the turns, in the order of their last changes from the latest back, the first that is wanted.
fn first_turn(records: impl Iterator<Item = Marked>, is_wanted: impl Fn(&Selection) -> bool) -> Option<Selection> {
    struct Open {
        session: String,
        id: String,
        began: Timestamp,
        selection: Selection,
    }
    let mut open: VecDeque<Open> = VecDeque::new();
    let mut horizon = Horizon::default();
    for marked in records {
        horizon.advance(&marked.record);
        let record = &marked.record;
        if let Some(began) = record.turn_at
            && is_of_call(record)
        {
            let known = open.iter().rposition(|turn| turn.id == record.turn && turn.session == record.session);
            let position = known.unwrap_or(open.len());
            if known.is_none() {
                let session = record.session.to_string();
                open.push_back(Open { session, id: record.turn.to_string(), began, selection: Selection::default() });
            }
            open[position].selection.add(marked);
        }
        while let Some(whole) = open.pop_front_if(|turn| horizon.is_past(turn.began)) {
            if is_wanted(&whole.selection) {
                return Some(whole.selection);
            }
        }
    }
    open.into_iter().map(|turn| turn.selection).find(is_wanted)
}

fn session(records: impl Iterator<Item = Marked>, mut id: Option<String>, scope: &Scope<'_>) -> Option<Selection> {
    let mut selection = Selection::default();
    // Until the session is known, any may turn out to be it.
    let mut undecided: Vec<Marked> = Vec::new();
    for marked in records.filter(|marked| is_of_call(&marked.record)) {
        let record = &marked.record;
        if id.is_none() && record.kind != Kind::Git && (scope.is_here)(record) {
            id = Some(record.session.to_string());
            for later in undecided.drain(..).filter(|later| later.record.session == record.session) {
                selection.add(later);
            }
        }
        match &id {
            Some(id) if record.session == **id => selection.add(marked),
            Some(_) => {}
            None => undecided.push(marked),
        }
    }
    id.map(|_| selection)
}

fn since(records: impl Iterator<Item = Marked>, time: Timestamp, scope: &Scope<'_>) -> Selection {
    let mut selection = Selection::default();
    let mut horizon = Horizon::default();
    for marked in records {
        horizon.advance(&marked.record);
        if horizon.is_past(time) {
            break;
        }
        if marked.record.at >= time && is_of_call(&marked.record) && (scope.is_here)(&marked.record) {
            selection.add(marked);
        }
    }
    selection
}
