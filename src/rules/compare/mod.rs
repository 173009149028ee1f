//! Comparing texts by their [words], with no knowledge of any language, formatter or linter.
//!
//! All texts have LF endings and no BOM.

mod alignment;
mod inexact;
mod replaced;
mod table;
#[cfg(test)]
mod tests;
mod three_way;
pub mod words;
mod wreckage;

use std::ops::RangeInclusive;

use self::alignment::Gap;
pub use self::inexact::with_inexact;
pub use self::replaced::is_mostly_replaced;
pub use self::table::with_disk;
use self::three_way::ThreeWay;
use crate::model::lines;

#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    Exact,
    /// The change is there, and the file differs in its layout or in other places.
    Altered,
    /// Another hook has rewritten the change, in these lines of the disk.
    Rewritten(Vec<usize>),
    /// Another hook has taken the whole change back, at these lines of the disk.
    TakenBack(Vec<usize>),
    /// The change is not there.
    Absent,
    /// With the line at which the damage starts.
    Damaged(Damage, usize),
}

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

/// Whether both have the same words in the same order, but for blanks, quotes, semicolons and trailing commas.
pub fn is_layout_only(old: &str, new: &str) -> bool {
    alignment::is_same(old, new, &alignment::differing(old, new))
}

/// Whether the change from `before` to `after` is plainly not in `disk`: its added words are gone and its removed ones
/// are back, whatever else has changed. A change of layout alone has no words to lack.
pub fn lacks_change(before: &str, after: &str, disk: &str) -> bool {
    ThreeWay::new(before, after, disk).lacks_change()
}

/// The lines of `disk` on which the change from `before` to `after` no longer reads as it was made, layout aside.
/// For lines that are gone, the next is named.
pub fn rewritten_lines(before: &str, after: &str, disk: &str) -> Vec<usize> {
    ThreeWay::new(before, after, disk).rewritten_lines()
}

/// The lines of the new text on which the gaps fall.
fn lines_of<'a>(gaps: impl IntoIterator<Item = &'a Gap>, new: &str) -> Vec<usize> {
    let last = lines::count(new).max(1);
    let spans = line_spans(new, gaps.into_iter().map(|gap| (gap.new.start, gap.new.end)));
    let mut numbers: Vec<usize> = spans.into_iter().flatten().map(|number| number.min(last)).collect();
    numbers.dedup();
    numbers
}

/// The lines from each start to its end. The offsets ascend.
fn line_spans(text: &str, places: impl Iterator<Item = (usize, usize)>) -> Vec<RangeInclusive<usize>> {
    let numbers: Vec<usize> = lines::lines_at(text, places.flat_map(|(start, end)| [start, end])).collect();
    numbers.as_chunks().0.iter().map(|[first, last]| *first..=*last).collect()
}
