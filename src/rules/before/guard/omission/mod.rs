//! A note such as "rest unchanged" in the place of real content.
//!
//! Honest comments use the same words, so the vaguer the wording, the more has to be lost.

mod notice;
mod remark;
mod vocabulary;
mod wording;

use std::cell::LazyCell;

use foldhash::HashSet;

use self::remark::Remark;
use self::wording::Strength;
use super::Proposal;
use crate::model::file_types::FileKind;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference, Line, indent, plural};
use crate::rules::syntax::{Dialect, Fences};

/// By how many lines the loss must exceed twice the gain, for a likely and for a possible note.
const LIKELY_MARGIN: usize = 2;
const POSSIBLE_MARGIN: usize = 8;

/// A line that stands for content which is not there.
pub struct Omission {
    pub line: usize,
    /// How many lines of real content the change takes away.
    pub lost: usize,
}

/// The note or the tool's notice that a change put in the place of content.
pub fn find(path: &str, before: &str, after: &str) -> Option<Omission> {
    let proposal = Proposal::new(path, before, after);
    let loss = Loss::of(&proposal)?;
    let line = notice::find(&proposal, Some(&loss)).or_else(|| find_note(&proposal, &loss))?;
    Some(Omission { line, lost: loss.lines })
}

pub(super) fn note(proposal: &Proposal<'_>) -> Option<Finding> {
    let name = &proposal.name;
    let loss = Loss::of(proposal);
    if let Some(line) = notice::find(proposal, loss.as_ref()) {
        return Some(Rule::Omission.says(format!(
            "line {line} of {name} would be a tool's notice that its output was cut, in place of the lines that it stands \
             for. Read the part that was not shown and send the full text, or change just the part that needs it."
        )));
    }
    let loss = loss?;
    let line = find_note(proposal, &loss)?;
    Some(Rule::Omission.says(format!(
        "line {line} of {name} would be a note that content is left out, while {} of real content would be lost. Nothing \
         expands such a note. Send the full text, or change just the part that needs it.",
        plural(loss.lines, "line"),
    )))
}

/// The real content that a change takes away.
struct Loss {
    lines: usize,
    weight: usize,
}

impl Loss {
    /// `None` if it is too little for a note to stand for.
    fn of(proposal: &Proposal<'_>) -> Option<Self> {
        let mut loss = Self { lines: 0, weight: 0 };
        for line in &proposal.difference.dropped {
            let weight = weight(proposal, line);
            loss.lines += usize::from(weight > 0);
            loss.weight += weight;
        }
        (loss.weight >= 2).then_some(loss)
    }
}

/// How much real content a line has. A long one, such as a paragraph, counts as several.
fn weight(proposal: &Proposal<'_>, line: &Line<'_>) -> usize {
    let content = match proposal.kind {
        FileKind::Documents => line.text,
        _ => proposal.dialect.split_comment(line.text).0,
    };
    if content.contains(char::is_alphanumeric) { 1 + content.len() / 200 } else { 0 }
}

fn weight_added(proposal: &Proposal<'_>) -> usize {
    proposal.difference.added.iter().map(|line| weight(proposal, line)).sum()
}

fn find_note(proposal: &Proposal<'_>, loss: &Loss) -> Option<usize> {
    let Difference { dropped, added } = &proposal.difference;
    let prose = proposal.kind == FileKind::Documents;
    let added_weight = LazyCell::new(|| weight_added(proposal));
    let old_lines = LazyCell::new(|| dropped.iter().map(|line| line.text.trim()).collect::<HashSet<_>>());
    let mut fences = Fences::new(proposal.after);
    for (index, line) in added.iter().enumerate() {
        let Some(remark) = Remark::on(line.text, prose, proposal.dialect) else { continue };
        let Some(strength) = wording::strength(&remark) else { continue };
        // A line that was only indented or commented out was there before.
        let is_old = old_lines.contains(line.text.trim()) || old_lines.contains(remark.text.trim());
        let is_sample = prose && fences.hold(line.offset);
        if is_old || is_sample {
            continue;
        }
        let gained = *added_weight - weight(proposal, line);
        let heads = !remark.is_set_off() && heads_a_block(proposal.after, line);
        let next_is_new = added.get(index + 1).is_some_and(|next| next.number == line.number + 1);
        let runs_on = !prose && ends_a_comment(proposal.after, line, proposal.dialect);
        let is_honest_comment = runs_on || (heads && next_is_new);
        let is_note = match strength {
            Strength::Sure => !heads || loss.weight >= gained + LIKELY_MARGIN,
            Strength::Likely => !is_honest_comment && loss.weight >= 2 * gained + LIKELY_MARGIN,
            Strength::Possible => !is_honest_comment && loss.weight >= 2 * gained + POSSIBLE_MARGIN,
        };
        if is_note {
            return Some(line.number);
        }
    }
    None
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
