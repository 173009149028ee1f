//! The lines of a plan.

use strum::Display;

use crate::model::path::printable;
use crate::model::repository::{part, short, title};

/// Why a part stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Why {
    #[strum(serialize = "it has moved since")]
    Moved,
    #[strum(serialize = "it has changed since")]
    Changed,
    #[strum(serialize = "its commits were pushed")]
    Pushed,
    #[strum(serialize = "it is checked out in another worktree")]
    Elsewhere,
    #[strum(serialize = "its earlier branch is checked out in another worktree")]
    BranchElsewhere,
    #[strum(serialize = "its branch has moved since")]
    BranchMoved,
    #[strum(serialize = "its earlier state is no longer kept")]
    NotKept,
    #[strum(serialize = "it could not be kept as it is now")]
    PresentNotKept,
    #[strum(serialize = "it is gone; `hookguard restore .git` brings it back")]
    Gone,
    #[strum(serialize = "it is checked out")]
    CheckedOut,
    #[strum(serialize = "the checked-out commit stays")]
    WithHead,
}

/// For a ref, HEAD or an operation.
pub fn going(name: &str, present: &str, earlier: &str) -> String {
    let line = match (name, short(present), short(earlier)) {
        (part::OPERATION, kind, "") => format!("the {kind} under way ends"),
        (part::OPERATION, _, kind) => format!("the {kind} is under way again, as it was"),
        (_, present, "") => format!("{} ({present}) goes", title(name)),
        (_, "", earlier) => format!("{} comes back at {earlier}", title(name)),
        (_, present, earlier) => format!("{} goes back from {present} to {earlier}", title(name)),
    };
    printable(&line).into_owned()
}

/// `present` is empty where there is no value worth giving.
pub fn staying(name: &str, present: &str, why: Why) -> String {
    let at = if present.is_empty() { String::new() } else { format!(" at {}", short(present)) };
    printable(&format!("{} stays{at}: {why}", title(name))).into_owned()
}
