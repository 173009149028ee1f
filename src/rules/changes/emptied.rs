//! Files that a command left empty, and cannot have meant to.

use super::item::Item;
use super::ran::Ran;
use crate::model::call::Name;
use crate::model::file::{FileChange, FileType, size};
use crate::model::file_types::{is_scratch, is_secret, is_source};
use crate::model::finding::{Finding, Rule};
use crate::model::hints::Intent;

use crate::rules::case::Case;
use crate::rules::wording::{list, way_back};
use crate::rules::work;

/// An edit that deletes lines may mean to empty a file of so many bytes. In a longer one, it has matched too much.
const SHORT: u64 = 200;

pub fn is_accident(case: &Case<'_>, item: &Item<'_>, ran: Option<&Ran<'_>>) -> bool {
    let Item { change, name, .. } = item;
    let (Some(before), Some(after)) = (change.before, change.after) else { return false };
    let is_emptied = before.version.kind == FileType::File && before.size > 0 && after.is_empty();
    if !is_emptied || change.git.is_committed {
        return false;
    }
    let path = &change.path;
    let may_leave_nothing = name.is_some_and(|name| name.may_leave_nothing);
    match item.intent() {
        _ if name.is_some_and(|name| name.is_read_too) => true,
        Some(Intent::Edit | Intent::Amend) => !(may_leave_nothing && before.size <= SHORT),
        Some(Intent::Generate) => {
            // A search that finds nothing fails too, but without a word.
            let has_failed = !may_leave_nothing && ran.is_some_and(|ran| ran.failed);
            let went_wrong = has_failed || ran.is_some_and(|ran| complains(ran.output));
            is_source(path) || (went_wrong && !is_scratch(path))
        }
        Some(Intent::Mention) | None if change.git.is_ignored => is_secret(path),
        Some(Intent::Mention) | None => !is_scratch(path) && !work::is_only_output(case, path, before.hash()),
        Some(_) => false,
    }
}

/// Whether the output tells of a failure, which a pipe or a later command can keep out of the exit status.
fn complains(output: &str) -> bool {
    let output = output.to_lowercase();
    ["not found", "no such file", "error:", "traceback", "fatal:", "permission denied"]
        .iter()
        .any(|sign| output.contains(sign))
}

/// `files` are those that the call `id` emptied, each with what the command meant for it.
pub fn finding(id: &str, files: &[(&FileChange, Option<&Name>)]) -> Option<Finding> {
    let (_, name) = files.first()?;
    let cause = match name {
        Some(name) if name.is_read_too => " The shell empties a redirect's target before the command reads it.",
        Some(name) if name.intent == Intent::Generate => " The command that was to fill it wrote nothing.",
        _ => "",
    };
    let had = size(files.iter().filter_map(|(change, _)| change.before).map(|state| state.size).sum());
    let paths = list(files.iter().map(|(change, _)| &change.path));
    let way_back = way_back(id, files.iter().map(|(change, _)| change.no_copy));
    Some(Rule::Emptied.says(format!(
        "{paths} had {had} and {} now empty.{cause} {way_back}",
        if files.len() == 1 { "is" } else { "are" }
    )))
}
