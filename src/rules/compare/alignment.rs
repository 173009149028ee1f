//! Where two runs of tokens differ.

use std::ops::Range;

use super::reading::token::Token;
use crate::model::diff::{self, Hunk, equal_runs};

const MOST_ITEMS: usize = 150_000;
const MOST_SLIDES: usize = 1000;

pub fn hunks(old: &[u64], new: &[u64]) -> Vec<Hunk> {
    diff::hunks(old, new, MOST_ITEMS)
}

/// The hunks between two runs of tokens, with one for each string whose blanks changed.
pub fn token_hunks(old: &[Token<'_>], new: &[Token<'_>]) -> Vec<Hunk> {
    let ids = |tokens: &[Token<'_>]| tokens.iter().map(Token::id).collect::<Vec<_>>();
    let mut all = hunks(&ids(old), &ids(new));
    // The blanks next to a hunk belong to it.
    let inner_pairs = equal_runs(&all, old.len()).flat_map(|run| run.old.zip(run.new).skip(1));
    let respaced = |&(a, b): &(usize, usize)| old[a].blanks.zip(new[b].blanks).is_some_and(|(was, is)| was != is);
    let more: Vec<Hunk> = inner_pairs.filter(respaced).map(|(a, b)| Hunk { old: a..a + 1, new: b..b + 1 }).collect();
    all.extend(more);
    all.sort_by_key(|hunk| (hunk.old.start, hunk.new.start));
    all
}

/// Whether a token is the first of its line. The marks that lead to a line do not count.
pub fn starts_line(tokens: &[Token<'_>], index: usize) -> bool {
    let previous = tokens[..index].iter().rfind(|token| !token.is_layout());
    previous.zip(tokens.get(index)).is_none_or(|(previous, token)| previous.line != token.line)
}

/// Each way to see the same tokens as inserted: `b` in `a b b` is either the first or the second.
pub fn slides(tokens: &[Token<'_>], run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let length = run.len();
    let repeats = |start: &usize| tokens.get(start + length).is_some_and(|next| next.text == tokens[*start].text);
    let back = (0..run.start).rev().take(MOST_SLIDES).take_while(repeats).count();
    let forth = (run.start..tokens.len()).take(MOST_SLIDES).take_while(repeats).count();
    (run.start - back..=run.start + forth).map(move |start| start..start + length)
}
