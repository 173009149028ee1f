//! `hookguard install`

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::location::{self, Fleeting};
use super::self_test::Trial;
use super::survey::Survey;
use super::target::{Target, diff};
use crate::agent::settings::{Origin, Scope, Settings};
use crate::cmd;
use crate::model::path::{printable, show};
use crate::store::installs;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard install --project --dry-run\n  hookguard install --agent codex")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args) -> anyhow::Result<ExitCode> {
    let agent = target.agent;
    let project = cmd::project()?;
    let binary = super::binary()?;
    if target.scope() != Scope::Project {
        refuse_if_fleeting(&binary)?;
    }
    let handler = agent.handler(target.scope(), &binary);
    let (path, before) = target.load(&project)?;
    let after = before.with(agent.events(), &handler, &binary).with_context(|| show(&path))?;

    let mut out = io::stdout();
    if after == before {
        writeln!(out, "Already registered in {}", show(&path))?;
    } else if target.dry_run {
        write!(out, "{}", diff(&path, &before, &after))?;
    } else {
        let verb = if before.own_entries(&binary).is_empty() { "Registered" } else { "Updated the entries" };
        installs::remember(&path, &origin(&path, &before, &after, &binary)?);
        let notes = target.save(&path, &before, &after, &binary)?;
        write!(out, "{verb} in {}\n{notes}", show(&path))?;
    }
    if target.dry_run {
        return Ok(ExitCode::SUCCESS);
    }

    let trial = Trial { agent, handler, plugin_root: None, binary: binary.as_str().into() };
    let catch = trial.run().context("the self-test failed")?;
    writeln!(out, "\nSelf-test, in a scratch folder:\n  An edit that landed passed in silence.")?;
    writeln!(out, "  An edit that never reached the disk was caught:\n\n    {}\n", catch.replace('\n', "\n    "))?;
    write!(out, "{}", outlook(&super::survey_of(agent, &project, &binary)))?;
    Ok(ExitCode::SUCCESS)
}

fn refuse_if_fleeting(binary: &str) -> anyhow::Result<()> {
    if let Some(Fleeting { place, lasting_way }) = location::fleeting(Path::new(binary)) {
        let binary = printable(binary);
        bail!(
            "{binary} is in {place}, from which it may vanish, so nothing was registered.\n  Fix: {lasting_way}, then run this again"
        );
    }
    Ok(())
}

/// What the file was like before hookguard's entries first went in.
fn origin(path: &Path, before: &Settings, after: &Settings, binary: &str) -> anyhow::Result<Origin> {
    let stripped = after.without(binary)?;
    if before.own_entries(binary).is_empty() {
        return Ok(Origin::new(before, &stripped, !path.with_file_name("").exists()));
    }
    let earlier = installs::recall(path);
    Ok(Origin::new(&earlier.restore(before.without(binary)?), &stripped, earlier.no_folder))
}

/// What still stands between the entries and a guarded session.
fn outlook(survey: &Survey) -> String {
    let mut text = String::new();
    for check in survey.checks() {
        let Some(fix) = &check.fix else { continue };
        text += &if survey.consent.as_ref() == Some(&check) {
            format!("One step is left. {}\n  Next: {fix}. Then `hookguard doctor` confirms it.\n", check.detail)
        } else {
            format!("Warning: {}\n  Fix: {fix}\n", check.detail)
        };
    }
    if text.is_empty() {
        let agent = survey.agent;
        text = format!("New {agent} sessions are guarded. `hookguard report` shows what became of their edits.\n");
    }
    text
}
