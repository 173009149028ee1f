//! `hookguard install`

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;

use super::target::{Target, diff};
use super::{self_test, setup};
use crate::agent::claude::settings::files as settings;
use crate::agent::claude::settings::{Entry, Handler, Scope};
use crate::model::path::show;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard install --project --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout();
    let (binary, scope) = (super::binary()?, target.scope());
    let handler = if scope == Scope::Project { Handler::portable() } else { Handler::at(&binary) };
    let (path, before) = target.load()?;
    let (found, wanted) = (before.entries(&binary), Entry::all(&handler));

    if found.len() == wanted.len() && wanted.iter().all(|entry| found.contains(entry)) {
        writeln!(out, "Already registered in {}", show(&path))?;
    } else {
        let earlier = if found.is_empty() { Default::default() } else { settings::recall(&path) };
        let (after, mut vacancies) = before.without(&binary, &earlier)?.with(&handler)?;
        if target.dry_run {
            write!(out, "{}", diff(&path, &before, &after))?;
        } else {
            vacancies.no_folder = earlier.no_folder || !path.with_file_name("").exists();
            settings::remember(&path, &vacancies);
            let note = target.save(&path, &after, &vacancies)?;
            let verb = if found.is_empty() { "Registered" } else { "Updated the entries" };
            write!(out, "{verb} in {}\n{note}", show(&path))?;
        }
    }
    if target.dry_run {
        return Ok(ExitCode::SUCCESS);
    }

    let message = self_test::run(&handler, Path::new(&binary)).context("the self-test failed")?;
    writeln!(out, "\nSelf-test, in a scratch folder:\n  An edit that landed passed in silence.")?;
    writeln!(out, "  An edit that never reached the disk was caught:\n\n    {}\n", message.replace('\n', "\n    "))?;
    let (layers, _) = settings::layers(&super::project()?);
    let mut obstacles = setup::checks(&layers, &binary);
    obstacles.retain(|check| check.fix.is_some());
    for check in &obstacles {
        writeln!(out, "Warning: {}\n  Fix: {}", check.detail, check.fix.as_deref().unwrap_or_default())?;
    }
    if obstacles.is_empty() {
        writeln!(out, "New Claude Code sessions are guarded. `hookguard report` shows what became of their edits.")?;
    }
    Ok(ExitCode::SUCCESS)
}
