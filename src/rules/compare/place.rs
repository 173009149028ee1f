//! The places that a change touched, and whether another text still reads the same there.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::alignment::hunks;
use super::drift::Drift;
use super::gap::{Gap, Kind};
use super::pieces;
use super::reading::token::words;
use super::span::Span;
use crate::model::lines::{self, Line, Window};

/// One place of a change, as one of the two texts has it.
#[derive(Debug)]
pub struct Place<'a> {
    span: Span,
    /// Where the other text has it.
    other_span: Span,
    /// What this text has there.
    own: &'a str,
    /// What the other text has instead.
    other: &'a str,
}

/// The places of a change in one of its two texts, in order.
#[derive(Debug, Default)]
pub struct Places<'a>(Vec<Place<'a>>);

impl<'a> Places<'a> {
    /// The places in the old text, and the same in the new.
    pub fn of_change(old: &'a str, new: &'a str) -> (Self, Self) {
        let window = Window::between(old, new);
        let mut in_old = Self::default();
        let mut in_new = Self::default();
        for (old, new) in pieces::pairs(window.old, window.new, window.first_line()) {
            if old.text == new.text {
                continue;
            }
            let old_lines: Vec<Line<'a>> = lines::all(old.text).collect();
            let new_lines: Vec<Line<'a>> = lines::all(new.text).collect();
            let ids = |lines: &[Line<'_>]| -> Vec<u64> {
                lines.iter().map(|line| FixedState::default().hash_one(line.text)).collect()
            };
            for hunk in hunks(&ids(&old_lines), &ids(&new_lines)) {
                let was = text_of(old.text, &old_lines[hunk.old.clone()]);
                let is = text_of(new.text, &new_lines[hunk.new.clone()]);
                let old_span = Span::counted(old.first_line + hunk.old.start, hunk.old.len());
                let new_span = Span::counted(new.first_line + hunk.new.start, hunk.new.len());
                in_old.0.push(Place { span: old_span, other_span: new_span, own: was, other: is });
                in_new.0.push(Place { span: new_span, other_span: old_span, own: is, other: was });
            }
        }
        (in_old, in_new)
    }

    fn overlapping(&self, span: Span) -> impl Iterator<Item = &Place<'a>> {
        let start = self.0.partition_point(|place| place.span.ends_before(span));
        self.0[start..].iter().take_while(move |place| place.span.overlaps(span))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_line(&self, line: usize) -> bool {
        self.overlapping(Span::lines(line, line)).next().is_some()
    }

    /// Whether a second change to the same text left all of these places as they were, to the letter.
    pub fn are_untouched_by(&self, second: &Self) -> bool {
        second.0.iter().all(|theirs| self.overlapping(theirs.span).all(|ours| ours.is_spared_by(theirs)))
    }

    /// The first line at which the drift has reached one of these places. `rival` is the drift from the other text.
    pub fn first_disturbed(&self, drift: &Drift<'_>, rival: &Drift<'_>) -> Option<usize> {
        let disturbs =
            |gap: &&Gap<'_>| self.overlapping(gap.span.widened(2)).any(|place| place.is_disturbed_by(gap, rival));
        let by_gap = drift.gaps.iter().find(disturbs).map(|gap| gap.span.first_line());
        let lost_imports = drift.lost_imports.iter().map(|import| import.line as usize);
        by_gap.into_iter().chain(lost_imports.filter(|line| self.has_line(*line))).min()
    }
}

impl Place<'_> {
    /// Two insertions at one seam leave each other alone, unless they have something in common.
    fn is_spared_by(&self, theirs: &Self) -> bool {
        let asked = || self.other.split_whitespace();
        self.own.is_empty() && theirs.own.is_empty() && !asked().all(|word| theirs.other.contains(word))
    }

    fn is_disturbed_by(&self, gap: &Gap<'_>, rival: &Drift<'_>) -> bool {
        let is_hit = match gap.kind {
            Kind::Changed => self.span.overlaps(gap.span),
            Kind::NewLines => self.span.encloses(gap.span),
            Kind::NewComment => false,
            // Putting the old text back is no rewording.
            Kind::Reworded => {
                let mut in_code = rival.gaps.iter().filter(|gap| gap.kind != Kind::NewComment);
                let mut reads_as_the_other = || !in_code.any(|gap| gap.span.overlaps(self.other_span));
                return self.span.widened(1).overlaps(gap.span) && reads_as_the_other();
            }
        };
        is_hit || self.is_echoed_by(gap)
    }

    /// Whether what came in beside the place is text that the change took out, or its own text once more.
    fn is_echoed_by(&self, gap: &Gap<'_>) -> bool {
        let added: HashSet<&str> = gap.added.iter().flat_map(|token| words(token.text)).collect();
        let own: HashSet<&str> = words(self.own).collect();
        let other: HashSet<&str> = words(self.other).collect();
        let taken_out: Vec<&&str> = other.difference(&own).collect();
        let brings_all_back = !taken_out.is_empty() && taken_out.iter().all(|word| added.contains(**word));
        let is_beside = gap.kind != Kind::Changed && self.span.widened(1).overlaps(gap.span);
        (brings_all_back && gap.kind != Kind::NewComment)
            || (is_beside && added.iter().all(|word| own.contains(word) || other.contains(word)))
    }
}

fn text_of<'a>(text: &'a str, lines: &[Line<'_>]) -> &'a str {
    match (lines.first(), lines.last()) {
        (Some(first), Some(last)) => &text[first.offset..last.offset + last.text.len()],
        _ => "",
    }
}
