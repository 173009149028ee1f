//! `hookguard audit`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use foldhash::HashSet;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::claude::transcript::{Lines, Scanner};
use crate::host::env;
use crate::host::stream::{self, Source};
use crate::model::path::printable;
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
    /// Print all figures as JSON
    #[arg(long)]
    json: bool,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

type Unreadable = Vec<(PathBuf, io::Error)>;

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (sources, mut unreadable) = find(args.paths)?;
    let mut sessions = Vec::new();
    for (source, session) in sources.iter().zip(measure(&sources, args.rules)?) {
        match session {
            Ok(session) => sessions.push((source.path.to_string_lossy().into_owned(), session)),
            Err(error) => unreadable.push((source.path.clone(), error)),
        }
    }
    for (path, error) in &unreadable {
        let _ = writeln!(io::stderr(), "hookguard: cannot read {}: {error}", name(path));
    }
    ensure!(!sessions.is_empty() || unreadable.is_empty(), "no transcript could be read");
    let summary = Summary::of(&sessions, unreadable.len() as u64, args.rules);
    let is_foreign = summary.lines > 0 && summary.damaged_lines == summary.lines && summary.edits + summary.writes == 0;
    ensure!(!is_foreign, "no line is a JSON object; a transcript has one on each line, in UTF-8");

    if let Some(path) = &args.html {
        fs::write(path, view::page(&summary)).with_context(|| format!("cannot write {}", name(path)))?;
    }
    match &args.html {
        _ if args.json => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&summary)?),
        Some(path) => writeln!(io::stdout(), "{}\nWrote {}", view::headline(&summary), name(path)),
        None => anstream::stdout().write_all(view::screen(&summary).as_bytes()),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn name(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

/// Each transcript once, sorted by path.
fn find(mut roots: Vec<PathBuf>) -> anyhow::Result<(Vec<Source>, Unreadable)> {
    if roots.is_empty() {
        let folder =
            env::claude_dir().context("neither HOME nor CLAUDE_CONFIG_DIR is set; name the transcripts' folder")?;
        // It is missing until the client's first session.
        roots.extend(Some(folder.join("projects")).filter(|projects| projects.try_exists().unwrap_or(true)));
    }
    let (mut sources, mut unreadable) = (Vec::new(), Vec::new());
    for root in &roots {
        for found in stream::find(root).with_context(|| format!("cannot read {}", name(root)))? {
            found.map_or_else(|error| unreadable.push(error), |source| sources.push(source));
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
        let (mut tally, mut lines) = (Tally::new(counted), Lines::default());
        let too_long = stream::blocks(&source.path, buffer, |block| {
            scanner.scan(block, &mut lines, &mut |entry| tally.add(entry));
            progress.inc(block.len() as u64);
        })?;
        Ok(tally.finish(Lines { damaged: lines.damaged + too_long, ..lines }))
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
