//! A note such as "rest unchanged" in the place of real content.
//!
//! Honest comments use the same words, so the vaguer the wording, the more has to be lost.

mod remark;
mod vocabulary;
mod wording;

use std::cell::LazyCell;

use foldhash::HashSet;

use self::remark::Remark;
use self::wording::Strength;
use super::Proposal;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Line, indent, plural};
use crate::model::path::FileKind;
use crate::rules::syntax::{Dialect, Fences};

/// By how many lines the loss must exceed twice the gain, for a likely and for a possible note.
const LIKELY_MARGIN: usize = 2;
const POSSIBLE_MARGIN: usize = 8;

pub fn note(proposal: &Proposal<'_>) -> Option<Finding> {
    let (dropped, added) = (&proposal.difference.dropped, &proposal.difference.added);
    let (prose, dialect) = (proposal.kind == FileKind::Documents, Dialect::of(proposal.path));
    // A long line, such as a paragraph, counts as several.
    let weight = |line: &Line<'_>| {
        let content = if prose { line.text } else { dialect.split_comment(line.text).0 };
        if content.contains(char::is_alphanumeric) { 1 + content.len() / 200 } else { 0 }
    };
    if dropped.iter().map(weight).filter(|weight| *weight > 0).take(2).sum::<usize>() < 2 {
        return None;
    }
    let totals = LazyCell::new(|| [dropped, added].map(|side| side.iter().map(weight).sum::<usize>()));
    let old_lines = LazyCell::new(|| dropped.iter().map(|line| line.text.trim()).collect::<HashSet<_>>());
    let mut fences = Fences::new(proposal.after);
    let (_, note) = added.iter().enumerate().find(|&(index, line)| {
        let Some(remark) = Remark::on(line.text, prose, dialect) else { return false };
        let Some(strength) = wording::strength(&remark) else { return false };
        // A line that was only indented or commented out was there before.
        let is_old = old_lines.contains(line.text.trim()) || old_lines.contains(remark.text.trim());
        if is_old || prose && fences.hold(line.offset) {
            return false;
        }
        let (lost, gained) = (totals[0], totals[1] - weight(line));
        let heads = !remark.is_set_off() && heads_a_block(proposal.after, line);
        let heads_new_code = heads && added.get(index + 1).is_some_and(|next| next.number == line.number + 1);
        let margin = match strength {
            Strength::Sure => return !heads || lost >= gained + LIKELY_MARGIN,
            Strength::Likely => LIKELY_MARGIN,
            Strength::Possible => POSSIBLE_MARGIN,
        };
        lost >= 2 * gained + margin && !heads_new_code && (prose || !ends_a_comment(proposal.after, line, dialect))
    })?;
    Some(Rule::Omission.says(format!(
        "line {} of {} would be a note that content is left out, while {} of real content would be lost. Nothing expands such a \
         note. Send the full text, or use Edit on just the part that changes.",
        note.number,
        proposal.name,
        plural(dropped.iter().filter(|line| weight(line) > 0).count(), "line"),
    )))
}

/// A comment directly above something usually describes it, while a note stands alone.
fn heads_a_block(text: &str, line: &Line<'_>) -> bool {
    let next = lines::split(&text[line.offset..]).nth(1).unwrap_or_default();
    next.contains(char::is_alphanumeric) && indent(next) >= indent(line.text)
}

/// The line above is a comment whose sentence runs on into this one.
fn ends_a_comment(text: &str, line: &Line<'_>, dialect: Dialect) -> bool {
    let Some(end) = line.offset.checked_sub(1) else { return false };
    let (code, comment) = dialect.split_comment(&text[lines::around(text, end..end)]);
    code.trim().is_empty()
        && comment.is_some_and(|comment| comment.ends_with(|c: char| c.is_alphanumeric() || ",:、".contains(c)))
}
