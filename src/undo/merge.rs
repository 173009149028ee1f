//! Taking one change out of a text that has been changed again since.

use std::ops::Range;

use crate::model::diff::{Hunk, MOST_LINES_COMPARED, hunks_of, lines};

/// What becomes of lines that both sides have changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OnConflict {
    #[default]
    GiveUp,
    TakeEarlier,
}

impl OnConflict {
    /// By whether `--force` was given.
    pub fn forced(is_forced: bool) -> Self {
        if is_forced { Self::TakeEarlier } else { Self::GiveUp }
    }
}

/// One text, and how it differs from the base.
struct Side<'a> {
    lines: Vec<&'a [u8]>,
    hunks: Vec<Hunk>,
    /// How many of them have been dealt with.
    done: usize,
}

impl<'a> Side<'a> {
    fn new(base: &[&'a [u8]], text: &'a [u8]) -> Self {
        let lines = lines(text);
        Self { hunks: hunks_of(base, &lines, MOST_LINES_COMPARED), lines, done: 0 }
    }

    fn next(&self) -> Option<&Range<usize>> {
        self.hunks.get(self.done).map(|hunk| &hunk.old)
    }

    /// Takes the next hunk into the region if the two clash, and widens that to hold it.
    fn join(&mut self, region: &mut Range<usize>) -> bool {
        let Some(next) = self.next().filter(|next| clash(next, region)) else { return false };
        region.end = region.end.max(next.end);
        self.done += 1;
        true
    }

    /// What it has in place of a region of the base, in which its hunks from `first` on lie. `None` if there are none.
    fn instead_of(&self, region: &Range<usize>, first: usize) -> Option<&[&'a [u8]]> {
        let within = &self.hunks[first..self.done];
        let (first, last) = (within.first()?, within.last()?);
        Some(
            &self.lines[first.new.start - (first.old.start - region.start)..last.new.end + (region.end - last.old.end)],
        )
    }
}

/// Changes that only touch do not clash, unless both are insertions.
fn clash(one: &Range<usize>, other: &Range<usize>) -> bool {
    one == other || (one.start < other.end && other.start < one.end)
}

/// `now` without the change that made `base` of `earlier`. `None` on a conflict.
pub fn without_change(earlier: &[u8], base: &[u8], now: &[u8], on_conflict: OnConflict) -> Option<Vec<u8>> {
    let base = lines(base);
    let mut earlier = Side::new(&base, earlier);
    let mut now = Side::new(&base, now);
    let mut merged: Vec<&[u8]> = Vec::with_capacity(base.len());
    let mut copied = 0;
    // An insertion goes before a change of the lines that follow it.
    while let Some(mut region) =
        earlier.next().into_iter().chain(now.next()).min_by_key(|it| (it.start, it.end)).cloned()
    {
        let (first_earlier, first_now) = (earlier.done, now.done);
        while earlier.join(&mut region) || now.join(&mut region) {}
        merged.extend(&base[copied..region.start]);
        match (earlier.instead_of(&region, first_earlier), now.instead_of(&region, first_now)) {
            (Some(theirs), Some(ours)) if theirs != ours && on_conflict == OnConflict::GiveUp => return None,
            (theirs, ours) => merged.extend(theirs.or(ours)?),
        }
        copied = region.end;
    }
    merged.extend(&base[copied..]);

    let mut text = Vec::new();
    for line in merged {
        // A last line with no ending may no longer be the last.
        if text.last().is_some_and(|byte| *byte != b'\n') {
            text.push(b'\n');
        }
        text.extend(line);
    }
    Some(text)
}
