//! Whether the agent's work in a file has survived a change that was not meant to edit it.

use foldhash::HashSet;

use crate::model::file::FileChange;
use crate::model::lines::{self, Difference, Line};
use crate::model::tracked::Tracked;
use crate::rules::case::Case;
use crate::rules::compare;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Loss {
    #[strum(serialize = "undone")]
    Undone,
    #[strum(serialize = "cut short")]
    CutShort,
    #[strum(serialize = "removed")]
    Removed,
}

#[derive(Debug, PartialEq)]
pub enum Fate {
    Kept,
    /// A fixer took something from these lines of the latest change.
    Trimmed(Vec<usize>),
    /// With the position of the earliest layer that went.
    Lost(Loss, usize),
}

/// `may_be_fixed` says whether a formatter or a fixer can have run.
pub fn fate(case: &Case<'_>, tracked: &Tracked, change: &FileChange, may_be_fixed: impl Fn() -> bool) -> Fate {
    let layers = &tracked.layers;
    let earliest = layers.iter().position(|layer| layer.is_agents_work());
    let latest = layers.iter().rposition(|layer| layer.is_agents_work());
    let (Some(earliest), Some(latest)) = (earliest, latest) else { return Fate::Kept };
    if change.is_removal() {
        return Fate::Lost(Loss::Removed, 0);
    }
    if change.after_hash().is_none() || change.after_hash() == change.before_hash() {
        return Fate::Kept;
    }

    if let Some(first) = layers.iter().rposition(|layer| layer.before == change.after_hash()) {
        if first > latest {
            return Fate::Kept;
        }
        let texts = if may_be_fixed() { case.texts(change) } else { None };
        let fixed = texts.map(|(last, disk)| compare::changed_lines(&last, &disk));
        return fixed.map_or(Fate::Lost(Loss::Undone, first), Fate::Trimmed);
    }
    if change.after.is_some_and(|after| after.size == 0) {
        return Fate::Lost(Loss::CutShort, latest);
    }
    let Some((last, disk)) = case.texts(change) else { return Fate::Kept };
    if is_untouched(&case.text(layers[latest].before).unwrap_or_default(), &last, &disk) {
        return Fate::Kept;
    }
    let since = |first: usize| {
        let before = case.text(layers[first].before).unwrap_or_default();
        let is_cut = last.strip_prefix(&disk).is_some_and(|tail| !tail.trim().is_empty());
        if is_cut && !is_snipped(&last, &disk) {
            Some(Fate::Lost(Loss::CutShort, latest))
        } else if may_be_fixed() {
            Some(compare::rewritten_lines(&before, &last, &disk)).filter(|lines| !lines.is_empty()).map(Fate::Trimmed)
        } else {
            compare::lacks_change(&before, &last, &disk).then_some(Fate::Lost(Loss::Undone, first))
        }
    };
    let of_latest = || if latest > earliest { since(latest) } else { None };
    since(earliest).or_else(of_latest).unwrap_or(Fate::Kept)
}

/// Whether the disk plainly has the change from `before` to `last`, which is much cheaper to tell than how it reads.
fn is_untouched(before: &str, last: &str, disk: &str) -> bool {
    let work = Difference::between(before, last);
    let since = Difference::between(last, disk);
    let share_a_line = |one: &[Line<'_>], other: &[Line<'_>]| {
        let texts: HashSet<&str> = one.iter().map(|line| line.text.trim()).collect();
        other.iter().any(|line| texts.contains(line.text.trim()))
    };
    let is_touched = share_a_line(&since.dropped, &work.added) || share_a_line(&since.added, &work.dropped);
    !work.added.is_empty() && !is_touched && !last.starts_with(disk)
}

/// Whether only a few whole lines are gone from the end, as when a person deletes them.
fn is_snipped(last: &str, disk: &str) -> bool {
    let tail = last.get(disk.len()..).unwrap_or_default();
    disk.ends_with('\n') && lines::count(tail) <= 5 && tail.len() * 4 < last.len()
}
