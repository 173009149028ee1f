//! The summary for a terminal and as a page, both from the same parts.

use maud::html;

use super::summary::{FileSessions, Rules, Summary};
use crate::model::path::printable;
use crate::report::page;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Cell, Table, Tone, count, number, percent, shorten};

/// Leaves room for the figures in 80 columns.
const PATH_WIDTH: usize = 44;
const LISTED_FINDINGS: usize = 10;

struct Part {
    title: &'static str,
    note: String,
    table: Option<Table>,
    /// Sentences that are too long for a table, each with where it comes from.
    items: Vec<(String, String)>,
    is_wide: bool,
}

impl Part {
    fn new(title: &'static str, note: impl Into<String>, table: Table) -> Self {
        Self {
            title,
            note: note.into(),
            table: (!table.is_empty()).then_some(table),
            items: Vec::new(),
            is_wide: false,
        }
    }
}

pub fn headline(summary: &Summary) -> String {
    let Summary { edits, writes, transcripts, .. } = *summary;
    let edits = if edits == 0 { "No Edits".to_owned() } else { count(edits, "Edit") };
    let writes = if writes == 0 { String::new() } else { format!(" and {}", count(writes, "Write")) };
    format!("{edits}{writes} in {}", count(transcripts, "transcript"))
}

fn caveats(summary: &Summary) -> Vec<String> {
    let caveats = [
        (summary.damaged_lines, "damaged line", "; whole records in damaged lines are counted."),
        (summary.unreadable, "path", " could not be read."),
        (summary.other_calls, "call", " of MultiEdit or NotebookEdit left out of failures and rework."),
    ];
    caveats.iter().filter(|(found, ..)| *found > 0).map(|(found, noun, rest)| count(*found, noun) + rest).collect()
}

pub fn screen(summary: &Summary) -> String {
    let mut text = Tone::Strong.paint(headline(summary)) + "\n";
    text.extend(caveats(summary).iter().map(|caveat| Tone::Faint.paint(caveat) + "\n"));
    for Part { title, note, table, items, .. } in parts(summary, PATH_WIDTH) {
        text += &format!("\n{}{}{note}\n", Tone::Strong.paint(title), if note.is_empty() { "" } else { ": " });
        text.extend(table.map(|table| table.to_string()));
        text.extend(items.iter().map(|(said, origin)| format!("\n  {said}\n  {}\n", Tone::Faint.paint(origin))));
    }
    text
}

pub fn page(summary: &Summary) -> String {
    let edits = summary.edits;
    let files = &summary.file_sessions;
    let tiles = [
        (Tone::Plain, percent(summary.failed, edits), "of Edits failed"),
        (Tone::Plain, percent(summary.rework.strict, edits), "were strict rework"),
        (Tone::Plain, figure(summary.rework.median_gap), "steps in the median gap"),
        (Tone::Plain, percent(files.one_edit, files.count), "of files took one Edit"),
    ];
    let body = html! {
        @if edits > 0 { (page::tiles(tiles)) }
        @for part in parts(summary, usize::MAX) {
            @let content = html! {
                @if !part.note.is_empty() { p.faint { (part.note) } }
                @if let Some(table) = &part.table { (table) }
                @for (said, origin) in &part.items { p { (said) br; span.faint { (origin) } } }
            };
            (if part.is_wide { page::wide_section(part.title, content) } else { page::section(part.title, content) })
        }
    };
    page::document("hookguard audit", &format!("{}. {}", headline(summary), caveats(summary).join(" ")), body)
}

fn parts(summary: &Summary, path_width: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    if summary.edits > 0 {
        parts.extend([failures(summary), rework(summary)]);
        parts.extend(gaps(summary));
        parts.extend([file_sessions(summary), top_files(summary, path_width)]);
    }
    parts.extend(summary.rules.as_ref().map(rules));
    parts
}

fn figure(value: Option<f64>) -> String {
    match value {
        None => "-".to_owned(),
        Some(value) if value.fract() == 0.0 => number(value as u64),
        Some(value) => format!("{value:.1}"),
    }
}

/// A row for each count, with its share of `whole` as a figure and as a bar.
fn shares<T: AsRef<str>>(rows: impl IntoIterator<Item = (T, u64)>, whole: u64, tone: Tone) -> Table {
    let mut table = Table::new([("", Left), ("", Right), ("", Right), ("", Left)]);
    for (label, part) in rows {
        table.row([Cell::from(label), number(part).into(), percent(part, whole).into(), tone.bar(part, whole)]);
    }
    table
}

fn failures(summary: &Summary) -> Part {
    let note = match summary.failed {
        0 => "none".to_owned(),
        failed => format!("{}, or {}", number(failed), percent(failed, summary.edits)),
    };
    let rows = summary.failures.iter().map(|failures| (failures.message, failures.count));
    Part::new("Failed Edits", note, shares(rows, summary.failed, Tone::Warn))
}

fn rework(summary: &Summary) -> Part {
    let rework = &summary.rework;
    let rows = [
        ("Loose", rework.loose),
        ("Strict", rework.strict),
        ("Strict, without text from a Write", rework.strict_without_writes),
    ];
    let (note, rows) = match rework.loose {
        0 => ("no Edit replaced text that the agent had written", &[][..]),
        _ => ("Edits that replaced text that the agent had written", &rows[..]),
    };
    Part::new("Rework", note, shares(rows.iter().copied(), summary.edits, Tone::Plain))
}

fn gaps(summary: &Summary) -> Option<Part> {
    let rework = &summary.rework;
    let median = figure(rework.median_gap);
    let mean = rework.mean_gap?;
    let most = number(rework.max_gap?);
    let rows = rework.within.iter().map(|(limit, within)| (format!("Within {}", count(*limit, "step")), *within));
    let note = format!("median {median}, mean {mean:.1}, most {most}");
    Some(Part::new("Steps from writing to strict rework", note, shares(rows, rework.strict, Tone::Plain)))
}

fn file_sessions(summary: &Summary) -> Part {
    let titles = ["files", "one Edit", "median", "most", "strict"];
    let mut table = Table::new([("", Left)].into_iter().chain(titles.map(|title| (title, Right))));
    let kinds = summary.kinds.iter().map(|(kind, files)| (kind.to_string(), files));
    for (name, files) in [("all".to_owned(), &summary.file_sessions)].into_iter().chain(kinds) {
        let FileSessions { count, one_edit, median_edits, max_edits, edits, strict } = *files;
        if let Some(most) = max_edits {
            table.row([
                name,
                number(count),
                percent(one_edit, count),
                figure(median_edits),
                number(most),
                percent(strict, edits),
            ]);
        }
    }
    Part::new("Edits for each file and session", "", table)
}

fn top_files(summary: &Summary, path_width: usize) -> Part {
    let titles = ["Edits", "sessions", "most", "strict"];
    let mut table = Table::new([("", Left)].into_iter().chain(titles.map(|title| (title, Right))));
    for file in &summary.top_files {
        let figures =
            [number(file.edits), number(file.sessions), number(file.max_edits), percent(file.strict, file.edits)];
        table.row([shorten(&file.path, path_width)].into_iter().chain(figures));
    }
    Part { is_wide: true, ..Part::new("Files edited most", "", table) }
}

fn rules(rules: &Rules) -> Part {
    let found = match rules.findings.len() {
        _ if rules.judged == 0 => "",
        0 => "; nothing to say",
        1..=LISTED_FINDINGS => "",
        _ => "; --json lists every finding",
    };
    let note = format!("{} of {} could be judged{found}", number(rules.judged), count(rules.calls, "call"));
    let mut table = Table::new([("", Left), ("", Right)]);
    for (rule, times) in &rules.by_rule {
        table.row([Tone::Warn.cell(rule), number(*times).into()]);
    }
    let items = rules.findings.iter().take(LISTED_FINDINGS).map(|finding| {
        let said = format!("{} ({}): {}", finding.rule, finding.level, finding.text);
        (printable(&said).into_owned(), printable(&format!("{} in {}", finding.id, finding.transcript)).into_owned())
    });
    Part { items: items.collect(), is_wide: true, ..Part::new("What the rules would have said", note, table) }
}
