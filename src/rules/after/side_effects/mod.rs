//! What a change did to a file besides what was asked for.

mod indentation;
mod remedy;
mod words;

use memchr::memmem;

pub use self::indentation::indentation;
use self::remedy::Remedy;
pub use self::words::broken_words;
use crate::model::file::FileState;
use crate::model::file_types::is_batch;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Window};
use crate::model::path::{FilePath, printable, shell_word};
use crate::model::text::{Encoding, Endings, Text};
use crate::rules::case::Case;

/// Line endings and the BOM, where a change turned them for the whole file. The caller knows whether that was the point.
///
/// Endings that a change left mixed are [`damage`](super::damage).
pub fn on_form(
    case: &Case<'_>,
    path: &FilePath,
    (old, before): (&[u8], &Text<'_>),
    (new, after): (&[u8], &Text<'_>),
) -> Vec<Finding> {
    let crlf = |bytes| memmem::find_iter(bytes, b"\r\n").count();
    let reaches_untouched_lines = || {
        let window = Window::between(&before.body, &after.body);
        crlf(old).abs_diff(crlf(new)) > lines::count(window.old).max(lines::count(window.new))
    };
    let mut findings = Vec::new();
    if (before.endings != Endings::Mixed || reaches_untouched_lines())
        && let Some(finding) = turned_endings(path, before, after)
        && !has_committed_endings(case, path, after)
    {
        findings.push(finding);
    }
    if !old.is_empty() && !after.body.is_empty() {
        findings.extend(turned_encoding(path, before.encoding, after.encoding));
    }
    findings
}

/// Whether the text has the endings of the committed version, so that no diff is spoilt. Under `core.autocrlf`, it has
/// after every Write. A batch file needs its CRLF all the same.
fn has_committed_endings(case: &Case<'_>, path: &FilePath, text: &Text<'_>) -> bool {
    !is_batch(path)
        && case
            .lookup
            .committed(path, &case.git_changes)
            .is_some_and(|blob| Text::decode(&blob).endings == text.endings)
}

fn turned_endings(path: &str, before: &Text<'_>, after: &Text<'_>) -> Option<Finding> {
    let both_have_endings = before.body.contains('\n') && after.body.contains('\n');
    // A script with CRLF does not run, so that can only be a repair.
    let is_repair = after.endings == Endings::Lf && after.body.starts_with("#!");
    if !both_have_endings || is_repair || before.endings == after.endings || after.endings == Endings::Mixed {
        return None;
    }
    // The commands work on bytes, and would wreck UTF-16.
    let advice = if after.encoding == Encoding::Utf16Le { String::new() } else { endings_advice(path, before.endings) };
    Some(Rule::LineEndings.says(format!(
        "{} had {} line endings and now has {} throughout, so a diff shows untouched lines as changed.{advice}",
        printable(path),
        before.endings,
        after.endings,
    )))
}

/// A sentence with the command that gives a whole file these endings.
pub(super) fn endings_advice(path: &str, wanted: Endings) -> String {
    match wanted {
        Endings::Crlf => format!(" To get CRLF back: {}", Remedy::Crlf.command(path)),
        Endings::Lf => format!(" To get LF back: {}", Remedy::Lf.command(path)),
        Endings::Mixed => String::new(),
    }
}

fn turned_encoding(path: &str, was: Encoding, is: Encoding) -> Option<Finding> {
    let name = printable(path);
    let text = match (was, is) {
        (Encoding::Utf8Bom, Encoding::Utf8) => format!(
            "{name} lost its UTF-8 byte-order mark (BOM), which Excel and Windows PowerShell rely on. To put it back: {}",
            Remedy::Bom.command(path)
        ),
        (Encoding::Utf8, Encoding::Utf8Bom) => format!(
            "{name} gained a UTF-8 byte-order mark (BOM), which breaks a #! line and many JSON parsers. Windows \
             PowerShell adds one under -Encoding utf8; [IO.File]::WriteAllText does not."
        ),
        (Encoding::Utf16Le, Encoding::Utf8 | Encoding::Utf8Bom) => {
            format!("{name} was UTF-16 with a byte-order mark (BOM) and is now UTF-8.")
        }
        (Encoding::Utf8 | Encoding::Utf8Bom | Encoding::Other, Encoding::Utf16Le) => format!(
            "{name} has become UTF-16 with a byte-order mark (BOM), which git and most compilers take for binary. Windows \
             PowerShell writes that with > and Out-File; [IO.File]::WriteAllText writes UTF-8."
        ),
        _ => return None,
    };
    Some(Rule::Bom.says(text))
}

pub fn on_inode(path: &str, before: FileState, after: FileState) -> Vec<Finding> {
    let mut findings = Vec::new();
    if before.links > 1 && after.links == 1 {
        findings.push(Rule::HardLink.says(format!(
            "{} was one of {} hard links to a file and is now a file of its own. The other names still have the old content.",
            printable(path),
            before.links
        )));
    }
    if before.version.mode & 0o111 != 0 && after.version.mode & 0o111 == 0 {
        let name = printable(path);
        let word = shell_word(path);
        findings.push(
            Rule::ExecutableBit
                .says(format!("{name} is no longer executable. To mend it: chmod {:o} {word}", before.version.mode)),
        );
    }
    findings
}
