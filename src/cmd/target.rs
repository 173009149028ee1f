//! The settings file that `install` and `uninstall` edit.

use std::path::{Path, PathBuf};

use anyhow::anyhow;

use crate::agent::claude::settings::files as settings;
use crate::agent::claude::settings::{Scope, Settings, Vacancies};
use crate::host::os;
use crate::model::diff;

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
        let path = settings::path(self.scope(), &super::project()?)?;
        let found = settings::load(&path).map_err(|error| anyhow!("{error:#}; the file is left as it is"))?;
        Ok((path, found))
    }

    /// Returns a line for the user if that has split a hard link, and else nothing.
    pub fn save(&self, path: &Path, settings: &Settings, vacancies: &Vacancies) -> anyhow::Result<&'static str> {
        let was_linked = path.metadata().is_ok_and(|metadata| os::links(&metadata) > 1);
        settings::save(path, self.scope(), settings, vacancies)?;
        Ok(if was_linked { "That split a hard link: the file's other names keep the old content.\n" } else { "" })
    }
}

pub fn diff(path: &Path, before: &Settings, after: &Settings) -> String {
    diff::unified(&path.to_string_lossy(), before.bytes().unwrap_or_default(), after.bytes().unwrap_or_default())
}
