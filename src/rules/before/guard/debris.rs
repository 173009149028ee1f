//! Things that nobody means to put in a file.

use foldhash::HashSet;

use super::Proposal;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, Line};
use crate::model::path::{FileKind, extension};
use crate::model::text::numbered;
use crate::rules::syntax::{Dialect, Fences};

impl Proposal<'_> {
    /// The first new line that has some, if the change brings in more than it takes out.
    fn brings_in(&self, count: impl Fn(&str) -> usize) -> Option<usize> {
        let total = |lines: &[Line<'_>]| lines.iter().map(|line| count(line.text)).sum::<usize>();
        let first = self.difference.added.iter().find(|line| count(line.text) > 0)?;
        (total(&self.difference.added) > total(&self.difference.dropped)).then_some(first.number)
    }
}

pub fn nul(proposal: &Proposal<'_>) -> Option<Finding> {
    let line = proposal.brings_in(|text| memchr::memchr_iter(0, text.as_bytes()).count())?;
    Some(Rule::NulBytes.says(format!(
        "line {line} of {} would hold a NUL byte, which makes git and grep treat the file as binary. Send the language's escape \
         instead, such as a backslash followed by 0 or x00.",
        proposal.name
    )))
}

pub fn replacement_char(proposal: &Proposal<'_>) -> Option<Finding> {
    let line = proposal.brings_in(|text| if text.is_ascii() { 0 } else { text.matches('\u{fffd}').count() })?;
    Some(Rule::ReplacementChar.says(format!(
        "line {line} of {} would hold U+FFFD, the mark of a character lost in decoding. Send the character that belongs there, \
         or an escape if U+FFFD itself is meant.",
        proposal.name
    )))
}

pub fn conflict_markers(proposal: &Proposal<'_>) -> Option<Finding> {
    // A row of equals signs alone also underlines headings, as a row of any mark does in reStructuredText.
    // SEARCH and REPLACE belong to a prompt format.
    let dialect = Dialect::of(proposal.path);
    let is_marker = |text: &str| match text.strip_prefix("<<<<<<<").or_else(|| text.strip_prefix(">>>>>>>")) {
        None | Some(" SEARCH" | " REPLACE") => false,
        Some("") => dialect != Dialect::Restructured,
        Some(label) => label.starts_with(' '),
    };
    proposal.brings_in(|text| is_marker(text).into())?;
    let mut fences = Fences::new(proposal.after);
    let mut markers = proposal.difference.added.iter().filter(|line| is_marker(line.text));
    let line = markers.find(|line| !(proposal.kind == FileKind::Documents && fences.hold(line.offset)))?;
    // A conflict inside a string is a test's sample.
    if proposal.kind == FileKind::Code && dialect.ends_in_string(&proposal.after[..line.offset]) {
        return None;
    }
    Some(Rule::ConflictMarkers.says(format!(
        "line {} of {} would be a merge conflict marker. Send the merged text, without the marker lines.",
        line.number, proposal.name
    )))
}

pub fn line_numbers(proposal: &Proposal<'_>) -> Option<Finding> {
    let rows = proposal
        .difference
        .added
        .iter()
        .filter_map(|line| numbered(line.text).map(|(number, rest)| (line, number, rest)));
    let rows: Vec<(&Line<'_>, usize, &str)> = rows.collect();
    if rows.is_empty() {
        return None;
    }
    let known: HashSet<&str> = lines::split(proposal.before).map(str::trim).collect();
    let numbered_before = lines::split(proposal.before).any(|line| numbered(line).is_some());
    let (extension, prose) = (extension(proposal.path), proposal.kind == FileKind::Documents);
    let is_table = matches!(&*extension, "tsv" | "csv" | "tab" | "dat" | "data");
    let may_be_table = is_table || matches!(&*extension, "" | "txt" | "log" | "out" | "golden" | "snap" | "bas");
    let mut fences = Fences::new(proposal.after);
    let mut runs = rows.chunk_by(|a, b| a.0.number + 1 == b.0.number && a.1.checked_add(1) == Some(b.1));
    let run = runs.find(|run| {
        let (first, filled) = (run[0], run.iter().map(|row| row.2.trim()).filter(|rest| !rest.is_empty()));
        let repeats_the_file =
            filled.clone().filter(|rest| known.contains(rest)).count() * 2 >= filled.clone().count().max(1);
        let has_columns = filled.clone().all(|rest| rest.contains('\t'));
        let looks_like_read = has_reads_layout(first.0.text, first.2, prose);
        let in_its_place = first.1 == first.0.number && !prose;
        // A number, a tab and a value is also a row of data, in a file of any kind.
        let holds_source = run.iter().filter(|row| looks_like_source(row.2)).count() * 2 > run.len();
        let is_listing = in_its_place || run.len() >= 3 && (looks_like_read || holds_source);
        let is_plain = !numbered_before && !has_columns && (looks_like_read || !may_be_table);
        !(prose && fences.hold(first.0.offset))
            && (run.len() >= 2 && repeats_the_file && (looks_like_read || !is_table) || is_plain && is_listing)
    })?;
    Some(Rule::LineNumbers.says(format!(
        "from line {}, {} would start with the line numbers that Read shows. They are not part of the file: send the text that \
         follows each number and its tab or arrow.",
        run[0].0.number, proposal.name
    )))
}

/// Read pads a number to six columns, or follows it with an arrow, which only prose has other uses for.
fn has_reads_layout(line: &str, rest: &str, prose: bool) -> bool {
    let prefix = &line[..line.len() - rest.len()];
    let padded = prefix.starts_with(' ');
    if prefix.ends_with('→') { padded || !prose } else { padded && prefix.len() == 7 }
}

fn looks_like_source(text: &str) -> bool {
    text.is_empty()
        || text.starts_with([' ', '\t', '#', '/', '<', '}'])
        || text.ends_with([';', ':', ',', '{', '(', '['])
        || text.contains(" = ")
        || text.split_once('(').is_some_and(|(callee, _)| callee.ends_with(char::is_alphanumeric))
        || ["import ", "from ", "package ", "return "].iter().any(|keyword| text.starts_with(keyword))
}
