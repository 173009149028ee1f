//! `hookguard uninstall`

use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::doctor::setup;
use super::install::{self, Target};
use crate::claude::settings::{NAME, Vacancies};
use crate::host::file;
use crate::store::settings::{self, show};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard uninstall --purge")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Also delete the log, the copies of files and all other state
    #[arg(long)]
    purge: bool,
}

pub fn run(Args { target, purge }: Args) -> anyhow::Result<ExitCode> {
    let binary = install::binary()?;
    let (path, before) = target.load()?;
    let vacancies = settings::recall(&path);
    let after = before.without(&binary, &vacancies)?;
    let said = if after.bytes() == before.bytes() {
        format!("Not registered in {}\n", show(&path))
    } else if target.dry_run {
        install::diff(&path, &before, &after)
    } else {
        settings::save(&path, target.scope(), &after, &vacancies)?;
        settings::remember(&path, &Vacancies::default());
        format!("Removed from {}\n", show(&path))
    };
    // A closed pipe must not stop the work halfway.
    let purged = if purge { delete_state(target.dry_run) } else { Ok(String::new()) };

    let mut out = io::stdout();
    write!(out, "{said}")?;
    write!(out, "{}", purged?)?;
    let (layers, _) = settings::layers(&install::project()?);
    for other in layers.registrations(&binary).iter().filter(|other| other.plugin.is_some() || other.layer.path != path)
    {
        writeln!(out, "Still registered {}. To remove that too, {}.", setup::place(other), setup::removal(other))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns a line that says what was done.
fn delete_state(dry_run: bool) -> anyhow::Result<String> {
    let state = super::state_dir()?;
    if !state.exists() {
        return Ok(format!("No state in {}\n", show(&state)));
    }
    // A link may lead to a folder that holds other things too.
    let real = file::real_path(&state);
    ensure!(real.ends_with(NAME), "{} is a link to {}; delete the state there yourself", show(&state), show(&real));
    if dry_run {
        return Ok(format!("Would delete {}\n", show(&state)));
    }
    fs::remove_dir_all(&real).with_context(|| format!("cannot delete {}", show(&state)))?;
    if state.is_symlink() {
        fs::remove_file(&state)?;
    }
    Ok(format!("Deleted {}\n", show(&state)))
}
