//! Curly quotes where code needs straight ones.

use std::ops::Range;

use super::Proposal;
use crate::claude::edit::{Step, straight};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{around, line_at};
use crate::model::path::FileKind;
use crate::rules::syntax::{Fences, split_comment};

const CURLY: [char; 4] = ['‘', '’', '“', '”'];

/// The offsets of the curly quotes in a range that stand in code, apostrophes aside.
fn in_code(text: &str, range: Range<usize>, kind: FileKind) -> Vec<usize> {
    let mut fences = Fences::new(text);
    let offsets = text[range.clone()].match_indices(CURLY).map(|(at, _)| range.start + at);
    let is_code = |&at: &usize| {
        let left = &text[around(text, at..at).start..at];
        let apostrophe = left.ends_with(char::is_alphabetic)
            && text[at..].strip_prefix('’').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let in_prose = kind == FileKind::Documents && !fences.hold(at);
        !apostrophe && if in_prose { left.matches('`').count() % 2 == 1 } else { split_comment(left).1.is_none() }
    };
    offsets.take(1000).filter(is_code).collect()
}

pub fn curled_by_client(name: &str, kind: FileKind, step: &Step<'_>) -> Option<Finding> {
    if !step.curled {
        return None;
    }
    let (hit, placed) = step.hits.iter().zip(step.placed()).next()?;
    let (had, has) = (in_code(step.before, hit.clone(), kind), in_code(step.after, placed, kind));
    let line = line_at(step.after, *has.get(had.len())?);
    Some(Rule::CurledQuotes.says(format!(
        "the straight quotes at line {line} of {name} would become curly: old_string matches only with the file's curly quotes \
         taken as straight, and Claude Code then curls all of new_string. Copy the curly quotes into old_string exactly, or \
         choose an old_string without them."
    )))
}

/// A curly quote that opens a value or an argument, outside any string or comment.
pub fn curled_as_sent(proposal: &Proposal<'_>) -> Option<Finding> {
    let opens_value = |text: &str| {
        let Some(left) = text.find(['“', '‘']).map(|at| &text[..at]) else { return false };
        let calls = left.strip_suffix('(').is_some_and(|callee| callee.ends_with(|c: char| c.is_ascii_alphanumeric()));
        (calls || left.trim_end().ends_with('='))
            && left.is_ascii()
            && !left.contains(['"', '\'', '`', '/'])
            && split_comment(left).1.is_none()
    };
    let straightened = |text: &str| {
        let wanted: String = text.chars().map(straight).collect();
        proposal.difference.dropped.iter().any(|line| line.text == wanted)
    };
    let (dropped, added) = (&proposal.difference.dropped, &proposal.difference.added);
    if proposal.kind == FileKind::Documents || dropped.iter().any(|line| line.text.contains(CURLY)) {
        return None;
    }
    let curly = added.iter().filter(|line| !line.text.is_ascii() && line.text.contains(CURLY)).take(100);
    let line = curly.into_iter().find(|line| {
        opens_value(line.text)
            || !line.text.contains(['"', '\'', '`', '>'])
                && split_comment(line.text).0.contains('“')
                && straightened(line.text)
    })?;
    Some(Rule::CurledQuotes.says(format!(
        "line {} of {} would have curly quotes where code needs straight ones. Send the same text with \" and '.",
        line.number, proposal.name
    )))
}
