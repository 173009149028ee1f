//! Telling the user, once in a session, what is not watched or kept.

use std::collections::BTreeSet;

use super::case::Case;
use crate::model::coverage::Gap;
use crate::model::decision::{Decision, Voice};
use crate::model::file::{NoCopy, size};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::plural;
use crate::model::path::FilePath;

pub fn own_up(case: &Case<'_>, decision: &mut Decision) {
    for gap in &case.gaps {
        if case.is_first(decision, mark(gap)) {
            case.say(decision, Voice::User, &describe(gap));
        }
    }
}

pub fn mark(gap: &Gap) -> String {
    match gap {
        Gap::Store(..) | Gap::Uncopied { why: NoCopy::LowSpace | NoCopy::Unwritable, .. } => "gap store".to_owned(),
        Gap::Uncopied { root, why: NoCopy::OutOfTime, .. } => format!("gap late {root}"),
        Gap::Uncopied { root, .. } => format!("gap uncopied {root}"),
        Gap::Evicted(files) => format!("gap evicted {files:?}"),
        Gap::Unseen(root) => format!("gap unseen {root}"),
        Gap::TooSlow(root) => format!("gap slow {root}"),
        Gap::Unfinished(root) => format!("gap unfinished {root}"),
    }
}

pub fn describe(gap: &Gap) -> Finding {
    Rule::Uncovered.says(match gap {
        Gap::Uncopied { folder, files, bytes, why, .. } => {
            let remedy = match why {
                NoCopy::OutOfTime => "The next commands go on copying.",
                NoCopy::LowSpace | NoCopy::Unwritable => "`hookguard doctor` says how to mend that.",
                NoCopy::NoRoom => "A larger `copies.max_mb` would cover more, and `ignore` would end this notice.",
                _ => "`ignore` in the config would end this notice.",
            };
            let amount = format!("{} ({})", plural(*files as usize, "file"), size(*bytes));
            format!("no copy of {amount}, mostly in {folder}: {why}. Such a file cannot be restored. {remedy}")
        }
        Gap::TooSlow(root) => format!(
            "{root} is too large or too slow to watch as a whole, so only the files that a call names are kept. Leave its \
             largest folders out with `ignore` in the config."
        ),
        Gap::Unfinished(root) => format!(
            "more changed in {root} than could be logged at once. Nothing is lost: the next call or `hookguard restore` \
             goes on."
        ),
        Gap::Unseen(root) => format!(
            "nothing was kept of {root} before this command, so what it changed there is not known and cannot be undone. \
             The state directory may have been removed or full."
        ),
        Gap::Evicted(files) => format!(
            "the store is full, so lost work in {} can no longer be restored. A larger `copies.max_mb` would keep such \
             work for longer.",
            some_of(files)
        ),
        Gap::Store(state, why) => format!(
            "nothing can be kept in {state} ({why}), so nothing can be restored. Edits are still checked. \
             `hookguard doctor` says how to mend it."
        ),
    })
}

/// The first few of the paths, and how many more there are.
fn some_of(paths: &[FilePath]) -> String {
    const NAMED: usize = 3;
    let distinct: BTreeSet<&FilePath> = paths.iter().collect();
    let named: Vec<String> = distinct.iter().take(NAMED).map(ToString::to_string).collect();
    match distinct.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
