//! `hookguard uninstall`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::setup;
use super::target::{Target, diff};
use crate::agent::claude::settings::Vacancies;
use crate::agent::claude::settings::files as settings;
use crate::model::path::show;
use crate::store::state;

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
    let binary = super::binary()?;
    let (path, before) = target.load()?;
    let vacancies = settings::recall(&path);
    let after = before.without(&binary, &vacancies)?;
    let said = if after.bytes() == before.bytes() {
        format!("Not registered in {}\n", show(&path))
    } else if target.dry_run {
        diff(&path, &before, &after)
    } else {
        let note = target.save(&path, &after, &vacancies)?;
        settings::remember(&path, &Vacancies::default());
        format!("Removed from {}\n{note}", show(&path))
    };
    // A closed pipe must not stop the work halfway.
    let purged = if purge { delete_state(target.dry_run) } else { Ok(String::new()) };

    let mut out = io::stdout();
    write!(out, "{said}")?;
    write!(out, "{}", purged?)?;
    let (layers, _) = settings::layers(&super::project()?);
    for other in layers.registrations(&binary).iter().filter(|other| other.plugin.is_some() || other.layer.path != path)
    {
        writeln!(out, "Still registered {}. To remove that too, {}.", setup::place(other), setup::removal(other))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns a line that says what was done.
fn delete_state(dry_run: bool) -> anyhow::Result<String> {
    let folder = super::state_dir()?;
    let name = show(&folder);
    Ok(if !folder.exists() {
        format!("No state in {name}\n")
    } else if dry_run {
        format!("Would delete the state in {name}\n")
    } else if state::purge(&folder).with_context(|| format!("cannot delete the state in {name}"))? {
        format!("Deleted {name}\n")
    } else {
        format!("Deleted the state in {name}, and kept the other files there\n")
    })
}
