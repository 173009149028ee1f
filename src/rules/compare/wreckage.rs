//! What no formatter, fixer or person would do to a file, wherever the change was.

use foldhash::{HashMap, HashSet};

use super::Damage;
use super::drift::Drift;
use super::gap::Kind;
use super::reading::token::Token;
use crate::model::lines::{self, Difference, Window};

/// Whether the disk holds only a start of the expected text.
pub fn is_cut(expected: &str, disk: &str) -> bool {
    expected.strip_prefix(disk).is_some_and(|tail| !tail.trim().is_empty())
}

/// The marks of a write that went wrong. `window` is where the expected text and the disk differ.
pub fn in_bytes(before: &str, expected: &str, disk: &str, window: Window<'_>) -> Option<Damage> {
    let gains = |is_one: fn(char) -> bool| window.new.matches(is_one).count() > window.old.matches(is_one).count();
    let is_padded = disk.strip_prefix(expected).is_some_and(|tail| is_padding(tail, before, expected));
    if is_padded || gains(|c| c == '\0') {
        Some(Damage::Padded)
    } else if gains(|c| c == '\u{fffd}' || (c.is_control() && !c.is_whitespace())) {
        Some(Damage::Garbled)
    } else {
        None
    }
}

fn is_padding(tail: &str, before: &str, expected: &str) -> bool {
    if tail.trim().is_empty() && tail.len() >= 16 {
        return true;
    }
    let was_not_truncated =
        expected.len() + tail.len() == before.len() && before.ends_with(tail) && !tail.trim().is_empty();
    let is_unended = expected.ends_with('\n') && !tail.ends_with('\n');
    was_not_truncated || is_unended || tail == expected
}

/// The first line that lost most of its words, unless they only moved.
pub fn missing_line(drift: &Drift<'_>) -> Option<usize> {
    let mut moved: HashMap<&str, usize> = HashMap::default();
    for token in drift.gaps.iter().flat_map(|gap| &gap.added) {
        *moved.entry(token.text).or_default() += 1;
    }
    for thinned in &drift.thinned {
        let mut found = 0;
        for word in &thinned.dropped {
            if let Some(count) = moved.get_mut(word).filter(|count| **count > 0) {
                *count -= 1;
                found += 1;
            }
        }
        if thinned.dropped.len() - found > thinned.kept + found {
            return Some(thinned.line);
        }
    }
    None
}

/// Whether brackets came or went other than in pairs.
pub fn is_unbalanced(drift: &Drift<'_>) -> bool {
    let balance = |tokens: &[Token<'_>]| -> isize {
        tokens.iter().map(|token| isize::from(token.opens()) - isize::from(token.closes())).sum()
    };
    let in_code = drift.gaps.iter().filter(|gap| !matches!(gap.kind, Kind::NewComment | Kind::Reworded));
    in_code.map(|gap| balance(&gap.added) - balance(&gap.dropped)).sum::<isize>() != 0
}

/// Whether all that the disk has over the expected text is a stretch of that text once more.
pub fn is_repeated(expected: &str, disk: &str) -> bool {
    let Difference { dropped, mut added } = Difference::between(expected, disk);
    added.retain(|line| line.text.contains(char::is_alphanumeric));
    if !dropped.is_empty() || added.len() < 3 {
        return false;
    }
    let known: HashSet<&str> = lines::split(expected).collect();
    added.iter().all(|line| known.contains(line.text))
}
