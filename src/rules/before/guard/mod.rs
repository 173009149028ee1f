//! Harm that a change would do even if it landed exactly as sent.

mod cell;
mod debris;
mod fused;
mod joined;
mod omission;
mod quotes;
pub mod unread;

use std::borrow::Cow;
use std::path::Path;

use self::cell::Cell;
use crate::model::change::{Change, Expected};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference};
use crate::model::path::{FileKind, printable, shell_word, show};
use crate::model::text::{Encoding, Text};

/// A file as it is and as it would become.
struct Proposal<'a> {
    path: &'a str,
    name: Cow<'a, str>,
    kind: FileKind,
    before: &'a str,
    after: &'a str,
    difference: Difference<'a>,
}

/// What the rules that need only the text have against a change. A new file's `before` is empty.
pub fn inspect(path: &str, before: &Text<'_>, change: &Change<'_>, expected: Option<&Expected<'_>>) -> Vec<Finding> {
    let (name, kind) = (printable(path), FileKind::of(path));
    let mut findings = Vec::new();
    for replaced in expected.iter().flat_map(|expected| expected.replacements()) {
        findings.extend(fused::fused_words(path, &replaced));
        findings.extend(joined::joined_lines(path, &replaced));
        findings.extend(quotes::curled_by_client(&name, kind, &replaced));
    }
    let after = expected.map(Expected::text);
    let mends = matches!(change, Change::Replace(_)) && after.as_ref().is_some_and(|after| !after.contains('\u{fffd}'));
    if before.encoding == Encoding::Other && !mends {
        return vec![encoding(path, &before.body)];
    }
    let cell = match change {
        Change::Cell { replaces: Some(id), .. } => Cell::find(&before.body, id),
        _ => None,
    };
    let kind = if cell.as_ref().is_some_and(Cell::is_prose) { FileKind::Documents } else { kind };
    let old_source = cell.map(Cell::into_source).unwrap_or_default();
    let (name, before, after) = match (change, &after) {
        (Change::Cell { source, .. }, _) => (format!("the new cell of {name}").into(), &*old_source, &**source),
        (_, Some(after)) => (name, &*before.body, &**after),
        (_, None) => return findings,
    };
    let proposal = Proposal { path, name, kind, before, after, difference: Difference::between(before, after) };
    let rules = [
        omission::note,
        quotes::curled_as_sent,
        debris::nul,
        debris::replacement_char,
        debris::conflict_markers,
        debris::line_numbers,
    ];
    findings.extend(rules.iter().filter_map(|rule| rule(&proposal)));
    findings.sort_by_key(|finding| finding.rule);
    findings.dedup_by_key(|finding| finding.rule);
    findings
}

fn encoding(path: &str, before: &str) -> Finding {
    let line = lines::line_at(before, before.find('\u{fffd}').unwrap_or(0));
    let (name, word) = (printable(path), shell_word(path));
    Rule::Encoding.says(format!(
        "{name} is not UTF-8 (first at line {line}), and this tool would destroy those bytes. To keep the encoding, change it \
         as bytes, as in: LC_ALL=C sed -i.bak 's/OLD/NEW/' {word}. To convert it, which other programs may not expect, ask the \
         user, run iconv -f ENCODING -t UTF-8 on it, and Read it again."
    ))
}

/// The agent works in the worktree `own`, and `path` lies in `other`, another checkout of the same repository.
pub fn wrong_worktree(path: &Path, own: &Path, other: &Path) -> Option<Finding> {
    let inside = path.strip_prefix(other).ok()?;
    // These two are shared by design.
    if inside.starts_with(".git") || inside.starts_with(".claude") {
        return None;
    }
    let [path, own, other, meant] = [path, own, other, &own.join(inside)].map(show);
    Some(Rule::WrongWorktree.says(format!(
        "{path} is in the checkout {other}, but you are working in the worktree {own}. Read {meant} and make the same call on that file."
    )))
}
