//! Where two sequences differ. The library's code is large, so it is built for one algorithm and one type of item.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use similar::DiffTag;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// If more lines than this lie between two texts' first and last difference, a merge or a blame takes them for one hunk.
pub const MOST_LINES_COMPARED: usize = 200_000;

/// Items of one sequence that gave way to items of the other. Either range may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// If both sides have more than `most` items from their first difference to their last, all of those are one hunk.
pub fn hunks(old: &[u64], new: &[u64], most: usize) -> Vec<Hunk> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let whole = Hunk { old: head..old.len() - tail, new: head..new.len() - tail };
    if whole.old.is_empty() && whole.new.is_empty() {
        return Vec::new();
    }
    let shorter = whole.old.len().min(whole.new.len());
    let is_plain = shorter == 0 || (whole.old.len() == 1 && whole.new.len() == 1);
    if is_plain || shorter > most {
        return vec![whole];
    }
    let old = &old[whole.old];
    let new = &new[whole.new];
    let mut capture = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut capture, old, 0..old.len(), new, 0..new.len());

    // Only the lengths are taken from an operation, since its empty side does not always say where it is.
    let mut hunks = Vec::new();
    let mut in_old = head;
    let mut in_new = head;
    for operation in capture.into_inner().into_inner().into_ops() {
        let old = in_old..in_old + operation.old_range().len();
        let new = in_new..in_new + operation.new_range().len();
        in_old = old.end;
        in_new = new.end;
        if operation.tag() != DiffTag::Equal {
            hunks.push(Hunk { old, new });
        }
    }
    hunks
}

/// The same for items of any type.
pub fn hunks_of<'a, T: Eq + Hash>(old: &'a [T], new: &'a [T], most: usize) -> Vec<Hunk> {
    let mut numbers: HashMap<&T, u64> = HashMap::default();
    let mut number = |item: &'a T| {
        let unused = numbers.len() as u64;
        *numbers.entry(item).or_insert(unused)
    };
    let old: Vec<u64> = old.iter().map(&mut number).collect();
    let new: Vec<u64> = new.iter().map(&mut number).collect();
    hunks(&old, &new, most)
}

/// With their endings. As for git, only LF ends a line.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

/// What lies before, between and after the hunks, where the old sequence has this length.
pub fn equal_runs(hunks: &[Hunk], length: usize) -> impl Iterator<Item = Hunk> {
    let starts = std::iter::once((0, 0)).chain(hunks.iter().map(|hunk| (hunk.old.end, hunk.new.end)));
    let ends = hunks.iter().map(|hunk| hunk.old.start).chain([length]);
    starts.zip(ends).map(|((old, new), end)| Hunk { old: old..end, new: new..new + (end - old) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_differences_are_one_hunk() {
        let old = ["same", "a", "b", "c", "same"];
        let new = ["same", "x", "b", "y", "z", "same"];
        assert_eq!(hunks_of(&old, &new, 3), [Hunk { old: 1..2, new: 1..2 }, Hunk { old: 3..4, new: 3..5 }]);
        assert_eq!(hunks_of(&old, &new, 2), [Hunk { old: 1..4, new: 1..5 }]);
    }
}
