//! `hookguard redo`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::catch_up;
use super::here::Here;
use super::take_back::{Flags, Operation, Order};
use crate::model::path::FilePath;
use crate::model::record::tool;
use crate::report::scope::local;
use crate::store::history::History;
use crate::undo::goal::Goal;
use crate::undo::marks::Undone;
use crate::undo::plan::Manner;
use crate::undo::subject::{self, Redo};

/// Only records of hookguard's own commands have this.
const OF_RESTORES: &str = "restore";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard redo --dry-run")]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cwd = catch_up::cwd()?;
    let mut operation = Operation::begin(tool::REDO, String::new(), &cwd, &[], args.flags)?;
    let history = History::local(&operation.invocation.state);
    let here = Here::new(cwd);
    let found = match operation.unfinished_subject() {
        Some(id) => Redo::Of(id.to_owned(), Timestamp::MIN),
        None => history.backwards(OF_RESTORES, |records| subject::to_redo(records, &|record| here.holds(record)))?,
    };
    let (id, since) = match found {
        Redo::Of(id, since) => (id, since),
        Redo::Done => {
            writeln!(io::stdout(), "Nothing is left to redo.")?;
            return Ok(ExitCode::SUCCESS);
        }
        Redo::Nothing => bail!("nothing to redo: nothing was undone or restored in {}", operation.invocation.project),
    };

    let records = history.backwards(OF_RESTORES, |records| subject::of_id(records, &id, since))?;
    let first = records.first().context("the log no longer has that undo")?.record.clone();
    let live: Vec<_> = records.into_iter().filter(|marked| marked.undone == Undone::No).collect();
    // A file that it found done, or left, has no change to take back, and still has to count as redone.
    let (changed, unchanged): (Vec<_>, Vec<_>) =
        live.into_iter().partition(|marked| marked.record.before_version() != marked.record.after_version());
    let mut goals = subject::goals_of(&changed);
    let planned: foldhash::HashSet<FilePath> = goals.iter().map(|goal| goal.path.clone()).collect();
    let others =
        unchanged.iter().chain(&changed).map(|marked| marked.record.file()).filter(|path| !planned.contains(path));
    goals.extend(others.map(|path| Goal { path, calls: vec![id.clone()], ..Goal::default() }));
    operation.carry_out(Order {
        goals,
        manner: Manner::Restore,
        what: format!("the {} of {}", first.tool, local(first.at, &TimeZone::system())),
        subject: id,
        session: first.session.to_string(),
        project: FilePath::from_text(&first.project),
        reason: "",
        remark: None,
    })
}
