//! Overwriting content that the agent has not seen.
//!
//! What an agent has seen of a file is a set of line marks, so pages, `cat`, its own writes and later changes all add up.

use foldhash::HashSet;

use crate::model::call::Caller;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Difference, Line};
use crate::model::path::FilePath;
use crate::model::text::numbered;
use crate::rules::case::Case;
use crate::rules::work;

pub type Mark = u32;

/// Of the lines that another agent added, so few are worth a block.
const FEWEST_OF_OTHERS: usize = 2;

/// Ignores what formatters change. `None` for a line that says nothing.
pub fn mark(line: &str) -> Option<Mark> {
    let mut bytes = line.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).peekable();
    bytes.peek()?;
    // FNV-1a: marks are stored, so the function has to stay the same from run to run.
    Some(bytes.fold(0x811c_9dc5, |hash: Mark, byte| (hash ^ Mark::from(byte)).wrapping_mul(0x0100_0193)))
}

/// The marks of text that was shown, perhaps with line numbers.
pub fn marks_shown(text: &str) -> impl Iterator<Item = Mark> {
    lines::split(text).flat_map(|line| [Some(line), unlabelled(line)]).flatten().filter_map(mark)
}

/// The line without what Read, `cat -n` or grep put before it: a number, perhaps after a file's name.
fn unlabelled(line: &str) -> Option<&str> {
    fn after_number(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        // grep puts a dash after the number of a context line.
        if rest.len() < text.len() { rest.strip_prefix([':', '-']) } else { None }
    }
    let after_name = || after_number(line.split_once(':')?.1);
    numbered(line).map(|(_, rest)| rest).or_else(|| after_number(line.trim_start())).or_else(after_name)
}

/// A line that a change drops.
struct Dropped {
    number: usize,
    mark: Mark,
    bytes: usize,
}

/// The lines of `before` that are nowhere in `after`, in whatever layout.
fn dropped(before: &str, after: &str) -> Vec<Dropped> {
    let difference = Difference::between(before, after);
    let describe =
        |line: &Line<'_>| Some(Dropped { number: line.number, mark: mark(line.text)?, bytes: line.text.trim().len() });
    let mut dropped = difference.dropped.iter().filter_map(describe).collect();
    forget(&mut dropped, difference.added.iter().filter_map(|line| mark(line.text)));
    dropped
}

fn forget(dropped: &mut Vec<Dropped>, seen: impl IntoIterator<Item = Mark>) {
    let mut unseen: HashSet<Mark> = dropped.iter().map(|line| line.mark).collect();
    for mark in seen {
        unseen.remove(&mark);
    }
    dropped.retain(|line| unseen.contains(&line.mark));
}

fn is_substantial(dropped: &[Dropped]) -> bool {
    dropped.len() >= 10 || dropped.iter().map(|line| line.bytes).sum::<usize>() >= 400
}

/// The finding against replacing the whole of `before` by `after`.
pub fn overwrite(case: &Case<'_>, path: &FilePath, before: &str, after: &str) -> Option<Finding> {
    if before.is_empty() || !case.is_on(Rule::UnreadOverwrite) {
        return None;
    }
    let mut unseen = dropped(before, after);
    if unseen.len() < FEWEST_OF_OTHERS && !is_substantial(&unseen) {
        return None;
    }
    forget(&mut unseen, case.lookup.seen(path));
    let by_others = if unseen.len() >= FEWEST_OF_OTHERS { added_by_others(case, path) } else { HashSet::default() };
    let count_of_others = |unseen: &[Dropped]| unseen.iter().filter(|line| by_others.contains(&line.mark)).count();
    let matters = |unseen: &[Dropped]| is_substantial(unseen) || count_of_others(unseen) >= FEWEST_OF_OTHERS;
    if matters(&unseen) {
        let mut marks = Vec::new();
        case.lookup.visit_context(&mut |text| marks.extend(marks_shown(text)));
        forget(&mut unseen, marks);
    }
    if !matters(&unseen) {
        return None;
    }
    let first = unseen.first()?.number;
    let last = unseen.last()?.number;
    let origin = match count_of_others(&unseen) {
        0 => String::new(),
        count => format!(" Another agent added {count} of them."),
    };
    Some(Rule::UnreadOverwrite.says(format!(
        "this call would replace {} of {path} that you have not seen, from line {first} to line {last}.{origin} Read \
             those lines first, then change only what is meant, or write the file with what should be kept.",
        lines::plural(unseen.len(), "line"),
    )))
}

/// The lines that other agents have added to the file: this session's, and those of any session in the last day.
fn added_by_others(case: &Case<'_>, path: &FilePath) -> HashSet<Mark> {
    let Some(content) = case.latest.get(path).and_then(|latest| latest.state?.hash()) else {
        return HashSet::default();
    };
    let is_another_agent = |caller: &Caller| {
        let is_recent =
            caller.session == case.caller.session || case.now.duration_since(caller.turn.at).as_hours() < 24;
        is_recent && !caller.is_same_agent(&case.caller)
    };
    let mut marks = HashSet::default();
    for piece in work::pieces(case, path, content).iter().filter(|piece| piece.is_by_agents_hand()) {
        if piece.link.as_ref().is_some_and(|link| is_another_agent(&link.caller())) {
            let (before, after) = piece.texts(case).unwrap_or_default();
            marks.extend(Difference::between(&before, &after).added.iter().filter_map(|line| mark(line.text)));
        }
    }
    marks
}

/// What the agent knows of a file that its command has edited: the text in the command, and what that made of lines
/// that it knew.
pub fn known_after_command(case: &Case<'_>, path: &FilePath, before: &str, after: &str, command: &str) -> Vec<Mark> {
    let mut replaced = dropped(before, after);
    if is_substantial(&replaced) {
        forget(&mut replaced, case.lookup.seen(path));
    }
    if is_substantial(&replaced) {
        return marks_shown(command).collect();
    }
    Difference::between(before, after).added.iter().filter_map(|line| mark(line.text)).collect()
}
