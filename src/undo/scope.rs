//! Which changes `undo` and `diff` are about: a turn's, a session's, or all since a time.

use std::cell::RefCell;
use std::collections::VecDeque;

use foldhash::HashMap;
use jiff::Timestamp;

use super::checkouts::{NetCheckout, net_checkouts};
use super::goal::{Claim, Goals};
use super::marks::{Marked, Reading, Undone, mark};
use super::selection::{Selection, is_named_by, may_bear};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::model::repository;

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// The latest turn here that changed files or git, and is not undone.
    LatestTurn,
    /// By its id.
    Turn(String),
    /// By its id. `None` is the latest session that changed files here.
    Session(Option<String>),
    Since(Timestamp),
}

pub struct Scope<'a> {
    pub span: &'a Span,
    /// If there are any, only the files at and under these, and where they were moved from.
    pub paths: &'a [FilePath],
    /// What an earlier undo left is asked for too.
    pub takes_all: bool,
    /// A turn that counts as the latest unless a later one does, since its undo was cut short.
    pub unfinished: Option<&'a str>,
    /// A turn that does not count as the latest, and neither does any later one.
    pub before: Option<&'a str>,
}

/// Whether a record's file belongs to the work tree in which the command was run.
type IsHere<'a> = &'a dyn Fn(&Record<'_>) -> bool;

/// Whether the two commits differ in any of the files.
type Differs<'a> = &'a dyn Fn(&NetCheckout<'_>) -> bool;

impl<'a> Scope<'a> {
    pub fn new(span: &'a Span, paths: &'a [FilePath]) -> Self {
        Self { span, paths, takes_all: false, unfinished: None, before: None }
    }
}

/// Whether the record is a part of its turn's counts, diff and undo.
pub fn is_of_turn(record: &Record<'_>) -> bool {
    record.is_by_call() && !record.is_junk()
}

/// The paths that the user gave, and what the files there were called earlier. It takes records latest first.
struct Places<'a> {
    paths: &'a [FilePath],
    /// Each with the age of the record in which the file left it.
    earlier: RefCell<HashMap<FilePath, usize>>,
}

impl Places<'_> {
    fn follow(&self, marked: &Marked) {
        let destination = &marked.record.moved_to;
        if !destination.is_empty() && marked.is_live() && self.has(&FilePath::from_text(destination), marked.age) {
            self.earlier.borrow_mut().entry(marked.record.file()).or_insert(marked.age);
        }
    }

    fn has(&self, file: &FilePath, age: usize) -> bool {
        let was_moved_since = || self.earlier.borrow().get(file).is_some_and(|moved| *moved < age);
        self.paths.iter().any(|path| is_named_by(file, path)) || was_moved_since()
    }

    fn have_file_of(&self, marked: &Marked) -> bool {
        self.has(&marked.record.file(), marked.age)
    }
}

/// `records` come latest first, and are read no further than they have to be. `None` if there is no such turn or session.
pub fn select(
    records: impl Iterator<Item = Record<'static>>,
    scope: &Scope<'_>,
    is_here: IsHere<'_>,
    differs: Differs<'_>,
) -> Option<Selection> {
    let mut context = Vec::new();
    let places = Places { paths: scope.paths, earlier: RefCell::default() };
    let marked = mark(records).inspect(|marked| {
        places.follow(marked);
        context.extend(may_bear(&marked.record).then(|| marked.clone()));
    });
    let mut has_passed = scope.before.is_none();
    let chosen = match scope.span {
        Span::LatestTurn => first_turn(marked, |turn| {
            let is_wanted = has_passed && is_due(turn, scope, &places, is_here, differs);
            has_passed |= scope.before == Some(&turn[0].record.turn);
            is_wanted
        })?,
        Span::Turn(id) => first_turn(marked, |turn| turn[0].record.turn == **id)?,
        Span::Session(id) => session(marked, id.clone(), is_here)?,
        Span::Since(time) => since(marked, *time, is_here),
    };
    let mut selection = Selection::new(chosen, context);
    if !scope.paths.is_empty() {
        selection.narrow(|marked| places.have_file_of(marked));
    }
    Some(selection)
}

/// `turn` has its records latest first.
fn is_due(turn: &[Marked], scope: &Scope<'_>, places: &Places<'_>, is_here: IsHere<'_>, differs: Differs<'_>) -> bool {
    let here = || turn.iter().rev().filter(|marked| is_here(&marked.record));
    let is_open = |marked: &&Marked| match marked.undone {
        Undone::No | Undone::InPart => true,
        Undone::Left => scope.takes_all || places.have_file_of(marked),
        Undone::ByPath | Undone::Yes => false,
    };
    let open = || here().filter(is_open).map(|marked| &marked.record);
    // Running the same command again finds it done, and does not go on to an earlier turn.
    let was_asked_before = |marked: &Marked| marked.undone == Undone::ByPath && places.have_file_of(marked);
    scope.unfinished == Some(&turn[0].record.turn)
        || has_effect(open())
        || net_checkouts(open()).iter().any(differs)
        || here().any(was_asked_before)
}

/// Whether the records, which come oldest first, left anything otherwise than they found it. Files that git moved
/// do not count.
pub fn has_effect<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> bool {
    let mut goals = Goals::default();
    let mut steps = Vec::new();
    for record in records {
        if record.kind == Kind::Git {
            steps.extend(record.steps.iter().filter(|_| !record.transient));
        } else {
            goals.add(record, Claim::Sure);
        }
    }
    let has_changed =
        goals.finish().iter().any(|goal| !goal.stretches.is_empty() && !goal.is_transient && !goal.is_for_tools());
    has_changed || !repository::net(steps).is_empty()
}

/// Of the turns, in the order of their last changes from the latest back, the first that is wanted.
fn first_turn(
    records: impl Iterator<Item = Marked>,
    mut is_wanted: impl FnMut(&[Marked]) -> bool,
) -> Option<Vec<Marked>> {
    let mut open: VecDeque<Vec<Marked>> = VecDeque::new();
    let mut reading = Reading::default();
    for marked in records {
        reading.advance(&marked.record);
        let record = &marked.record;
        if record.turn_at.is_some() && is_of_turn(record) {
            let is_its_turn = |turn: &&mut Vec<Marked>| {
                turn[0].record.turn == record.turn && turn[0].record.session == record.session
            };
            match open.iter_mut().rfind(is_its_turn) {
                Some(turn) => turn.push(marked),
                None => open.push_back(vec![marked]),
            }
        }
        let is_whole = |turn: &mut Vec<Marked>| turn[0].record.turn_at.is_some_and(|began| reading.is_past(began));
        while let Some(whole) = open.pop_front_if(is_whole) {
            if is_wanted(&whole) {
                return Some(whole);
            }
        }
    }
    open.into_iter().find(|turn| is_wanted(turn))
}

fn session(records: impl Iterator<Item = Marked>, mut id: Option<String>, is_here: IsHere<'_>) -> Option<Vec<Marked>> {
    // Until the session is known, any may turn out to be it.
    let mut chosen: Vec<Marked> = Vec::new();
    for marked in records.filter(|marked| is_of_turn(&marked.record)) {
        let record = &marked.record;
        if id.is_none() && is_here(record) {
            id = Some(record.session.to_string());
            chosen.retain(|later| later.record.session == record.session);
        }
        if id.as_ref().is_none_or(|id| record.session == **id) {
            chosen.push(marked);
        }
    }
    id.map(|_| chosen)
}

fn since(records: impl Iterator<Item = Marked>, time: Timestamp, is_here: IsHere<'_>) -> Vec<Marked> {
    let mut reading = Reading::default();
    let within = records.take_while(|marked| {
        reading.advance(&marked.record);
        !reading.is_past(time)
    });
    within.filter(|Marked { record, .. }| record.at >= time && is_of_turn(record) && is_here(record)).collect()
}
