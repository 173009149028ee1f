//! Curly quotes where code needs straight ones.

use std::ops::Range;

use super::Proposal;
use crate::model::change::Replaced;
use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{around, line_at};
use crate::model::path::printable;
use crate::model::text::straight;
use crate::rules::syntax::{Dialect, Fences, split_comment};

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
        let right = &text[at..around(text, at..at).end];
        let after_tag =
            left.rsplit_once('>').is_some_and(|(tag, text)| tag.contains('<') && !text.contains(['<', '{']));
        let between_tags = after_tag && right.contains("</");
        if apostrophe || between_tags {
            false
        } else if in_prose {
            left.matches('`').count() % 2 == 1
        } else {
            split_comment(left).1.is_none()
        }
    };
    offsets.take(1000).filter(is_code).collect()
}

pub fn curled_by_client(path: &str, step: &Replaced<'_>) -> Option<Finding> {
    if !step.curled {
        return None;
    }
    let kind = FileKind::of(path);
    let name = printable(path);
    let (hit, placed) = step.hits.iter().zip(step.placed()).next()?;
    let (had, has) = (in_code(step.before, hit.clone(), kind), in_code(step.after, placed, kind));
    let line = line_at(step.after, *has.get(had.len())?);
    Some(Rule::CurledQuotes.says(format!(
        "the straight quotes at line {line} of {name} would become curly: old_string matches only with the file's curly quotes \
         taken as straight, and Claude Code then curls all of new_string. Copy the curly quotes into old_string exactly, or \
         choose an old_string without them."
    )))
}

/// Whether the line's first curly quote opens a value, an argument or a key, outside any string or comment.
fn opens_value(line: &str, dialect: Dialect) -> bool {
    let Some((left, right)) = line.find(['“', '”', '‘']).map(|at| line.split_at(at)) else { return false };
    if !left.is_ascii() || left.contains(['"', '\'', '`', '/']) || dialect.split_comment(left).1.is_some() {
        return false;
    }
    let calls = left.rsplit_once('(').is_some_and(|(callee, arguments)| {
        callee.ends_with(|c: char| c.is_ascii_alphanumeric())
            && (arguments.is_empty() || (arguments.ends_with(", ") && !arguments.contains(')')))
    });
    let imports = left.starts_with("import ") && (left == "import " || left.ends_with(" from "));
    let is_key = left.trim().is_empty() && right.contains("”: “");
    match dialect {
        // A value needs no quotes here, so curly ones are part of its text.
        Dialect::Yaml => false,
        Dialect::Markup => left.ends_with('=') && left.rfind('<') > left.rfind('>'),
        _ => calls || imports || is_key || left.trim_end().ends_with('='),
    }
}

/// Curly quotes that the call itself sends where code needs straight ones.
pub fn curled_as_sent(proposal: &Proposal<'_>) -> Option<Finding> {
    let straightened = |text: &str| {
        let wanted: String = text.chars().map(straight).collect();
        proposal.difference.dropped.iter().any(|line| line.text == wanted)
    };
    let (dropped, added) = (&proposal.difference.dropped, &proposal.difference.added);
    if proposal.kind == FileKind::Documents || dropped.iter().any(|line| line.text.contains(CURLY)) {
        return None;
    }
    let dialect = proposal.dialect;
    let curls_old_code = |text: &str| {
        let is_bare = !text.contains(['"', '\'', '`', '>']) && split_comment(text).0.contains('“');
        is_bare && straightened(text)
    };
    let mut curly = added.iter().filter(|line| !line.text.is_ascii() && line.text.contains(CURLY)).take(100);
    let line = curly.find(|line| opens_value(line.text, dialect) || curls_old_code(line.text))?;
    let earlier = &proposal.after[..line.offset];
    let in_comment = earlier.rfind("/*\n").max(earlier.rfind("/* ")).max(earlier.rfind("/**")) > earlier.rfind("*/");
    if in_comment || dialect.ends_in_string(earlier) {
        return None;
    }
    Some(Rule::CurledQuotes.says(format!(
        "line {} of {} would have curly quotes where code needs straight ones. Send the same text with \" and '.",
        line.number, proposal.name
    )))
}
