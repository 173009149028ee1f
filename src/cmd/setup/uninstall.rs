//! `hookguard uninstall`

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::ValueEnum;

use super::agent::Agent;
use super::own_file;
use super::survey::place;
use super::target::{Target, diff};
use crate::cmd;
use crate::host::file;
use crate::model::path::show;
use crate::store::{installs, state};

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
    let project = cmd::project()?;
    let binary = super::binary()?;
    let path = target.path(&project)?;
    // Nothing is printed yet, since a closed pipe must not stop the work halfway.
    let removed = match target.agent.own_file() {
        Some(file) => own_file::remove(&target, file, &path)?,
        None => remove_entries(&target, &path, &binary)?,
    };
    let purged = if purge { delete_state(target.dry_run) } else { Ok(String::new()) };

    let mut out = io::stdout();
    write!(out, "{removed}")?;
    write!(out, "{}", purged?)?;
    for agent in Agent::value_variants() {
        let survey = super::survey_of(*agent, &project, &binary);
        for other in survey.registrations.iter().filter(|other| other.plugin.is_some() || other.path != path) {
            writeln!(out, "Still registered {}. To remove that too, {}.", place(other), survey.removal(other))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns what to tell the user.
fn remove_entries(target: &Target, path: &Path, binary: &str) -> anyhow::Result<String> {
    let before = &target.load(path)?;
    if before.own_entries(binary).is_empty() {
        return Ok(format!("Not registered in {}\n", show(path)));
    }
    let origin = installs::recall(path);
    let after = origin.restore(before.without(binary).with_context(|| show(path))?);
    if target.dry_run {
        return Ok(diff(path, before, &after));
    }
    let notes = target.save(path, before, &after, binary)?;
    installs::forget(path);
    if origin.no_folder {
        // This fails, as it should, once the folder holds anything else.
        let _ = fs::remove_dir(file::real_path(path).with_file_name(""));
    }
    Ok(format!("Removed from {}\n{notes}", show(path)))
}

/// Returns a line that says what was done.
fn delete_state(dry_run: bool) -> anyhow::Result<String> {
    let folder = cmd::state_dir()?;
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
