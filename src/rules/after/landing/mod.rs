//! Is the expected text on disk, and if not, does the difference matter?

mod fixers;
mod tokens;
pub mod undone;

use self::tokens::Bag;
use crate::model::lines::{self, Difference, Line, Window};
use crate::model::path::FileKind;
use crate::model::text::without_habits;

#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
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
pub fn compare(path: &str, before: &str, expected: &str, disk: &str) -> Landing {
    if disk == expected {
        return Landing::Exact;
    } else if disk == before && !before.is_empty() {
        return Landing::Absent;
    }
    let window = Window::between(expected, disk);
    if window.old.len().max(window.new.len()) < 1 << 20 && without_habits(window.old).eq(without_habits(window.new)) {
        return Landing::Exact;
    }
    match damage_to_bytes(before, expected, disk, window) {
        Some(damage) => Landing::Damaged(damage, window.first_line()),
        None => compare_content(FileKind::of(path), before, expected, disk),
    }
}

/// Whether a formatter or a lint fixer alone could have made `new` of `old`.
pub fn is_formatting(path: &str, old: &str, new: &str) -> bool {
    undone::by_fixer(path, new, old).is_some()
}

/// What no formatter, fixer or person would do.
fn damage_to_bytes(before: &str, expected: &str, disk: &str, window: Window<'_>) -> Option<Damage> {
    let gains = |count: fn(&str) -> usize| count(window.new) > count(window.old);
    let is_padding = |tail: &str| {
        let stale = disk.len() == before.len() && before.ends_with(tail) && !tail.trim().is_empty();
        let unended = expected.ends_with('\n') && !tail.ends_with('\n');
        stale || unended || tail.len() >= 16 && tail.trim().is_empty() || tail == expected
    };
    // A fixer may take the last lines.
    let is_needless = |tail: &str| {
        let is_new_import = |line: &str| fixers::is_import(line) && !before.contains(line);
        (disk.ends_with('\n') || tail.starts_with('\n'))
            && lines::split(tail).take(21).count() <= 20
            && lines::split(tail).all(|line| matches!(line.trim(), "" | "pass" | ";") || is_new_import(line))
    };
    if expected.strip_prefix(disk).is_some_and(|tail| !tail.trim().is_empty() && !is_needless(tail)) {
        Some(Damage::CutShort)
    } else if gains(|text| text.bytes().filter(|byte| *byte == 0).count())
        || disk.strip_prefix(expected).is_some_and(is_padding)
    {
        Some(Damage::Padded)
    } else {
        gains(|text| text.matches(|c: char| c == '\u{fffd}' || c.is_control() && !c.is_whitespace()).count())
            .then_some(Damage::Garbled)
    }
}

/// The lines in which two texts differ, with those that fixers add and remove set apart.
struct Sides<'a> {
    dropped: Vec<Line<'a>>,
    added: Vec<Line<'a>>,
    fixable_dropped: Vec<Line<'a>>,
    fixable_added: Vec<Line<'a>>,
}

impl<'a> Sides<'a> {
    fn between(kind: FileKind, old: &'a str, new: &'a str) -> Self {
        let Difference { dropped, added } = Difference::between(old, new);
        let (fixable_dropped, dropped) = fixers::partition(kind, old, dropped);
        let (fixable_added, added) = fixers::partition(kind, new, added);
        Self { dropped, added, fixable_dropped, fixable_added }
    }

    /// Positive for each token gained, negative for each one lost.
    fn net(&self, kind: FileKind) -> Bag {
        let mut net = Bag::new(kind);
        net.add(&self.added, 1);
        net.add(&self.dropped, -1);
        net
    }
}

/// Whether the disk lacks some of the change from `before` to `last`, however little.
pub fn lacks_some(path: &str, before: &str, last: &str, disk: &str) -> bool {
    let (change, drift) = (Difference::between(before, last), Difference::between(last, disk));
    let said = |lines: &[Line<'_>]| -> foldhash::HashSet<u64> {
        lines.iter().filter_map(|line| tokens::signature(FileKind::of(path), line.text)).collect()
    };
    let (left, came) = (said(&drift.dropped), said(&drift.added));
    said(&change.added).iter().any(|line| left.contains(line) && !came.contains(line))
        || said(&change.dropped).iter().any(|line| came.contains(line) && !left.contains(line))
}

fn compare_content(kind: FileKind, before: &str, expected: &str, disk: &str) -> Landing {
    let (change, mut drift) = (Sides::between(kind, before, expected), Sides::between(kind, expected, disk));
    let is_new = |line: &Line<'_>| {
        [&change.added, &change.fixable_added]
            .iter()
            .any(|new| new.binary_search_by_key(&line.number, |line| line.number).is_ok())
    };
    if kind == FileKind::Code && drift.dropped.len() <= 20 {
        let unused = drift.dropped.extract_if(.., |line| is_new(line) && fixers::declares_unused(line.text, disk));
        drift.fixable_dropped.extend(unused);
    }
    let (asked, drifted) = (change.net(kind), drift.net(kind));
    let (new_missing, old_back) = asked.opposed_by(&drifted);
    let first = drift.dropped.first().or(drift.added.first()).map_or(1, |line| line.number);

    let removed: foldhash::HashSet<u64> =
        change.dropped.iter().filter_map(|line| tokens::signature(kind, line.text)).collect();
    let back =
        drift.added.iter().find(|line| tokens::signature(kind, line.text).is_some_and(|line| removed.contains(&line)));
    let is_modernised = kind == FileKind::Code
        && back.is_none()
        && drifted.gained() > 0
        && asked.loses_only(&drifted, fixers::OLD_SYNTAX);

    // Each line takes its words from the lines that only the disk has, so that moved and rewrapped text is found.
    let mut pool = Bag::new(kind);
    pool.add(&drift.added, 1);
    pool.add(&drift.fixable_added, 1);
    let vanished = asked.vanished(&drifted, &pool);
    let gone = drift.dropped.iter().find(|line| {
        let (found, missing) = pool.take_words(line.text);
        missing > found && !(is_modernised && is_new(line))
    });
    let mut trimmed: Vec<usize> = drift
        .fixable_dropped
        .iter()
        .filter(|line| pool.take_words(line.text).1 > 0 && is_new(line))
        .map(|line| line.number)
        .collect();
    trimmed.sort_unstable();

    if !is_modernised && asked.size() > 0 && new_missing + old_back == asked.size() && !before.is_empty() {
        Landing::Absent
    } else if let Some(line) = back.filter(|_| new_missing + old_back > 0).or_else(|| old_import_left(&change, &drift))
    {
        Landing::Damaged(Damage::Partial, line.number)
    } else if let Some(line) = gone {
        Landing::Damaged(if is_new(line) { Damage::Partial } else { Damage::LinesMissing }, line.number)
    } else if !is_modernised && vanished * 2 > asked.gained() {
        Landing::Damaged(Damage::Partial, first)
    } else if kind != FileKind::Documents
        && balance(&drift.dropped, &drift.fixable_dropped) != balance(&drift.added, &drift.fixable_added)
    {
        Landing::Damaged(Damage::Garbled, first)
    } else if is_repeated(&drift, expected) {
        Landing::Damaged(Damage::Padded, first)
    } else {
        Landing::Altered { trimmed }
    }
}

/// An import that is still as it was, while others that the change rewrote alike are not.
fn old_import_left<'s, 'a>(change: &Sides<'_>, drift: &'s Sides<'a>) -> Option<&'s Line<'a>> {
    let old: foldhash::HashSet<&str> = change.fixable_dropped.iter().map(|line| line.text).collect();
    let mut left = drift.fixable_added.iter().filter(|line| fixers::is_import(line.text) && old.contains(line.text));
    let count = left.clone().count();
    let is_partial =
        count < old.len() && count == drift.fixable_dropped.len() && old.len() == change.fixable_added.len();
    left.next().filter(|_| is_partial)
}

/// Opening brackets less closing ones, which every formatter keeps.
fn balance(lines: &[Line<'_>], more: &[Line<'_>]) -> i64 {
    let weight = |byte: u8| i64::from(b"([{".contains(&byte)) - i64::from(b")]}".contains(&byte));
    lines.iter().chain(more).flat_map(|line| line.text.bytes()).map(weight).sum()
}

/// Whether all that the disk has over the expected text is a stretch of that text once more.
fn is_repeated(drift: &Sides<'_>, expected: &str) -> bool {
    let said = || drift.added.iter().filter(|line| line.text.contains(char::is_alphanumeric));
    drift.dropped.is_empty() && said().count() >= 3 && {
        let known: foldhash::HashSet<&str> = lines::split(expected).collect();
        said().all(|line| known.contains(line.text))
    }
}
