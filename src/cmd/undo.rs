//! `hookguard undo`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::review::{Accounts, Contents};
use super::scope::{self, ScopeArgs};
use super::secrecy::Secrecy;
use super::take_back::{Flags, GitWish, Operation, Order, Prepared};
use super::{catch_up, note, pick, refusal};
use crate::agent::account::prompt_of;
use crate::model::path::{FilePath, shell_word};
use crate::model::record::{Kind, Record, tool};
use crate::report::terminal::{few, opening, relative};
use crate::report::turns::short_id;
use crate::store::history::History;
use crate::undo::marks::Undone;
use crate::undo::part;
use crate::undo::plan::{Breadth, Planned};
use crate::undo::scope::{Scope, Span};

const PROMPT_START: usize = 300;

#[derive(clap::Args)]
#[command(
    after_help = "Without options, it takes back the latest turn in this work tree that changed files or git and is not undone,
with its commits, branches, stash entries and staging. What you or another session changed since stays.

Example:
  hookguard undo --dry-run
  hookguard undo src/api
  hookguard undo -i
  hookguard undo --session last
  hookguard undo --since 02:00"
)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Also take back unsure changes, and ignored data that programs wrote
    #[arg(long)]
    all: bool,
    /// Leave commits, branches, the stash and staging as they are
    #[arg(long)]
    files_only: bool,
    /// Choose the files, hunks and lines to take back: space ticks, `f` unfolds, `c` confirms. Git stays as it is
    #[arg(long, short = 'i', conflicts_with_all = ["yes", "files_only"])]
    interactive: bool,
    /// On a terminal, do not ask first
    #[arg(long, short = 'y')]
    yes: bool,
    #[command(flatten)]
    flags: Flags,
}

/// An undo that is ready to be carried out. While it lives, no hook looks at the tree.
struct Ready {
    operation: Operation,
    prepared: Prepared,
    /// The last of the chosen records, if they are one turn's.
    of_turn: Option<Record<'static>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cwd = catch_up::cwd()?;
    if args.interactive {
        return undo_picked(&args, &cwd);
    }
    let asks = !args.yes && !args.flags.dry_run && io::stdin().is_terminal() && io::stdout().is_terminal();
    let mut shown = None;
    if asks && let Some((question, preview)) = question(prepare(&args, &cwd)?) {
        ensure!(is_confirmed(&question)?, "nothing was changed");
        shown = Some(preview);
    }

    let Ready { mut operation, prepared, .. } = prepare(&args, &cwd)?;
    if asks && operation.preview(&prepared).is_some_and(|preview| Some(preview) != shown) {
        bail!("nothing was changed: the files or git changed while you were asked; run the same command again");
    }
    operation.carry_out_and_exit(&prepared)
}

/// Takes back what the user picks. The tree is let go meanwhile, since they may take their time.
fn undo_picked(args: &Args, cwd: &FilePath) -> Result<ExitCode> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "-i needs a terminal; to take back single files, give their paths"
    );
    let Ready { operation, prepared: offered, .. } = prepare(args, cwd)?;
    drop(operation);
    let conflicting = offered.plan.iter().filter(|planned| planned.conflict().is_some());
    let conflicting = few(conflicting.map(|planned| relative(&planned.goal.path, cwd)));
    if !conflicting.is_empty() {
        note(&format!("not offered without --force, since later changes conflict: {conflicting}."));
    }
    ensure!(
        offered.plan.iter().any(part::is_offered),
        "there is no file to choose in {}; see `hookguard undo --dry-run`",
        offered.order.what
    );
    let invocation = catch_up::invocation(cwd)?;
    let secrecy = Secrecy::new(cwd, &invocation.project);
    let picks = pick::ask(&offered.plan, cwd, &Contents::new(&invocation, &secrecy, []))?;
    ensure!(!picks.is_empty(), "nothing was changed, since nothing was ticked");

    let Ready { mut operation, mut prepared, .. } = prepare(args, cwd)?;
    let picked = |plan: &[Planned]| -> Vec<Planned> {
        plan.iter().filter(|planned| picks.contains_key(&planned.goal.path)).cloned().collect()
    };
    ensure!(
        picked(&prepared.plan) == picked(&offered.plan),
        "nothing was changed: the files changed while you were choosing; run the same command again"
    );
    part::narrow(&mut prepared.plan, picks);
    prepared.order.what = format!("a part of {}", prepared.order.what);
    operation.carry_out_and_exit(&prepared)
}

/// What to ask, and the plan in it. The tree is let go, since the user may take their time.
fn question(Ready { operation, prepared, of_turn }: Ready) -> Option<(String, String)> {
    let preview = operation.preview(&prepared)?;
    let prompt = of_turn.and_then(|last| {
        let prompts = Accounts::new(&operation.invocation.state).prompts(last.client, &last.session);
        prompt_of(&prompts, &last.turn, last.turn_at?).map(|text| format!("> {}\n", opening(text, PROMPT_START)))
    });
    Some((format!("{}{preview}Go ahead? [y/N] ", prompt.unwrap_or_default()), preview))
}

fn is_confirmed(question: &str) -> io::Result<bool> {
    write!(io::stdout(), "{question}")?;
    io::stdout().flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn prepare(args: &Args, cwd: &FilePath) -> Result<Ready> {
    let paths = args.scope.paths(cwd);
    let request = format!("{:?} {} {} {}", args.scope, args.all, args.files_only, args.interactive);
    let mut operation = Operation::begin(tool::UNDO, request, cwd, &paths, args.flags)?;
    let invocation = &operation.invocation;
    let span = args.scope.span(&History::local(&invocation.state))?;
    let wanted = Scope { takes_all: args.all, unfinished: operation.unfinished_subject(), ..Scope::new(&span, &paths) };
    let Some(selection) = scope::select(invocation, cwd, &wanted)? else {
        bail!(
            "nothing to undo: no turn in {} has changes that are not undone; see `hookguard sessions`",
            invocation.project
        );
    };
    let is_asked_for = |record: &&Record<'_>| paths.is_empty() || record.kind != Kind::Git;
    let Some(last) = selection.chosen.iter().map(|marked| &marked.record).rfind(is_asked_for) else {
        if span == Span::LatestTurn {
            let command = if args.interactive { "undo -i" } else { "undo" };
            bail!("nothing to undo: {}", scope::not_in_latest_turn(invocation, &args.scope, &paths, command));
        }
        let nothing = if paths.is_empty() { "no file" } else { "nothing there" };
        bail!("nothing to undo: {nothing} was changed in that time; `hookguard log PATH` lists a file's changes");
    };
    if !args.flags.force {
        refusal::if_running(invocation, &selection)?;
        refusal::if_in_another_repository(invocation, &selection)?;
    }

    let breadth = if args.all { Breadth::All } else { Breadth::Sure(paths.clone()) };
    let git = match (paths.is_empty() && !args.interactive, args.files_only) {
        (false, _) => GitWish::Ignore,
        (true, true) => GitWish::Leave,
        (true, false) => GitWish::Rewind,
    };
    let wishes = args.flags.wishes(breadth);
    let is_of_one_turn = matches!(span, Span::LatestTurn | Span::Turn(_));
    let mut what = scope::describe(&span, &selection);
    if !paths.is_empty() {
        what = format!("the changes to {} in {what}", few(paths.iter().map(|path| relative(path, cwd))));
    }
    let order = Order {
        subject: last.turn.to_string(),
        mark: if paths.is_empty() { Undone::Yes } else { Undone::ByPath },
        for_the_rest: Some(format!(
            "hookguard undo{} --all",
            args.scope.words(is_of_one_turn.then(|| short_id(&last.turn)))
        )),
        ..Order::new(invocation, &selection, wishes, git, what)
    };
    let mut prepared = operation.prepare(order);
    if !args.flags.force {
        refusal::if_on_another_branch(&selection, &prepared.plan)?;
    }
    if span == Span::LatestTurn && paths.is_empty() && operation.preview(&prepared).is_none() {
        let wanted = Scope { before: Some(&last.turn), ..Scope::new(&span, &[]) };
        let earlier = scope::select(&operation.invocation, cwd, &wanted)?.and_then(|mut earlier| earlier.chosen.pop());
        prepared.order.for_the_turn_before =
            earlier.map(|last| format!("hookguard undo --turn {}", shell_word(short_id(&last.record.turn))));
    }
    Ok(Ready { operation, prepared, of_turn: is_of_one_turn.then(|| last.clone()) })
}
