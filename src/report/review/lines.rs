//! One file's diff in the page. Signs and line numbers are drawn by the style, so that copied code has none.

use std::ops::Range;

use maud::{Markup, html};

use super::words;
use crate::report::patch::hunks::LineDiff;
use crate::report::terminal::printable_line;

/// A longer line is cut.
const LONGEST_LINE: usize = 1_000;

#[derive(Default)]
pub struct Shown {
    pub markup: Markup,
    pub lines: usize,
    pub is_cut: bool,
}

struct Row {
    class: &'static str,
    /// In the earlier text for a removed line, and else in the later one.
    number: usize,
    text: String,
    marked: Vec<Range<usize>>,
}

/// At most `most` lines.
pub fn render(old: &str, new: &str, most: usize) -> Shown {
    let diff = LineDiff::new(old.as_bytes(), new.as_bytes());
    let mut passages: Vec<Vec<Row>> = Vec::new();
    let mut room = most;
    let mut is_cut = false;
    for passage in diff.passages() {
        let mut rows_of = |class, side: &[&[u8]], lines: Range<usize>| {
            let fitting = lines.start..lines.end.min(lines.start + room);
            room -= fitting.len();
            is_cut |= fitting != lines;
            let row = |line| Row { class, number: line + 1, text: text(side[line]), marked: Vec::new() };
            fitting.map(row).collect::<Vec<Row>>()
        };
        let mut rows = Vec::new();
        let mut next = passage.new.start;
        for hunk in passage.hunks {
            rows.extend(rows_of("same", &diff.new, next..hunk.new.start));
            let mut removed = rows_of("removed", &diff.old, hunk.old.clone());
            let mut added = rows_of("added", &diff.new, hunk.new.clone());
            mark(&mut removed, &mut added);
            rows.extend(removed.into_iter().chain(added));
            next = hunk.new.end;
        }
        rows.extend(rows_of("same", &diff.new, next..passage.new.end));
        passages.extend(Some(rows).filter(|rows| !rows.is_empty()));
    }
    let markup = html! { @for rows in &passages { div.passage { @for it in rows { (row(it)) } } } };
    Shown { markup, lines: most - room, is_cut }
}

fn text(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line));
    let start = &line[..line.floor_char_boundary(LONGEST_LINE)];
    printable_line(start) + if start.len() < line.len() { "…" } else { "" }
}

fn mark(removed: &mut [Row], added: &mut [Row]) {
    let [old, new] = [&*removed, &*added].map(|rows| rows.iter().map(|row| row.text.as_str()).collect::<Vec<_>>());
    let [old, new] = words::changed(&old, &new);
    for (row, marked) in removed.iter_mut().zip(old).chain(added.iter_mut().zip(new)) {
        row.marked = marked;
    }
}

fn row(Row { class, number, text, marked }: &Row) -> Markup {
    let starts = std::iter::once(0).chain(marked.iter().map(|range| range.end));
    let rest = marked.last().map_or(0, |range| range.end);
    html! { div class=(class) data-line=(number) {
        @for (start, range) in starts.zip(marked) { (&text[start..range.start]) mark { (&text[range.clone()]) } }
        (&text[rest..])
    } }
}
