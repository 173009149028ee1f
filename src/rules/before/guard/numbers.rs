//! Line numbers that were copied from a listing along with the text.

use foldhash::HashSet;

use super::Proposal;
use crate::model::file_types::{self, FileKind};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Line};
use crate::model::text::numbered;
use crate::rules::syntax::Fences;

/// A new line that starts with a number and a tab or an arrow.
struct Row<'a> {
    line: Line<'a>,
    label: usize,
    rest: &'a str,
}

/// What the file was before the change.
struct Earlier<'a> {
    lines: HashSet<&'a str>,
    has_numbers: bool,
}

pub fn line_numbers(proposal: &Proposal<'_>) -> Option<Finding> {
    let rows: Vec<Row<'_>> = proposal.difference.added.iter().filter_map(Row::of).collect();
    if rows.is_empty() {
        return None;
    }
    let earlier = Earlier {
        lines: lines::split(proposal.before).map(str::trim).collect(),
        has_numbers: lines::split(proposal.before).any(|line| numbered(line).is_some()),
    };
    let prose = proposal.kind == FileKind::Documents;
    let mut fences = Fences::new(proposal.after);
    let run = rows.chunk_by(Row::leads_to).find(|run| {
        let is_sample = prose && fences.hold(run[0].line.offset);
        !is_sample && is_listing(run, &earlier, proposal.path, prose)
    })?;
    Some(Rule::LineNumbers.says(format!(
        "from line {}, {} would start with the line numbers of a listing. They are not part of the file: send the text that \
         follows each number and its tab or arrow.",
        run[0].line.number, proposal.name
    )))
}

/// A number, a tab and a value is also a row of data, in a file of any kind.
fn is_listing(run: &[Row<'_>], earlier: &Earlier<'_>, path: &str, prose: bool) -> bool {
    let first = &run[0];
    let has_layout = first.has_layout_of_a_listing(prose);
    let is_table = file_types::is_table(path);
    let filled: Vec<&str> = run.iter().map(|row| row.rest.trim()).filter(|rest| !rest.is_empty()).collect();

    let known = filled.iter().filter(|rest| earlier.lines.contains(**rest)).count();
    let repeats_the_file = run.len() >= 2 && known * 2 >= filled.len().max(1);
    if repeats_the_file && (has_layout || !is_table) {
        return true;
    }
    let has_columns = filled.iter().all(|rest| rest.contains('\t'));
    if earlier.has_numbers || has_columns || (file_types::may_be_table(path) && !has_layout) {
        return false;
    }
    if first.label == first.line.number && !prose {
        return true;
    }
    let holds_source = run.iter().filter(|row| looks_like_source(row.rest)).count() * 2 > run.len();
    run.len() >= 3 && (has_layout || holds_source)
}

impl<'a> Row<'a> {
    fn of(line: &Line<'a>) -> Option<Self> {
        let (label, rest) = numbered(line.text)?;
        Some(Self { line: *line, label, rest })
    }

    fn leads_to(&self, next: &Self) -> bool {
        self.line.number + 1 == next.line.number && self.label.checked_add(1) == Some(next.label)
    }

    /// A listing pads a number to six columns, or follows it with an arrow, which only prose has other uses for.
    fn has_layout_of_a_listing(&self, prose: bool) -> bool {
        let prefix = &self.line.text[..self.line.text.len() - self.rest.len()];
        let padded = prefix.starts_with(' ');
        if prefix.ends_with('→') { padded || !prose } else { padded && prefix.len() == 7 }
    }
}

fn looks_like_source(text: &str) -> bool {
    text.is_empty()
        || text.starts_with([' ', '\t', '#', '/', '<', '}'])
        || text.ends_with([';', ':', ',', '{', '(', '['])
        || text.contains(" = ")
        || text.split_once('(').is_some_and(|(callee, _)| callee.ends_with(char::is_alphanumeric))
        || ["import ", "from ", "package ", "return "].iter().any(|keyword| text.starts_with(keyword))
}
