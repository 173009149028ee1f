//! What has become of a change whose result is known. The first case that holds decides.

use super::alignment::{Gap, gaps, size};
use super::{Comparison, Damage, is_layout_only, lacks_change, line_spans, lines_of, wreckage};
use crate::model::lines::{self, Difference, Window};
use crate::model::text::without_habits;

/// `before` is what the change was applied to. `has_fixer` says whether another hook follows edits.
pub fn with_disk(before: &str, expected: &str, disk: &str, has_fixer: &dyn Fn() -> bool) -> Comparison {
    let window = Window::between(expected, disk);
    if disk == before && disk != expected && !before.is_empty() {
        return if has_fixer() { taken_back(expected, disk) } else { Comparison::Absent };
    }
    if without_habits(window.old).eq(without_habits(window.new)) {
        return Comparison::Exact;
    }
    if let Some(damage) = wreckage::in_bytes(before, expected, disk) {
        return Comparison::Damaged(damage, window.first_line());
    }
    let is_of_layout = is_layout_only(before, expected);
    let is_layout_undone = is_of_layout && has_lines_as_before(before, expected, disk);
    if !is_layout_undone && is_layout_only(expected, disk) {
        return Comparison::Altered;
    }

    let asked_lines: Vec<usize> = Difference::between(before, expected).added.iter().map(|line| line.number).collect();
    let is_asked = |number: usize| asked_lines.binary_search(&number).is_ok();
    let missing = wreckage::missing_lines(expected, disk);
    if let Some(line) = wreckage::first_of_many(&missing, expected, |line| !is_asked(line.number)) {
        return Comparison::Damaged(Damage::LinesMissing, line);
    }
    if is_layout_undone || (!before.is_empty() && lacks_change(before, expected, disk)) {
        return if has_fixer() { taken_back(expected, disk) } else { Comparison::Absent };
    }
    let drift = gaps(expected, disk);
    if has_fixer() {
        let spans = line_spans(expected, drift.iter().map(|gap| (gap.old.start, gap.old.end)));
        let in_change = drift.iter().zip(spans).filter(|(_, span)| span.clone().any(is_asked));
        let rewritten = lines_of(in_change.map(|(gap, _)| gap), disk);
        return if rewritten.is_empty() { Comparison::Altered } else { Comparison::Rewritten(rewritten) };
    }
    match first_harm(before, expected, disk, &drift) {
        Some(gap) => Comparison::Damaged(Damage::Partial, lines::line_at(disk, gap.new.start)),
        None => Comparison::Altered,
    }
}

fn taken_back(expected: &str, disk: &str) -> Comparison {
    let lines = super::changed_lines(expected, disk);
    Comparison::TakenBack(if lines.is_empty() { vec![Window::between(expected, disk).first_line()] } else { lines })
}

/// Whether each line that a change of layout rewrote is as it was, to the letter.
fn has_lines_as_before(before: &str, expected: &str, disk: &str) -> bool {
    let lines_apart = |old: &str, new: &str| {
        let Difference { dropped, added } = Difference::between(old, new);
        dropped.iter().chain(&added).filter(|line| !line.text.trim().is_empty()).count()
    };
    let change = lines_apart(before, expected);
    change > 0 && lines_apart(expected, disk) == change + lines_apart(before, disk)
}

/// The first gap of the drift, which leads from the expected text to the disk, that harms the change.
fn first_harm<'a>(before: &str, expected: &str, disk: &str, drift: &'a [Gap]) -> Option<&'a Gap> {
    let change = gaps(before, expected);
    // Among repeated words a gap can seem to lie in the change, although the disk has every word of that.
    let has_every_word = size(&gaps(before, disk)) >= size(&change) + size(drift);
    let lines_gone = Difference::between(expected, disk).dropped;
    let is_on_line_gone = |gap: &Gap| {
        let start = lines::around(expected, gap.old.clone()).start;
        lines_gone.binary_search_by_key(&start, |line| line.offset).is_ok()
    };
    drift.iter().find(|gap| {
        places_near(&change, gap).iter().any(|place| {
            let is_inside = place.new.start < gap.old.start && gap.old.end < place.new.end;
            (!has_every_word && takes_from(gap, place, expected)) || (is_inside && is_on_line_gone(gap))
        })
    })
}

/// The places of the change that the gap touches, and the next one on either side.
fn places_near<'a>(change: &'a [Gap], gap: &Gap) -> &'a [Gap] {
    let first = change.partition_point(|place| place.new.end < gap.old.start);
    let end = change.partition_point(|place| place.new.start <= gap.old.end);
    &change[first.saturating_sub(1)..change.len().min(end + 1)]
}

/// Whether the gap drops words that the change brought to this place, or brings words to where it dropped some.
fn takes_from(gap: &Gap, place: &Gap, expected: &str) -> bool {
    let (start, end) = (gap.old.start.max(place.new.start), gap.old.end.min(place.new.end));
    let is_beside = || expected[end..start].chars().all(|c| c.is_whitespace() || c.is_ascii_punctuation());
    start < end || (!place.old.is_empty() && !gap.new.is_empty() && is_beside())
}
