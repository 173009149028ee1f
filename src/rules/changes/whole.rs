//! Each file's change from a call's start to now: its earlier links, joined to what this look has found.

use indexmap::IndexMap;

use super::maker::Certainty;
use crate::model::call::Pending;
use crate::model::file::{FileChange, FileState, GitView, NoCopy, Version};
use crate::model::path::FilePath;
use crate::rules::case::Case;

/// `is_doubted` says that the call may not have been running when other looks found its earlier links.
pub fn changes(
    case: &Case<'_>,
    call: &Pending,
    fresh: &[(&FileChange, Certainty)],
    is_doubted: bool,
) -> Vec<(FileChange, Certainty)> {
    let state = |version: Version| {
        let size = version.hash.and_then(|hash| case.lookup.content(hash)).map_or(u64::MAX, |bytes| bytes.len() as u64);
        FileState { size, ..FileState::of(version) }
    };
    let earlier = call.links.iter().map(|link| {
        let change = FileChange {
            no_copy: (!link.no_copy.is_empty()).then_some(NoCopy::Gone),
            git: GitView { is_ignored: link.ignored, ..GitView::default() },
            ..FileChange::new(link.file(), link.before_version().map(state), link.after_version().map(state), link.at)
        };
        let is_unsure = link.unsure || (is_doubted && link.unnamed);
        (change, if is_unsure { Certainty::Unsure } else { Certainty::Sure })
    });

    let mut whole: IndexMap<FilePath, (FileChange, Certainty)> = IndexMap::new();
    for (change, certainty) in earlier.chain(fresh.iter().map(|(change, certainty)| ((*change).clone(), *certainty))) {
        match whole.get_mut(&change.path) {
            Some((first, first_certainty)) => {
                first.after = change.after;
                first.git = GitView { was_committed: false, ..change.git };
                *first_certainty = certainty.max(*first_certainty);
            }
            None => drop(whole.insert(change.path.clone(), (change, certainty))),
        }
    }
    whole.into_values().filter(|(change, _)| !change.is_idle()).collect()
}
