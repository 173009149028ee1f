//! A `replace_all` that hit more than the words that it was meant for.

use std::ops::Range;

use crate::model::change::Replaced;
use crate::model::finding::{Finding, Rule};
use crate::model::lines;
use crate::model::path::printable;

const PREFIXES: [&str; 5] = ["re", "un", "pre", "sub", "non"];
const SUFFIXES: [&str; 9] = ["s", "es", "d", "ed", "ing", "r", "er", "ers", "able"];

/// A `replace_all` that also hit text which was already right, or the inside of other words or numbers.
pub fn broken_words(path: &str, step: &Replaced<'_>) -> Option<Finding> {
    if !step.asked.all {
        return None;
    }
    let old = &step.before[step.hits.first()?.clone()];
    let doubled = already_right(old, step);
    let (what, offsets) = if doubled.is_empty() {
        ("changed the inside of other words", inside_words(old, step))
    } else {
        ("hit text that already read as the replacement, and doubled a part of it", doubled)
    };
    if offsets.is_empty() {
        return None;
    }
    Some(Rule::BrokenWords.says(format!(
        "replace_all also {what}, at {} of {}. The change is on disk: read those lines and mend the words.",
        lines::describe(lines::lines_at(step.after, offsets)),
        printable(path),
    )))
}

/// Where the new text stands, for each hit that passes the test.
fn placed_where(step: &Replaced<'_>, test: impl Fn(&Range<usize>) -> bool) -> Vec<usize> {
    step.hits.iter().zip(step.placed()).filter(|(hit, _)| test(hit)).map(|(_, placed)| placed.start).collect()
}

/// The hits that lay inside an occurrence of the new text, as `user` does in `users`.
fn already_right(old: &str, step: &Replaced<'_>) -> Vec<usize> {
    let Some((head, tail)) = step.new.split_once(old) else { return Vec::new() };
    // Doubling an indent or a backslash, or adding a blank line, is meant for every hit alike.
    if step.new.replace(old, "").trim().is_empty() {
        return Vec::new();
    }
    placed_where(step, |hit| step.before[..hit.start].ends_with(head) && step.before[hit.end..].starts_with(tail))
}

fn inside_words(old: &str, step: &Replaced<'_>) -> Vec<usize> {
    // A year inside a longer number is a date's.
    let is_year = old.len() == 4 && old.parse().is_ok_and(|year: u16| (1970..2100).contains(&year));
    if is_year || respells(old, step.new) {
        return Vec::new();
    }
    // `initRepo` to `initTestRepo` leaves the word in `initRepository` whole.
    let has_parts = old.contains(char::is_lowercase);
    let starts_part = |c: char| c.is_uppercase() || !c.is_alphanumeric();
    let keeps_head = has_parts && old.find(starts_part).is_some_and(|at| at > 0 && step.new.starts_with(&old[..at]));
    let keeps_tail = has_parts && old.rfind(starts_part).is_some_and(|at| at > 0 && step.new.ends_with(&old[at..]));
    // A short word is too easily found by chance in one that only seems derived from it.
    let (prefixes, suffixes): (&[&str], &[&str]) = if old.len() <= 3 { (&[], &["s"]) } else { (&PREFIXES, &SUFFIXES) };
    let inflects = step.new.ends_with(char::is_alphabetic);

    let broken = placed_where(step, |hit| {
        let is_derived = ends_in_prefix(&step.before[..hit.start], prefixes);
        let is_inflected = inflects && starts_with_suffix(&step.before[hit.end..], suffixes);
        let breaks_start = is_mid_word(step.before, hit.start) && !keeps_head && !is_derived;
        let breaks_end = is_mid_word(step.before, hit.end) && !keeps_tail && !is_inflected;
        breaks_start || breaks_end
    });
    // If no hit is a word, parts of words were the point.
    if broken.len() == step.hits.len() { Vec::new() } else { broken }
}

fn ends_in_prefix(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().filter_map(|prefix| text.strip_suffix(prefix)).any(|rest| !rest.ends_with(char::is_alphabetic))
}

fn starts_with_suffix(text: &str, suffixes: &[&str]) -> bool {
    suffixes.iter().filter_map(|suffix| text.strip_prefix(suffix)).any(|rest| !rest.starts_with(char::is_lowercase))
}

/// Another spelling of the same word, which is as right inside longer words: `colour` to `color`, or a typo mended.
fn respells(old: &str, new: &str) -> bool {
    let old = old.to_lowercase().into_bytes();
    let new = new.to_lowercase().into_bytes();
    let head = old.iter().zip(&new).take_while(|(was, is)| was == is).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(was, is)| was == is).count();
    let is_slip = match (&old[head..old.len() - tail], &new[head..new.len() - tail]) {
        // Only the case differs.
        ([], []) => true,
        // A letter came or went inside the word, or its last letter is doubled.
        ([letter], []) | ([], [letter]) => {
            letter.is_ascii_alphabetic() && (tail > 0 || old[..head].ends_with(&[*letter]))
        }
        // A letter gave way to one that sounds alike.
        ([was], [is]) => [&b"aeiouy"[..], b"scz"].iter().any(|alike| alike.contains(was) && alike.contains(is)),
        // Two letters changed places.
        ([first, second], swapped @ [_, _]) => swapped == [*second, *first] && first.is_ascii_alphabetic(),
        _ => false,
    };
    is_slip && old.len() >= 5 && head > 0
}

/// Between two digits or two letters, and not where camelCase or an escape such as `\n` starts a new word.
fn is_mid_word(text: &str, at: usize) -> bool {
    let mut left = text[..at].chars().rev();
    let mut right = text[at..].chars();
    let (Some(previous), Some(next)) = (left.next(), right.next()) else { return false };
    if matches!(left.next(), Some('\\' | '%')) {
        false
    } else if next.is_lowercase() {
        previous.is_lowercase() || previous.is_uppercase()
    } else if next.is_uppercase() {
        let starts_a_hump = right.next().is_some_and(char::is_lowercase);
        previous.is_uppercase() && !starts_a_hump
    } else {
        next.is_ascii_digit() && previous.is_ascii_digit()
    }
}
