//! The sentences and tables that the screen and the page share.

use jiff::tz::TimeZone;

use super::summary::{FunnelStep, Group, RuleCount, Slice, Summary};
use crate::model::file::size;
use crate::model::path::printable;
use crate::model::record::{Client, Verdict};
use crate::report::faults::because;
use crate::report::scope::local;
use crate::report::story;
use crate::report::terminal::Align::{Left, Right};
use crate::report::terminal::{Cell, Table, Tone, count, duration, number, percent};

pub const NOTHING_ADVICE: &str = "If an agent did change files, run `hookguard doctor`.";

/// A total, and the counts that make it up, each with its reason.
pub struct Breakdown {
    pub name: String,
    pub tone: Tone,
    pub total: u64,
    pub parts: Vec<(u64, String)>,
}

impl Breakdown {
    fn new(name: impl ToString, tone: Tone, parts: impl Iterator<Item = (u64, String)>) -> Self {
        let parts: Vec<_> = parts.collect();
        let total = parts.iter().map(|(count, _)| count).sum();
        Self { name: name.to_string(), tone: if total == 0 { Tone::Faint } else { tone }, total, parts }
    }
}

impl Summary {
    pub(super) fn tone(&self) -> Tone {
        match self.faults {
            1.. => Tone::Bad,
            0 if self.survived == 0 || self.verdicts[Verdict::Unverified] > 0 => Tone::Warn,
            0 => Tone::Good,
        }
    }

    pub fn headline(&self) -> String {
        match (self.requested, self.pending) {
            (0, 0) => "Nothing was observed: no change was recorded in this period.".to_owned(),
            (0, pending) => format!("Nothing was checked: {} without a verdict.", count(pending, "change")),
            (requested, _) => format!(
                "{} of requested changes survived ({} of {}), with {}.",
                percent(self.survived, requested),
                number(self.survived),
                number(requested),
                if self.faults == 0 { "no fault seen".to_owned() } else { count(self.faults, "fault") }
            ),
        }
    }

    /// The period and the filters.
    pub(super) fn subject(&self, zone: &TimeZone) -> String {
        let until = local(self.period.until.unwrap_or(self.generated_at), zone);
        let since = self.period.since.map_or("the start of the log".to_owned(), |since| local(since, zone));
        let filters = [("session", &self.session), ("project", &self.project)].into_iter();
        let filters = filters.filter_map(|(name, value)| Some(format!(", {name} {}", printable(value.as_ref()?))));
        format!("From {since} to {until}{}.", filters.collect::<String>())
    }

    /// What the figures leave out.
    pub(super) fn caveats(&self) -> Vec<(Tone, String)> {
        let mut caveats = Vec::new();
        if self.earlier.changes > 0 {
            let changes = count(self.earlier.changes, "earlier change");
            let faults = count(self.earlier.faults, "fault");
            caveats.push((Tone::Faint, format!("Not counted: {changes} with {faults}; add `--since all`.")));
        }
        let skipped = story::skipped(self.damaged_lines, self.newer_lines);
        let warnings = skipped.into_iter().chain(self.lowered.clone());
        caveats.extend(warnings.map(|sentence| (Tone::Warn, sentence)));
        caveats
    }

    pub(super) fn funnel_table(&self) -> Table {
        let is_compared = self.funnel[0].previous_count.is_some_and(|count| count > 0);
        let trend = if is_compared { "vs previous" } else { "" };
        let mut table = Table::new([("stage", Left), ("changes", Right), ("rate", Right), (trend, Right), ("", Left)]);
        let mut before = None;
        for stage in &self.funnel {
            let trend = match (before, stage.previous_count, stage.rate_change) {
                _ if !is_compared => Cell::default(),
                (None, Some(previous), _) => {
                    let sign = if stage.count < previous { '-' } else { '+' };
                    format!("{sign}{}", number(stage.count.abs_diff(previous))).into()
                }
                (_, _, Some(change)) if change.abs() < 0.0005 => Tone::Faint.cell("0.0 pts"),
                (_, _, Some(change)) => {
                    let tone = if change < 0.0 { Tone::Bad } else { Tone::Good };
                    tone.cell(format!("{:+.1} pts", change * 100.0))
                }
                _ => "-".into(),
            };
            let rate = before.map(|before| percent(stage.count, before)).unwrap_or_default();
            let tone = if stage.stage == FunnelStep::Survived { Tone::Good } else { Tone::Plain };
            let bar = tone.bar(stage.count, self.requested);
            table.row([stage.stage.to_string().into(), number(stage.count).into(), rate.into(), trend, bar]);
            before = Some(stage.count);
        }
        table
    }

    /// Left out where all is Claude Code's.
    pub(super) fn clients(&self) -> &[Slice] {
        let is_usual = |client: &Slice| client.name == Client::Claude.to_string();
        if self.clients.iter().all(is_usual) { &[] } else { &self.clients }
    }

    /// How far the survivors were checked: `observed` had no expectation to meet.
    pub(super) fn survivors(&self) -> String {
        let verdicts = [Verdict::Verified, Verdict::Altered, Verdict::Observed];
        let counts = verdicts.map(|verdict| format!("{} {verdict}", number(self.verdicts[verdict])));
        format!("Survivors: {}.", counts.join(", "))
    }

    /// The four groups of exits, then the rules that spoke about changes that went ahead all the same.
    pub(super) fn breakdowns(&self) -> Vec<Breakdown> {
        let exits = self.exits.iter().map(|exits| {
            let tone = match exits.group {
                Group::Faults => Tone::Bad,
                Group::Unverified => Tone::Warn,
                _ => Tone::Plain,
            };
            let parts = exits.reasons.iter().map(|exit| (exit.count, because(exit.verdict, &exit.reason)));
            Breakdown::new(exits.group, tone, parts)
        });

        let group = |name: &str, rules: &[RuleCount]| {
            Breakdown::new(name, Tone::Plain, rules.iter().map(|it| (it.count, it.rule.clone())))
        };
        let mut breakdowns: Vec<Breakdown> = exits.collect();
        breakdowns.push(group("overridden", &self.overridden));
        if !self.warnings.is_empty() {
            breakdowns.push(group("warned", &self.warnings));
        }
        breakdowns
    }

    pub(super) fn health_table(&self, zone: &TimeZone) -> Table {
        let mut table = Table::new([("", Left); 2]);
        let mut row = |name: &str, tone: Tone, text: String| table.row([name.into(), tone.cell(text)]);
        let lowest = match self.temp.lowest {
            Some(lowest) => format!("lowest {} free, at {}", size(lowest.bytes), local(lowest.at, zone)),
            None => "not measured".to_owned(),
        };
        let tone = if self.temp.warnings > 0 { Tone::Warn } else { Tone::Plain };
        row("temp space", tone, format!("{lowest}; {}", count(self.temp.warnings, "warning")));
        if let Some(latency) = &self.latency {
            let p50 = duration(latency.p50_ms);
            let p95 = duration(latency.p95_ms);
            row("to verdict", Tone::Plain, format!("p50 {p50}, p95 {p95} from the request"));
        }
        match &self.oldest_pending {
            None => row("pending", Tone::Plain, "none".to_owned()),
            Some(oldest) => {
                let pending = count(self.pending, "change");
                let since = local(oldest.at, zone);
                row("pending", Tone::Plain, format!("{pending}, not counted; oldest since {since}"));
                row("", Tone::Faint, oldest.show.clone());
            }
        }
        let notices = [
            (self.notices.false_claims, "false claim"),
            (self.notices.restores, "restore"),
            (self.notices.space_elsewhere, "other space warning"),
        ];
        let mut notices: Vec<_> = notices.iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(*n, noun)).collect();
        if self.notices.set_aside > 0 {
            notices.push(format!("{} stashed or thrown away", count(self.notices.set_aside, "file")));
        }
        if !notices.is_empty() {
            row("also", Tone::Plain, notices.join(", "));
        }
        table
    }

    /// A pointer to the faults past those of the first `shown` events.
    pub(super) fn more_faults(&self, shown: usize) -> Option<String> {
        let told = self.latest_faults.iter().take(shown).map(|fault| fault.changes).sum();
        let more = self.faults.checked_sub(told).filter(|more| *more > 0)?;
        Some(format!("And {} more: see `hookguard log --verdict faults`, with the same filters.", number(more)))
    }
}
