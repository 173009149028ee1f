//! What a change did to a file besides what was asked for.

use memchr::memmem;

use crate::model::change::Replaced;
use crate::model::file::State;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Window};
use crate::model::path::{printable, shell_word};
use crate::model::text::{Encoding, Endings, Text};

/// Line endings and the BOM. The caller knows whether changing them was the point.
pub fn on_form(path: &str, (old, before): (&[u8], &Text<'_>), (new, after): (&[u8], &Text<'_>)) -> Vec<Finding> {
    let mut findings = Vec::new();
    let (name, word) = (printable(path), shell_word(path));
    let spread = || {
        let crlf = |bytes| memmem::find_iter(bytes, b"\r\n").count();
        let window = Window::between(&before.body, &after.body);
        crlf(old).abs_diff(crlf(new)) > lines::count(window.old).max(lines::count(window.new))
    };
    let turned = match (before.endings, after.endings) {
        _ if !before.body.contains('\n') || !after.body.contains('\n') => None,
        // A script with CRLF does not run, so that can only be a repair.
        (_, Endings::Lf) if after.body.starts_with("#!") => None,
        (Endings::Crlf, Endings::Lf) => {
            Some(("CRLF", "LF", format!(" To get CRLF back: perl -pi -e 's/\\r?\\n/\\r\\n/' {word}")))
        }
        (Endings::Lf, Endings::Crlf) => {
            Some(("LF", "CRLF", format!(" To get LF back: perl -pi -e 's/\\r\\n/\\n/' {word}")))
        }
        (Endings::Mixed, Endings::Lf) if spread() => Some(("mixed CRLF and LF", "LF", String::new())),
        (Endings::Mixed, Endings::Crlf) if spread() => Some(("mixed CRLF and LF", "CRLF", String::new())),
        _ => None,
    };
    findings.extend(turned.map(|(was, is, mend)| {
        Rule::LineEndings.says(format!("{name} had {was} line endings and now has {is} throughout, so a diff shows untouched lines as changed.{mend}"))
    }));
    findings.extend(match (before.encoding, after.encoding) {
        _ if after.body.is_empty() => None,
        (Encoding::Utf8Bom, Encoding::Utf8) => Some(Rule::Bom.says(format!(
            "{name} lost its UTF-8 byte-order mark (BOM), which Excel and Windows PowerShell rely on. To put it back: \
             perl -pi -e 'print \"\\xEF\\xBB\\xBF\" if $. == 1' {word}"
        ))),
        (Encoding::Utf16Le, Encoding::Utf8) => Some(
            Rule::Bom.says(format!("{name} was UTF-16 with a byte-order mark (BOM) and is now UTF-8 without one.")),
        ),
        _ => None,
    });
    findings
}

pub fn on_inode(path: &str, before: State, after: State) -> Vec<Finding> {
    let mut findings = Vec::new();
    if before.links > 1 && after.links == 1 {
        findings.push(Rule::HardLink.says(format!(
            "{} was one of {} hard links to a file and is now a file of its own. The other names still have the old content.",
            printable(path),
            before.links
        )));
    }
    if before.mode & 0o111 != 0 && after.mode & 0o111 == 0 {
        let (name, word) = (printable(path), shell_word(path));
        findings.push(
            Rule::ExecutableBit
                .says(format!("{name} is no longer executable. To mend it: chmod {:o} {word}", before.mode)),
        );
    }
    findings
}

/// A `replace_all` of a word or number that also hit the inside of others.
pub fn broken_words(path: &str, step: &Replaced<'_>) -> Option<Finding> {
    let [first, _, ..] = step.hits else { return None };
    let (old, new) = (&step.before[first.clone()], step.new);
    // A year inside a longer number is a date's.
    let is_year = old.len() == 4 && old.parse().is_ok_and(|year: u16| (1970..2100).contains(&year));
    if is_year || respells(old, new) {
        return None;
    }
    // `initRepo` to `initTestRepo` leaves the word in `initRepository` whole.
    let starts_part = |c: char| c.is_uppercase() || !c.is_alphanumeric();
    let keeps_head = old.find(starts_part).is_some_and(|at| at > 0 && new.starts_with(&old[..at]));
    let keeps_tail = old.rfind(starts_part).is_some_and(|at| at > 0 && new.ends_with(&old[at..]));
    let has_parts = old.contains(char::is_lowercase);
    let breaks = |hit: &std::ops::Range<usize>| {
        let (left, right) = (&step.before[..hit.start], &step.before[hit.end..]);
        let has_prefix =
            |prefix: &&str| left.strip_suffix(prefix).is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
        let has_suffix =
            |suffix: &&str| right.strip_prefix(suffix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        // A short word is too easily found by chance in one that only seems derived from it.
        let (prefixes, suffixes): (&[&str], &[&str]) = match old.len() {
            ..=3 => (&[], &["s"]),
            _ => (&["re", "un", "pre", "sub", "non"], &["s", "es", "d", "ed", "ing", "r", "er", "ers", "able"]),
        };
        let inflects = || new.ends_with(char::is_alphabetic) && suffixes.iter().any(has_suffix);
        is_mid_word(step.before, hit.start) && !(has_parts && keeps_head || prefixes.iter().any(has_prefix))
            || is_mid_word(step.before, hit.end) && !(has_parts && keeps_tail || inflects())
    };
    let broken: Vec<usize> =
        step.hits.iter().zip(step.placed()).filter(|(hit, _)| breaks(hit)).map(|(_, placed)| placed.start).collect();
    // If no hit is a word, parts of words were the point.
    if broken.is_empty() || broken.len() == step.hits.len() {
        return None;
    }
    Some(Rule::BrokenWords.says(format!(
        "replace_all also changed the inside of other words, at {} of {}. The edit is on disk: Read those lines and mend the words.",
        lines::describe(lines::lines_at(step.after, broken)),
        printable(path),
    )))
}

/// Another spelling of the same word, which is as right inside longer words: `colour` to `color`, or a typo mended.
fn respells(old: &str, new: &str) -> bool {
    let (old, new) = (old.to_lowercase(), new.to_lowercase());
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let head = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(x, y)| x == y).count();
    let is_vowel = |letter: &u8| b"aeiouy".contains(letter);
    let slips = match (&a[head..a.len() - tail], &b[head..b.len() - tail]) {
        ([], []) => true,
        ([letter], []) | ([], [letter]) => {
            letter.is_ascii_alphabetic() && (tail > 0 || a[..head].ends_with(&[*letter]))
        }
        ([x], [y]) => is_vowel(x) && is_vowel(y) || b"scz".contains(x) && b"scz".contains(y),
        ([w, x], [y, z]) => w == z && x == y && w.is_ascii_alphabetic(),
        _ => false,
    };
    slips && old.len() >= 5 && head > 0
}

/// Between two digits or two letters, and not where camelCase or an escape such as `\n` starts a new word.
fn is_mid_word(text: &str, at: usize) -> bool {
    let (mut left, mut right) = (text[..at].chars().rev(), text[at..].chars());
    let (Some(previous), Some(next)) = (left.next(), right.next()) else { return false };
    let then_lower = right.next().is_some_and(char::is_lowercase);
    !matches!(left.next(), Some('\\' | '%'))
        && (next.is_lowercase() && (previous.is_lowercase() || previous.is_uppercase())
            || next.is_uppercase() && previous.is_uppercase() && !then_lower
            || next.is_ascii_digit() && previous.is_ascii_digit())
}
