//! `hookguard uninstall`

use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::install::{self, Target};
use crate::claude::settings::Vacancies;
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
    let mut said = String::new();
    let binary = install::binary()?;
    let (path, before) = target.load()?;
    let vacancies = settings::recall(&path);
    let after = before.without(&binary, &vacancies)?;
    if after.bytes() == before.bytes() {
        said += &format!("Not registered in {}\n", show(&path));
    } else if target.dry_run {
        said += &install::diff(&path, &before, &after);
    } else {
        settings::save(&path, target.scope(), &after, &vacancies)?;
        settings::remember(&path, &Vacancies::default());
        said += &format!("Removed from {}\n", show(&path));
    }
    if purge {
        let state = super::state_dir()?;
        if state.exists() && !target.dry_run {
            fs::remove_dir_all(&state).with_context(|| format!("cannot delete {}", show(&state)))?;
        }
    }
    io::stdout().write_all(said.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
