//! `hookguard redo`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;

use super::catch_up;
use super::here::Here;
use super::take_back::{Flags, GitWish, Operation, Order};
use crate::model::record::tool;
use crate::report::scope::local;
use crate::store::history::History;
use crate::undo::marks::Marked;
use crate::undo::plan::Breadth;
use crate::undo::subject::{self, Redo};

/// Each of hookguard's own commands leaves a record of this kind.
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
        Some(id) => Redo::Of(id.to_owned(), subject::time_in(id).unwrap_or_default()),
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

    let mut selection = history.backwards("", |records| subject::of_id(records, &id, since))?;
    let first = selection.chosen.first().context("the log no longer has that undo")?.record.clone();
    selection.chosen.retain(Marked::is_live);

    let what = format!("the {} of {}", first.tool, local(first.at, &TimeZone::system()));
    let wishes = args.flags.wishes(Breadth::Named);
    let order = Order { subject: id, ..Order::new(&operation.invocation, &selection, wishes, GitWish::Redo, what) };
    let prepared = operation.prepare(order);
    operation.carry_out_and_exit(&prepared)
}
