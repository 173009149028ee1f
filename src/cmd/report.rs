//! `hookguard report`

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{self, PathBuf};
use std::process::ExitCode;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::filter::Filter;
use super::invocation::Invocation;
use super::output::Output;
use crate::model::record::{Kind, Record};
use crate::report::changes::ledger::{self, Ledger};
use crate::report::changes::summary::Summary;
use crate::report::changes::{html, screen};
use crate::report::scope::Scope;
use crate::report::turns::{Timeline, gather};
use crate::store::config;
use crate::store::history::{Cursor, History};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(clap::Args)]
#[command(after_help = "Without --since, the period is a week.

Example:
  hookguard report
  hookguard report --since 24h --project . --check
  hookguard report --since all --log laptop/ --log ci/ --html report.html")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
    /// Exit 1 if there is a fault in the period
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if !args.filter.logs.are_gathered() {
        super::catch_up::settle_calls()?;
    }
    let now = ZonedDateTime::now();
    let history = args.filter.logs.history()?;
    args.output.protect(history.files()?)?;
    let scope = args.filter.scope(&history, &now, Some(WEEK))?;
    let mut ledger = Ledger::new(scope.clone());
    let skipped = history.scan("", &mut Cursor::default(), |record, _| {
        ledger.add(record);
        Ok(ControlFlow::Continue(()))
    })?;
    let logs = args.filter.logs.absolute()?;
    let timeline_start = ledger.timeline_start();
    let mut summary = ledger.summary(&now, &logs);
    let mut timeline = match timeline_start {
        Some(start) if args.output.has_page() => timeline(&history, &scope, start, &logs)?,
        _ => Timeline::default(),
    };
    // Another machine's copies cannot be seen from here.
    if !args.filter.logs.are_gathered() {
        let (_, Invocation { copies, .. }) = args.filter.logs.here()?;
        let is_kept = |at, versions: &[_]| copies.still_has_any(at, versions);
        summary.latest_faults.iter_mut().for_each(|fault| fault.withdraw_expired_offer(&is_kept));
        timeline.withdraw_expired_offers(&is_kept);
    }
    let lowered = if args.filter.logs.are_gathered() { Vec::new() } else { lowered_projects(&summary) };
    let summary = Summary { damaged_lines: skipped.damaged, newer_lines: skipped.newer, lowered, ..summary };

    let zone = now.time_zone();
    let page = |summary: &Summary| html::render(summary, &timeline, zone);
    args.output.write(&summary, Summary::headline, |summary| screen::render(summary, zone), page)?;
    Ok(if args.check && summary.faults > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Several machines' logs are in no one order, so the records are sorted first.
fn timeline(history: &History, scope: &Scope, start: Timestamp, logs: &[String]) -> anyhow::Result<Timeline> {
    let is_needed = |record: &Record<'_>| {
        let is_in_time = scope.period.until.is_none_or(|until| record.at < until);
        let is_in_scope = is_in_time && scope.concerns(record);
        record.at >= start && (is_in_scope || record.kind == Kind::Restore)
    };
    let mut records = history.select("", is_needed)?;
    records.sort_by_key(|record| record.at);
    Ok(gather::timeline(records.into_iter().rev(), scope, ledger::TURNS, logs))
}

/// A project that ignores everything has no records, so the one that was asked for, or the current one, counts too.
fn lowered_projects(summary: &Summary) -> Vec<String> {
    let mut projects: BTreeSet<_> = summary.projects.iter().map(|project| PathBuf::from(&project.name)).collect();
    projects.extend(match &summary.project {
        Some(asked_for) => path::absolute(asked_for).ok(),
        None => super::project().ok(),
    });
    projects.iter().filter_map(|project| config::load(project).lowered).map(|lowered| lowered.to_string()).collect()
}
