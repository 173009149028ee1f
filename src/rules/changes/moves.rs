//! Which of the files that went are among those that came.

use foldhash::{HashMap, HashSet};

use crate::model::file::{FileChange, FileState};
use crate::model::path::file_name;
use crate::rules::before::guard::unread::{Mark, mark};
use crate::rules::case::Case;

/// Among more files than this on either side, only the same content or the same name shows a move.
const MOST_COMPARED: usize = 100;

/// For the position of each change that removed a moved file, that of the change which brought it.
pub fn find(case: &Case<'_>, changes: &[&FileChange]) -> HashMap<usize, usize> {
    let positions = |is_wanted: fn(&FileChange) -> bool| (0..changes.len()).filter(move |at| is_wanted(changes[*at]));
    let gone: Vec<usize> = positions(|change| change.is_removal() && !change.is_creation()).collect();
    let came: Vec<usize> = positions(|change| !change.is_removal() && !change.is_idle()).collect();
    if gone.is_empty() || came.is_empty() {
        return HashMap::default();
    }
    let created: Vec<usize> = came.iter().copied().filter(|at| changes[*at].is_creation()).collect();
    // Files too large to hash are told apart by their size.
    let content = |state: FileState| (state.hash(), state.size);
    let by_content: HashMap<_, usize> =
        came.iter().filter_map(|at| Some((content(changes[*at].after?), *at))).collect();
    let by_name: HashMap<&str, usize> = created.iter().map(|at| (file_name(&changes[*at].path), *at)).collect();
    let comparable = if gone.len().max(created.len()) <= MOST_COMPARED { created.as_slice() } else { &[] };
    let mut lines: HashMap<usize, HashSet<Mark>> = HashMap::default();

    let mut moves = HashMap::default();
    for from in gone {
        let removal = changes[from];
        if let Some(to) =
            removal.before.filter(|state| state.size > 0).and_then(|state| by_content.get(&content(state)))
        {
            moves.insert(from, *to);
            continue;
        }
        // A program that moves a file often mends its imports on the way.
        let namesake = by_name.get(file_name(&removal.path));
        let mut candidates = namesake.into_iter().chain(comparable).peekable();
        if removal.git.was_committed || removal.git.is_ignored || candidates.peek().is_none() {
            continue;
        }
        let old = marks(case.text(removal.before_hash()));
        let shares_half = |to: &&usize| {
            let new = lines.entry(**to).or_insert_with(|| marks(case.text(changes[**to].after_hash())));
            !old.is_empty() && old.intersection(new).count() * 2 >= old.len()
        };
        if let Some(to) = candidates.find(shares_half) {
            moves.insert(from, *to);
        }
    }
    moves
}

fn marks(text: Option<String>) -> HashSet<Mark> {
    text.unwrap_or_default().lines().filter_map(mark).collect()
}
