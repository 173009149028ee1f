//! `hookguard sessions`

use std::cmp::Reverse;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};

use super::invocation::Invocation;
use super::review::{self, Accounts, Contents};
use super::secrecy::Secrecy;
use super::{catch_up, filter, when};
use crate::agent::account::{self, prompt_of};
use crate::host::path;
use crate::model::path::printable;
use crate::model::record::Client;
use crate::report::patch::stat::{self, Lines};
use crate::report::patch::{FileDiff, net};
use crate::report::scope::{Period, Scope};
use crate::report::terminal::opening;
use crate::report::turns::screen::Screen;
use crate::report::turns::{Session, Timeline, Unwatched, gather};
use crate::store::history::History;
use crate::store::state;
use crate::worktree::locate::Checkout;

const TURNS: usize = 20;
/// The rows and columns for output that is no terminal.
const PLAIN_SCREEN: (u16, u16) = (36, 80);
/// The lines of a turn's further files are not counted, which would take longer than a glance.
const MOST_COUNTED: usize = 5000;
const PROMPT_START: usize = 200;

#[derive(clap::Args)]
#[command(
    after_help = "It lists the latest turns that changed files in this project and its other worktrees, as many as fit
the screen. A turn is all that the agent does in answer to one prompt.

Example:
  hookguard sessions
  hookguard sessions --since yesterday --all
  hookguard sessions --json --limit 100"
)]
pub struct Args {
    /// Every turn since this time: a while ago (90m, 8h), a time of day, a date, `today`, `yesterday`, or `all`
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// This many turns
    #[arg(long, short = 'n', value_name = "TURNS")]
    limit: Option<NonZero<usize>>,
    /// Another project, by its folder's path or name
    #[arg(long, value_name = "DIR", conflicts_with = "all")]
    project: Option<PathBuf>,
    /// All projects
    #[arg(long)]
    all: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (cwd, invocation) = review::here()?;
    let now = ZonedDateTime::now();
    let history = History::local(&invocation.state);
    let since = match &args.since {
        Some(text) => when::start(text, &history, &now)?,
        None => None,
    };
    let folder = args.project.unwrap_or_else(|| invocation.project.to_path().into_owned());
    let project = if args.all { None } else { Some(filter::project(&folder)?) };
    let scope = Scope { period: Period { since, until: None }, session: None, project };
    let is_chosen = args.since.is_some() || args.limit.is_some();
    let most = args.limit.map_or(if is_chosen { usize::MAX } else { TURNS }, NonZero::get);

    catch_up::settle_calls()?;
    let sign = scope.project.as_ref().map(|project| project.sign()).unwrap_or_default();
    let mut timeline = history.backwards(sign, |records| gather::timeline(records, &scope, most, &[]))?;
    timeline.withdraw_expired_offers(&|at, versions| invocation.copies.still_has_any(at, versions));
    let secrecy = Secrecy::new(&cwd, &invocation.project);
    let mut accounts = Accounts::new(&invocation.state);
    for session in &mut timeline.sessions {
        count_lines(session, &invocation, &secrecy);
        add_prompts(session, &mut accounts, &secrecy);
    }
    timeline.unwatched = unwatched(&timeline, &scope, &invocation);

    if args.json {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&timeline)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut out = anstream::stdout();
    if timeline.sessions.is_empty() {
        let when = if since.is_some() { " in that time" } else { "" };
        match &scope.project {
            Some(project) => {
                writeln!(out, "No turn has changed files in {}{when}; try --all.", printable(&project.name))
            }
            None => writeln!(out, "No turn has changed files{when}. If one did, run `hookguard doctor`."),
        }?;
    }
    let (rows, columns) = console::Term::stdout().size_checked().unwrap_or(PLAIN_SCREEN);
    // The shell's prompt needs a row too.
    let rows = (!is_chosen).then_some(usize::from(rows).saturating_sub(2));
    let screen = Screen { columns: columns.into(), rows, zone: now.time_zone(), here: &invocation.project };
    out.write_all(screen.render(&timeline).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn count_lines(session: &mut Session, invocation: &Invocation, secrecy: &Secrecy) {
    let contents = Contents::new(invocation, secrecy, [session.project.as_str()]);
    for turn in &mut session.turns {
        let diffs = net::diffs(&turn.goals, &session.project, &contents);
        let mut lines = Lines { uncounted_files: diffs.len().saturating_sub(MOST_COUNTED) as u64, ..Lines::default() };
        for diff in diffs.iter().take(MOST_COUNTED) {
            lines.add(&stat::lines(diff, &contents));
        }
        turn.lines = Some(lines);
    }
}

fn add_prompts(session: &mut Session, accounts: &mut Accounts<'_>, secrecy: &Secrecy) {
    let prompts = accounts.prompts(session.client, &session.id);
    for turn in &mut session.turns {
        let changes = turn.goals.iter().map(|goal| FileDiff::new(goal.path.clone(), goal.before(), goal.after()));
        let prompt = prompt_of(&prompts, &turn.id, turn.at).map(|text| secrecy.quote(text, changes, &session.project));
        turn.prompt = prompt.map(|text| opening(text, PROMPT_START));
    }
}

/// Within the time that the timeline covers, and for which it is known which sessions the hook has seen.
fn unwatched(timeline: &Timeline, scope: &Scope, invocation: &Invocation) -> Vec<Unwatched> {
    let starts = timeline.sessions.iter().flat_map(|session| &session.turns).map(|turn| turn.at);
    let earliest_listed = if timeline.has_more { starts.min() } else { None };
    let remembered = Timestamp::now() - state::SESSIONS_KEPT;
    let since = [scope.period.since, earliest_listed].into_iter().flatten().fold(remembered, Timestamp::max);
    let mut unwatched = Vec::new();
    for client in [Client::Claude, Client::Codex, Client::Copilot, Client::Pi] {
        let sessions = account::busy_sessions(client, since, |session| {
            let cwd = path::followed(&session.cwd);
            let main_tree = || Checkout::holding(&cwd).and_then(|checkout| checkout.main_tree()).unwrap_or_default();
            let is_here =
                scope.project.as_ref().is_none_or(|project| project.holds(&cwd) || project.holds(&main_tree()));
            let is_listed = timeline.sessions.iter().any(|listed| listed.id == session.id);
            is_here && !is_listed && !state::has_seen(&invocation.state, &session.id)
        });
        for session in sessions {
            unwatched.push(Unwatched {
                id: session.id,
                client,
                project: path::followed(&session.cwd),
                at: session.started,
            });
        }
    }
    unwatched.sort_by_key(|session| Reverse(session.at));
    unwatched
}
