//! Harm that shows in a file's bytes, whichever program changed them.

mod encoding;
#[cfg(test)]
mod tests;

use memchr::{memchr, memchr_iter};

use super::side_effects::endings_advice;
use crate::model::file_types::is_verbatim;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference, plural};
use crate::model::path::printable;
use crate::model::text::{Encoding, Endings, Text};
use crate::rules::before::guard::omission;

/// One version of a file.
struct Version<'a> {
    bytes: &'a [u8],
    text: Text<'a>,
}

/// What a change did to an existing text file that nobody is likely to have meant.
pub fn inspect(path: &str, before: &[u8], after: &[u8]) -> Vec<Finding> {
    findings(path, before, after, &[garbling, mixed_endings, note])
}

/// As [`inspect`], without the search for a note in place of code. A file tool's text has had that before the call.
pub fn inspect_form(path: &str, before: &[u8], after: &[u8]) -> Vec<Finding> {
    findings(path, before, after, &[garbling, mixed_endings])
}

type Check = fn(&str, &Version<'_>, &Version<'_>) -> Option<Finding>;

fn findings(path: &str, before: &[u8], after: &[u8], checks: &[Check]) -> Vec<Finding> {
    if before.is_empty() || before == after || is_verbatim(path) {
        return Vec::new();
    }
    let Some(old) = Version::of(before) else { return Vec::new() };
    let Some(new) = Version::of(after) else { return appended_utf16(path, &old, after).into_iter().collect() };
    checks.iter().filter_map(|check| check(path, &old, &new)).collect()
}

impl<'a> Version<'a> {
    /// `None` for a binary file.
    fn of(bytes: &'a [u8]) -> Option<Self> {
        let is_wide = bytes.starts_with(b"\xff\xfe");
        if !is_wide && memchr(0, bytes).is_some() {
            return None;
        }
        let text = Text::decode(bytes);
        // Text in a legacy encoding has no control codes below the tab, and none but the escape above the line breaks.
        let is_control = |byte: u8| matches!(byte, 0..=8 | 14..=25 | 28..=31);
        let is_plain_utf8 = matches!(text.encoding, Encoding::Utf8 | Encoding::Utf8Bom);
        let is_binary = !is_plain_utf8 && text.body.bytes().any(is_control);
        (!is_binary).then_some(Self { bytes, text })
    }
}

/// What `>>` does in Windows PowerShell.
fn appended_utf16(path: &str, old: &Version<'_>, after: &[u8]) -> Option<Finding> {
    let appended = after.strip_prefix(old.bytes)?;
    if old.text.encoding == Encoding::Utf16Le || !appended.ends_with(b"\n\0") {
        return None;
    }
    Some(Rule::Encoding.says(format!(
        "UTF-16 text was appended to {}, which is not UTF-16, so the file has NUL bytes from line {}. Windows PowerShell \
         does that with >> and Out-File -Append; Add-Content does not.",
        printable(path),
        lines::line_at(&old.text.body, old.text.body.len()),
    )))
}

fn garbling(path: &str, old: &Version<'_>, new: &Version<'_>) -> Option<Finding> {
    let (harm, line) = encoding::harm(old, new)?;
    Some(Rule::Encoding.says(format!("in {}, {harm}, first at line {line}. {}", printable(path), harm.advice())))
}

fn mixed_endings(path: &str, old: &Version<'_>, new: &Version<'_>) -> Option<Finding> {
    let was = old.text.endings;
    if new.text.endings != Endings::Mixed || was == Endings::Mixed || new.text.encoding == Encoding::Utf16Le {
        return None;
    }
    // A file that was replaced whole has the endings of its source.
    let old_lines = lines::count(&old.text.body);
    let keeps_nothing = Difference::between(&old.text.body, &new.text.body).dropped.len() == old_lines;
    if keeps_nothing || !old.text.body.contains('\n') {
        return None;
    }
    let is_odd = |(end, _): &(usize, usize)| new.bytes[..*end].ends_with(b"\r") != (was == Endings::Crlf);
    let odd = memchr_iter(b'\n', new.bytes).zip(1..).filter(is_odd).map(|(_, number)| number);
    Some(Rule::LineEndings.says(format!(
        "{} had {was} line endings throughout and now has {}: see {}.{}",
        printable(path),
        Endings::Mixed,
        lines::describe(odd),
        endings_advice(path, was),
    )))
}

fn note(path: &str, old: &Version<'_>, new: &Version<'_>) -> Option<Finding> {
    let omission = omission::find(path, &old.text.body, &new.text.body)?;
    Some(Rule::Omission.says(format!(
        "line {} of {} is now a note that content is left out, and {} of real content went. Nothing expands such a note.",
        omission.line,
        printable(path),
        plural(omission.lost, "line"),
    )))
}
