//! `hookguard show`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;

use super::filter::Logs;
use super::review::{Accounts, Contents};
use super::secrecy::Secrecy;
use super::{pager, scope};
use crate::host::path;
use crate::model::path::{FilePath, file_name, show};
use crate::model::record::{Kind, Record};
use crate::report::patch::FileDiff;
use crate::report::story::call::Story;
use crate::report::story::{history, is_of_call};
use crate::store::history::History;

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard show toolu_01Xq7
  hookguard show src/main.rs
  hookguard show 9fKd2 src/api")]
pub struct Args {
    /// A call's id (a unique start or end will do); or a file or folder, for its latest change
    #[arg(value_name = "ID|PATH")]
    subject: PathBuf,
    /// Only these of the call's files, or those under these folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Give the diff of every file, however many there are, and the whole command
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    logs: Logs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (cwd, invocation) = args.logs.here()?;
    let history = args.logs.history()?;
    let mut paths: Vec<FilePath> = args.paths.iter().map(|path| scope::given(&cwd, path)).collect();
    let id = match latest_change(&history, &scope::given(&cwd, &args.subject))? {
        Some((id, path)) => {
            paths.push(path);
            id
        }
        None => call_id(&history, &args.subject)?.with_context(|| {
            format!(
                "no call in the log has an id like `{}`, or changed such a file; see `hookguard log`, or for a turn \
                 `hookguard diff --turn ID`",
                show(&args.subject)
            )
        })?,
    };
    let (records, caused): (Vec<Record<'_>>, Vec<Record<'_>>) =
        history.select(&id, |record| record.id == id || record.by == id)?.into_iter().partition(|it| it.id == id);
    let first = records.first().context("the log no longer has that call")?;

    let secrecy = Secrecy::new(&cwd, &invocation.project).informed(&invocation, records.iter())?;
    let mut accounts = Accounts::new(&invocation.state);
    let command = if is_of_call(first) { accounts.command(first) } else { None };
    let project = FilePath::from_text(&first.project);
    let story = Story {
        records: &records,
        caused: &caused,
        command: command.map(|text| secrecy.quote(text, records.iter().map(FileDiff::of_record), &project)),
        paths: &paths,
        in_full: args.all,
        zone: &TimeZone::system(),
    };
    let mut contents = Contents::new(&invocation, &secrecy, [project.as_str()]);
    contents.are_gathered = args.logs.are_gathered();
    pager::page(|out| story.tell(&contents, |text| out.write_all(text.as_bytes())))?;
    Ok(ExitCode::SUCCESS)
}

/// What is on the disk, or has a folder in it, is a path.
fn call_id(history: &History, subject: &Path) -> Result<Option<String>> {
    let is_path = subject.components().count() > 1 || subject.symlink_metadata().is_ok();
    if is_path { Ok(None) } else { history.call_id(&subject.to_string_lossy()) }
}

/// Its id, and the path as the log has it. A symlink stands for itself if it changed, and else for what it leads to.
fn latest_change(history: &History, given: &FilePath) -> Result<Option<(String, FilePath)>> {
    for path in [given.clone(), path::followed(&given.to_path())] {
        let is_change = |record: &Record<'_>| {
            record.kind != Kind::Git && history::is_listed(record) && record.file().is_within(&path)
        };
        if let Some(record) = history.backwards(file_name(&path), |mut records| (&mut records).find(is_change))? {
            return Ok(Some((record.id.into_owned(), path)));
        }
    }
    Ok(None)
}
