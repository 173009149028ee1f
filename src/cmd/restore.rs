//! `hookguard restore`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use super::take_back::{Flags, Operation, Order};
use super::{catch_up, scope, when};
use crate::host::path;
use crate::model::path::{FilePath, file_name, printable, show};
use crate::model::record::{Record, tool};
use crate::report::scope::{Edge, local};
use crate::store::history::History;
use crate::undo::goal::Goal;
use crate::undo::marks::is_later_verdict;
use crate::undo::plan::Manner;
use crate::undo::subject::{self, When};

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard restore toolu_01Xq7
  hookguard restore src/main.rs --dry-run
  hookguard restore src --at 14:30")]
pub struct Args {
    /// A call's id (a unique start or end will do), for all its files; or a file or folder, for what its latest change replaced
    #[arg(value_name = "ID|PATH")]
    subject: PathBuf,
    /// Give the path as this call left it, or as it was at this time
    #[arg(long, value_name = "ID|TIME")]
    at: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

struct Chosen {
    goals: Vec<Goal>,
    /// One of the records that the goals come from.
    record: Option<Record<'static>>,
    /// What is taken back, in words.
    what: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cwd = catch_up::cwd()?;
    let own = scope::given(&cwd, &args.subject);
    // A symlink stands for itself if a call changed it, and else for what it leads to.
    let paths = [own.clone(), path::followed(&own.to_path())];
    let mut operation = Operation::begin(tool::RESTORE, format!("{own} {:?}", args.at), &cwd, &paths, args.flags)?;
    let history = History::local(&operation.invocation.state);
    let Chosen { goals, record, what } = match &args.at {
        Some(at) => as_of(&history, &paths, at)?,
        None => match latest_change(&history, &paths)? {
            Some(chosen) => chosen,
            None => of_call(&history, &args.subject, &own)?,
        },
    };
    let session = record.as_ref().map(|record| record.session.to_string()).unwrap_or_default();
    let project = record.map_or(operation.invocation.project.clone(), |record| FilePath::from_text(&record.project));
    operation.carry_out(Order {
        goals,
        manner: Manner::Restore,
        subject: String::new(),
        session,
        project,
        reason: "",
        what,
        remark: None,
    })
}

fn describe(record: &Record<'_>) -> String {
    let time = local(record.at, &TimeZone::system());
    match &*record.tool {
        _ if is_later_verdict(record) => format!("the loss of {time}"),
        tool::OUTSIDE | tool::REVERT => format!("the outside change found at {time}"),
        name => format!("the {} of {time}", printable(name)),
    }
}

fn latest_change(history: &History, paths: &[FilePath]) -> Result<Option<Chosen>> {
    for path in paths {
        let Some(latest) = history.backwards(file_name(path), |records| subject::latest_change(records, path))? else {
            continue;
        };
        let records = history.backwards("", |records| subject::of_id(records, &latest.id, subject::began(&latest)))?;
        let what = describe(&latest);
        let goals = subject::goals_of(&subject::at_path(records, &latest, path));
        return Ok(Some(Chosen { goals, record: Some(latest), what }));
    }
    Ok(None)
}

fn of_call(history: &History, given: &Path, as_path: &FilePath) -> Result<Chosen> {
    let may_be_id = given.components().count() == 1 && !given.exists();
    let id = if may_be_id { history.call_id(&given.to_string_lossy())? } else { None };
    let id = id.with_context(|| {
        format!("the log has no change to {as_path}, and no call with the id `{}`; see `hookguard log`", show(given))
    })?;
    let last = last_record(history, &id)?;
    let records =
        subject::to_restore(history.backwards("", |records| subject::of_id(records, &id, subject::began(&last)))?);
    let record = records.last().map(|marked| marked.record.clone());
    let record = record
        .with_context(|| format!("the call {} changed no file, so there is nothing to put back", printable(&id)))?;
    let what = describe(&record);
    Ok(Chosen { goals: subject::goals_of(&records), record: Some(record), what })
}

fn last_record(history: &History, id: &str) -> Result<Record<'static>> {
    let own =
        history.backwards(id, |mut records| (&mut records).find(|record| record.id == id && record.by.is_empty()))?;
    own.with_context(|| format!("the log no longer has the call {}", printable(id)))
}

fn as_of(history: &History, paths: &[FilePath], at: &str) -> Result<Chosen> {
    let time = when::time("--at", at, Edge::End, &ZonedDateTime::now());
    let (when, words) = match time {
        Ok(time) => (When::Time(time), format!("after {}", local(time, &TimeZone::system()))),
        Err(not_a_time) => {
            let id = history.call_id(at)?.ok_or(not_a_time).context("no call has such an id")?;
            let time = last_record(history, &id)?.at;
            (When::Call(id.clone(), time), format!("after the call {}", printable(&id)))
        }
    };
    let mut goals = Vec::new();
    for path in paths {
        if goals.is_empty() {
            goals = history.backwards(file_name(path), |records| subject::as_of(records, path, &when))?;
        }
    }
    ensure!(!goals.is_empty(), "the log has no change to {}; see `hookguard log`", paths[0]);
    Ok(Chosen { goals, record: None, what: format!("the changes {words}") })
}
