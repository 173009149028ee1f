//! The summary as a page.

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::charts;
use super::summary::{Slice, Summary};
use super::wording::{Breakdown, NOTHING_ADVICE};
use crate::model::file::size;
use crate::model::path::{FilePath, printable};
use crate::report::faults::Fault;
use crate::report::page::{document, prose, section, tiles, wide_section};
use crate::report::scope::local;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Cell, Table, Tone, count, number, percent};
use crate::report::turns::{self, Timeline};

const ROWS: usize = 10;
/// Further faults are folded away.
const OPEN_FAULTS: usize = 10;

pub fn render(summary: &Summary, timeline: &Timeline, zone: &TimeZone) -> String {
    let has_changes = summary.requested > 0;
    let body = html! {
        @if has_changes {
            (headline(summary))
        } @else {
            section.wide #nothing { h2.warn { (summary.headline()) } p { (prose(NOTHING_ADVICE)) } }
        }
        @for (tone, caveat) in summary.caveats() { p.note.wide.(tone) { (prose(&caveat)) } }
        @if has_changes {
            (wide_section("Funnel", html! {
                div #funnel { (summary.funnel_table()) }
                p.faint { "Each rate is over the stage before. " (summary.survivors()) }
            }))
        }
        @if !timeline.sessions.is_empty() { (wide_section("Sessions and turns", turns::html::render(timeline, zone))) }
        @if has_changes {
            (wide_section("Verdicts by day", charts::days(&summary.days)))
            (section("Exits and rules", groups(summary.breakdowns())))
            (section("Where", html! {
                @if !summary.clients().is_empty() { (slices("agent", summary.clients(), true)) }
                (slices("tool", &summary.tools, true))
                (slices("project", &summary.projects, true))
                (slices("kind of file", &summary.kinds, true))
            }))
            (section("Files edited most", slices("file", &summary.most_edited, false)))
            (section("Files with most faults", slices("file", &summary.files_with_faults, false)))
        }
        (wide_section("Free temp space, and health", html! {
            (charts::space(&summary.temp.readings, zone))
            div.facts { (summary.health_table(zone)) }
        }))
        @if summary.faults > 0 { (wide_section("Latest faults", faults(summary, zone))) }
    };
    document("hookguard report", &summary.subject(zone), body)
}

fn headline(summary: &Summary) -> Markup {
    let survived = format!("survived, {} of {}", number(summary.survived), number(summary.requested));
    let faults = if summary.faults > 0 { Tone::Bad } else { Tone::Plain };
    let space = if summary.temp.warnings > 0 { Tone::Warn } else { Tone::Plain };
    tiles([
        (
            if faults == Tone::Bad { Tone::Plain } else { summary.tone() },
            percent(summary.survived, summary.requested),
            &*survived,
        ),
        (faults, number(summary.faults), if summary.faults == 1 { "fault" } else { "faults" }),
        (Tone::Plain, number(summary.pending), "pending"),
        (space, summary.temp.lowest.map_or("-".to_owned(), |lowest| size(lowest.bytes)), "lowest temp space"),
    ])
}

fn groups(groups: Vec<Breakdown>) -> Table {
    let most = groups.iter().flat_map(|group| &group.parts).map(|(count, _)| *count).max().unwrap_or(0);
    let mut table = Table::new([("", Left), ("", Right), ("", Left)]);
    for Breakdown { name, tone, total, parts } in groups {
        table.row([Tone::Strong.cell(name), Tone::Strong.cell(number(total)), "".into()]);
        for (count, reason) in parts {
            table.row([reason.into(), number(count).into(), tone.bar(count, most)]);
        }
    }
    table
}

/// With `sum_rest`, the last row takes all that do not fit.
fn slices(title: &str, slices: &[Slice], sum_rest: bool) -> Markup {
    let mut table = Table::new([(title, Left), ("changes", Right), ("survived", Right), ("faults", Right)]);
    let mut row = |name: Cell, slices: &[Slice]| {
        let sum = |figure: fn(&Slice) -> u64| slices.iter().map(figure).sum::<u64>();
        let changes = sum(|it| it.changes);
        let survived = sum(|it| it.survived);
        let faults = sum(|it| it.faults);
        let tone = if faults > 0 { Tone::Bad } else { Tone::Faint };
        table.row([name, number(changes).into(), percent(survived, changes).into(), tone.cell(number(faults))]);
    };
    let has_rest = sum_rest && slices.len() > ROWS;
    let (named, rest) = slices.split_at(slices.len().min(ROWS - usize::from(has_rest)));
    for slice in named.chunks(1) {
        let name = &slice[0].name;
        row(if name.is_empty() { Tone::Faint.cell("(unknown)") } else { name.into() }, slice);
    }
    if has_rest {
        row(Tone::Faint.cell(count(rest.len() as u64, "other")), rest);
    }
    html! { @if table.is_empty() { p.faint { "None." } } @else { (table) } }
}

fn faults(summary: &Summary, zone: &TimeZone) -> Markup {
    let list = |faults: &[Fault]| {
        html! { ul.faults { @for fault in faults { li {
            div { b.bad { (fault.title()) } " " span.path { (fault.places(&FilePath::default())) } }
            div.commands {
                span.faint { (local(fault.at, zone)) ", " (printable(&fault.tool)) }
                code { (fault.show) }
                @match &fault.restore {
                    Some(restore) => code { (restore) },
                    None => span.faint { (fault.no_restore()) },
                }
            }
        } } } }
    };
    let (open, folded) = summary.latest_faults.split_at(summary.latest_faults.len().min(OPEN_FAULTS));
    html! {
        (list(open))
        @if !folded.is_empty() { details { summary { "Show the " (folded.len()) " before these" } (list(folded)) } }
        @if let Some(more) = summary.more_faults(summary.latest_faults.len()) { p.faint { (prose(&more)) } }
    }
}
