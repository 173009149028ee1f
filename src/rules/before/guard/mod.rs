//! Harm that a change would do even if it landed exactly as sent.

mod cell;
mod debris;
mod fused;
mod joined;
mod masked;
mod numbers;
pub mod omission;
mod quotes;
mod tags;
pub mod unread;
pub mod worktree;

use std::borrow::Cow;

use self::cell::Cell;
use crate::model::change::{Change, Expected};
use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference, Line};
use crate::model::path::{printable, shell_word};
use crate::model::text::{Encoding, Text};
use crate::rules::syntax::{self, Dialect, Fences};

/// A file as it is and as it would become.
struct Proposal<'a> {
    path: &'a str,
    name: Cow<'a, str>,
    kind: FileKind,
    dialect: Dialect,
    before: &'a str,
    after: &'a str,
    difference: Difference<'a>,
}

impl<'a> Proposal<'a> {
    fn new(path: &'a str, before: &'a str, after: &'a str) -> Self {
        Self {
            path,
            name: printable(path),
            kind: FileKind::of(path),
            dialect: Dialect::of(path),
            before,
            after,
            difference: Difference::between(before, after),
        }
    }

    fn is_sample(&self, line: &Line<'_>) -> bool {
        match self.kind {
            // A notebook's cell can be prose, whatever the path says.
            FileKind::Documents => Fences::new(self.after).hold(line.offset),
            _ => syntax::is_sample(self.path, self.after, line.offset),
        }
    }

    fn findings(&self) -> impl Iterator<Item = Finding> {
        let rules = [
            omission::note,
            quotes::curled_as_sent,
            debris::nul,
            debris::replacement_char,
            debris::conflict_markers,
            numbers::line_numbers,
            masked::masked_value,
            tags::tool_tags,
        ];
        rules.into_iter().filter_map(|rule| rule(self))
    }
}

/// What the rules that need only the text have against a change. A new file's `before` is empty.
pub fn inspect(path: &str, before: &Text<'_>, change: &Change<'_>, expected: Option<&Expected<'_>>) -> Vec<Finding> {
    let after = expected.map(Expected::text);
    if before.encoding == Encoding::Other && matches!(change, Change::Patch(_)) && expected.is_none() {
        // The client refuses it, and says why.
        return Vec::new();
    }
    if before.encoding == Encoding::Other {
        let replaces_the_bad_bytes =
            matches!(change, Change::Replace(_)) && after.is_some_and(|after| !after.contains('\u{fffd}'));
        if !replaces_the_bad_bytes {
            return vec![encoding(path, &before.body)];
        }
    }
    let mut findings = Vec::new();
    for replaced in expected.into_iter().flat_map(Expected::replacements) {
        findings.extend(fused::fused_words(path, &replaced));
        findings.extend(joined::joined_lines(path, &replaced));
        findings.extend(quotes::curled_by_client(path, &replaced));
    }
    if let Change::Cell { source, replaces, .. } = change {
        let replaced = replaces.as_ref().and_then(|id| Cell::find(&before.body, id));
        findings.extend(inspect_cell(path, replaced, source));
    } else if let Some(after) = after {
        findings.extend(Proposal::new(path, &before.body, after).findings());
    }
    findings.sort_by_key(|finding| finding.rule);
    findings.dedup_by_key(|finding| finding.rule);
    findings
}

fn inspect_cell(path: &str, replaced: Option<Cell>, source: &str) -> Vec<Finding> {
    let is_prose = replaced.as_ref().is_some_and(Cell::is_prose);
    let old_source = replaced.map(Cell::into_source).unwrap_or_default();
    let mut proposal = Proposal::new(path, &old_source, source);
    proposal.name = format!("the new cell of {}", proposal.name).into();
    if is_prose {
        proposal.kind = FileKind::Documents;
    }
    proposal.findings().collect()
}

fn encoding(path: &str, before: &str) -> Finding {
    let line = lines::line_at(before, before.find('\u{fffd}').unwrap_or(0));
    let name = printable(path);
    let word = shell_word(path);
    let (change, convert) = if cfg!(windows) {
        let change = format!(
            "$f = {word}; $e = [Text.Encoding]::GetEncoding('latin1'); \
             [IO.File]::WriteAllText($f, [IO.File]::ReadAllText($f, $e).Replace('OLD', 'NEW'), $e)"
        );
        (change, "save it as UTF-8")
    } else {
        (format!("LC_ALL=C sed -i.bak 's/OLD/NEW/' {word}"), "run iconv -f ENCODING -t UTF-8 on it")
    };
    Rule::Encoding.says(format!(
        "{name} is not UTF-8 (first at line {line}), and this tool would destroy those bytes. To keep the encoding, change it \
         as bytes, as in: {change}. To convert it, which other programs may not expect, ask the user, {convert}, and read \
         it again."
    ))
}
