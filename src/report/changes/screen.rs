//! The summary on one screen of a terminal.

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::summary::Summary;
use super::wording::{Breakdown, NOTHING_ADVICE, SLICE_COLUMNS, because, no_restore, slice_rows};
use crate::model::path::printable;
use crate::report::scope::local;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Table, Tone, number};

/// With these, tables fit in 80 columns.
const NAME_WIDTH: usize = 42;
const REASONS_WIDTH: usize = 56;
const REASONS: usize = 5;
const FAULTS: usize = 5;

pub fn render(summary: &Summary, zone: &TimeZone) -> String {
    let mut lines =
        vec![Tone::Strong.paint(summary.tone().paint(summary.headline())), Tone::Faint.paint(summary.subject(zone))];
    lines.extend(summary.caveats().into_iter().map(|(tone, text)| tone.paint(text)));
    if summary.requested == 0 {
        lines.push(NOTHING_ADVICE.to_owned());
    }
    let mut text = lines.join("\n") + "\n";
    let mut section = |title: &str, body: String| text += &format!("\n{}\n{body}", Tone::Strong.paint(title));
    if summary.requested > 0 {
        section("Funnel", format!("{}  {}\n", summary.funnel_table(), Tone::Faint.paint(summary.survivors())));
        section("Exits and rules", exits(summary).to_string());
        section("Where", splits(summary).to_string());
    }
    section("Health", summary.health_table(zone).to_string());
    if summary.faults > 0 {
        section("Latest faults", faults(summary, zone));
    }
    text
}

fn exits(summary: &Summary) -> Table {
    let mut table = Table::new([("", Left), ("", Right), ("", Left)]);
    for Breakdown { name, tone, total, parts } in summary.breakdowns() {
        let rest: u64 = parts.iter().skip(REASONS).map(|(count, _)| count).sum();
        let parts = parts.into_iter().take(REASONS).chain((rest > 0).then(|| (rest, "for other reasons".to_owned())));
        let mut lines: Vec<String> = Vec::new();
        for part in parts.map(|(count, reason)| format!("{} {reason}", number(count))) {
            match lines.last_mut() {
                Some(line) if line.width() + part.width() + 2 <= REASONS_WIDTH => *line += &format!(", {part}"),
                _ => lines.push(part),
            }
        }
        let mut lines = lines.into_iter();
        table.row([tone.cell(name), tone.cell(number(total)), lines.next().unwrap_or_default().into()]);
        lines.for_each(|line| table.row(["", "", &line]));
    }
    table
}

fn splits(summary: &Summary) -> Table {
    let mut table = Table::new([("by", Left), ("", Left)].into_iter().chain(SLICE_COLUMNS));
    let splits = [
        ("tool", slice_rows(&summary.tools, 4, NAME_WIDTH, true)),
        ("project", slice_rows(&summary.projects, 4, NAME_WIDTH, true)),
        ("kind", slice_rows(&summary.kinds, 3, NAME_WIDTH, true)),
        ("file", slice_rows(&summary.most_edited, 3, NAME_WIDTH, false)),
    ];
    for (title, rows) in splits {
        let mut title = Some(Tone::Faint.cell(title));
        rows.into_iter().for_each(|row| table.row([title.take().unwrap_or_default()].into_iter().chain(row)));
    }
    table
}

fn faults(summary: &Summary, zone: &TimeZone) -> String {
    let mut text = String::new();
    for fault in summary.latest_faults.iter().take(FAULTS) {
        let (at, what) = (local(fault.change.at, zone), Tone::Bad.paint(because(fault.verdict, &fault.reason)));

        text += &format!("  {at}  {what}  {}\n", printable(&fault.change.path));
        text += &match &fault.restore {
            Some(restore) => format!("    {}\n    {restore}\n", fault.change.show),
            None => {
                format!("    {}  {}\n", fault.change.show, Tone::Faint.paint(format_args!("# {}", no_restore(fault))))
            }
        };
    }
    text + &summary.more_faults(FAULTS).map(|more| format!("  {more}\n")).unwrap_or_default()
}
