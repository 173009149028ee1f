//! What is left of a change in a text that others may have changed too.
//!
//! Among repeated words, it is a matter of chance where a gap seems to lie. How many words lie between two texts is not,
//! so that decides wherever it can.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::alignment::{Gap, gaps, size};
use super::{line_spans, lines_of, words};
use crate::model::lines::{self, Difference};

pub struct ThreeWay<'a> {
    pub before: &'a str,
    pub after: &'a str,
    disk: &'a str,
    /// From `before` to `after`.
    change: Vec<Gap>,
    /// From `after` to the disk.
    drift: Vec<Gap>,
    since_before: OnceCell<Vec<Gap>>,
}

impl<'a> ThreeWay<'a> {
    pub fn new(before: &'a str, after: &'a str, disk: &'a str) -> Self {
        Self {
            before,
            after,
            disk,
            change: gaps(before, after),
            drift: gaps(after, disk),
            since_before: OnceCell::new(),
        }
    }

    /// The gaps from `before` to the disk.
    fn since_before(&self) -> &[Gap] {
        self.since_before.get_or_init(|| gaps(self.before, self.disk))
    }

    /// Whether the shortest way from `before` to the disk leads through `after`.
    fn has_whole_change(&self) -> bool {
        self.drift.is_empty() || size(self.since_before()) >= size(&self.change) + size(&self.drift)
    }

    pub fn lacks_change(&self) -> bool {
        if self.change.is_empty() || self.has_whole_change() {
            return false;
        }
        let leads_through_before = size(&self.drift) >= size(&self.change) + size(self.since_before());
        // Somebody else's text in the same place shares punctuation and common words with the change.
        leads_through_before || (self.has_removed_words() && self.lacks_new_words())
    }

    /// Whether the disk has all that the change removed.
    fn has_removed_words(&self) -> bool {
        let since = self.since_before();
        self.change.iter().filter(|place| !place.old.is_empty()).all(|place| {
            let later = &since[since.partition_point(|gap| gap.old.end <= place.old.start)..];
            later.iter().take_while(|gap| gap.old.start < place.old.end).all(|gap| gap.old.is_empty())
        })
    }

    /// Whether nearly all the words that the change was the first to use are gone. One alone may have been corrected.
    fn lacks_new_words(&self) -> bool {
        let added = self.change.iter().flat_map(|place| words::telling(&self.after[place.new.clone()]));
        let mut remaining: HashSet<&str> = added.collect();
        let mut count_not_in = |text: &str| {
            for word in words::telling(text) {
                remaining.remove(word);
            }
            remaining.len()
        };
        let new_words = count_not_in(self.before);
        new_words > 1 && count_not_in(self.disk) * 4 > new_words * 3
    }

    /// The lines of the disk on which the change no longer reads as it was made.
    pub fn rewritten_lines(&self) -> Vec<usize> {
        let added = Difference::between(self.before, self.after).added;
        let is_added = |number: usize| added.binary_search_by_key(&number, |line| line.number).is_ok();
        let spans = line_spans(self.after, self.drift.iter().map(|gap| (gap.old.start, gap.old.end)));
        let in_change = self
            .drift
            .iter()
            .zip(spans)
            .filter(|(gap, span)| span.clone().any(is_added) || self.takes_from_change(gap));
        lines_of(in_change.map(|(gap, _)| gap), self.disk)
    }

    /// The first gap of the drift that takes from the change, or puts words into the middle of one of its lines.
    pub fn first_harm(&self) -> Option<&Gap> {
        let has_whole_change = self.has_whole_change();
        let lines_gone = Difference::between(self.after, self.disk).dropped;
        let breaks_into_change = |gap: &Gap| {
            let encloses = |place: &Gap| place.new.start < gap.old.start && gap.old.end < place.new.end;
            let line_start = || lines::around(self.after, gap.old.clone()).start;
            self.places_near(gap).iter().any(encloses)
                && lines_gone.binary_search_by_key(&line_start(), |line| line.offset).is_ok()
        };
        self.drift.iter().find(|gap| (!has_whole_change && self.takes_from_change(gap)) || breaks_into_change(gap))
    }

    /// Whether a gap of the drift drops words that the change brought, or brings words to where the change dropped some.
    fn takes_from_change(&self, gap: &Gap) -> bool {
        self.places_near(gap).iter().any(|place| {
            let (start, end) = (gap.old.start.max(place.new.start), gap.old.end.min(place.new.end));
            let is_beside = || !self.after[end..start].contains(char::is_alphanumeric);
            start < end || (!place.old.is_empty() && !gap.new.is_empty() && is_beside())
        })
    }

    /// The places of the change that a gap of the drift touches, and the next one on either side.
    fn places_near(&self, gap: &Gap) -> &[Gap] {
        let first = self.change.partition_point(|place| place.new.end < gap.old.start);
        let end = self.change.partition_point(|place| place.new.start <= gap.old.end);
        &self.change[first.saturating_sub(1)..self.change.len().min(end + 1)]
    }
}
