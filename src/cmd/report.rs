//! `hookguard report`

use std::fs;
use std::io::{ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use jiff::{SignedDuration, ZonedDateTime};

use super::filter::Filter;
use crate::model::path::printable;
use crate::report::changes::ledger::Ledger;
use crate::report::changes::summary::Summary;
use crate::report::changes::{html, screen};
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
    /// Print all figures as JSON
    #[arg(long)]
    json: bool,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Exit 1 if there is a fault in the period
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (now, history) = (ZonedDateTime::now(), args.filter.logs.history()?);
    let mut ledger = Ledger::new(args.filter.scope(&history, &now, Some(WEEK))?);
    let skipped = history.scan("", &mut Cursor::default(), |record, _| {
        ledger.add(record);
        Ok(ControlFlow::Continue(()))
    })?;
    let summary = ledger.summary(&now, &args.filter.logs.absolute()?);
    let summary = Summary { damaged_lines: skipped.damaged, newer_lines: skipped.newer, ..summary };

    let page = args.html.as_ref().map(|path| (path, printable(&path.to_string_lossy()).into_owned()));
    if let Some((path, name)) = &page {
        fs::write(path, html::render(&summary, now.time_zone())).with_context(|| format!("cannot write {name}"))?;
    }
    let printed = match page {
        _ if args.json => writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&summary)?),
        Some((_, name)) => writeln!(std::io::stdout(), "{}\nWrote {name}", summary.headline()),
        None => anstream::stdout().write_all(screen::render(&summary, now.time_zone()).as_bytes()),
    };
    match printed {
        // A reader that leaves early must not turn a failed check into a pass.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if args.check && summary.faults > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
    }
}
