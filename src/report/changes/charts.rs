//! The page's charts. Labels are ordinary text beside shapes that stretch, so that they read the same at any width.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use strum::VariantArray;

use super::summary::{Day, Group, Reading, Verdicts};
use crate::model::file::size;
use crate::model::record::Verdict;
use crate::report::scope::local;
use crate::report::terminal::number;

/// A longer time gets several days to a column.
const COLUMNS: i64 = 92;
/// Up to this many columns each have their own label.
const LABELLED: usize = 10;

/// A layer of a column: an exit group, or `None` for the survivors.
type Layer = Option<Group>;

fn name(layer: Layer) -> String {
    layer.map_or("survived".to_owned(), |group| group.to_string())
}

pub fn days(days: &[Day]) -> Markup {
    let (Some(first), Some(last)) = (days.first(), days.last()) else { return html! {} };
    let offset = |date: Date| date.duration_since(first.date).as_hours() / 24;
    let stride = offset(last.date) / COLUMNS + 1;
    let mut columns = vec![(None, Verdicts::default()); (offset(last.date) / stride + 1) as usize];
    for day in days {
        let (date, verdicts) = &mut columns[(offset(day.date) / stride) as usize];
        date.get_or_insert(day.date);
        for &verdict in Verdict::VARIANTS {
            verdicts[verdict] += day.verdicts[verdict];
        }
    }
    let layers: Vec<Layer> = [None].into_iter().chain(Group::VARIANTS.iter().copied().map(Some)).collect();
    let faults = [Some(Group::Faults)];
    let has_faults = days.iter().any(|day| day.verdicts.sum(Verdict::is_fault) > 0);
    let label =
        |(date, _): &(Option<Date>, _)| date.map(|date| date.strftime("%b %-d").to_string()).unwrap_or_default();
    let labels = match columns.len() {
        ..=LABELLED => html! { figcaption.each { @for column in &columns { span { (label(column)) } } } },
        _ => ends(first.date.to_string(), last.date.to_string()),
    };
    html! {
        p.legend {
            @for layer in &layers { span { i class=(name(*layer)) {} (name(*layer)) } }
            @if stride > 1 { span.faint { (stride) " days to a column" } }
        }
        (stacks("days", &columns, &layers, &labels))
        @if has_faults {
            p.legend { "Faults alone" }
            (stacks("fault-days", &columns, &faults, &labels))
        }
    }
}

fn stacks(id: &str, columns: &[(Option<Date>, Verdicts)], layers: &[Layer], labels: &Markup) -> Markup {
    let is_drawn = |verdict| layers.contains(&Group::of(verdict));
    let most = columns.iter().map(|(_, verdicts)| verdicts.sum(is_drawn)).max().unwrap_or(0);
    let describe = |date: Date, verdicts: &Verdicts| {
        let drawn = Verdict::VARIANTS.iter().filter(|verdict| is_drawn(**verdict) && verdicts[**verdict] > 0);
        drawn.fold(date.to_string(), |text, verdict| format!("{text}\n{} {verdict}", number(verdicts[*verdict])))
    };
    let plot = html! {
        @for (date, verdicts) in columns {
            div.column title=[date.map(|date| describe(date, verdicts))] {
                @for layer in layers {
                    @let count = verdicts.sum(|verdict| Group::of(verdict) == *layer);
                    @if count > 0 {
                        i class=(name(*layer)) style=(format!("height:{:.2}%", count as f64 * 100.0 / most as f64)) {}
                    }
                }
            }
        }
    };
    frame(id, &number(most), labels, plot)
}

pub fn space(readings: &[Reading], zone: &TimeZone) -> Markup {
    // One reading makes no line, and the table below gives it.
    let [first, .., last] = readings else { return html! {} };
    let most = readings.iter().map(|reading| reading.bytes).max().unwrap_or(0).max(1);
    let point = |reading: &Reading| {
        let x = reading.at.duration_since(first.at).div_duration_f64(last.at.duration_since(first.at));
        format!("{:.2},{:.2} ", x * 100.0, 100.0 - reading.bytes as f64 * 100.0 / most as f64)
    };
    let line: String = readings.iter().map(point).collect();
    let plot = html! {
        svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Free temp space over time" {
            polygon points=(format!("0,100 {line}100,100")) {}
            polyline points=(line) {}
        }
    };
    frame("space", &size(most), &ends(local(first.at, zone), local(last.at, zone)), plot)
}

fn ends(first: String, last: String) -> Markup {
    html! { figcaption { span { (first) } span { (last) } } }
}

fn frame(id: &str, top: &str, labels: &Markup, plot: Markup) -> Markup {
    html! {
        figure.chart id=(id) {
            div.scale { span { (top) } span { "0" } }
            div.plot { (plot) }
            (labels)
        }
    }
}
