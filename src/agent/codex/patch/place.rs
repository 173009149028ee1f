//! Where Codex puts each hunk: at its first match below the hunk before it.

use std::ops::Range;

use super::hunks::{Hunk, HunkStep};

/// How closely a line of the patch reads like one of the file. A looser match counts only if there is no closer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Exact,
    ButTrailingBlanks,
    ButIndentation,
    ButPunctuation,
}

impl Likeness {
    const CLOSEST_FIRST: [Self; 4] = [Self::Exact, Self::ButTrailingBlanks, Self::ButIndentation, Self::ButPunctuation];

    fn holds(self, one: &str, other: &str) -> bool {
        match self {
            Self::Exact => one == other,
            Self::ButTrailingBlanks => one.trim_end() == other.trim_end(),
            Self::ButIndentation => one.trim() == other.trim(),
            Self::ButPunctuation => one.trim().chars().map(plain).eq(other.trim().chars().map(plain)),
        }
    }

    /// The index of the first line in the range at which all of `wanted` matches.
    pub fn find(self, lines: &[&str], wanted: &[&str], mut starts: Range<usize>) -> Option<usize> {
        starts.find(|&start| {
            let found = lines.get(start..start + wanted.len());
            found.is_some_and(|found| found.iter().zip(wanted).all(|(one, other)| self.holds(one, other)))
        })
    }
}

/// A typographic dash, quote or blank as the ASCII one.
fn plain(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        other => other,
    }
}

pub struct Placed<'a> {
    pub hunk: Hunk<'a>,
    /// The index of the first line that it covers.
    pub start: usize,
    pub likeness: Likeness,
    /// It has only added lines, and names a line further up for them to follow.
    pub ignores_anchor: bool,
}

/// In the order of the file. `None` if one of them fits nowhere.
pub fn all<'a>(lines: &[&str], hunks: Vec<Hunk<'a>>) -> Option<Vec<Placed<'a>>> {
    let mut placed = Vec::new();
    let mut appended = Vec::new();
    let mut from = 0;
    for mut hunk in hunks {
        if let Some(anchor) = hunk.anchor {
            let (start, _) = seek(lines, &[anchor], from)?;
            from = start + 1;
        }
        if hunk.old_lines().is_empty() {
            let ignores_anchor = hunk.anchor.is_some() && !hunk.is_at_end && from < lines.len();
            appended.push(Placed { hunk, start: lines.len(), likeness: Likeness::Exact, ignores_anchor });
            continue;
        }
        let (start, likeness) = match seek_hunk(lines, &hunk, from) {
            Some(found) => found,
            None => {
                drop_closing_blank(&mut hunk)?;
                seek_hunk(lines, &hunk, from)?
            }
        };
        from = start + hunk.old_lines().len();
        // Lines that go below the file's last one stay in the order of the patch.
        if from == lines.len() && !appended.is_empty() {
            let rest = split_off_closing_additions(&mut hunk);
            appended.push(Placed { hunk: rest, start: from, likeness, ignores_anchor: false });
        }
        placed.push(Placed { hunk, start, likeness, ignores_anchor: false });
    }
    placed.append(&mut appended);
    Some(placed)
}

/// The lines that the hunk adds below its last context, unless they take the place of others.
fn split_off_closing_additions<'a>(hunk: &mut Hunk<'a>) -> Hunk<'a> {
    let steps = &mut hunk.steps;
    let kept = match steps.iter().rposition(|step| step.old().is_some()) {
        Some(last_old) if matches!(steps[last_old], HunkStep::Keep(_)) => last_old + 1,
        Some(_) => steps.len(),
        None => 0,
    };
    Hunk { steps: steps.split_off(kept), ..Hunk::default() }
}

fn seek_hunk(lines: &[&str], hunk: &Hunk<'_>, from: usize) -> Option<(usize, Likeness)> {
    let wanted = hunk.old_lines();
    let is_at_end = hunk.is_at_end && !wanted.is_empty();
    let from = if is_at_end { from.max(lines.len().saturating_sub(wanted.len())) } else { from };
    seek(lines, &wanted, from)
}

fn seek(lines: &[&str], wanted: &[&str], from: usize) -> Option<(usize, Likeness)> {
    let find = |likeness: Likeness| Some((likeness.find(lines, wanted, from..lines.len() + 1)?, likeness));
    Likeness::CLOSEST_FIRST.into_iter().find_map(find)
}

/// An empty last line may stand for the file's last line ending. `None` if the hunk's old lines do not end in one.
fn drop_closing_blank(hunk: &mut Hunk<'_>) -> Option<()> {
    let steps = &mut hunk.steps;
    let last_old = steps.iter().rposition(|step| step.old().is_some())?;
    match steps[last_old] {
        HunkStep::Keep("") => steps[last_old] = HunkStep::Add(""),
        HunkStep::Remove("") => {
            steps.remove(last_old);
        }
        _ => return None,
    }
    let last_new = steps.iter().rposition(|step| !matches!(step, HunkStep::Remove(_)));
    match last_new.map(|index| (index, steps[index])) {
        Some((index, HunkStep::Add(""))) => {
            steps.remove(index);
        }
        Some((index, HunkStep::Keep(""))) => steps[index] = HunkStep::Remove(""),
        _ => {}
    }
    Some(())
}
