//! Whether a call's change lost work: left it in neither the tree nor git.

use foldhash::HashSet;

use super::item::Item;
use super::moves::Moves;
use super::output::{self, Outputs};
use crate::model::file::FileChange;
use crate::model::file_types::is_secret;
use crate::model::hash::Hash;
use crate::rules::case::Case;
use crate::rules::compare;
use crate::rules::end::conflict;
use crate::rules::facts::Repository;
use crate::rules::work::{self, Piece, Whose};

/// Of a larger file, only the size says whether it was mostly replaced.
const MOST_COMPARED: u64 = 4 << 20;

pub struct Loss {
    /// The one that matters most among the pieces'.
    pub whose: Whose,
    pub pieces: Vec<Piece>,
}

/// What the call's other changes say about one of them.
pub struct Surroundings<'a> {
    pub moves: &'a Moves<'a>,
    /// The contents that the call put somewhere.
    contents: HashSet<Hash>,
    outputs: Outputs,
}

impl<'a> Surroundings<'a> {
    pub fn of(case: &Case<'_>, changes: &[&FileChange], moves: &'a Moves<'a>) -> Self {
        let with_new_content = changes.iter().filter(|change| !change.has_same_content());
        let contents = with_new_content.filter_map(|change| change.after_hash()).collect();
        Self { moves, contents, outputs: Outputs::among(case, changes) }
    }
}

pub fn find(case: &Case<'_>, item: &Item<'_>, surroundings: &Surroundings<'_>) -> Option<Loss> {
    let change = item.change;
    let has_content = change.before.is_some_and(|state| !state.is_folder() && !state.is_empty());
    let is_still_in_tree = change.before_hash().is_some_and(|content| surroundings.contents.contains(&content));
    if !has_content || change.git.was_committed || change.has_same_content() || is_still_in_tree || item.is_junk {
        return None;
    }
    let outputs = &surroundings.outputs;
    let is_routine = change.git.is_ignored && !item.is_named() && output::is_routine(case, change, outputs);
    if is_routine || output::is_sqlites_own_doing(change, outputs) {
        return None;
    }
    // What has become of the content: it was moved, perhaps with changes, or gave way to what is there now.
    let arrival = surroundings.moves.arrival_of(change);
    let is_overwritten_by_move = arrival.is_none() && surroundings.moves.departure_of(change).is_some();
    let successor = arrival.unwrap_or(change);
    let Some(content) = change.before_hash() else {
        let is_gone = arrival.is_none() && (change.is_removal() || change.is_emptied());
        let unread = Piece { path: change.path.clone(), after: Hash::of(b""), link: None };
        return is_gone.then(|| Loss { whose: Whose::Users, pieces: vec![unread] });
    };
    if !is_overwritten_by_move && !takes_away(case, change, successor) {
        return None;
    }

    let session = &item.call.caller.session;
    let mut pieces = work::pieces(case, &change.path, content);
    // If what was checked out is lost, that is told with the commits.
    let committed = case.lookup.committed(&change.path, &case.git_changes).map(|bytes| Hash::of(&bytes));
    pieces.truncate(pieces.iter().position(|piece| Some(piece.after) == committed).unwrap_or(pieces.len()));
    pieces.retain(|piece| piece.whose(session).is_some());
    // A conflict that is made again still has every line of its resolution.
    let is_unresolved = successor.git.brought.is_none()
        && case.lookup.repository(&change.path) == Repository::InOperation
        && has_new_conflict(case, change, successor);
    if !is_unresolved {
        pieces = work::lost(case, change, pieces, successor.after_hash());
    }
    let whose = pieces.iter().filter_map(|piece| piece.whose(session)).max()?;
    (!output::is_built(case, change)).then_some(Loss { whose, pieces })
}

/// Whether the content was removed, emptied, put back to an earlier version or mostly replaced.
fn takes_away(case: &Case<'_>, change: &FileChange, successor: &FileChange) -> bool {
    let (Some(before), Some(after)) = (change.before, successor.after.filter(|after| !after.is_folder())) else {
        return true;
    };
    if after.is_empty() || before.size.max(after.size) > MOST_COMPARED {
        return successor.git.is_committed || after.size < before.size / 2 || after.is_empty();
    }
    let (Some(old), Some(new), Some(content)) = (case.text(before.hash()), case.text(after.hash()), after.hash())
    else {
        return successor.git.is_committed;
    };
    if compare::is_layout_only(&old, &new) {
        return false;
    }
    let is_put_back = successor.git.is_committed && !successor.git.is_saved;
    // The command may have gone on to edit what git put back.
    let is_as_committed =
        || case.committed_text(&successor.path).is_some_and(|committed| compare::lacks_change(&committed, &old, &new));
    is_put_back
        || has_new_conflict(case, change, successor)
        || (is_secret(&change.path) && drops_secret(&old, &new))
        || compare::is_mostly_replaced(&old, &new)
        || work::is_earlier_version(case, &change.path, content)
        || is_as_committed()
}

fn has_new_conflict(case: &Case<'_>, change: &FileChange, successor: &FileChange) -> bool {
    let has_markers = |content: Option<Hash>| case.text(content).is_some_and(|text| conflict::has_markers(&text));
    has_markers(successor.after_hash()) && !has_markers(change.before_hash())
}

/// Whether a secrets file no longer has the value of a line such as `API_KEY=…`, which is all that matters in it.
fn drops_secret(old: &str, new: &str) -> bool {
    old.lines().filter_map(|line| line.split_once('=')).any(|(name, value)| {
        let name = name.to_lowercase();
        let is_of_secret = ["key", "token", "secret", "pass"].iter().any(|word| name.contains(word));
        let value = value.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
        is_of_secret && !new.contains(value)
    })
}
