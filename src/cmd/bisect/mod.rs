//! `hookguard bisect`

mod trial;
mod turns;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;
use jiff::Timestamp;

use self::trial::Trial;
use self::turns::Turns;
use super::invocation::{Invocation, now};
use super::scope::ScopeArgs;
use super::take_back::Visit;
use super::{catch_up, review, session_state};
use crate::model::lines::plural;
use crate::model::path::{FilePath, shell_word};
use crate::model::record::{Kind, Record};
use crate::report::terminal::{Tone, few, path_word, relative};
use crate::store::away::{self, Absence};
use crate::store::history::History;
use crate::undo::bisect::{Next, Outcome, Search};
use crate::undo::merge::OnConflict;

const RESET: &str = "hookguard bisect --reset";

#[derive(clap::Args)]
#[command(
    after_help = "Without options, it searches the latest session. It moves the files in place, leaves git as it is, and puts
them back at the end. Exit status 0 of COMMAND passes, 125 skips a step, any other below 128 fails, and the rest stop it.

Example:
  hookguard bisect -- cargo test
  hookguard bisect --since yesterday src -- sh -c 'make && ./check'"
)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Only put the files back, after a bisect that was killed
    #[arg(long, exclusive = true)]
    reset: bool,
    /// Go ahead although an agent seems to be at work here, and give conflicting lines their earlier text for a step
    #[arg(long)]
    force: bool,
    /// The test, with its arguments
    #[arg(last = true, required_unless_present = "reset", value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// What any other command has to say first, if a bisect has the files of the current tree in an earlier state.
pub fn reminder() -> Option<String> {
    let state = super::state_dir().ok()?;
    let cwd = catch_up::cwd().ok()?;
    let mut roots = cwd.ancestors().map(FilePath::from_text);
    let (root, absence) = roots.find_map(|root| away::absence(&state, &root).map(|absence| (root, absence)))?;
    Some(match absence {
        Absence::UnderWay => format!("a bisect is under way in {root}, and has its files in an earlier state"),
        Absence::CutShort => {
            format!("a bisect was cut short, and left {root} in an earlier state. To return, run there: {RESET}")
        }
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (cwd, invocation) = review::here()?;
    let mut visit = Visit::begin(&invocation, &cwd)?;
    if args.reset {
        let was_away = visit.is_away();
        visit.end()?;
        tell_of_files(&visit, &cwd)?;
        say(if was_away { "The files are as they were before the bisect." } else { "No bisect was cut short here." })?;
        return Ok(ExitCode::SUCCESS);
    }
    if visit.is_away() {
        bail!("an earlier bisect was cut short, and left the files in an earlier state. To return: {RESET}");
    }
    args.unless_agent_is_at_work(&invocation)?;
    let sweep = || catch_up::sweep(&invocation, &[]).map(drop).context("cannot log what has changed in the tree");
    sweep()?;
    let began = now();
    let turns = Turns::of(&invocation, &cwd, &args.scope)?;

    let searched = search(&args, &invocation, &cwd, &turns, &mut visit);
    visit.end().with_context(|| format!("the files are still in an earlier state. To return: {RESET}"))?;
    sweep()?;
    say("")?;
    tell_of_files(&visit, &cwd)?;
    let changed = changed_meanwhile(&invocation, &visit, began, &cwd)?;
    if changed.is_empty() {
        say("The files are back as they were.")?;
    } else {
        say(&format!("Changed meanwhile by the command or by you, and left so: {}.", few(changed.into_iter().rev())))?;
        say("The other files are back as they were.")?;
    }
    conclude(searched?, &turns)
}

impl Args {
    fn unless_agent_is_at_work(&self, invocation: &Invocation) -> Result<()> {
        if !self.force && session_state::is_any_at_work(&invocation.state, &invocation.project) {
            bail!("an agent is at work in {}; let its turn end or stop it, or use --force", invocation.project);
        }
        Ok(())
    }
}

fn search(
    args: &Args,
    invocation: &Invocation,
    cwd: &FilePath,
    turns: &Turns<'_>,
    visit: &mut Visit<'_>,
) -> Result<Next> {
    let folder = cwd.to_path();
    let mut trial = Trial::new(&args.command, &folder)?;
    let runs = 2 + turns.count().next_power_of_two().ilog2();
    say(&format!("Searching {} of {}, in about {runs} runs.", plural(turns.count(), "turn"), turns.what))?;

    let mut search = Search::new(turns.count());
    while let Next::Try(state) = search.next() {
        trial.unless_interrupted()?;
        args.unless_agent_is_at_work(invocation)?;
        let left = plural(search.suspects().len(), "turn");
        say(&Tone::Strong.paint(format_args!("\nTrying the tree {} ({left} left)", turns.state(state))))?;
        let (outcome, words) = match visit.go(turns.goals(state), OnConflict::forced(args.force))? {
            Some(path) => (
                Outcome::Skipped,
                format!("skipped, since a later change to {} conflicts; see --force", relative(&path, cwd)),
            ),
            None => trial.run()?,
        };
        let tone = match outcome {
            Outcome::Passes => Tone::Good,
            Outcome::Fails => Tone::Bad,
            Outcome::Skipped => Tone::Warn,
        };
        say(&tone.paint(format_args!("=> {words}")))?;
        search.note(state, outcome);
    }
    Ok(search.next())
}

fn tell_of_files(visit: &Visit<'_>, cwd: &FilePath) -> io::Result<()> {
    if !visit.unmoved.is_empty() {
        let names = few(visit.unmoved.iter().map(|path| relative(path, cwd)));
        say(&format!("Not moved, for lack of a copy or since a program has them open: {names}."))?;
    }
    if !visit.overwritten.is_empty() {
        say("Something else wrote these files while they were moved. To have those versions:")?;
    }
    for (path, id) in &visit.overwritten {
        say(&format!("  hookguard restore {} --at {id}", path_word(path, cwd)))?;
    }
    Ok(())
}

/// Changes to the files that were never moved may be a person's new work, so they stay. The latest comes first.
fn changed_meanwhile(
    invocation: &Invocation,
    visit: &Visit<'_>,
    since: Timestamp,
    cwd: &FilePath,
) -> Result<IndexSet<String>> {
    let is_news = |record: &Record<'_>| {
        let is_here = record.file().is_within(&invocation.project) && !visit.overwritten.contains_key(&record.file());
        record.kind == Kind::Outside && record.at > since && !record.ignored && !record.is_junk() && is_here
    };
    History::local(&invocation.state).backwards_since("", since, |records| {
        records.filter(is_news).map(|record| relative(&record.file(), cwd)).collect()
    })
}

fn conclude(end: Next, turns: &Turns<'_>) -> Result<ExitCode> {
    match end {
        Next::Found(suspects) if suspects.len() == 1 => {
            let id = shell_word(turns.id(suspects.start));
            say("The first turn after which the command fails:")?;
            say(&Tone::Strong.paint(format_args!("  {}", turns.lines(suspects.clone())?.concat())))?;
            say(&format!("To see it: hookguard diff --turn {id}\nTo take it back: hookguard undo --turn {id}"))?;
            Ok(ExitCode::SUCCESS)
        }
        Next::Found(suspects) => {
            say("It began to fail with one of these turns. The steps between them were skipped.")?;
            turns.lines(suspects)?.iter().try_for_each(|line| say(&format!("  {line}")))?;
            say("To see one: hookguard diff --turn ID")?;
            Ok(ExitCode::FAILURE)
        }
        Next::PassesAtEnd(state) => {
            bail!("the command passes on the tree {}, so no turn was found", turns.state(state))
        }
        Next::FailsAtStart(0) => {
            bail!("the command already fails {}; to search further back, give a time, as in --since 7d", turns.state(0))
        }
        Next::FailsAtStart(state) => {
            bail!("the command already fails on the tree {}, and all earlier steps were skipped", turns.state(state))
        }
        Next::AllSkipped | Next::Try(_) => bail!("every step was skipped, so no turn was found"),
    }
}

fn say(line: &str) -> io::Result<()> {
    writeln!(anstream::stdout(), "{line}")
}
