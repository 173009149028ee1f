//! `hookguard audit`

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use foldhash::HashSet;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use super::output::Output;
use crate::agent::claude::transcript::{Lines, Scanner};
use crate::host::env;
use crate::host::jsonl::{self, Source, Unreadable};
use crate::host::stream::{Blocks, Limits};
use crate::model::path::show;
use crate::report::audit::session::{Id, Session, Tally};
use crate::report::audit::summary::Summary;
use crate::report::audit::view;

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard audit
  hookguard audit --rules --html audit.html ~/.claude/projects/-home-me-shop")]
pub struct Args {
    /// Transcripts, or folders of them [default: Claude Code's projects folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also tell what the guard's rules would have said
    #[arg(long)]
    rules: bool,
    #[command(flatten)]
    output: Output,
}

/// A block stays in a core's cache while it is searched several times.
const LIMITS: Limits = Limits { block: 128 << 10, line: 64 << 20 };

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (sources, mut unreadable) = find(args.paths)?;
    args.output.protect(sources.iter().map(|source| &source.path))?;
    let mut sessions = Vec::new();
    for (source, session) in sources.iter().zip(measure(&sources, args.rules)?) {
        match session {
            Ok(session) => sessions.push((source.path.to_string_lossy().into_owned(), session)),
            Err(error) => unreadable.push((source.path.clone(), error)),
        }
    }
    for (path, error) in &unreadable {
        let _ = writeln!(io::stderr(), "hookguard: cannot read {}: {error}", show(path));
    }
    ensure!(!sessions.is_empty() || unreadable.is_empty(), "no transcript could be read");
    let summary = Summary::of(&sessions, unreadable.len() as u64, args.rules);
    let is_foreign = summary.lines > 0 && summary.damaged_lines == summary.lines && summary.edits + summary.writes == 0;
    ensure!(!is_foreign, "no line is a JSON object; a transcript has one on each line, in UTF-8");

    args.output.write(&summary, view::headline, view::screen, view::page)?;
    Ok(ExitCode::SUCCESS)
}

/// Each transcript once, sorted by path.
fn find(mut roots: Vec<PathBuf>) -> anyhow::Result<(Vec<Source>, Vec<Unreadable>)> {
    if roots.is_empty() {
        let folder =
            env::claude_dir().context("neither HOME nor CLAUDE_CONFIG_DIR is set; name the transcripts' folder")?;
        // It is missing until the client's first session.
        let projects = folder.join("projects");
        if projects.try_exists().unwrap_or(true) {
            roots.push(projects);
        }
    }
    let mut sources = Vec::new();
    let mut unreadable = Vec::new();
    for root in &roots {
        for found in jsonl::find(root, usize::MAX).with_context(|| format!("cannot read {}", show(root)))? {
            match found {
                Ok(source) => sources.push(source),
                Err(error) => unreadable.push(error),
            }
        }
    }
    sources.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    sources.dedup_by(|a, b| a.path == b.path);
    Ok((sources, unreadable))
}

/// All transcripts are read at once, as if they shared no call. The few that repeat an earlier one's calls, as a
/// resumed session does, are then read again without those, so that no transcript's text is held for long.
fn measure(sources: &[Source], with_rules: bool) -> anyhow::Result<Vec<io::Result<Session>>> {
    let style = ProgressStyle::with_template("Reading transcripts {wide_bar} {bytes}/{total_bytes}")?;
    let size = sources.iter().map(|source| source.size).sum();
    let progress = ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear);
    let scanner = Scanner::new(with_rules);
    let read = |buffer: &mut Vec<u8>, source: &Source, counted: &HashSet<Id>| {
        let mut tally = Tally::new(counted);
        let mut lines = Lines::default();
        let mut blocks = Blocks::new(File::open(&source.path)?, LIMITS, false);
        while let Some(block) = blocks.next(buffer)? {
            progress.inc(block.len() as u64);
            scanner.scan(&buffer[block], &mut lines, &mut |entry| tally.add(entry));
        }
        Ok(tally.finish(Lines { damaged: lines.damaged + blocks.too_long, ..lines }))
    };

    let none = HashSet::default();
    let mut sessions: Vec<io::Result<Session>> =
        sources.par_iter().with_max_len(8).map_init(Vec::new, |buffer, source| read(buffer, source, &none)).collect();
    let mut seen = HashSet::default();
    let mut again = Vec::new();
    for (source, session) in sources.iter().zip(&mut sessions) {
        let repeated: HashSet<Id> = session.iter().flat_map(Session::ids).filter(|id| !seen.insert(*id)).collect();
        if !repeated.is_empty() {
            progress.inc_length(source.size);
            again.push((source, session, repeated));
        }
    }
    again
        .into_par_iter()
        .for_each_init(Vec::new, |buffer, (source, session, repeated)| *session = read(buffer, source, &repeated));
    Ok(sessions)
}
