//! From the ledger's changes to the summary's figures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::ZonedDateTime;
use string_interner::Symbol;
use strum::VariantArray;

use super::ledger::{Change, Ledger, Name, Names};
use super::summary::*;
use crate::model::file_types::FileKind;
use crate::model::record::{Client, Verdict};
use crate::report::faults::{self, Fault, Faulted, show_command};
use crate::report::terminal::share;

/// The most files and faults that a summary names.
const LISTED: usize = 100;
const READINGS: i64 = 240;

#[derive(Clone, Copy, Default)]
struct Tally {
    changes: u32,
    survived: u32,
    faults: u32,
}

impl Tally {
    fn of(verdict: Verdict) -> Self {
        Self { changes: 1, survived: verdict.is_on_disk().into(), faults: verdict.is_fault().into() }
    }

    fn add(&mut self, other: Self) {
        self.changes += other.changes;
        self.survived += other.survived;
        self.faults += other.faults;
    }

    fn named(self, name: impl ToString) -> Slice {
        let Self { changes, survived, faults } = self;
        Slice { name: name.to_string(), changes: changes.into(), survived: survived.into(), faults: faults.into() }
    }
}

impl Ledger {
    /// Days are those of `now`'s zone. `logs` are the `--log` arguments, which a suggested `show` must repeat.
    pub fn summary(mut self, now: &ZonedDateTime, logs: &[String]) -> Summary {
        let period = self.scope.period;
        let previous_period = period.previous(now.timestamp());
        let mut verdicts = Verdicts::default();
        let mut previous = Verdicts::default();
        let mut earlier = Earlier::default();
        let mut clients = BTreeMap::<Client, Tally>::new();
        let mut tools = HashMap::<Name, Tally>::default();
        let mut projects = HashMap::<Name, Tally>::default();
        let mut files = vec![Tally::default(); self.paths.len()];
        let mut reasons = HashMap::<(Verdict, Name), u64>::default();
        let mut days = BTreeMap::<_, Verdicts>::new();
        for change in self.changes.values() {
            if let Some(verdict) = change.earlier
                && previous_period.is_some_and(|it| it.contains(change.earlier_at))
            {
                previous[verdict] += 1;
            }
            let Some(verdict) = change.verdict else {
                let was_left_pending = !change.judged && period.is_after(change.at);
                earlier.changes += u64::from(change.earlier.is_some() || was_left_pending);
                earlier.faults += u64::from(change.earlier.is_some_and(Verdict::is_fault));
                continue;
            };
            verdicts[verdict] += 1;
            days.entry(now.time_zone().to_datetime(change.at).date()).or_default()[verdict] += 1;
            let tally = Tally::of(verdict);
            clients.entry(change.client).or_default().add(tally);
            tools.entry(change.tool).or_default().add(tally);
            projects.entry(change.project).or_default().add(tally);
            files[change.path.to_usize()].add(tally);
            if !verdict.is_on_disk() {
                *reasons.entry((verdict, change.reason)).or_default() += 1;
            }
        }

        let latency = latency(&mut self.waits);
        let files = || {
            let named = self.paths.iter().zip(&files).map(|((_, path), tally)| (path, *tally));
            named.filter(|(path, tally)| tally.changes > 0 && !path.is_empty())
        };
        let mut kinds = BTreeMap::<FileKind, Tally>::new();
        for (path, tally) in files() {
            kinds.entry(FileKind::of(path)).or_default().add(tally);
        }
        let split = |tallies: HashMap<Name, Tally>| {
            by_size(tallies.into_iter().map(|(name, tally)| tally.named(text(&self.names, name))))
        };
        let top_files = |count: fn(&Tally) -> u32| {
            let counted = files().filter(|(_, tally)| count(tally) > 0);
            let top = least(counted, |(path, tally)| (Reverse(count(tally)), *path));
            top.into_iter().map(|(path, tally)| tally.named(path)).collect()
        };
        let pending = || self.changes.values().filter(|change| !change.judged && period.contains(change.at));
        let requested = verdicts.sum(|_| true);
        let survived = verdicts.sum(Verdict::is_on_disk);
        Summary {
            generated_at: now.timestamp(),
            period,
            previous_period,
            session: self.scope.session.clone(),
            project: self.scope.project.as_ref().map(|project| project.name.clone()),
            requested,
            survived,
            survival_rate: share(survived, requested),
            faults: verdicts.sum(Verdict::is_fault),
            verdicts,
            funnel: funnel(verdicts, previous_period.map(|_| previous)),
            exits: Group::VARIANTS.iter().map(|group| self.exits(*group, &reasons)).collect(),
            overridden: by_count(&self.overridden),
            warnings: by_count(&self.warned),
            clients: by_size(clients.into_iter().map(|(client, tally)| tally.named(client))),
            tools: split(tools),
            projects: split(projects),
            kinds: by_size(kinds.into_iter().map(|(kind, tally)| tally.named(kind))),
            most_edited: top_files(|tally| tally.changes),
            files_with_faults: top_files(|tally| tally.faults),
            days: days.into_iter().map(|(date, verdicts)| Day { date, verdicts }).collect(),
            temp: Temp {
                lowest: self.readings.iter().copied().min(),
                warnings: self.temp_warnings,
                readings: thinned(&self.readings),
            },
            latency,
            pending: pending().count() as u64,
            oldest_pending: pending().min_by_key(|change| change.at).map(|change| self.mention(change, logs)),
            latest_faults: self.latest_faults(logs),
            notices: self.notices,
            earlier,
            damaged_lines: 0,
            newer_lines: 0,
            lowered: Vec::new(),
        }
    }

    fn exits(&self, group: Group, all: &HashMap<(Verdict, Name), u64>) -> Exits {
        let mut reasons = Vec::new();
        for (&(verdict, reason), &count) in all {
            if Group::of(verdict) == Some(group) {
                reasons.push(Exit { verdict, reason: text(&self.names, reason).to_owned(), count });
            }
        }
        reasons.sort_by(|a, b| (b.count, a.verdict, &a.reason).cmp(&(a.count, b.verdict, &b.reason)));
        Exits { group, count: reasons.iter().map(|exit| exit.count).sum(), reasons }
    }

    fn mention(&self, change: &Change, logs: &[String]) -> Mention {
        let call = &self.calls[change.call as usize];
        let id = text(&self.ids, call.id);
        Mention {
            at: change.at,
            id: id.to_owned(),
            session: text(&self.names, call.session).to_owned(),
            tool: text(&self.names, change.tool).to_owned(),
            path: text(&self.paths, change.path).to_owned(),
            show: show_command(id, logs),
        }
    }

    fn latest_faults(&self, logs: &[String]) -> Vec<Fault> {
        let mut changes: Vec<&Change> =
            self.changes.values().filter(|change| change.verdict.is_some_and(Verdict::is_fault)).collect();
        changes.sort_unstable_by_key(|change| Reverse((change.at, change.call)));
        let faulted = changes.into_iter().filter_map(|change| {
            let call = &self.calls[change.call as usize];
            Some(Faulted {
                at: change.at,
                id: text(&self.ids, call.id),
                cause: text(&self.ids, call.cause),
                session: text(&self.names, call.session),
                tool: text(&self.names, change.tool),
                path: text(&self.paths, change.path),
                verdict: change.verdict?,
                reason: text(&self.names, change.reason),
                replaced: *call.replaced.as_deref()?,
            })
        });
        faults::events(faulted, LISTED, &self.restores, logs)
    }
}

fn text(names: &Names, name: Name) -> &str {
    names.resolve(name).unwrap_or_default()
}

fn funnel(current: Verdicts, previous: Option<Verdicts>) -> Vec<Stage> {
    let reached = |verdicts: Verdicts, step| verdicts.sum(|verdict| FunnelStep::of(verdict) >= step);
    let mut stages = Vec::new();
    let mut step_before = None;
    for &step in FunnelStep::VARIANTS {
        let rate_in = |verdicts| share(reached(verdicts, step), reached(verdicts, step_before?));
        let rate = rate_in(current);
        let previous_rate = previous.and_then(rate_in);
        stages.push(Stage {
            stage: step,
            count: reached(current, step),
            rate,
            previous_count: previous.map(|previous| reached(previous, step)),
            previous_rate,
            rate_change: rate.zip(previous_rate).map(|(now, then)| now - then),
        });
        step_before = Some(step);
    }
    stages
}

/// Percentiles by nearest rank.
fn latency(waits: &mut [u32]) -> Option<Latency> {
    let calls = waits.len();
    let mut percentile = |percent: usize| {
        let rank = (calls * percent).div_ceil(100);
        let (_, wait, _) = waits.select_nth_unstable(rank.checked_sub(1)?);
        Some(*wait)
    };
    Some(Latency { calls: calls as u64, p50_ms: percentile(50)?.into(), p95_ms: percentile(95)?.into() })
}

/// The lowest reading of each of `READINGS` equal stretches of time.
fn thinned(readings: &[Reading]) -> Vec<Reading> {
    let seconds = || readings.iter().map(|reading| reading.at.as_second());
    let (Some(first), Some(last)) = (seconds().min(), seconds().max()) else { return Vec::new() };
    let mut lowest = BTreeMap::new();
    for reading in readings {
        let stretch = (reading.at.as_second() - first) * READINGS / (last - first + 1);
        let known = lowest.entry(stretch).or_insert(*reading);
        *known = *reading.min(known);
    }
    lowest.into_values().collect()
}

/// The first `LISTED` items by the key, in order, without holding the rest.
fn least<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        kept.push(item);
        if kept.len() == 10 * LISTED {
            kept.select_nth_unstable_by_key(LISTED, &key);
            kept.truncate(LISTED);
        }
    }
    kept.sort_by_key(&key);
    kept.truncate(LISTED);
    kept
}

fn by_size(slices: impl Iterator<Item = Slice>) -> Vec<Slice> {
    let mut slices: Vec<_> = slices.collect();
    slices.sort_by(|a, b| (b.changes, &a.name).cmp(&(a.changes, &b.name)));
    slices
}

fn by_count(rules: &BTreeMap<String, u64>) -> Vec<RuleCount> {
    let mut rules: Vec<_> = rules.iter().map(|(rule, &count)| RuleCount { rule: rule.clone(), count }).collect();
    rules.sort_by_key(|rule| Reverse(rule.count));
    rules
}
