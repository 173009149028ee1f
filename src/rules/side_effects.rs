//! What a change did to a file besides what was asked for.

use memchr::memmem;

use crate::claude::edit::Step;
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

/// A `replace_all` of a word that also hit the inside of other words.
pub fn broken_words(path: &str, step: &Step<'_>) -> Option<Finding> {
    let (old, new) = (&step.before[step.hits.first()?.clone()], step.new);
    let respells =
        old.len() >= 5 && old.chars().next() == new.chars().next() && old.chars().last() == new.chars().last();
    let breaks = |hit: &std::ops::Range<usize>| {
        let (left, right) = (&step.before[..hit.start], &step.before[hit.end..]);
        let prefix = || left.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let suffix = || right.split(|c: char| !c.is_lowercase()).next().unwrap_or_default();
        let inflects = || {
            new.ends_with(char::is_alphabetic)
                && matches!(suffix(), "s" | "es" | "d" | "ed" | "ing" | "r" | "er" | "ers" | "able")
        };
        is_mid_word(step.before, hit.start)
            && !(old.len() > 3 && matches!(prefix(), "re" | "un" | "pre" | "sub" | "non"))
            || is_mid_word(step.before, hit.end) && !(inflects() && (old.len() > 3 || suffix() == "s"))
    };
    let broken: Vec<usize> =
        step.hits.iter().zip(step.placed()).filter(|(hit, _)| breaks(hit)).map(|(_, placed)| placed.start).collect();
    // If no hit is a word, parts of words were the point.
    if broken.is_empty() || broken.len() == step.hits.len() || respells {
        return None;
    }
    Some(Rule::BrokenWords.says(format!(
        "replace_all also changed the inside of other words, at {} of {}. The edit is on disk: Read those lines and mend the words.",
        lines::describe(lines::lines_at(step.after, broken)),
        printable(path),
    )))
}

/// Between two letters, and not where camelCase or an escape such as `\n` starts a new word.
fn is_mid_word(text: &str, at: usize) -> bool {
    let (mut left, mut right) = (text[..at].chars().rev(), text[at..].chars());
    let (Some(previous), Some(next)) = (left.next(), right.next()) else { return false };
    let then_lower = right.next().is_some_and(char::is_lowercase);
    !matches!(left.next(), Some('\\' | '%'))
        && (next.is_lowercase() && (previous.is_lowercase() || previous.is_uppercase())
            || next.is_uppercase() && previous.is_uppercase() && !then_lower)
}
