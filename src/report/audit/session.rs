//! One transcript, measured.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet, quality};

use super::rework::{self, Step};
use super::rules::{self, Inspection};
use crate::agent::claude::transcript::{Before, Call, Entry, Failure, Lines, Tool, same_file_key};
use crate::model::change::Change;
use crate::model::finding::Finding;

/// A digest of a call's id.
pub type Id = u64;

/// Collects a transcript's entries, in whatever order calls and results come.
pub struct Tally<'a> {
    /// Calls that an earlier transcript has counted.
    counted: &'a HashSet<Id>,
    calls: Vec<Call>,
    places: HashMap<Id, usize>,
    /// Results that are waiting for their call.
    early: HashMap<Id, Before>,
    judged: HashSet<Id>,
    session: Session,
}

#[derive(Default)]
pub struct Session {
    pub lines: Lines,
    pub(super) calls: Vec<(Id, Tool)>,
    /// Of any tool: the call may be in another transcript.
    pub(super) failures: Vec<(Id, Failure)>,
    pub(super) files: Vec<FileSession>,
    /// One for each strict rework.
    pub(super) gaps: Vec<u64>,
    pub(super) loose: u64,
    pub(super) strict_of_edits: u64,
    pub(super) judged: u64,
    pub(super) judged_from_excerpts: u64,
    /// Each with its call's id and path.
    pub(super) findings: Vec<(String, String, Finding)>,
}

/// A file that got at least one Edit in a transcript.
pub(super) struct FileSession {
    pub path: String,
    pub edits: u64,
    pub strict: u64,
}

impl<'a> Tally<'a> {
    pub fn new(counted: &'a HashSet<Id>) -> Self {
        Self {
            counted,
            calls: Vec::new(),
            places: HashMap::default(),
            early: HashMap::default(),
            judged: HashSet::default(),
            session: Session::default(),
        }
    }

    pub fn add(&mut self, entry: Entry<'_>) {
        let (Entry::Call { id: name, .. } | Entry::Failed { id: name, .. } | Entry::Succeeded { id: name, .. }) = entry;
        let id = quality::FixedState::default().hash_one(name);
        match entry {
            Entry::Failed { failure, .. } => self.session.failures.push((id, failure)),
            _ if self.counted.contains(&id) => {}
            Entry::Call { .. } if self.places.contains_key(&id) => {}
            Entry::Call { call, .. } => {
                self.places.insert(id, self.calls.len());
                self.session.calls.push((id, call.tool));
                self.calls.push(call);
                if let Some(before) = self.early.remove(&id) {
                    self.add(Entry::Succeeded { id: name, before });
                }
            }
            Entry::Succeeded { before, .. } => match self.places.get(&id).map(|place| &self.calls[*place]) {
                None => {
                    self.early.insert(id, before);
                }
                Some(call) if self.judged.insert(id) => self.session.note(name, call, rules::judge(call, &before)),
                Some(_) => {}
            },
        }
    }

    pub fn finish(self, lines: Lines) -> Session {
        let mut session = Session { lines, ..self.session };
        let mut histories: HashMap<_, (&str, Vec<Step<'_>>)> = HashMap::default();
        let steps = self.calls.iter().filter_map(|call| match (call.tool, &call.change) {
            (Tool::Edit, Change::Replace(edits)) => edits.first().map(|edit| (call, true, &*edit.old, &*edit.new)),
            (_, Change::Write(content)) => Some((call, false, "", &**content)),
            _ => None,
        });
        for (counter, (call, is_edit, old, new)) in (0..).zip(steps) {
            let (_, history) = histories.entry(same_file_key(&call.path)).or_insert((&call.path, Vec::new()));
            history.push(Step { number: counter + u64::from(is_edit), is_edit, old, new });
        }
        for (path, history) in histories.into_values() {
            let mut file = FileSession { path: path.to_owned(), edits: 0, strict: 0 };
            for (step, rework) in history.iter().zip(rework::find(&history)) {
                file.edits += u64::from(step.is_edit);
                file.strict += u64::from(rework.strict.is_some());
                session.loose += u64::from(rework.loose);
                session.strict_of_edits += u64::from(rework.of_edit);
                session.gaps.extend(rework.strict.map(|earlier| step.number - earlier));
            }
            if file.edits > 0 {
                session.files.push(file);
            }
        }
        session
    }
}

impl Session {
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.calls.iter().map(|(id, _)| *id)
    }

    fn note(&mut self, id: &str, call: &Call, inspection: Option<Inspection>) {
        let Some(Inspection { from_excerpt, findings }) = inspection else { return };
        self.judged += 1;
        self.judged_from_excerpts += u64::from(from_excerpt);
        self.findings.extend(findings.into_iter().map(|finding| (id.to_owned(), call.path.clone(), finding)));
    }
}
