//! What has become of a change whose result is known. The first case that holds decides.

use super::three_way::ThreeWay;
use super::{Comparison, Damage, is_layout_only, wreckage};
use crate::model::lines::{self, Difference, Line, Window};
use crate::model::text::without_habits;

/// `before` is what the change was applied to. `has_fixer` says whether another hook follows edits.
pub fn with_disk(before: &str, expected: &str, disk: &str, has_fixer: &dyn Fn() -> bool) -> Comparison {
    let window = Window::between(expected, disk);
    if disk == before && disk != expected && !before.is_empty() {
        return if has_fixer() { taken_back(&ThreeWay::new(before, expected, disk)) } else { Comparison::Absent };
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
    let is_away = |line: &Line<'_>| asked_lines.binary_search(&line.number).is_err();
    let missing = wreckage::missing_lines(expected, disk);
    if let Some(line) = wreckage::first_of_many(&missing, expected, is_away, has_fixer) {
        return Comparison::Damaged(Damage::LinesMissing, line);
    }
    let texts = ThreeWay::new(before, expected, disk);
    if is_layout_undone || (!before.is_empty() && texts.lacks_change()) {
        return if has_fixer() { taken_back(&texts) } else { Comparison::Absent };
    }
    if has_fixer() {
        let rewritten = texts.rewritten_lines();
        return if rewritten.is_empty() { Comparison::Altered } else { Comparison::Rewritten(rewritten) };
    }
    match texts.first_harm() {
        Some(gap) => Comparison::Damaged(Damage::Partial, lines::line_at(disk, gap.new.start)),
        None => Comparison::Altered,
    }
}

fn taken_back(texts: &ThreeWay<'_>) -> Comparison {
    let mut lines = texts.rewritten_lines();
    // A change of layout has no words to go by.
    if lines.is_empty() {
        lines.push(Window::between(texts.before, texts.after).first_line());
    }
    Comparison::TakenBack(lines)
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
