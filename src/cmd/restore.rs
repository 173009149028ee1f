//! `hookguard restore`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashSet;
use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::invocation::Invocation;
use super::take_back::{Flags, GitWish, Operation, Order, files_moved};
use super::{catch_up, note, scope, when};
use crate::host::{os, path};
use crate::model::file_types::main_file;
use crate::model::lines::plural;
use crate::model::path::{FilePath, file_name, printable, shell_word, show};
use crate::model::record::{Kind, Record, tool};
use crate::report::scope::{Edge, local};
use crate::report::terminal::path_word;
use crate::report::turns::short_id;
use crate::store::history::History;
use crate::undo::goal::Goal;
use crate::undo::plan::{Breadth, Wishes};
use crate::undo::scope::{Scope, Span};
use crate::undo::selection::Selection;
use crate::undo::subject;

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard restore toolu_01Xq7
  hookguard restore src/main.rs --dry-run
  hookguard restore src --at 14:30")]
pub struct Args {
    /// A call's id (a unique start or end will do), for all that it changed or lost; or a file or folder, for what its latest change replaced
    #[arg(value_name = "ID|PATH")]
    subject: PathBuf,
    /// Give the path as this call or turn left it, or as it was at this time
    #[arg(long, value_name = "ID|TIME")]
    at: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cwd = catch_up::cwd()?;
    let own = scope::given(&cwd, &args.subject);
    // A symlink stands for itself if a call changed it, and else for what it leads to.
    let paths = [own.clone(), path::followed(&own.to_path())];
    let mut operation = Operation::begin(tool::RESTORE, format!("{own} {:?}", args.at), &cwd, &paths, args.flags)?;
    let history = History::local(&operation.invocation.state);
    let invocation = &operation.invocation;
    let wishes = args.flags.wishes(Breadth::Named);

    let order = if let Some(at) = &args.at {
        as_of(invocation, &history, &paths, at, wishes)?
    } else {
        let (selection, advice) = match latest_change(&history, &paths)? {
            Some(selection) => {
                let advice = rest_of_turn(invocation, &selection, &own, &cwd)?;
                (selection, advice)
            }
            None => (of_call(&history, &args.subject, &own)?, None),
        };
        let what = selection.chosen.last().map(|last| describe(&last.record)).unwrap_or_default();
        Order { advice, ..Order::new(invocation, &selection, wishes, GitWish::Rewind, what) }
    };
    let prepared = operation.prepare(order);
    operation.carry_out_and_exit(&prepared)
}

fn describe(record: &Record<'_>) -> String {
    let time = local(record.at, &TimeZone::system());
    match &*record.tool {
        _ if record.is_later_verdict() => format!("the loss of {time}"),
        tool::OUTSIDE | tool::REVERT => format!("the outside change found at {time}"),
        name @ (tool::UNDO | tool::REDO | tool::RESTORE) => format!("the {name} of {time}"),
        name => format!("the {} call of {time}", printable(name)),
    }
}

fn all_with_id_of(history: &History, record: &Record<'_>) -> Result<Selection> {
    history.backwards("", |records| subject::of_id(records, &record.id, subject::began(record)))
}

fn latest_change(history: &History, paths: &[FilePath]) -> Result<Option<Selection>> {
    if let Some(selection) = latest_loss_in_git(history, &paths[0])? {
        return Ok(Some(selection));
    }
    for path in paths {
        if let Some(latest) =
            history.backwards(file_name(main_file(path)), |records| subject::latest_change(records, path))?
        {
            let mut selection = all_with_id_of(history, &latest)?;
            subject::keep_for_path(&mut selection, &latest, path);
            return Ok(Some(selection));
        }
    }
    Ok(None)
}

/// A turn may have emptied a folder in several calls, of which only the last is chosen.
fn rest_of_turn(
    invocation: &Invocation,
    chosen: &Selection,
    folder: &FilePath,
    cwd: &FilePath,
) -> Result<Option<String>> {
    let records = || chosen.chosen.iter().map(|marked| &marked.record);
    let Some(last) = records().rfind(|record| record.turn_at.is_some()) else { return Ok(None) };
    let span = Span::Turn(last.turn.to_string());
    let of_turn = scope::select(invocation, cwd, &Scope::new(&span, slice::from_ref(folder)))?.unwrap_or_default();
    let taken: HashSet<FilePath> = records().map(Record::file).collect();
    let is_left = |goal: &&Goal| !goal.is_of_folder() && goal.path.is_within(folder) && !taken.contains(&goal.path);
    let left = of_turn.goals().iter().filter(is_left).count();
    let command = format!("hookguard undo --turn {} {}", shell_word(short_id(&last.turn)), path_word(folder, cwd));
    Ok((left > 0)
        .then(|| format!("That turn changed {} there. For all of it: {command}\n", plural(left, "other file"))))
}

/// If the path is a repository's store: what last removed it, or lost work in it.
fn latest_loss_in_git(history: &History, path: &FilePath) -> Result<Option<Selection>> {
    let Some(root) = path.folder().filter(|_| file_name(path) == ".git") else { return Ok(None) };
    let is_its_loss = |record: &Record<'_>| subject::is_loss_in_git(record) && record.path == root;
    let Some(loss) = history.backwards(file_name(root), |mut records| (&mut records).find(is_its_loss))? else {
        return Ok(None);
    };
    let mut selection = all_with_id_of(history, &loss)?;
    selection.chosen.retain(|marked| marked.record.kind == Kind::Git && marked.record.path == root);
    Ok(Some(selection))
}

fn of_call(history: &History, given: &Path, as_path: &FilePath) -> Result<Selection> {
    let may_be_id = given.components().count() == 1 && !given.exists();
    let id = if may_be_id { history.call_id(&given.to_string_lossy())? } else { None };
    if id.is_none() && may_be_id && history.turn_id(&given.to_string_lossy()).is_ok() {
        bail!("{0} is a turn; to take it back, write `hookguard undo --turn {0}`", show(given));
    }
    let id = id.with_context(|| {
        format!("the log has no change to {as_path}, and no call with the id `{}`; see `hookguard log`", show(given))
    })?;
    let is_own = |record: &Record<'_>| record.id == id && record.by.is_empty();
    let last = history.backwards(&id, |mut records| (&mut records).find(is_own))?;
    let mut selection = all_with_id_of(history, &last.context("the log no longer has that call")?)?;
    subject::keep_for_call(&mut selection);
    ensure!(
        !selection.chosen.is_empty(),
        "the call {} changed no file, so there is nothing to put back",
        printable(&id)
    );
    Ok(selection)
}

fn as_of(invocation: &Invocation, history: &History, paths: &[FilePath], at: &str, wishes: Wishes) -> Result<Order> {
    ensure!(
        !paths[0].ancestors().any(|part| file_name(part) == ".git") || paths[0].to_path().is_file(),
        "--at leaves git alone; `hookguard restore .git` brings back what the repository last lost"
    );
    let when = when::point("--at", at, Edge::End, history)?;
    let mut later = Vec::new();
    for path in paths {
        if later.is_empty() {
            later = history.backwards("", |records| subject::since(records, path, &when))?;
        }
    }
    let is_there = os::stat(&paths[0].to_path()).is_ok();
    ensure!(is_there || !later.is_empty(), "the log has no change to {} since then; see `hookguard log`", paths[0]);

    if paths[0].to_path().is_dir() && !was_watched(invocation, history, &paths[1], when.time)? {
        note(&format!(
            "{} may not have been watched yet at that time; only the changes that `hookguard log` lists go back.",
            printable(&paths[0])
        ));
    }

    let links =
        later.into_iter().flat_map(|it| if it.kind == Kind::Git { files_moved(invocation, &it) } else { vec![it] });
    let links: Vec<Record<'_>> = links.collect();
    let mut goals: IndexMap<FilePath, Goal> = IndexMap::new();
    for link in &links {
        goals.entry(link.file()).or_insert_with(|| Goal::as_before(link));
    }
    goals.sort_keys();
    let what = match &when.id {
        Some(id) => format!("the changes after {}", printable(short_id(id))),
        None => format!("the changes after {}", local(when.time, &TimeZone::system())),
    };
    Ok(Order::of_files(invocation, links, goals.into_values().collect(), wishes, what))
}

/// Whether the folder's tree is watched, and the log has something of it from before that time. Until an agent's first
/// command in a tree, only the files that it edits are known.
fn was_watched(invocation: &Invocation, history: &History, folder: &FilePath, time: Timestamp) -> Result<bool> {
    let Some(root) = catch_up::watched_tree(&invocation.state, folder) else { return Ok(false) };
    let is_earlier = |record: Record<'_>| record.at <= time && record.file().is_within(&root);
    history.backwards(file_name(&root), |mut records| (&mut records).any(is_earlier))
}
