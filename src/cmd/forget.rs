//! `hookguard forget`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::catch_up;
use super::invocation::Invocation;
use crate::host::{os, path};
use crate::model::path::{FilePath, file_name, resolve, show, suggest};
use crate::report::terminal::{count, few, relative};
use crate::store::copies::{Forgotten, Versions};
use crate::store::history::History;
use crate::worktree::{repository, tidy};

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
    let own = |given: &PathBuf| path::unfollowed(&resolve(&cwd.to_path(), path::typed(given)));
    let files: Vec<FilePath> = args.paths.iter().map(own).collect();
    if !files.is_empty() {
        forget(&invocation, &files, &cwd, &mut out)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Takes all the files at once, since each may have bytes in common with another.
fn forget(invocation: &Invocation, files: &[FilePath], cwd: &FilePath, out: &mut impl Write) -> Result<()> {
    let names = few(files.iter().map(|file| relative(file, cwd)));
    let paths: Vec<FilePath> = files.iter().flat_map(|file| [file.clone(), path::followed(&file.to_path())]).collect();
    // A removal that no call has seen yet is logged first, so that it cannot be offered for restore afterwards.
    let _sweeps = catch_up::sweep(invocation, &paths);
    for (store, root) in files.iter().filter_map(|file| Some((file, work_tree_of_store(file)?))) {
        let name = relative(store, cwd);
        let had_any = repository::has_let_go(&invocation.state, &root);
        repository::forget(&invocation.state, &root).with_context(|| format!("cannot forget {name}"))?;
        match had_any {
            true => writeln!(out, "Forgot what git has let go of in {name}.")?,
            false => writeln!(out, "Nothing is kept that git has let go of in {name}.")?,
        }
    }
    let ordinary: Vec<&FilePath> = files.iter().filter(|file| work_tree_of_store(file).is_none()).collect();
    let versions = Versions::of(&paths, &History::local(&invocation.state), &tidy::copied_files(&invocation.state))?;
    let Forgotten { versions, spared, damaged } = invocation
        .copies
        .forget(&versions, PATIENCE)
        .with_context(|| format!("cannot take {names} out of the store"))?;

    match versions {
        0 if ordinary.is_empty() => {}
        0 if spared.is_empty() => writeln!(out, "No version of {names} is kept.")?,
        versions => writeln!(out, "Forgot {} of {names}.", count(versions as u64, "version"))?,
    }
    if !spared.is_empty() {
        let others = few(spared.iter().map(|other| relative(other, cwd)));
        writeln!(out, "The same bytes are still kept for {others}. To be rid of them, name them all in one `forget`.")?;
    }
    for file in ordinary {
        tell_of_other_holders(invocation, file, cwd, out)?;
    }
    if let Some(pack) = damaged.first() {
        bail!("{} is damaged and may still hold it; `hookguard forget --damaged` drops that pack", show(pack));
    }
    Ok(())
}

fn work_tree_of_store(path: &FilePath) -> Option<FilePath> {
    path.folder().filter(|_| file_name(path) == ".git").map(FilePath::from_text)
}

fn tell_of_other_holders(invocation: &Invocation, file: &FilePath, cwd: &FilePath, out: &mut impl Write) -> Result<()> {
    let name = relative(file, cwd);
    if os::stat(&file.to_path()).is_ok() && !invocation.ignores(&file.to_path()) {
        writeln!(out, "{name} is still on the disk, and will be kept again unless `ignore` in the config names it.")?;
    }
    let mut roots = file.ancestors().map(FilePath::from_text);
    let command = |root: &FilePath| suggest("forget", &FilePath::of(&root.to_path().join(".git")));
    if let Some(root) = repository::holder(&invocation.state, file) {
        writeln!(
            out,
            "A kept repository still holds {name}. If git does too, purge it from the history, expire the reflog and \
             run `git gc --prune=now`. Then: {}",
            command(&root)
        )?;
    } else if let Some(root) = roots.find(|root| repository::is_kept(&invocation.state, root)) {
        writeln!(
            out,
            "If git ever had {name}, even staged or stashed, the kept repository may too. \
             Run `git gc --prune=now`, then: {}",
            command(&root)
        )?;
    }
    Ok(())
}
