//! A lost blank at either end of the new text.

use std::ops::Range;

use crate::model::change::Replaced;
use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::line_at;
use crate::model::path::printable;
use crate::rules::syntax::{Dialect, is_word};

const BLANKS: [char; 2] = [' ', '\t'];
/// Every hit loses the same blank, so the first ones speak for the rest.
const MOST_HITS: usize = 1000;

/// The word that the new text would run into.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Side {
    Previous,
    Next,
}

pub fn fused_words(path: &str, step: &Replaced<'_>) -> Option<Finding> {
    let old = &step.before[step.hits.first()?.clone()];
    let new = step.new;
    if only_closes_up(old, new) {
        return None;
    }
    let loses_last = old.ends_with(BLANKS) && !ends_in_a_joint(old, new);
    let loses_first = old.starts_with(BLANKS) && !old.ends_with('\n') && !starts_with_a_joint(old, new);
    if !loses_last && !loses_first {
        return None;
    }
    let prose = FileKind::of(path) == FileKind::Documents;
    let by_blanks = prose || Dialect::of(path).splits_at_blanks(step.before);
    // Deleting a word with one of its blanks leaves what was before the word, which needed none.
    let had_a_gap = !new.is_empty() || old.starts_with(BLANKS);
    let fused_side = |placed: Range<usize>| {
        let (left, right) = step.after.split_at(placed.end);
        let needs_blank = || had_a_gap && touch(left, right, prose) && (by_blanks || is_in_string(left));
        if loses_last && (words_touch(left, right) || needs_blank()) {
            return Some(Side::Next);
        }
        let (left, right) = step.after.split_at(placed.start);
        (loses_first && words_touch(left, right)).then_some(Side::Previous)
    };
    let mut hits = step.hits.iter().zip(step.placed()).take(MOST_HITS);
    let (hit, side) = hits.find_map(|(hit, placed)| Some((hit, fused_side(placed)?)))?;
    let cause = match side {
        Side::Next => {
            "old_string ends in a blank and new_string does not (Claude Code strips blanks from the end of new_string)"
        }
        Side::Previous => "old_string starts with a blank and new_string does not",
    };
    Some(Rule::FusedWords.says(format!(
        "two words would run together at line {} of {}: {cause}. Leave that blank out of old_string, or extend both strings \
         over the {side} word.",
        line_at(step.before, hit.start),
        printable(path),
    )))
}

/// The edit has no other point than to remove or replace blanks. Two blanks or a tab may have been meant to become one blank.
fn only_closes_up(old: &str, new: &str) -> bool {
    if old.trim().is_empty() {
        return old == " " || !new.is_empty() || old.contains('\n');
    }
    let rest = old.strip_prefix(' ');
    [old.strip_suffix(' '), rest, rest.and_then(|rest| rest.strip_suffix(' '))].contains(&Some(new))
}

/// The new text ends in something that attaches to what follows, as in `get_`, `--name=` or an opening quote.
fn ends_in_a_joint(old: &str, new: &str) -> bool {
    let mut chars = new.chars().rev();
    let (Some(last), previous) = (chars.next(), chars.next()) else { return false };
    let old = old.trim_end();
    let after_word = previous.is_some_and(is_word);
    match last {
        '(' => true,
        '=' => after_word && !old.strip_suffix('=').is_some_and(|name| name.ends_with(is_word)),
        _ if old.ends_with(last) => false,
        '_' => after_word,
        '-' if previous.is_none() => old.ends_with(is_word),
        '-' => after_word,
        '/' | '$' | '@' => true,
        '[' | '{' => !old.ends_with(['[', '{']),
        '"' | '\'' | '`' => previous.is_none_or(|c| " =([".contains(c)),
        _ => false,
    }
}

fn starts_with_a_joint(old: &str, new: &str) -> bool {
    new.starts_with(['_', '-', '/', '@', '$']) && old.trim_start().starts_with(is_word)
}

fn words_touch(left: &str, right: &str) -> bool {
    left.ends_with(is_word) && right.starts_with(|c: char| is_word(c) || "$@-/".contains(c))
}

/// Two characters meet that a blank would normally part.
fn touch(left: &str, right: &str, prose: bool) -> bool {
    let (Some(last), Some(next)) = (left.chars().next_back(), right.chars().next()) else { return false };
    let ends_clause =
        || right.trim_start_matches(['.', ':', '!', '?', ']']).chars().next().is_none_or(char::is_whitespace);
    // Japanese needs no blanks, except after a mark such as a heading's.
    let unspaced = |c: char| !c.is_ascii() && !is_word(c);
    let is_japanese = unspaced(last) || (unspaced(next) && last.is_alphanumeric());
    let may_touch = prose && (is_japanese || ends_clause());
    !last.is_whitespace() && !next.is_whitespace() && !",;)".contains(next) && !may_touch
}

/// Whether a double quote is open at the end of the text. A very long line is not searched.
fn is_in_string(text: &str) -> bool {
    const REACH: usize = 400;
    let line = text.as_bytes()[text.len().saturating_sub(REACH)..].rsplit(|byte| *byte == b'\n').next();
    line.is_some_and(|line| line.len() < REACH && memchr::memchr_iter(b'"', line).count() % 2 == 1)
}
