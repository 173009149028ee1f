//! What has become of replacements that do not fit the earlier text to the letter. Some clients match loosely, so all
//! that can be asked is that the new text is there and the rest is whole.

use foldhash::HashSet;

use super::{Comparison, Damage, words, wreckage};
use crate::model::change::Replacement;
use crate::model::lines::{self, Difference, Line, Window};

/// `None` if the disk neither bears the replacements out nor belies them.
pub fn with_inexact(
    before: &str,
    replacements: &[Replacement<'_>],
    disk: &str,
    has_fixer: &dyn Fn() -> bool,
) -> Option<Comparison> {
    let last = replacements.last()?;
    let window = Window::between(before, disk);
    let sent: String = replacements.iter().map(|replacement| &*replacement.new).collect();
    if let Some(damage) = wreckage::in_characters(&[window.old, &sent].concat(), window.new) {
        return Some(Comparison::Damaged(damage, window.first_line()));
    }
    let replaced: HashSet<&str> =
        replacements.iter().flat_map(|replacement| words::telling(&replacement.old)).collect();
    let is_away = |line: &Line<'_>| words::telling(line.text).any(|word| !replaced.contains(word));
    let has_new_text = |replacement: &Replacement<'_>| words::contain(disk, &replacement.new);
    let is_emptied = disk.trim().is_empty() && !sent.trim().is_empty();
    if is_emptied || ends_in_mid_line(before, disk, is_away) {
        return Some(Comparison::Damaged(Damage::CutShort, window.first_line()));
    }
    let rest = without_replaced_lines(before, is_away);
    // The new text must not pass for a rewording of lines that are missing.
    let with_new_text = [&rest, &*sent].concat();
    let mut missing = wreckage::missing_lines(&with_new_text, disk);
    missing.retain(|line| line.offset < rest.len());
    if let Some(line) = wreckage::first_of_many(&missing, &rest, |_| true, has_fixer) {
        return Some(Comparison::Damaged(Damage::LinesMissing, line));
    }
    if replacements.iter().all(has_new_text) {
        Some(Comparison::Altered)
    } else if !has_new_text(last) && words::contain(disk, &last.old) {
        Some(Comparison::Absent)
    } else {
        None
    }
}

/// The text with each replaced line blanked, so that the others keep their numbers.
fn without_replaced_lines(before: &str, is_away: impl Fn(&Line<'_>) -> bool) -> String {
    lines::all(before).flat_map(|line| [if is_away(&line) { line.text } else { "" }, "\n"]).collect()
}

/// Whether the disk stops within a line that was not to change.
fn ends_in_mid_line(before: &str, disk: &str, is_away: impl Fn(&Line<'_>) -> bool) -> bool {
    let stub = disk.rsplit('\n').next().unwrap_or_default();
    let Difference { dropped, added } = Difference::between(before, disk);
    let is_new = before.ends_with('\n') && !stub.is_empty() && added.iter().any(|line| line.text == stub);
    let is_its_start = |line: &Line<'_>| line.text.strip_prefix(stub).is_some_and(|rest| !rest.trim().is_empty());
    is_new && dropped.iter().any(|line| is_its_start(line) && is_away(line))
}
