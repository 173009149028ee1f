//! Telling the user, once in a session, what is not watched or kept.

use std::collections::BTreeSet;

use super::case::Case;
use super::wording::list_at_most;
use crate::model::coverage::{Gap, Unentered};
use crate::model::decision::{Decision, Voice};
use crate::model::file::{NoCopy, size};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::plural;

const MOST_EVICTED_NAMED: usize = 3;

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
        Gap::Left(folder, _) => format!("gap left {folder}"),
        Gap::Vanished(folder, _) => format!("gap vanished {folder}"),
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
        Gap::Left(folder, why) => format!(
            "{folder} is not watched, since {}, so only the files that a call names in it are kept. The rest of the \
             tree is covered. `ignore` in the config would end this notice.",
            reason(*why)
        ),
        Gap::Vanished(folder, why) => format!(
            "what was in {folder} is gone. It was not watched, since {}, so its files may have no copy. `ignore` in \
             the config would end this notice.",
            reason(*why)
        ),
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
            list_at_most(MOST_EVICTED_NAMED, BTreeSet::from_iter(files))
        ),
        Gap::Store(state, why) => format!(
            "nothing can be kept in {state} ({why}), so nothing can be restored. Edits are still checked. \
             `hookguard doctor` says how to mend it."
        ),
    })
}

fn reason(why: Unentered) -> &'static str {
    match why {
        Unentered::OtherVolume => "another volume is mounted there",
        Unentered::Slow => "it takes too long to read",
        Unentered::LargeOutput => "it is large, ignored, and named like a build's output",
        Unentered::Repository => "it is a repository's own store",
    }
}
