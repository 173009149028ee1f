//! All that is to be said after a file tool: the verdict, its side effects, and the receipts.

use super::outcome::{self, Facts, Outcome, Texts};
use super::receipt::{self, Rewrite};
use super::side_effects;
use crate::model::change::{Change, Expected};
use crate::model::file::{Found, State};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::Difference;
use crate::model::record::Verdict;
use crate::model::text::{BOM, Text};
use crate::rules::before::guard::unread;

#[derive(Default)]
pub struct Checked {
    pub outcome: Outcome,
    pub alarm: Option<Finding>,
    pub findings: Vec<Finding>,
    pub receipts: Vec<String>,
    /// The lines that the agent now knows, having written them.
    pub written: Vec<unread::Mark>,
}

/// `old` is the earlier content, if it is known: empty for a file that did not exist.
pub fn assess(
    call: &Facts<'_>,
    was: Option<State>,
    old: Option<&[u8]>,
    disk: &Found,
    apply: for<'a> fn(&'a str, &'a Change<'a>) -> Option<Expected<'a>>,
) -> Checked {
    let (path, change) = (call.path, call.change);
    let (mut findings, mut receipts) = (Vec::new(), Vec::new());
    let new = disk.bytes().unwrap_or_default();
    let (before, after) = (Text::decode(old.unwrap_or_default()), Text::decode(new));
    let expected =
        (old.is_some() || !matches!(change, Change::Replace(_))).then(|| apply(&before.body, change)).flatten();
    for replaced in expected.iter().flat_map(Expected::replacements) {
        findings.extend(side_effects::broken_words(path, &replaced));
        receipts.extend(receipt::of_replace_all(path, &replaced));
    }
    let texts = Texts {
        before: old.map(|_| &*before.body),
        expected: expected.as_ref().map(Expected::text),
        before_hash: was.map(|state| state.hash),
    };
    let outcome = outcome::judge(call, &texts, disk, &after);
    if !outcome.verdict.is_on_disk() {
        return Checked { alarm: outcome::alarm(call, &texts, &outcome, &after.body), outcome, ..Checked::default() };
    }
    // Line numbers have to fit the file as it is, after any formatter and after a MultiEdit's last step.
    let is_single = matches!(change, Change::Replace(replacements) if replacements.len() == 1);
    let stale_receipt = !receipts.is_empty() && (!is_single || outcome.verdict == Verdict::Altered);
    if stale_receipt || matches!(change, Change::Write(_)) && !before.body.is_empty() {
        let rewrite = Rewrite::between(&before.body, &after.body);
        receipts = rewrite.receipt(path).filter(|_| stale_receipt || rewrite.keeps_much).into_iter().collect();
    }
    receipts.extend(outcome::fixed(path, &outcome));
    if let (Some(old), true) = (old, before.body != after.body) {
        findings.extend(side_effects::on_form(path, (old, &before), (new, &after)));
        if matches!(change, Change::Write(content) if content.starts_with(BOM)) {
            findings.retain(|finding| finding.rule != Rule::Bom);
        }
    }
    if let (Some(was), Some(is)) = (was, disk.state()) {
        findings.extend(side_effects::on_inode(path, was, is));
    }
    let written = Difference::between(&before.body, &after.body)
        .added
        .iter()
        .filter_map(|line| unread::mark(line.text))
        .collect();
    Checked { outcome, alarm: None, findings, receipts, written }
}
