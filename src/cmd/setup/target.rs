//! The file that `install` and `uninstall` edit.

use std::path::{Path, PathBuf};

use anyhow::anyhow;

use super::agent::Agent;
use crate::agent::settings::{Position, Scope, Settings, file};
use crate::host::file::real_path;
use crate::host::os;
use crate::report::patch::readable;

#[derive(clap::Args)]
pub struct Target {
    /// The client to guard
    #[arg(long, value_name = "NAME", default_value = "claude")]
    pub agent: Agent,
    /// Use the project's shared file, such as .claude/settings.json, instead of your own
    #[arg(long, conflicts_with = "local")]
    project: bool,
    /// Use your Claude Code settings for this project alone, .claude/settings.local.json
    #[arg(long)]
    local: bool,
    /// Show the diff and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Target {
    pub fn scope(&self) -> Scope {
        if self.project {
            Scope::Project
        } else if self.local {
            Scope::Local
        } else {
            Scope::User
        }
    }

    pub fn path(&self, project: &Path) -> anyhow::Result<PathBuf> {
        self.agent.path(self.scope(), project)
    }

    pub fn load(&self, path: &Path) -> anyhow::Result<Settings> {
        file::load(path, self.agent.events()).map_err(|error| anyhow!("{error:#}; the file is left as it is"))
    }

    /// Returns a line for each side effect that the user should know of.
    pub fn save(&self, path: &Path, before: &Settings, after: &Settings, binary: &str) -> anyhow::Result<String> {
        let was_linked = os::stat(&real_path(path)).is_ok_and(|stat| stat.links > 1);
        file::save(path, self.scope(), after)?;
        let mut notes = String::new();
        if was_linked {
            notes += "That split a hard link: the file's other names keep the old content.\n";
        }
        if self.agent.trusts_by_position() && others_positions(before, binary) != others_positions(after, binary) {
            let agent = self.agent;
            notes += &format!("Other hooks moved up in the file, so {agent} skips them until you trust them again.\n");
        }
        Ok(notes)
    }
}

fn others_positions(settings: &Settings, binary: &str) -> Vec<Position> {
    settings.entries().iter().filter(|entry| !entry.handler.is_own(binary)).map(|entry| entry.position).collect()
}

pub fn diff(path: &Path, before: &Settings, after: &Settings) -> String {
    readable::plain(&path.to_string_lossy(), before.bytes().unwrap_or_default(), after.bytes().unwrap_or_default())
}
