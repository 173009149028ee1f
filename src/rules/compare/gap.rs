//! One difference between two texts, and the lines that it falls on.

use std::ops::Range;

use super::alignment::{slides, starts_line};
use super::reading::Reading;
use super::reading::token::Token;
use super::span::Span;
use crate::model::diff::{Hunk, equal_runs};

/// One place where the new text reads otherwise than the old.
#[derive(Debug)]
pub struct Gap<'a> {
    /// Where it lies in the old text.
    pub span: Span,
    pub kind: Kind,
    pub dropped: Vec<Token<'a>>,
    pub added: Vec<Token<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Whole lines of code came, and nothing went.
    NewLines,
    /// A comment came, and nothing went.
    NewComment,
    /// The same names and values, put another way.
    Reworded,
    Changed,
}

impl<'a> Gap<'a> {
    pub fn of(old: &[Token<'a>], new: &[Token<'a>], hunk: &Hunk, insertion: Kind) -> Self {
        let line = |index: usize| old.get(index).map(|token| token.line as usize);
        let lines = |run: &Range<usize>| Span::lines(old[run.start].line as usize, old[run.end - 1].line as usize);
        let seam = |index: usize| Span::between(line(index.wrapping_sub(1)), line(index));
        let (span, kind) = if hunk.old.is_empty() {
            let in_old = |run: Range<usize>| (hunk.old.start + run.start).saturating_sub(hunk.new.start);
            match whole_lines(new, hunk.new.clone()).map(|run| seam(in_old(run).min(old.len()))).reduce(Span::union) {
                Some(span) => (span, insertion),
                None => (in_line(old, new, hunk), Kind::Changed),
            }
        } else if hunk.new.is_empty() {
            let span = whole_lines(old, hunk.old.clone()).map(|run| lines(&run)).reduce(Span::union);
            (span.unwrap_or(lines(&hunk.old)), Kind::Changed)
        } else {
            (lines(&hunk.old), Kind::Changed)
        };
        Self { span, kind, dropped: old[hunk.old.clone()].to_vec(), added: new[hunk.new.clone()].to_vec() }
    }
}

/// The comments on lines of their own that have passed some word of the code. The code of the two readings is equal.
pub fn moved_comments<'a>(old: &Reading<'a>, new: &Reading<'a>, hunks: &[Hunk]) -> Vec<Gap<'a>> {
    let position = |reading: &Reading<'_>, line: u32| {
        let index = reading.code.partition_point(|token| token.line < line);
        let shares_its_line = reading.code.get(index).is_some_and(|token| token.line == line);
        (!shares_its_line).then_some(index)
    };
    let mut gaps = Vec::new();
    for (a, b) in equal_runs(hunks, old.comments.len()).flat_map(|run| run.old.zip(run.new)) {
        let (was, is) = (&old.comments[a], &new.comments[b]);
        let starts_both = starts_line(&old.comments, a) && starts_line(&new.comments, b);
        if starts_both
            && rest_of_line(&old.comments[a..]).eq(rest_of_line(&new.comments[b..]))
            && let (Some(from), Some(to)) = (position(old, was.line), position(new, is.line))
            && old.code[from.min(to)..from.max(to)].iter().any(Token::is_word)
        {
            let span = Span::lines(was.line as usize, was.line as usize);
            gaps.push(Gap { span, kind: Kind::Changed, dropped: vec![*was], added: vec![*is] });
        }
    }
    gaps
}

fn rest_of_line<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().take_while(|token| token.line == tokens[0].line).map(|token| token.text)
}

/// The old lines that an insertion has become a part of.
fn in_line(old: &[Token<'_>], new: &[Token<'_>], hunk: &Hunk) -> Span {
    let line = |index: usize| old.get(index).map(|token| token.line as usize);
    let (previous, next) = (line(hunk.old.start.wrapping_sub(1)), line(hunk.old.start));
    let joined = [(previous, hunk.new.start), (next, hunk.new.end)];
    let touched = joined.into_iter().filter(|(_, edge)| !starts_line(new, *edge)).filter_map(|(line, _)| line);
    touched.map(|line| Span::lines(line, line)).reduce(Span::union).unwrap_or(Span::between(previous, next))
}

/// The ways to see an inserted run of tokens as whole lines.
pub fn whole_lines(tokens: &[Token<'_>], run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let says_something = tokens[run.clone()].iter().any(|token| !token.is_layout());
    let is_whole = move |run: &Range<usize>| starts_line(tokens, run.start) && starts_line(tokens, run.end);
    slides(tokens, run).filter(move |run| says_something && is_whole(run))
}
