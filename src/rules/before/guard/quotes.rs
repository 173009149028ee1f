//! Curly quotes where code needs straight ones.

use std::ops::Range;

use super::Proposal;
use crate::model::change::Replaced;
use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{Difference, around, line_at};
use crate::model::path::printable;
use crate::model::text::straight;
use crate::rules::syntax::{Dialect, Fences, split_comment};

const CURLY: [char; 4] = ['‘', '’', '“', '”'];
/// How many curly quotes of one replacement, and how many new lines that have some, are looked at.
const MOST_QUOTES: usize = 1000;
const MOST_LINES: usize = 100;

/// The offsets of the curly quotes in a range that stand in code, apostrophes aside.
fn in_code(text: &str, range: Range<usize>, kind: FileKind) -> Vec<usize> {
    let mut fences = Fences::new(text);
    let offsets = text[range.clone()].match_indices(CURLY).map(|(at, _)| range.start + at);
    let is_code = |&at: &usize| {
        let line = around(text, at..at);
        let left = &text[line.start..at];
        let right = &text[at..line.end];
        let in_prose = kind == FileKind::Documents && !fences.hold(at);
        if is_apostrophe(left, right) || is_between_tags(left, right) {
            false
        } else if in_prose {
            left.matches('`').count() % 2 == 1
        } else {
            let (_, comment) = split_comment(left);
            comment.is_none()
        }
    };
    offsets.take(MOST_QUOTES).filter(is_code).collect()
}

/// `right` starts with the quote.
fn is_apostrophe(left: &str, right: &str) -> bool {
    left.ends_with(char::is_alphabetic)
        && right.strip_prefix('’').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

fn is_between_tags(left: &str, right: &str) -> bool {
    let follows_tag = left.rsplit_once('>').is_some_and(|(tag, text)| tag.contains('<') && !text.contains(['<', '{']));
    follows_tag && right.contains("</")
}

pub fn curled_by_client(path: &str, step: &Replaced<'_>) -> Option<Finding> {
    if !step.curled {
        return None;
    }
    let kind = FileKind::of(path);
    let name = printable(path);
    let (hit, placed) = step.hits.iter().zip(step.placed()).next()?;
    let had = in_code(step.before, hit.clone(), kind);
    let has = in_code(step.after, placed, kind);
    let first_new = has.get(had.len())?;
    let line = line_at(step.after, *first_new);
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
    let Difference { dropped, added } = &proposal.difference;
    let was_straight = |text: &str| {
        let wanted: String = text.chars().map(straight).collect();
        dropped.iter().any(|line| line.text == wanted)
    };

    if proposal.kind == FileKind::Documents || dropped.iter().any(|line| line.text.contains(CURLY)) {
        return None;
    }
    let dialect = proposal.dialect;
    let curls_old_code = |text: &str| {
        let is_bare = !text.contains(['"', '\'', '`', '>']) && split_comment(text).0.contains('“');
        is_bare && was_straight(text)
    };
    let mut curly = added.iter().filter(|line| !line.text.is_ascii() && line.text.contains(CURLY)).take(MOST_LINES);
    let line = curly.find(|line| opens_value(line.text, dialect) || curls_old_code(line.text))?;
    let earlier = &proposal.after[..line.offset];
    if ends_in_block_comment(earlier) || dialect.ends_in_string(earlier) {
        return None;
    }
    Some(Rule::CurledQuotes.says(format!(
        "line {} of {} would have curly quotes where code needs straight ones. Send the same text with \" and '.",
        line.number, proposal.name
    )))
}

fn ends_in_block_comment(text: &str) -> bool {
    let last_opened = ["/*\n", "/* ", "/**"].into_iter().filter_map(|opener| text.rfind(opener)).max();
    last_opened > text.rfind("*/")
}
