//! Where two sequences differ.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::reading::token::Token;

/// Past this many items on both sides, all from the first difference to the last counts as one.
const MOST_ITEMS: usize = 150_000;

/// Items of one sequence that gave way to items of the other. Either range may be empty.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub fn hunks(old: &[u64], new: &[u64]) -> Vec<Hunk> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let whole = Hunk { old: head..old.len() - tail, new: head..new.len() - tail };
    if whole.old.len().min(whole.new.len()) > MOST_ITEMS {
        return vec![whole];
    }
    let operations = capture_diff_slices(Algorithm::Myers, &old[whole.old], &new[whole.new]);
    let shifted = |range: Range<usize>| head + range.start..head + range.end;
    // Only the lengths are taken from an operation, since its empty side does not always say where it is.
    let mut hunks = Vec::new();
    let (mut in_old, mut in_new) = (0, 0);
    for operation in operations {
        let old = in_old..in_old + operation.old_range().len();
        let new = in_new..in_new + operation.new_range().len();
        (in_old, in_new) = (old.end, new.end);
        if operation.tag() != DiffTag::Equal {
            hunks.push(Hunk { old: shifted(old), new: shifted(new) });
        }
    }
    hunks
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

/// What lies before, between and after the hunks, where the old sequence has this length.
pub fn equal_runs(hunks: &[Hunk], length: usize) -> impl Iterator<Item = Hunk> {
    let starts = std::iter::once((0, 0)).chain(hunks.iter().map(|hunk| (hunk.old.end, hunk.new.end)));
    let ends = hunks.iter().map(|hunk| hunk.old.start).chain([length]);
    starts.zip(ends).map(|((old, new), end)| Hunk { old: old..end, new: new..new + (end - old) })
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

const MOST_SLIDES: usize = 1000;
