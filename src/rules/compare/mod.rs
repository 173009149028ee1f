//! Is the expected text on disk, and if not, does the difference matter?
//!
//! Both texts are taken as they [read](reading). What still differs, and is no [fixer's work](rewrites), is the
//! [drift]. A change has landed if the drift stays clear of its [places](place).

mod alignment;
mod drift;
mod gap;
mod pieces;
mod place;
mod reading;
mod rewrites;
mod span;
#[cfg(test)]
mod tests;
pub mod undone;
mod wreckage;

use self::drift::Drift;
use self::place::Places;
use crate::model::file_types::FileKind;
use crate::model::lines::{Difference, Window};
use crate::model::text::without_habits;
use crate::rules::syntax::Dialect;

/// The largest difference that is tried as the client's own doing.
const MOST_HABITS: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    Exact,
    /// The change is there, and the rest is what a formatter, a fixer or a person does.
    /// `trimmed` has the lines of the new text from which a fixer took something.
    Altered {
        trimmed: Vec<usize>,
    },
    /// The change is not there.
    Absent,
    Damaged(Damage, usize),
}

/// Comes with the line at which it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::Display)]
pub enum Damage {
    #[strum(serialize = "cut short")]
    CutShort,
    #[strum(serialize = "padded")]
    Padded,
    #[strum(serialize = "garbled")]
    Garbled,
    #[strum(serialize = "only partly changed")]
    Partial,
    #[strum(serialize = "missing lines")]
    LinesMissing,
}

/// Compares texts with LF endings and no BOM. `before` is what the change was applied to.
pub fn with_disk(path: &str, before: &str, expected: &str, disk: &str) -> Comparison {
    if disk == expected {
        return Comparison::Exact;
    } else if disk == before && !before.is_empty() {
        return Comparison::Absent;
    }
    let window = Window::between(expected, disk);
    let is_small = window.old.len().max(window.new.len()) < MOST_HABITS;
    if is_small && without_habits(window.old).eq(without_habits(window.new)) {
        return Comparison::Exact;
    }
    // A fixer may take the last lines, but not a part of one.
    let ends_a_line = || disk.ends_with('\n') || expected[disk.len()..].starts_with('\n');
    if wreckage::is_cut(expected, disk) && !(ends_a_line() && is_formatting(path, expected, disk)) {
        return Comparison::Damaged(Damage::CutShort, window.first_line());
    }
    if let Some(damage) = wreckage::in_bytes(before, expected, disk, window) {
        return Comparison::Damaged(damage, window.first_line());
    }
    let drift = Drift::between(Dialect::of(path), expected, disk);
    let intended = Intended::between(path, before, expected);
    if let Some(fault) = intended.fault(&drift, disk) {
        return fault;
    }
    if let Some(line) = wreckage::missing_line(&drift) {
        Comparison::Damaged(Damage::LinesMissing, line)
    } else if FileKind::of(path) != FileKind::Documents && wreckage::is_unbalanced(&drift) {
        Comparison::Damaged(Damage::Garbled, window.first_line())
    } else if !drift.gaps.is_empty() && wreckage::is_repeated(expected, disk) {
        Comparison::Damaged(Damage::Padded, window.first_line())
    } else {
        Comparison::Altered {
            trimmed: drift.trimmed.into_iter().filter(|line| intended.in_new.has_line(*line)).collect(),
        }
    }
}

/// Whether a formatter or a lint fixer alone could have made `new` of `old`.
pub fn is_formatting(path: &str, old: &str, new: &str) -> bool {
    Drift::between(Dialect::of(path), old, new).is_empty()
}

/// Whether the disk lacks some of the change from `before` to `last`, however little.
pub fn lacks_some(path: &str, before: &str, last: &str, disk: &str) -> bool {
    let drift = Drift::between(Dialect::of(path), last, disk);
    disk != last && Intended::between(path, before, last).fault(&drift, disk).is_some()
}

/// What was asked for.
struct Intended<'a> {
    path: &'a str,
    before: &'a str,
    expected: &'a str,
    in_old: Places<'a>,
    in_new: Places<'a>,
}

impl<'a> Intended<'a> {
    fn between(path: &'a str, before: &'a str, expected: &'a str) -> Self {
        let (in_old, in_new) = Places::of_change(before, expected);
        Self { path, before, expected, in_old, in_new }
    }

    /// How the disk fails to read as asked in the changed places. `drift` leads from the expected text to the disk.
    fn fault(&self, drift: &Drift<'_>, disk: &str) -> Option<Comparison> {
        let is_new_file = self.before.is_empty();
        if !drift.is_empty() {
            let from_before = Drift::between(Dialect::of(self.path), self.before, disk);
            if let Some(line) = unmet(&self.in_new, drift, &from_before) {
                let reads_as_before = !is_new_file && unmet(&self.in_old, &from_before, drift).is_none();
                return Some(if reads_as_before {
                    Comparison::Absent
                } else {
                    Comparison::Damaged(Damage::Partial, line)
                });
            }
        }
        (!is_new_file && self.is_lost_style(drift, disk)).then_some(Comparison::Absent)
    }

    /// A change of style alone reads the same whether it landed or not. If its lines are as before to the letter, it is
    /// lost, unless the rest of the file shows that a formatter has run and may have taken it back.
    fn is_lost_style(&self, drift: &Drift<'_>, disk: &str) -> bool {
        let (touched_since, _) = Places::of_change(self.before, disk);
        if self.in_old.is_empty() || !self.in_old.are_untouched_by(&touched_since) {
            return false;
        }
        let way_back = Drift::between(Dialect::of(self.path), self.expected, self.before);
        if !way_back.is_empty() || way_back.fixes > drift.fixes {
            return false;
        }
        let Difference { dropped, added } = Difference::between(self.before, disk);
        // Among blank lines, a change that landed can seem to lie a line further on.
        let from_expected = Difference::between(self.expected, disk);
        if from_expected.dropped.len() + from_expected.added.len() < dropped.len() + added.len() {
            return false;
        }
        let has_rewritten_lines = dropped.iter().chain(&added).any(|line| !line.text.trim().is_empty());
        // A fixer that takes an unused import may do no more besides than to space out the others.
        let has_pruned = !drift.trimmed.is_empty() && disk.trim_end() != self.before.trim_end();
        let formatter_has_run = (has_rewritten_lines || has_pruned) && is_formatting(self.path, self.before, disk);
        !formatter_has_run
    }
}

/// The first line at which the disk does not read as one side of a change does. `own` is the drift from that side to
/// the disk, and `rival` the drift from the other side.
fn unmet(places: &Places<'_>, own: &Drift<'_>, rival: &Drift<'_>) -> Option<usize> {
    if let Some(line) = places.first_disturbed(own, rival) {
        return Some(line);
    }
    if let Some(import) = own.import_not_new_in(rival) {
        return Some(import.line as usize);
    }
    // Moved lines can be paired so that no gap falls on a place, but the disk is then nearer to the other side.
    if rival.size() >= own.size() {
        return None;
    }
    own.gaps.first().map(|gap| gap.span.first_line())
}
