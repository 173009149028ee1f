//! `hookguard diff`

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;

use super::invocation::Invocation;
use super::review::{self, Accounts, Contents};
use super::scope::{self, ScopeArgs};
use super::secrecy::Secrecy;
use super::{note, pager};
use crate::host::file;
use crate::model::lines::plural;
use crate::model::path::{FilePath, show};
use crate::model::record::Record;
use crate::report::patch::exact::{self, Tree};
use crate::report::patch::{FileDiff, net, readable, stat};
use crate::report::review::{Chapter, Review};
use crate::report::terminal::{Tone, few, path_word, relative};
use crate::report::turns::Turn;
use crate::report::{git, page};
use crate::store::history::History;
use crate::undo::checkouts::net_checkouts;
use crate::undo::goal::{Claim, Goal};
use crate::undo::scope::{Scope, Span};
use crate::undo::selection::Selection;
use crate::worktree::git::Git;
use crate::worktree::locate::Checkout;

#[derive(clap::Args)]
#[command(
    after_help = "Without options, it shows what `hookguard undo` would take back: the latest turn in this work tree
that changed files or git and is not undone. Sent to a file or a pipe, it is a patch that `git apply -R` takes,
and leaves out ignored, private, secrets and denied files.

Example:
  hookguard diff
  hookguard diff --stat --since 02:00
  hookguard diff --since yesterday --html night.html
  hookguard diff --turn e006bb8b src/api
  hookguard diff --session last > session.patch"
)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Only list the files, with the lines added and removed
    #[arg(long)]
    stat: bool,
    /// Write one page to read: each turn with its prompt, its losses and its diffs. It leaves out what a pipe would
    #[arg(long, value_name = "FILE", conflicts_with = "stat")]
    html: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.html.as_deref().map_or(Ok(()), refuse_to_replace)?;
    let (cwd, invocation) = review::here()?;
    let paths = args.scope.paths(&cwd);
    review::catch_up(&invocation, &paths);
    let span = args.scope.span(&History::local(&invocation.state))?;
    let selection = scope::select(&invocation, &cwd, &Scope::new(&span, &paths))?;
    let goals = selection.as_ref().map(Selection::goals).unwrap_or_default();
    let has_files = goals.iter().any(|goal| !goal.is_of_folder());
    let selection = match &selection {
        Some(selection) if has_files || (args.html.is_some() && selection.live().next().is_some()) => selection,
        _ => {
            let why = why_nothing(selection.as_ref(), &span, &args.scope, &paths, &invocation);
            note(&format!("nothing to show: {why}"));
            return Ok(ExitCode::SUCCESS);
        }
    };

    let secrecy = Secrecy::new(&cwd, &invocation.project);
    let secrecy = if args.html.is_some() { secrecy.for_a_file() } else { secrecy };
    let secrecy = secrecy.informed(&invocation, selection.chosen.iter().map(|change| &change.record))?;
    let contents = Contents::new(&invocation, &secrecy, selection.chosen.iter().map(|change| &*change.record.project));
    let root = &tree_of(selection, &invocation.project);
    if let Some(file) = &args.html {
        let chapters = chapters(&invocation, selection, root, &secrecy, &contents)?;
        let review = Review {
            what: &scope::describe(&span, selection),
            chapters: &chapters,
            root,
            paths: &paths.iter().map(|path| format!(" {}", path_word(path, root))).collect::<String>(),
            zone: &TimeZone::system(),
            source: &contents,
        };
        fs::write(file, review.render()).with_context(|| format!("cannot write {}", show(file)))?;
        writeln!(io::stdout(), "Wrote {}: {}.", show(file), plural(chapters.len(), "turn"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let diffs = net::diffs(&goals, root, &contents);
    let mut remarks = remarks(selection, &goals, &diffs, root);
    if *root != invocation.project {
        remarks.push(format!("The paths are from {root}."));
    }
    if !args.stat && !io::stdout().is_terminal() {
        for remark in &remarks {
            note(remark);
        }
        return write_patch(&diffs, root, &contents);
    }
    pager::page(|out| {
        writeln!(out, "{}", Tone::Strong.paint(format_args!("Showing {}.", scope::describe(&span, selection))))?;
        remarks.iter().try_for_each(|remark| writeln!(out, "{}", Tone::Warn.paint(remark)))?;
        if args.stat {
            return write!(out, "{}", stat::table(&diffs, root, &contents));
        }
        diffs.iter().try_for_each(|diff| write!(out, "\n{}", readable::section(diff, root, &contents)))
    })?;
    Ok(ExitCode::SUCCESS)
}

/// In `--html src/main.rs`, a path that was meant to narrow the diff would be taken for the page's.
fn refuse_to_replace(file: &Path) -> Result<()> {
    let is_other_work = |start: String| !start.is_empty() && !page::is_own(&start);
    ensure!(
        !file.is_file() || !file::read_part(file, 1 << 10, false).is_ok_and(is_other_work),
        "{} is there already, and is no page of hookguard's; --html takes the name of the page to write",
        show(file)
    );
    Ok(())
}

/// Oldest first.
fn chapters(
    invocation: &Invocation,
    selection: &Selection,
    root: &FilePath,
    secrecy: &Secrecy,
    contents: &Contents<'_>,
) -> Result<Vec<Chapter>> {
    let began = selection.live().map(|record| record.turn_at.unwrap_or(record.at)).min().unwrap_or_default();
    let mut turns = review::turns_since(invocation, &History::local(&invocation.state), began)?;
    let mut accounts = Accounts::new(&invocation.state);
    let chapter = |last: &Record<'static>| {
        let mut turn = turns.remove(&*last.turn).unwrap_or_else(|| Turn::idle(last));
        turn.prompt = review::prompt(&mut accounts, secrecy, &turn, last);
        let own = selection.only(|record| record.turn == last.turn);
        let goals = own.goals();
        let diffs = net::diffs(&goals, root, contents);
        Chapter { turn, remarks: remarks(&own, &goals, &diffs, root), diffs }
    };
    Ok(selection.turns().into_iter().map(chapter).collect())
}

/// The current tree, unless all the changes were made by a session in another.
fn tree_of(selection: &Selection, current: &FilePath) -> FilePath {
    let is_here = selection.chosen.iter().any(|change| change.record.file().is_within(current));
    let last = match selection.chosen.last() {
        Some(last) if !is_here => last,
        _ => return current.clone(),
    };
    let project = FilePath::from_text(&last.record.project);
    Checkout::holding(&project).map_or(project, |checkout| checkout.root)
}

fn write_patch(diffs: &[FileDiff], root: &FilePath, contents: &Contents<'_>) -> Result<ExitCode> {
    let hash = Checkout::at(&root.to_path()).and_then(|checkout| Git::new(checkout).hash_kind());
    let tree = Tree { root, hash: hash.unwrap_or(gix::hash::Kind::Sha1) };
    let mut out = BufWriter::new(io::stdout().lock());
    let mut gaps = Vec::new();
    for diff in diffs {
        match exact::patch(diff, &tree, contents) {
            Ok(patch) => out.write_all(&patch)?,
            Err(gap) => gaps.push(format!("the patch leaves out {}: {gap}.", diff.name(root))),
        }
    }
    out.flush()?;
    for gap in &gaps {
        note(gap);
    }
    Ok(ExitCode::SUCCESS)
}

fn why_nothing(
    selection: Option<&Selection>,
    span: &Span,
    args: &ScopeArgs,
    paths: &[FilePath],
    invocation: &Invocation,
) -> String {
    let is_narrowed = !paths.is_empty();
    let Some(selection) = selection else {
        return format!("no turn in {} has changes that are not undone; see `hookguard sessions`", invocation.project);
    };
    if selection.chosen.iter().any(|marked| !marked.is_live()) {
        "those changes are undone; `hookguard redo` takes back the latest undo".to_owned()
    } else if let Some(steps) = in_git(selection).filter(|_| !is_narrowed) {
        format!("{} changed only git: {steps}", scope::describe(span, selection))
    } else if !is_narrowed && !net_checkouts(selection.live()).is_empty() {
        let what = scope::describe(span, selection);
        format!("{what} changed files only through git; `hookguard undo --dry-run` with the same scope lists them")
    } else if !is_narrowed {
        "no file was left changed in that time".to_owned()
    } else if *span == Span::LatestTurn {
        scope::not_in_latest_turn(invocation, args, paths, "diff")
    } else {
        "nothing there was left changed in that time".to_owned()
    }
}

/// What the reader should know to take the diff for what it is.
fn remarks(selection: &Selection, goals: &[Goal], diffs: &[FileDiff], root: &FilePath) -> Vec<String> {
    let of_goals = |test: fn(&Goal) -> bool| -> Vec<&FilePath> {
        goals.iter().filter(|goal| test(goal)).map(|goal| &goal.path).collect()
    };
    let steps = diffs.chunk_by(|one, other| one.path == other.path);
    let lists = [
        ("Left out, as ignored data that programs wrote", of_goals(Goal::has_new_data)),
        (
            "Unsure, since you or another call may have changed",
            of_goals(|goal| goal.has(Claim::Unsure) && net::is_shown(goal)),
        ),
        (
            "Given step by step, since somebody else changed the same lines in between",
            steps.filter(|steps| steps.len() > 1).map(|steps| &steps[0].path).collect(),
        ),
    ];
    let mut remarks = Vec::new();
    for (lead, paths) in lists.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        remarks.push(format!("{lead}: {}.", few(paths.iter().map(|path| relative(path, root)))));
    }
    if selection.chosen.iter().any(|marked| !marked.is_live()) {
        remarks.push("What is undone already is left out.".to_owned());
    }
    remarks.extend(in_git(selection).map(|steps| format!("In git: {steps}.")));
    remarks
}

/// What the selection did to repositories, if anything.
fn in_git(selection: &Selection) -> Option<String> {
    let steps = git::steps(selection.git().into_values().flatten());
    Some(few(steps.into_iter())).filter(|steps| !steps.is_empty())
}
