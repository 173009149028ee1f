//! Which of the contents that left a path are among those that came to another. A move is paired here and nowhere else.

use foldhash::{HashMap, HashSet};

use crate::model::file::{FileChange, FileState};
use crate::model::path::file_name;
use crate::model::record::Record;
use crate::rules::before::guard::unread::{Mark, mark};
use crate::rules::case::Case;

/// Among more files than this on either side, only the same content or the same name shows a move.
const MOST_COMPARED: usize = 100;

/// The two ends of each move among some changes.
#[derive(Default)]
pub struct Moves<'a> {
    /// By the path that the content left, the change that brought it.
    arrivals: HashMap<&'a str, &'a FileChange>,
    /// By the path that it came to, the change that took it away.
    departures: HashMap<&'a str, &'a FileChange>,
}

impl<'a> Moves<'a> {
    pub fn find(case: &Case<'_>, changes: impl Iterator<Item = &'a FileChange>) -> Self {
        let mut moves = Self::default();
        let has_other_content = |change: &&FileChange| !change.is_of_folder() && !change.has_same_content();
        let changes: Vec<&FileChange> = changes.filter(has_other_content).collect();
        let gone: Vec<&FileChange> = changes.iter().copied().filter(|change| !change.is_creation()).collect();
        let came: Vec<&FileChange> = changes.iter().copied().filter(|change| !change.is_removal()).collect();
        if changes.len() > 1 && !gone.is_empty() && !came.is_empty() {
            moves.pair_by_content(&gone, &came, file_name);
            moves.pair_by_content(&gone, &came, |_| "");
            moves.pair_by_lines(case, &gone, &came);
        }
        moves
    }

    pub fn arrival_of(&self, change: &FileChange) -> Option<&'a FileChange> {
        self.arrivals.get(change.path.as_str()).copied()
    }

    pub fn departure_of(&self, change: &FileChange) -> Option<&'a FileChange> {
        self.departures.get(change.path.as_str()).copied()
    }

    /// Writes the other end, if there is one, into the change's record.
    pub fn note(&self, change: &FileChange, record: &mut Record<'static>) {
        if let Some(arrival) = self.arrival_of(change).filter(|_| change.is_removal()) {
            record.moved_to = arrival.path.as_str().to_owned().into();
        }
        if let Some(departure) = self.departure_of(change) {
            record.moved_from = departure.path.as_str().to_owned().into();
            record.origin = departure.before_hash();
        }
    }

    fn pair(&mut self, departure: &'a FileChange, arrival: &'a FileChange) {
        self.arrivals.insert(&departure.path, arrival);
        self.departures.insert(&arrival.path, departure);
    }

    /// `likeness` gives what two paths must have in common as well. Empty files are all alike, and so need that.
    fn pair_by_content(&mut self, gone: &[&'a FileChange], came: &[&'a FileChange], likeness: fn(&str) -> &str) {
        // Files too large to hash are told apart by their size.
        let content = |state: FileState| (state.hash(), if state.hash().is_some() { 0 } else { state.size });
        let mut unpaired: HashMap<_, Vec<&FileChange>> = HashMap::default();
        for arrival in came.iter().rev().filter(|change| self.departure_of(change).is_none()) {
            if let Some(state) = arrival.after {
                unpaired.entry((content(state), likeness(&arrival.path))).or_default().push(arrival);
            }
        }
        let (removals, others): (Vec<&FileChange>, Vec<&FileChange>) = gone.iter().partition(|it| it.is_removal());
        for departure in removals.into_iter().chain(others) {
            let Some(state) = departure.before.filter(|_| self.arrival_of(departure).is_none()) else { continue };

            let likeness = likeness(&departure.path);
            let is_evident = !state.is_empty() || (departure.is_removal() && !likeness.is_empty());
            if is_evident && let Some(arrival) = unpaired.get_mut(&(content(state), likeness)).and_then(Vec::pop) {
                self.pair(departure, arrival);
            }
        }
    }

    /// A program that moves a file often mends its imports on the way.
    fn pair_by_lines(&mut self, case: &Case<'_>, gone: &[&'a FileChange], came: &[&'a FileChange]) {
        let is_open = |change: &&FileChange| {
            !change.git.is_ignored && self.arrival_of(change).is_none() && self.departure_of(change).is_none()
        };
        let removed: Vec<&FileChange> = gone.iter().copied().filter(|it| it.is_removal()).filter(is_open).collect();
        let created: Vec<&FileChange> = came.iter().copied().filter(|it| it.is_creation()).filter(is_open).collect();
        let by_name: HashMap<&str, &FileChange> = created.iter().map(|it| (file_name(&it.path), *it)).collect();
        let comparable = if removed.len().max(created.len()) <= MOST_COMPARED { created.as_slice() } else { &[] };

        let mut lines: HashMap<&str, HashSet<Mark>> = HashMap::default();
        for removal in removed {
            let mut candidates = by_name.get(file_name(&removal.path)).into_iter().chain(comparable).peekable();
            if candidates.peek().is_none() {
                continue;
            }
            let old = marks(case.text(removal.before_hash()));
            let shares_half = |arrival: &&&'a FileChange| {
                let new = lines.entry(&arrival.path).or_insert_with(|| marks(case.text(arrival.after_hash())));
                self.departure_of(arrival).is_none()
                    && !old.is_empty()
                    && old.intersection(new).count() * 2 >= old.len()
            };
            if let Some(arrival) = candidates.find(shares_half) {
                self.pair(removal, arrival);
            }
        }
    }
}

fn marks(text: Option<String>) -> HashSet<Mark> {
    text.unwrap_or_default().lines().filter_map(mark).collect()
}
