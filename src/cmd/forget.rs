//! `hookguard forget`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::catch_up;
use super::invocation::Invocation;
use crate::host::{os, path};
use crate::model::path::{FilePath, resolve, show};
use crate::report::terminal::{count, few, relative};
use crate::store::copies::{Forgotten, Versions};
use crate::store::history::History;
use crate::worktree::tidy;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard forget .env        # every kept version of a secret
  hookguard forget .git        # what was purged from git's history
  hookguard forget --damaged")]
pub struct Args {
    /// A file or folder, which need not exist any more; `.git` for what git has let go of
    #[arg(value_name = "PATH", required_unless_present = "damaged")]
    paths: Vec<PathBuf>,
    /// Read the whole store, and drop what is damaged
    #[arg(long, conflicts_with = "paths")]
    damaged: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cwd = catch_up::cwd()?;
    let invocation = catch_up::invocation(&cwd)?;
    let mut out = anstream::stdout();
    if args.damaged {
        let files = invocation.copies.drop_all_damaged(PATIENCE).context("cannot rewrite the store")?;
        match files {
            0 => writeln!(out, "Nothing in the store is damaged.")?,
            files => writeln!(out, "Dropped what was damaged in {} of the store.", count(files as u64, "file"))?,
        }
    }
    for given in &args.paths {
        let own = path::unfollowed(&resolve(&cwd.to_path(), path::typed(given)));
        forget(&invocation, &own, &cwd, &mut out)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn forget(invocation: &Invocation, own: &FilePath, cwd: &FilePath, out: &mut impl Write) -> Result<()> {
    let name = relative(own, cwd);
    let paths = [own.clone(), path::followed(&own.to_path())];
    // A removal that no call has seen yet is logged first, so that it cannot be offered for restore afterwards.
    let _sweeps = catch_up::sweep(invocation, &paths);
    let versions = Versions::of(&paths, &History::local(&invocation.state), &tidy::copied_files(&invocation.state))?;
    let Forgotten { versions, spared, damaged } = invocation
        .copies
        .forget(&versions, PATIENCE)
        .with_context(|| format!("cannot take {name} out of the store"))?;

    match versions {
        0 if spared.is_empty() => writeln!(out, "No version of {name} is kept.")?,
        versions => writeln!(out, "Forgot {} of {name}.", count(versions as u64, "version"))?,
    }
    if !spared.is_empty() {
        let others = few(spared.iter().map(|other| relative(other, cwd)));
        writeln!(out, "The same bytes are still kept for {others}. Forget those too to be rid of them.")?;
    }
    if versions > 0 && os::stat(&own.to_path()).is_ok() {
        writeln!(out, "{name} is still on the disk, and will be kept again unless `ignore` in the config names it.")?;
    }
    if let Some(pack) = damaged.first() {
        bail!("{} is damaged and may still hold it; `hookguard forget --damaged` drops that pack", show(pack));
    }
    Ok(())
}
