//! `hookguard blame`

use std::io::{self, BufWriter, IsTerminal, Write};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;

use super::invocation::Invocation;
use super::review::{self, Accounts, Contents};
use super::secrecy::Secrecy;
use super::{note, pager, scope};
use crate::host::{file, os, path};
use crate::model::file::MAX_FILE;
use crate::model::hash::Hash;
use crate::model::latest::Latest;
use crate::model::lines::plural;
use crate::model::path::{FilePath, file_name, show};
use crate::model::record::{Kind, Record};
use crate::model::text::Text;
use crate::report::blame::trace::{self, Origin};
use crate::report::blame::{Line, screen};
use crate::report::patch::{FileDiff, Gap, Source};
use crate::report::terminal::opening;
use crate::store::history::History;
use crate::store::log::Chain;
use crate::store::{latest, state};

const PROMPT_START: usize = 200;

#[derive(clap::Args)]
#[command(
    after_help = "Each line has the turn that wrote it; or `you`, `git` for a commit that was checked out, or `older`.
A `?` marks an unsure change. Moves, changes of layout and undos are seen through.

Example:
  hookguard blame src/cart.py
  hookguard blame src/cart.py:42"
)]
pub struct Args {
    /// A file. With a line, also give the call that wrote it and the command that takes it back
    #[arg(value_name = "PATH[:LINE]")]
    place: PathBuf,
    /// Print a JSON object for each line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (cwd, invocation) = review::here()?;
    let (given, wanted) = split(&args.place);
    let path = path::followed(&scope::given(&cwd, given).to_path());
    ensure!(!path.to_path().is_dir(), "{} is a folder; `hookguard log` lists the changes in one", show(given));
    review::catch_up(&invocation, std::slice::from_ref(&path));
    let bytes = file::read(&path.to_path(), MAX_FILE).with_context(|| format!("cannot read {}", show(given)))?;
    let text = Text::decode(&bytes).body;
    ensure!(!text.contains('\0'), "{} is a binary file; `hookguard log` lists its changes", show(given));

    let history = History::local(&invocation.state);
    let latest = latest::load(&invocation.state, [&path]).remove(&path).unwrap_or_default();
    let mut links = links(&invocation, &history, &path, latest)?;
    let since = if latest.is_moved_by_git { Origin::Git } else { Origin::Unlogged };
    let copies = &invocation.copies;
    let load = |hash| copies.skim(hash, MAX_FILE).ok().or_else(|| (hash == Hash::of(&bytes)).then(|| bytes.clone()));
    let (origins, secrecy) = thread::scope(|threads| {
        let tracing = threads.spawn(|| trace::origins(&links, &bytes, since, load));
        let secrecy = Secrecy::new(&cwd, &invocation.project).informed(&invocation, links.iter());
        (tracing.join().unwrap_or_else(|panic| resume_unwind(panic)), secrecy)
    });
    let secrecy = secrecy?;
    let shown = match wanted {
        Some(line) => {
            let lines = plural(origins.len(), "line");
            ensure!((1..=origins.len()).contains(&line), "there is no line {line}: {} has {lines}", show(given));
            line - 1..line
        }
        None => 0..origins.len(),
    };
    let blamed: HashSet<usize> = origins[shown.clone()].iter().filter_map(|origin| origin.link()).collect();
    doubt_unended(&history, &mut links, &blamed)?;

    let blamed: Vec<&Record<'static>> = blamed.iter().map(|position| &links[*position]).collect();
    let is_printable = may_print(&invocation, &secrecy, &path, &bytes);
    let words = Words::of(&invocation, &history, &secrecy, &blamed, wanted.is_some())?;
    let numbered = text.split_terminator('\n').zip(&origins).zip(1..).take(shown.end).skip(shown.start);
    let line = |((text, origin), number)| {
        let line = Line::new(number, is_printable.then_some(text), Origin::clone(origin), &links);
        Line { prompt: line.turn.and_then(|turn| words.prompts.get(turn)).map(String::as_str), ..line }
    };
    let lines: Vec<Line<'_>> = numbered.map(line).collect();

    if args.json {
        let mut out = BufWriter::new(io::stdout().lock());
        for line in &lines {
            writeln!(out, "{}", serde_json::to_string(line)?)?;
        }
        out.flush()?;
    } else if wanted.is_some() {
        let story = screen::line(&lines[0], words.command.as_deref(), &cwd, &TimeZone::system());
        anstream::stdout().write_all(story.as_bytes())?;
    } else {
        pager::page(|out| out.write_all(screen::file(&lines, &TimeZone::system()).as_bytes()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A column after the line, as compilers give it, is dropped. A file whose own name ends so stands for itself.
fn split(place: &Path) -> (&Path, Option<usize>) {
    let parts = place.to_str().filter(|_| !place.exists()).and_then(|text| text.rsplit_once(':'));
    match parts.map(|(path, number)| (split(Path::new(path)), number.parse())) {
        Some(((path, line), Ok(number))) => (path, line.or(Some(number))),
        _ => (place, None),
    }
}

/// The file's chain, oldest first.
fn links(invocation: &Invocation, history: &History, path: &FilePath, latest: Latest) -> Result<Vec<Record<'static>>> {
    let mut links: Vec<Record<'_>> = Chain::new(&invocation.state, path, latest.link).collect();
    if state::has_unchained_links(&invocation.state) {
        let first_path = links.last().map_or(path.clone(), |first| FilePath::from_text(first.source_path()));
        let chained_since = links.last().map(|first| first.at);
        let is_earlier = |record: &Record<'_>| {
            record.is_link() && record.file() == first_path && chained_since.is_none_or(|since| record.at < since)
        };
        history.backwards(file_name(&first_path), |records| links.extend(records.filter(is_earlier)))?;
    }
    links.reverse();
    Ok(links)
}

/// What a call changed without naming it is unsure if the call was not seen to end. A later record says so.
fn doubt_unended(history: &History, links: &mut [Record<'static>], blamed: &HashSet<usize>) -> Result<()> {
    let unnamed = blamed.iter().map(|position| &links[*position]).filter(|link| link.unnamed);
    let Some(since) = unnamed.map(|link| link.at).min() else { return Ok(()) };
    let unended: HashSet<String> = history.backwards_since("unended", since, |records| {
        records.filter(|record| record.kind == Kind::Unended).map(|record| record.id.into_owned()).collect()
    })?;
    for link in links {
        link.unsure |= link.unnamed && unended.contains(&*link.id);
    }
    Ok(())
}

/// Says why not, too.
fn may_print(invocation: &Invocation, secrecy: &Secrecy, path: &FilePath, bytes: &[u8]) -> bool {
    let now = os::stat(&path.to_path()).ok().map(|stat| stat.state(Some(Hash::of(bytes)), invocation.began).version);
    let contents = Contents::new(invocation, secrecy, [invocation.project.as_str()]);
    let secret = contents.secret(&FileDiff::new(path.clone(), None, now));
    if let Some(secret) = secret {
        note(&format!("the text is left out: {}.", Gap::Secret(secret)));
    }
    secret.is_none()
}

/// What the transcripts have on the blamed links, as far as it may be printed.
struct Words {
    /// By their turns.
    prompts: HashMap<String, String>,
    command: Option<String>,
}

impl Words {
    fn of(
        invocation: &Invocation,
        history: &History,
        secrecy: &Secrecy,
        blamed: &[&Record<'static>],
        wants_command: bool,
    ) -> Result<Self> {
        let mut accounts = Accounts::new(&invocation.state);
        let by_calls = || blamed.iter().copied().filter(|link| link.is_by_call());
        let prompts: HashMap<&str, (&Record<'_>, String)> =
            by_calls().filter_map(|link| Some((&*link.turn, (link, accounts.prompt(link)?)))).collect();
        let command = by_calls().find(|_| wants_command);
        let command = command.and_then(|link| Some((link, accounts.command(link)?.to_owned())));

        // Off a terminal, all that a turn wrote decides whether its words may hold a secret.
        let quoted = prompts.values().chain(&command).map(|(link, _)| link.turn_at.unwrap_or(link.at));
        let mut changes: HashMap<&str, Vec<FileDiff>> = by_calls().map(|link| (&*link.turn, Vec::new())).collect();
        if let Some(since) = quoted.min().filter(|_| !io::stdout().is_terminal()) {
            history.backwards_since("", since, |records| {
                for record in records.filter(Record::is_link) {
                    if let Some(of_turn) = changes.get_mut(&*record.turn) {
                        of_turn.push(FileDiff::of_record(&record));
                    }
                }
            })?;
        }
        let quote = |(link, text): &(&Record<'_>, String)| {
            let changes = changes[&*link.turn].iter().cloned();
            opening(secrecy.quote(text, changes, &FilePath::from_text(&link.project)), PROMPT_START)
        };
        Ok(Self {
            prompts: prompts.iter().map(|(turn, said)| ((*turn).to_owned(), quote(said))).collect(),
            command: command.as_ref().map(quote),
        })
    }
}
