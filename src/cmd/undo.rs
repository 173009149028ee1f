//! `hookguard undo`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::catch_up;
use super::invocation::Invocation;
use super::scope::{self, ScopeArgs};
use super::take_back::{Flags, Operation, Order};
use crate::agent;
use crate::model::path::{FilePath, printable};
use crate::model::record::{Record, tool};
use crate::store::calls;
use crate::store::history::History;
use crate::store::session::Session;
use crate::undo::marks::BY_PATH;
use crate::undo::plan::Manner;
use crate::undo::scope::{Selection, Span};
use crate::worktree::locate::Checkout;

/// A session that has made no call for longer is taken to have been killed.
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

#[derive(clap::Args)]
#[command(
    after_help = "Without options, it takes back the latest turn in this work tree that changed files and is not undone.
What you or another session changed since stays. Commits, the index and branches are never touched.

Example:
  hookguard undo --dry-run
  hookguard undo src/api
  hookguard undo --session last
  hookguard undo --since 02:00"
)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cwd = catch_up::cwd()?;
    let paths = args.scope.paths(&cwd);
    let mut operation = Operation::begin(tool::UNDO, format!("{:?}", args.scope), &cwd, &paths, args.flags)?;
    let span = match (args.scope.span(&History::local(&operation.invocation.state))?, operation.unfinished_subject()) {
        (Span::LatestTurn, Some(turn)) => Span::Turn(turn.to_owned()),
        (span, _) => span,
    };
    end_calls_or_refuse(&operation.invocation, &span, args.flags)?;
    let is_narrowed = !paths.is_empty();
    let Some(selection) = scope::select(&operation.invocation, &cwd, span.clone(), paths)? else {
        bail!(
            "nothing to undo: no turn in {} has changes that are not undone; see `hookguard sessions`",
            operation.invocation.project
        );
    };
    let Some(last) = selection.changes.last().map(|change| &change.record) else {
        bail!(
            "nothing to undo: {}; `hookguard log PATH` lists a file's changes",
            match (&span, is_narrowed) {
                (Span::LatestTurn, _) => "the latest turn changed nothing there",
                (_, true) => "nothing there was changed in that time",
                (_, false) => "no file was changed in that time",
            }
        );
    };
    if !args.flags.force {
        refuse_if_running(&operation.invocation, &selection)?;
        refuse_if_on_another_branch(&selection)?;
    }

    let what = scope::describe(&span, &selection);
    let has_git_moved = selection.git_moves.iter().any(|record| record.from != record.to);
    let remark = has_git_moved.then(|| "Git's commits and branches stay as they are now; see `git status`.".to_owned());
    operation.carry_out(Order {
        goals: selection.goals_to_undo(),
        manner: Manner::Undo,
        subject: last.turn.to_string(),
        session: last.session.to_string(),
        project: FilePath::from_text(&last.project),
        reason: if is_narrowed { BY_PATH } else { "" },
        what,
        remark,
    })
}

/// Nothing tells a command whose client was killed from one that still runs. Its turn may be the one that is meant.
fn end_calls_or_refuse(invocation: &Invocation, span: &Span, flags: Flags) -> Result<()> {
    let mut unended = catch_up::unended_calls(invocation);
    unended.retain(|call| match span {
        Span::Turn(id) => call.caller.turn.id == *id,
        Span::Session(Some(id)) => call.caller.session == *id,
        Span::LatestTurn | Span::Session(None) | Span::Since(_) => true,
    });
    let Some(call) = unended.first() else { return Ok(()) };
    if !flags.force {
        bail!(
            "nothing was undone: files have changed during a {} call of the session {:.8} that has not ended. \
             Stop the session first, or use --force if it was killed",
            printable(&call.caller.tool),
            printable(&call.caller.session)
        );
    }
    Ok(catch_up::end_calls(invocation, unended)?)
}

fn refuse_if_running(invocation: &Invocation, selection: &Selection) -> Result<()> {
    let turns: foldhash::HashSet<(&str, &str)> =
        selection.live().map(|record| (&*record.session, &*record.turn)).collect();
    let pending = calls::all(&invocation.state);
    for (id, turn) in turns {
        let session = Session::new(&invocation.state, id);
        let Some(progress) = session.progress().filter(|progress| progress.is_in_turn() && progress.turn.id == turn)
        else {
            continue;
        };
        let is_asking_itself = pending.iter().any(|call| call.caller.session == id && call.may_run_hookguard);
        let is_active =
            session.last_active().and_then(|at| at.elapsed().ok()).is_none_or(|pause| pause < LONGEST_PAUSE);
        let was_interrupted =
            || progress.transcript.as_ref().is_some_and(|transcript| agent::ends_interrupted(&transcript.to_path()));
        if !is_asking_itself && is_active && !was_interrupted() {
            bail!(
                "nothing was undone: the session {:.8} is still running that turn. Stop it first, or use --force",
                printable(id)
            );
        }
    }
    Ok(())
}

/// In each work tree, the scope's last record says on which branch it ended.
fn refuse_if_on_another_branch(selection: &Selection) -> Result<()> {
    let mut checkouts: HashMap<String, Option<Checkout>> = HashMap::default();
    let mut ends: HashMap<FilePath, (Checkout, &Record<'_>)> = HashMap::default();
    for record in selection.live().filter(|record| record.turn_at.is_some()) {
        let file = record.file();
        let folder = file.ancestors().nth(1).unwrap_or_default();
        let checkout =
            checkouts.entry(folder.to_owned()).or_insert_with(|| Checkout::holding(&FilePath::from_text(folder)));
        if let Some(checkout) = checkout {
            ends.insert(checkout.root.clone(), (checkout.clone(), record));
        }
    }
    for record in &selection.git_moves {
        if let Some((_, end)) = ends.get_mut(&record.file()).filter(|(_, end)| end.at <= record.at) {
            *end = record;
        }
    }
    for (checkout, end) in ends.values().filter(|(_, end)| !end.branch.is_empty()) {
        let now = checkout.branch();
        if now.as_deref() != Some(&*end.branch) {
            bail!(
                "nothing was undone: those changes were made on the branch {}, and {} is on {}. Switch back, or use --force",
                printable(&end.branch),
                checkout.root,
                now.map_or("no branch".into(), |branch| printable(&branch).into_owned()),
            );
        }
    }
    Ok(())
}
