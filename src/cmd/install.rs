//! `hookguard install`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow};

use super::doctor::setup;
use super::self_test;
use crate::claude::settings::{Entry, Handler, Scope, Settings};
use crate::host::{env, program};
use crate::model::diff;
use crate::store::settings::{self, show};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard install --project --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

/// The options that `install` and `uninstall` share.
#[derive(clap::Args)]
pub struct Target {
    /// Use the project's shared settings, .claude/settings.json, instead of your own
    #[arg(long, conflicts_with = "local")]
    project: bool,
    /// Use your settings for this project alone, .claude/settings.local.json
    #[arg(long)]
    local: bool,
    /// Show the diff and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Target {
    pub fn scope(&self) -> Scope {
        match (self.project, self.local) {
            (true, _) => Scope::Project,
            (_, true) => Scope::Local,
            _ => Scope::User,
        }
    }

    pub fn load(&self) -> anyhow::Result<(PathBuf, Settings)> {
        let path = settings::path(self.scope(), &project()?)?;
        let found = settings::load(&path).map_err(|error| anyhow!("{error:#}; the file is left as it is"))?;
        Ok((path, found))
    }
}

pub fn project() -> anyhow::Result<PathBuf> {
    Ok(env::project(&std::env::current_dir().context("cannot find the current directory")?))
}

/// This binary's path, as settings name it.
pub fn binary() -> anyhow::Result<String> {
    let path = program::invoked().context("cannot find hookguard's own path")?;
    path.to_str()
        .map(str::to_owned)
        .with_context(|| format!("{} is not UTF-8, so no settings can name it", show(&path)))
}

pub fn diff(path: &Path, before: &Settings, after: &Settings) -> String {
    diff::unified(&path.to_string_lossy(), before.bytes().unwrap_or_default(), after.bytes().unwrap_or_default())
}

pub fn run(Args { target }: Args) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout();
    let (binary, scope) = (binary()?, target.scope());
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
            settings::save(&path, scope, &after, &vacancies)?;
            let verb = if found.is_empty() { "Registered" } else { "Updated the entries" };
            writeln!(out, "{verb} in {}", show(&path))?;
        }
    }
    if target.dry_run {
        return Ok(ExitCode::SUCCESS);
    }

    let message = self_test::run(&handler, Path::new(&binary)).context("the self-test failed")?;
    writeln!(out, "\nSelf-test, in a scratch folder:\n  An edit that landed passed in silence.")?;
    writeln!(out, "  An edit that never reached the disk was caught:\n\n    {}\n", message.replace('\n', "\n    "))?;
    let (layers, _) = settings::layers(&project()?);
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
