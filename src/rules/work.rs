//! Whether the agent's work in a file has survived a change that was not meant to edit it.

use foldhash::HashSet;

use crate::model::file::FileChange;
use crate::model::lines::{self, Difference, Line};
use crate::model::tracked::Tracked;
use crate::rules::case::Case;
use crate::rules::compare::{self, Comparison, Damage};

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
        let fixed = texts.and_then(|(last, disk)| compare::undone::by_fixer(&change.path, &disk, &last));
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
        match compare::with_disk(&change.path, &before, &last, &disk) {
            Comparison::Absent => Some(Fate::Lost(Loss::Undone, first)),
            Comparison::Damaged(Damage::CutShort, _) => {
                let took_work = !is_snipped(&last, &disk) || compare::lacks_some(&change.path, &before, &last, &disk);
                took_work.then_some(Fate::Lost(Loss::CutShort, latest))
            }
            Comparison::Altered { trimmed } if first == latest && !trimmed.is_empty() => Some(Fate::Trimmed(trimmed)),
            _ => None,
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
