//! `hookguard log`

mod history;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::builder::PossibleValuesParser;
use jiff::{Timestamp, ZonedDateTime};
use strum::VariantArray;

use self::history::FileHistory;
use super::filter::{Filter, place};
use super::note;
use super::review::Accounts;
use super::scope::given;
use super::secrecy::Secrecy;
use crate::model::record::{Record, Verdict};
use crate::report::story::history::is_listed;
use crate::report::story::listing::{Line, Listing};
use crate::report::story::{self, is_marker};
use crate::report::terminal::Width;
use crate::store::history::Cursor;

const FAULTS: &str = "faults";
/// For output that is no terminal.
const PLAIN_COLUMNS: usize = 80;
const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard log src/main.rs
  hookguard log --since 02:00 --project .
  hookguard log --verdict faults --json
  hookguard log --since now --follow")]
pub struct Args {
    /// Give the history of this file, or of the files under this folder: a line for each change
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
    let now = ZonedDateTime::now();
    let history = args.filter.logs.history()?;
    let is_gathered = args.filter.logs.are_gathered();
    let scope = args.filter.scope(&history, &now, None)?;
    let path = args.path.as_deref().map(|path| place(path, is_gathered || !path.exists())).transpose()?;
    let matches = |record: &Record<'_>| {
        args.wants_verdict(record.verdict)
            && path.as_ref().is_none_or(|path| path.holds(&record.path) || path.holds(&record.real))
            && scope.period.contains(record.at)
            && scope.concerns(record)
    };
    let (cwd, invocation) = args.filter.logs.here()?;
    if let Some(path) = &args.path {
        args.filter.logs.catch_up(&invocation, given(&cwd, path));
    }
    let columns = console::Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let listing = Listing {
        root: &invocation.project,
        zone: now.time_zone(),
        width: Width { columns: columns.unwrap_or(PLAIN_COLUMNS), is_terminal: columns.is_some() },
        has_deeds: path.is_some(),
    };
    let mut file_history = (path.is_some() && !args.json)
        .then(|| FileHistory::new(Accounts::new(&invocation.state), Secrecy::new(&cwd, &invocation.project), listing));

    // The buffer goes under the colour filter, which would otherwise make a system call for every line.
    let colour = if args.json { ColorChoice::AlwaysAnsi } else { AutoStream::choice(&io::stdout()) };
    let buffer: Box<dyn Write + Send> = Box::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    let mut out = AutoStream::new(buffer, colour);
    let mut cursor = if args.follow { Cursor::following() } else { Cursor::default() };
    let mut lines = Lines::default();
    let mut has_matched = false;
    loop {
        let skipped = history.scan("", &mut cursor, |record, line| {
            let is_shown = matches(record) && args.shows(record);
            has_matched |= is_shown;
            match &mut file_history {
                Some(file_history) => file_history.add(record, is_shown),
                None if !is_shown => {}
                None if args.json => lines.add(record.at, line)?,
                None => lines.add(record.at, Line { listing, record, command: None })?,
            }
            // Several machines' lines are held back, to be put in order of time.
            if !is_gathered {
                lines.print(&mut out)?;
                if let Some(file_history) = &mut file_history {
                    file_history.print_if_long(&mut out)?;
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        lines.print(&mut out)?;
        if let Some(file_history) = &mut file_history {
            file_history.print(&mut out)?;
        }
        out.flush()?;
        if !has_matched && !args.follow && !args.json {
            note("No record matches.");
        }
        story::skipped(skipped.damaged, skipped.newer).into_iter().for_each(|text| note(&text));
        if !args.follow {
            return Ok(ExitCode::SUCCESS);
        }
        thread::sleep(POLL);
    }
}

impl Args {
    fn wants_verdict(&self, verdict: Option<Verdict>) -> bool {
        let is_given = |name: &str| self.verdict.iter().any(|given| given == name);
        let is_named = |verdict: Verdict| is_given(verdict.into()) || (verdict.is_fault() && is_given(FAULTS));
        self.verdict.is_empty() || verdict.is_some_and(is_named)
    }

    /// Whether a record that passes the filters is worth a line.
    fn shows(&self, record: &Record<'_>) -> bool {
        if self.json || !self.verdict.is_empty() {
            true
        } else if self.path.is_some() {
            is_listed(record)
        } else {
            !is_marker(record)
        }
    }
}

/// Lines that wait to be printed, each with its time.
#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    places: Vec<(Timestamp, usize, usize)>,
}

impl Lines {
    fn add(&mut self, at: Timestamp, line: impl Display) -> io::Result<()> {
        let start = self.text.len();
        writeln!(self.text, "{line}")?;
        self.places.push((at, start, self.text.len()));
        Ok(())
    }

    fn print(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.places.sort_unstable();
        self.places.drain(..).try_for_each(|(_, start, end)| out.write_all(&self.text[start..end]))?;
        self.text.clear();
        Ok(())
    }
}
