//! Where the words of two texts differ.
//!
//! Pairing words up is costly, so the texts are first cut at landmarks that both have, and only the pieces whose bytes
//! differ are read.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::words::{self, Word};
use crate::model::diff::{self, Hunk};
use crate::model::lines::{self, Line, Window};

/// Texts of fewer bytes than this are not worth cutting.
const SMALL: usize = 512;
/// Past either limit, all of a piece that differs counts as one difference.
const MOST_PAIRED: usize = 20_000;
const MOST_BYTES: usize = 2 << 20;

/// Words of the old text that gave way to words of the new. Either range of bytes may be empty.
#[derive(Debug)]
pub struct Gap {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// How many words went and came.
    size: usize,
}

pub fn gaps(old: &str, new: &str) -> Vec<Gap> {
    let whole = differing(old, new);
    let mut gaps = Vec::new();
    let (mut old_start, mut new_start) = (whole.old.start, whole.new.start);
    for (old_end, new_end) in cuts(old, new, &whole).into_iter().chain([(whole.old.end, whole.new.end)]) {
        let piece = Hunk { old: old_start..old_end, new: new_start..new_end };
        if !is_same(old, new, &piece) {
            gaps.extend(gaps_in(old, new, narrowed(old, new, piece)));
        }
        (old_start, new_start) = (old_end, new_end);
    }
    gaps
}

/// Whether a piece has the same words in both texts.
pub fn is_same(old: &str, new: &str, piece: &Hunk) -> bool {
    let words = |text, part: &Range<usize>| words::within(text, part.clone()).map(|word| word.text);
    old[piece.old.clone()].trim_ascii() == new[piece.new.clone()].trim_ascii()
        || words(old, &piece.old).eq(words(new, &piece.new))
}

/// Where the texts differ, from the first such line to the last.
pub fn differing(old: &str, new: &str) -> Hunk {
    narrowed(old, new, Hunk { old: 0..old.len(), new: 0..new.len() })
}

/// How many words have to go and come to make one text of the other.
pub fn size(gaps: &[Gap]) -> usize {
    gaps.iter().map(|gap| gap.size).sum()
}

/// The piece without the lines that both texts have at its start and its end.
fn narrowed(old: &str, new: &str, piece: Hunk) -> Hunk {
    let window = Window::between(&old[piece.old.clone()], &new[piece.new.clone()]);
    let (old_start, new_start) = (piece.old.start + window.start, piece.new.start + window.start);
    Hunk { old: old_start..old_start + window.old.len(), new: new_start..new_start + window.new.len() }
}

/// The offsets in both texts of the landmarks that each has once, and in the same order.
fn cuts(old: &str, new: &str, piece: &Hunk) -> Vec<(usize, usize)> {
    if piece.old.len().min(piece.new.len()) < SMALL {
        return Vec::new();
    }
    let (mut in_old, mut in_new) = (landmarks(old, piece.old.clone()), landmarks(new, piece.new.clone()));
    let mut counts: HashMap<u64, (u32, u32)> = HashMap::default();
    counts.reserve(in_old.len());
    in_old.iter().for_each(|(id, _)| counts.entry(*id).or_default().0 += 1);
    in_new.iter().for_each(|(id, _)| counts.entry(*id).or_default().1 += 1);
    in_old.retain(|(id, _)| counts[id] == (1, 1));
    in_new.retain(|(id, _)| counts[id] == (1, 1));

    let ids = |landmarks: &[(u64, usize)]| landmarks.iter().map(|(id, _)| *id).collect::<Vec<_>>();
    let moved = diff::hunks(&ids(&in_old), &ids(&in_new), MOST_PAIRED);
    let pairs = diff::equal_runs(&moved, in_old.len()).flat_map(|run| run.old.zip(run.new));
    pairs.map(|(one, other)| (in_old[one].1, in_new[other].1)).collect()
}

/// An id for each line together with its two neighbours, and the line's offset. One line alone could have moved.
fn landmarks(text: &str, part: Range<usize>) -> Vec<(u64, usize)> {
    let id = |line: Line<'_>| (FixedState::default().hash_one(line.text.trim_ascii()), part.start + line.offset);
    let lines: Vec<(u64, usize)> = lines::all(&text[part.clone()]).map(id).collect();
    lines.windows(3).map(|run| (run[0].0 ^ run[1].0.rotate_left(1) ^ run[2].0.rotate_left(2), run[1].1)).collect()
}

fn gaps_in(old: &str, new: &str, piece: Hunk) -> Vec<Gap> {
    if piece.old.len().max(piece.new.len()) > MOST_BYTES {
        let size = words::within(old, piece.old.clone()).count() + words::within(new, piece.new.clone()).count();
        return vec![Gap { old: piece.old, new: piece.new, size }];
    }
    let was: Vec<Word<'_>> = words::within(old, piece.old.clone()).collect();
    let is: Vec<Word<'_>> = words::within(new, piece.new.clone()).collect();
    let ids = |words: &[Word<'_>]| -> Vec<u64> {
        words.iter().map(|word| FixedState::default().hash_one(word.text)).collect()
    };
    let gap = |hunk: Hunk| {
        let starts_line = starts_line(old, &was, &hunk.old) && starts_line(new, &is, &hunk.new);
        Gap {
            size: hunk.old.len() + hunk.new.len(),
            old: bytes(&was, hunk.old, &piece.old, starts_line),
            new: bytes(&is, hunk.new, &piece.new, starts_line),
        }
    };
    diff::hunks(&ids(&was), &ids(&is), MOST_PAIRED).into_iter().map(gap).collect()
}

/// Whether no other word is before these on their line.
fn starts_line(text: &str, words: &[Word<'_>], run: &Range<usize>) -> bool {
    run.is_empty() || run.start == 0 || text[words[run.start - 1].end()..words[run.start].start].contains('\n')
}

/// Where a run of words stands. An empty one is put on the line that the other text's words belong to.
fn bytes(words: &[Word<'_>], run: Range<usize>, piece: &Range<usize>, starts_line: bool) -> Range<usize> {
    if !run.is_empty() {
        return words[run.start].start..words[run.end - 1].end();
    }
    let at = match starts_line {
        true => words.get(run.start).map_or(piece.end, |next| next.start),
        false => words[run.start - 1].end(),
    };
    at..at
}
