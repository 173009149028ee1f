//! `hookguard install`

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::ValueEnum;

use super::agent::Agent;
use super::location::{self, Fleeting};
use super::own_file;
use super::self_test::Trial;
use super::survey::Survey;
use super::target::{Target, diff};
use crate::agent::settings::{Handler, Origin, Scope, Settings};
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
    let path = target.path(&project)?;
    let done = match agent.own_file() {
        Some(file) => own_file::write(&target, file, &path, &handler.command)?,
        None => add_entries(&target, &path, &handler, &binary)?,
    };
    let mut out = io::stdout();
    write!(out, "{done}")?;
    if target.dry_run {
        return Ok(ExitCode::SUCCESS);
    }

    installs::forget_foreign_payloads();
    let trial = Trial { agent, handler, plugin_root: None, binary: binary.as_str().into() };
    let catch = trial.run().context("the self-test failed")?;
    writeln!(out, "\nSelf-test, in a scratch folder:\n  An edit that landed passed in silence.")?;
    writeln!(out, "  An edit that never reached the disk was caught:\n\n    {}\n", catch.replace('\n', "\n    "))?;
    write!(out, "{}", outlook(&super::survey_of(agent, &project, &binary)))?;
    if agent == Agent::Claude && target.scope() == Scope::User {
        write!(out, "{}", unguarded(&project, &binary))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns what to tell the user.
fn add_entries(target: &Target, path: &Path, handler: &Handler, binary: &str) -> anyhow::Result<String> {
    let before = target.load(path)?;
    let after = before.with(target.agent.events(), handler, binary).with_context(|| show(path))?;
    if after == before {
        return Ok(format!("Already registered in {}\n", show(path)));
    }
    if target.dry_run {
        return Ok(diff(path, &before, &after));
    }
    let verb = if before.own_entries(binary).is_empty() { "Registered" } else { "Updated the entries" };
    installs::remember(path, &origin(path, &before, &after, binary)?);
    let notes = target.save(path, &before, &after, binary)?;
    Ok(format!("{verb} in {}\n{notes}", show(path)))
}

/// A line for each client that the user has, and that hookguard is not registered with.
fn unguarded(project: &Path, binary: &str) -> String {
    let is_unguarded =
        |agent: &&Agent| agent.is_present() && super::survey_of(**agent, project, binary).registrations.is_empty();
    let line = |agent: &Agent| format!("{agent} is here too. To guard it, run `hookguard install{}`.\n", agent.flag());
    Agent::value_variants().iter().filter(is_unguarded).map(line).collect()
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
        text = format!("New {agent} sessions are guarded. `hookguard sessions` shows what they changed.\n");
        text.extend(survey.consent.iter().filter(|check| check.is_note).map(|check| format!("{}.\n", check.detail)));
    }
    text
}
