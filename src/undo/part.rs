//! Cutting a plan down to the files and lines that the user has picked.

use foldhash::{HashMap, HashSet};

use super::plan::{Action, Planned};
use crate::model::diff::{self, Hunk, MOST_LINES_COMPARED, hunks_of};
use crate::model::file::Version;
use crate::model::file_types::main_file;
use crate::model::path::FilePath;

/// How much of a file's change goes back.
#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Whole,
    /// The file is to have this version, whose content comes with it.
    Part(Version, Vec<u8>),
}

/// A line of a text in which a change is shown in place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line<'a> {
    Same(&'a [u8]),
    Removed(&'a [u8]),
    Added(&'a [u8]),
}

/// All lines of both texts, in the order of a diff.
pub fn lines<'a>(earlier: &'a [u8], now: &'a [u8]) -> Vec<Line<'a>> {
    let (earlier, now) = (diff::lines(earlier), diff::lines(now));
    let mut lines = Vec::new();
    let mut copied = 0;
    for Hunk { old, new } in hunks_of(&earlier, &now, MOST_LINES_COMPARED) {
        lines.extend(earlier[copied..old.start].iter().copied().map(Line::Same));
        copied = old.end;
        lines.extend(earlier[old].iter().copied().map(Line::Removed));
        lines.extend(now[new].iter().copied().map(Line::Added));
    }
    lines.extend(earlier[copied..].iter().copied().map(Line::Same));
    lines
}

/// The present text without some of its changes. `is_picked` has an answer for each removed or added line.
pub fn without(lines: &[Line<'_>], is_picked: &[bool]) -> Vec<u8> {
    let mut is_picked = is_picked.iter();
    let mut text = Vec::new();
    for line in lines {
        let staying = match *line {
            Line::Same(line) => Some(line),
            Line::Removed(line) => (is_picked.next() == Some(&true)).then_some(line),
            Line::Added(line) => (is_picked.next() != Some(&true)).then_some(line),
        };
        // A last line with no ending may no longer be the last.
        if staying.is_some() && text.last().is_some_and(|byte| *byte != b'\n') {
            text.push(b'\n');
        }
        text.extend(staying.unwrap_or_default());
    }
    text
}

/// Whether the user can pick it. Folders follow their files.
pub fn is_offered(planned: &Planned) -> bool {
    let is_file = |version: Option<Version>| version.is_some_and(|version| !version.is_folder());
    matches!(planned.action, Action::Put(to, _) if is_file(to) || is_file(planned.now))
}

/// Leaves what was picked, the rest of a database of which a part was, and the folders that these need or leave empty.
/// All else is neither written nor marked, so a later undo finds it.
pub fn narrow(plan: &mut Vec<Planned>, mut picks: HashMap<FilePath, Pick>) {
    let databases: HashSet<String> = picks.keys().map(|path| main_file(path).to_owned()).collect();
    for planned in
        plan.iter().filter(|planned| is_offered(planned) && databases.contains(main_file(&planned.goal.path)))
    {
        picks.entry(planned.goal.path.clone()).or_insert(Pick::Whole);
    }
    let folders = |path: &FilePath| path.ancestors().skip(1).map(str::to_owned).collect::<Vec<_>>();
    let above_picked: HashSet<String> = picks.keys().flat_map(folders).collect();
    let staying = plan.iter().filter(|it| is_offered(it) && picks.get(&it.goal.path) != Some(&Pick::Whole));
    let above_staying: HashSet<String> = staying.flat_map(|planned| folders(&planned.goal.path)).collect();

    plan.retain_mut(|planned| match (picks.remove(&planned.goal.path), &planned.action) {
        (Some(Pick::Whole), _) => true,
        (Some(Pick::Part(version, content)), _) => {
            planned.action = Action::Put(Some(version), Some(content));
            planned.goal.is_in_part = true;
            true
        }
        (None, Action::Put(to, _)) => {
            let path = planned.goal.path.as_str();
            above_picked.contains(path) && (to.is_some() || !above_staying.contains(path))
        }
        (None, _) => false,
    });
}
