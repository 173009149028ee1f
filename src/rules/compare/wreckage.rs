//! What no formatter, fixer or person would make of a file.

use foldhash::HashMap;

use super::{Damage, words};
use crate::model::lines::{self, Difference, Line, Window};

const MANY_LINES: usize = 5;
/// Fixers drop lines too, such as imports that are not used.
const MANY_FOR_A_FIXER: usize = 20;
/// So many lines are many if they were at the end, or a large part of the text.
const SOME_LINES: usize = 3;
/// In a text of up to so many bytes, any one line is a large part.
const SHORT_TEXT: usize = 160;

/// The marks of a write that went wrong.
pub fn in_bytes(before: &str, expected: &str, disk: &str) -> Option<Damage> {
    let window = Window::between(expected, disk);
    let is_cut = expected.strip_prefix(disk).is_some_and(|tail| !tail.trim().is_empty());
    let has_tail = disk.strip_prefix(expected).is_some_and(|tail| is_padding(tail, before, expected));
    let is_repeated = window.old.is_empty()
        && lines::split(window.new).filter(|line| has_words(line)).count() >= SOME_LINES
        && expected.contains(window.new);
    let starts_in_mid_line = expected
        .strip_suffix(disk)
        .is_some_and(|head| head.trim().contains('\n') && has_words(head.rsplit('\n').next().unwrap_or_default()));
    if is_cut {
        Some(Damage::CutShort)
    } else if has_tail || is_repeated {
        Some(Damage::Padded)
    } else if starts_in_mid_line {
        Some(Damage::LinesMissing)
    } else {
        in_characters(window.old, window.new)
    }
}

/// The characters that `new` has gained and no text should.
pub fn in_characters(old: &str, new: &str) -> Option<Damage> {
    let gains =
        |is_one: fn(char) -> bool| new.contains(is_one) && new.matches(is_one).count() > old.matches(is_one).count();
    if gains(|c| c == '\0') {
        Some(Damage::Padded)
    } else if gains(|c| c == '\u{fffd}' || (c.is_control() && !c.is_whitespace())) {
        Some(Damage::Garbled)
    } else {
        None
    }
}

fn is_padding(tail: &str, before: &str, expected: &str) -> bool {
    if tail.trim().is_empty() {
        return tail.len() >= 16;
    }
    let was_not_truncated = expected.len() + tail.len() == before.len() && before.ends_with(tail);
    let is_unended = expected.ends_with('\n') && !tail.ends_with('\n');
    was_not_truncated || is_unended || tail == expected
}

fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// The first of the lines that are missing from `expected`, if they are many: at its end, or else away from the change.
pub fn first_of_many(
    missing: &[Line<'_>],
    expected: &str,
    is_away: impl Fn(&Line<'_>) -> bool,
    has_fixer: &dyn Fn() -> bool,
) -> Option<usize> {
    let bytes = |lines: &[Line<'_>]| lines.iter().map(|line| line.text.len()).sum::<usize>();
    let at_end = at_end(missing, expected);
    let ends_early = at_end.len() >= SOME_LINES || (expected.len() > SHORT_TEXT && bytes(at_end) * 4 > expected.len());
    if ends_early {
        return at_end.first().map(|line| line.number);
    }
    let away: Vec<&Line<'_>> = missing.iter().filter(|line| is_away(line)).collect();
    let is_large_part = away.len() >= SOME_LINES && bytes(missing) * 3 > expected.len();
    let are_many = is_large_part || away.len() >= MANY_FOR_A_FIXER || (away.len() >= MANY_LINES && !has_fixer());
    away.first().filter(|_| are_many).map(|line| line.number)
}

/// The missing lines after which the text has no word that is still there.
fn at_end<'a, 'b>(missing: &'a [Line<'b>], text: &str) -> &'a [Line<'b>] {
    let mut end = text.len();
    for (index, line) in missing.iter().enumerate().rev() {
        if has_words(&text[line.offset + line.text.len()..end]) {
            return &missing[index + 1..];
        }
        end = line.offset;
    }
    missing
}

/// The lines of `old` that have lost most of their words, with nothing to speak of in their place. Words that have only
/// moved to other lines are not lost.
pub fn missing_lines<'a>(old: &'a str, new: &'a str) -> Vec<Line<'a>> {
    let Difference { mut dropped, added } = Difference::between(old, new);
    let mut unclaimed: HashMap<&str, usize> = HashMap::default();
    for word in added.iter().flat_map(|line| words::telling(line.text)) {
        *unclaimed.entry(word).or_default() += 1;
    }
    let mut words_lost = 0;
    dropped.retain(|line| {
        let (mut found, mut lost) = (0, 0);
        for word in words::telling(line.text) {
            match unclaimed.get_mut(word) {
                Some(0) | None => lost += 1,
                Some(count) => {
                    *count -= 1;
                    found += 1;
                }
            }
        }
        words_lost += lost;
        lost > found
    });
    let is_rewritten = unclaimed.values().sum::<usize>() * 2 > words_lost;
    if is_rewritten { Vec::new() } else { dropped }
}
