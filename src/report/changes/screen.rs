//! The summary on one screen of a terminal.

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::summary::{Slice, Summary};
use super::wording::{Breakdown, NOTHING_ADVICE};
use crate::model::path::FilePath;
use crate::report::scope::local;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Table, Tone, count, number, shorten};

/// Titles stand in a margin, since a line for each would not leave the report on one screen.
const MARGIN: usize = 6;
/// With these, tables fit in 80 columns.
const NAME_WIDTH: usize = 40;
const REASONS_WIDTH: usize = 52;
const SLICES_WIDTH: usize = 62;
const REASONS: usize = 5;
const SLICES: usize = 3;
const FAULTS: usize = 4;

pub fn render(summary: &Summary, zone: &TimeZone) -> String {
    let mut lines =
        vec![Tone::Strong.paint(summary.tone().paint(summary.headline())), Tone::Faint.paint(summary.subject(zone))];
    lines.extend(summary.caveats().into_iter().map(|(tone, text)| tone.paint(text)));
    if summary.requested == 0 {
        lines.push(NOTHING_ADVICE.to_owned());
    }
    let mut text = lines.join("\n") + "\n";
    let mut section = |title: &str, body: String| {
        let body = body.trim_end().replace('\n', &format!("\n{:MARGIN$}", ""));
        text += &format!("\n{}{body}\n", Tone::Strong.paint(format_args!("{title:MARGIN$}")));
    };
    if summary.requested > 0 {
        section("Funnel", format!("{}  {}\n", summary.funnel_table(), Tone::Faint.paint(summary.survivors())));
        section("Exits", exits(summary).to_string());
        section("Where", splits(summary).to_string());
    }
    section("Health", summary.health_table(zone).to_string());
    if summary.faults > 0 {
        section("Faults", faults(summary, zone));
    }
    text
}

fn exits(summary: &Summary) -> Table {
    let mut table = Table::new([("", Left), ("", Right), ("", Left)]);
    for Breakdown { name, tone, total, parts } in summary.breakdowns() {
        let rest: u64 = parts.iter().skip(REASONS).map(|(count, _)| count).sum();
        let mut reasons: Vec<String> =
            parts.iter().take(REASONS).map(|(count, reason)| format!("{} {reason}", number(*count))).collect();
        if rest > 0 {
            reasons.push(format!("{} for other reasons", number(rest)));
        }
        let mut lines = wrap(reasons, REASONS_WIDTH).into_iter();
        table.row([tone.cell(name), tone.cell(number(total)), lines.next().unwrap_or_default().into()]);
        for line in lines {
            table.row(["", "", &line]);
        }
    }
    table
}

fn splits(summary: &Summary) -> Table {
    let files = summary.most_edited.iter().take(SLICES).map(|file| format!("{} {}", name(file), number(file.changes)));
    let splits = [
        ("agent", shares(summary.clients())),
        ("tool", shares(&summary.tools)),
        ("project", shares(&summary.projects)),
        ("kind", shares(&summary.kinds)),
        ("file", files.collect()),
    ];
    let mut table = Table::new([("", Left); 2]);
    for (title, parts) in splits {
        for (index, line) in wrap(parts, SLICES_WIDTH).iter().enumerate() {
            table.row([if index == 0 { title } else { "" }, line]);
        }
    }
    table
}

fn name(slice: &Slice) -> String {
    if slice.name.is_empty() { "(unknown)".to_owned() } else { shorten(&slice.name, NAME_WIDTH) }
}

/// The changes and faults of the largest slices, and of the rest as one.
fn shares(slices: &[Slice]) -> Vec<String> {
    let share = |name: String, slices: &[Slice]| {
        let changes = number(slices.iter().map(|slice| slice.changes).sum());
        match slices.iter().map(|slice| slice.faults).sum() {
            0 => format!("{name} {changes}"),
            faults => format!("{name} {changes} ({})", count(faults, "fault")),
        }
    };
    let (named, rest) = slices.split_at(if slices.len() > SLICES + 1 { SLICES } else { slices.len() });
    let named = named.chunks(1).map(|slice| share(name(&slice[0]), slice));
    named.chain((!rest.is_empty()).then(|| share("others".to_owned(), rest))).collect()
}

/// A list with commas, broken only between its parts.
fn wrap(parts: impl IntoIterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some(line) if line.width() + part.width() + 2 <= width => *line += &format!(", {part}"),
            _ => lines.push(part),
        }
    }
    lines
}

fn faults(summary: &Summary, zone: &TimeZone) -> String {
    let mut text = String::new();
    for fault in summary.latest_faults.iter().take(FAULTS) {
        let what = Tone::Bad.paint(fault.title());
        let places = fault.places(&FilePath::default());
        // Behind a comment sign, so that pasting the whole line restores nothing.
        let remedy = match &fault.restore {
            Some(restore) => format!("{} {restore}", Tone::Faint.paint("# or:")),
            None => Tone::Faint.paint(format_args!("# {}", fault.no_restore())),
        };
        text += &format!("  {}  {what}  {places}\n    {}  {remedy}\n", local(fault.at, zone), fault.show);
    }
    text + &summary.more_faults(FAULTS).map(|more| format!("  {more}\n")).unwrap_or_default()
}
