//! The patches of `apply_patch`: their notation, and what Codex makes of a file with one.
//!
//! Some patches that Codex rejects are read all the same. Those change nothing, and get no closing event.

pub(in crate::agent) mod hunks;
mod place;
mod requests;
pub(in crate::agent) mod result;
mod sections;
#[cfg(test)]
mod tests;

pub(in crate::agent) use self::requests::requests;
pub use self::sections::{Operation, Section, parse};
use crate::model::change::{Change, Expected};
use crate::model::text::Text;

/// What the change makes of `before`, or `None` if it does not apply.
pub fn apply<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    match change {
        Change::Write(content) => Some(Expected::whole(Text::of(content).body)),
        Change::Patch(text) => result::of(before, hunks::parse(text)?),
        Change::Replace(_) | Change::Cell { .. } | Change::Remove => None,
    }
}
