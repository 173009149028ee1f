//! `hookguard report`

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{self, PathBuf};
use std::process::ExitCode;

use jiff::{SignedDuration, ZonedDateTime};

use super::filter::Filter;
use super::output::Output;
use crate::report::changes::ledger::Ledger;
use crate::report::changes::summary::Summary;
use crate::report::changes::{html, screen};
use crate::store::config;
use crate::store::history::Cursor;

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
    let (now, history) = (ZonedDateTime::now(), args.filter.logs.history()?);
    args.output.protect(history.files()?)?;
    let mut ledger = Ledger::new(args.filter.scope(&history, &now, Some(WEEK))?);
    let skipped = history.scan("", &mut Cursor::default(), |record, _| {
        ledger.add(record);
        Ok(ControlFlow::Continue(()))
    })?;
    let summary = ledger.summary(&now, &args.filter.logs.absolute()?);
    let lowered = if args.filter.logs.are_gathered() { Vec::new() } else { lowered_projects(&summary) };
    let summary = Summary { damaged_lines: skipped.damaged, newer_lines: skipped.newer, lowered, ..summary };

    let zone = now.time_zone();
    args.output.write(&summary, Summary::headline, |it| screen::render(it, zone), |it| html::render(it, zone))?;
    Ok(if args.check && summary.faults > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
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
