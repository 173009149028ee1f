//! `hookguard log`

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::builder::PossibleValuesParser;
use jiff::ZonedDateTime;
use strum::VariantArray;

use super::filter::{Filter, place};
use crate::model::record::{Record, Verdict};
use crate::report::story::{self, Line};
use crate::store::history::Cursor;

const FAULTS: &str = "faults";
const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard log --since today src/main.rs
  hookguard log --verdict faults --json
  hookguard log --since now --follow")]
pub struct Args {
    /// Only this file, or the files under this folder
    path: Option<PathBuf>,
    /// Only these verdicts, separated by commas
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(Verdict::VARIANTS.iter().map(<&str>::from).chain([FAULTS])))]
    verdict: Vec<String>,
    #[command(flatten)]
    filter: Filter,
    /// Go on printing records as they are written
    #[arg(long, short)]
    follow: bool,
    /// Print the records as they are in the log, one a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (now, history, gathered) = (ZonedDateTime::now(), args.filter.logs.history()?, args.filter.logs.are_gathered());
    let scope = args.filter.scope(&history, &now, None)?;
    let path = args.path.as_deref().map(|path| place(path, gathered || !path.exists())).transpose()?;
    let is_wanted = |verdict: Verdict| {
        args.verdict.iter().any(|name| name == <&str>::from(verdict) || name == FAULTS && verdict.is_fault())
    };
    let matches = |record: &Record<'_>| {
        (args.verdict.is_empty() || record.verdict.is_some_and(is_wanted))
            && path.as_ref().is_none_or(|path| path.holds(&record.path))
            && scope.period.contains(record.at)
            && scope.concerns(record)
    };

    // The buffer goes under the colour filter, which would otherwise make a system call for every line.
    let colour = if args.json { ColorChoice::AlwaysAnsi } else { AutoStream::choice(&io::stdout()) };
    let buffer: Box<dyn Write + Send> = Box::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    let mut out = AutoStream::new(buffer, colour);
    let mut cursor = if args.follow { Cursor::following() } else { Cursor::default() };
    let (mut text, mut has_matched) = (Vec::new(), false);
    loop {
        // Several machines' lines are held back, to be put in order of time.
        let mut held = Vec::new();
        let skipped = history.scan("", &mut cursor, |record, line| {
            if matches(record) {
                has_matched = true;
                let start = text.len();
                match args.json {
                    true => writeln!(text, "{line}")?,
                    false => writeln!(text, "{}", Line(record, now.time_zone()))?,
                }
                if gathered {
                    held.push((record.at, start, text.len()));
                } else {
                    out.write_all(&text)?;
                    text.clear();
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        held.sort_unstable();
        held.into_iter().try_for_each(|(_, start, end)| out.write_all(&text[start..end]))?;
        text.clear();
        out.flush()?;
        let nothing = (!has_matched && !args.follow && !args.json).then(|| "No record matches.".to_owned());
        for note in nothing.into_iter().chain(story::skipped(skipped.damaged, skipped.newer)) {
            writeln!(io::stderr(), "hookguard: {note}")?;
        }
        if !args.follow {
            return Ok(ExitCode::SUCCESS);
        }
        thread::sleep(POLL);
    }
}
