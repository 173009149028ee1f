//! The clients that load every file in a folder, where hookguard therefore has a file of its own.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::settings::Scope;
use crate::host::env;
use crate::model::path::resolve;
use crate::model::record::Client;

pub struct OwnFile {
    pub client: Client,
    /// The client's folder for the user, and the variable that moves it.
    pub folder: fn() -> Option<PathBuf>,
    variable: &'static str,
    /// The client's folder in a project.
    project_folder: &'static str,
    /// Below either folder.
    name: &'static str,
}

pub const COPILOT: OwnFile = OwnFile {
    client: Client::Copilot,
    folder: env::copilot_dir,
    variable: "COPILOT_HOME",
    project_folder: ".github",
    name: "hooks/hookguard.json",
};

pub const OPENCODE: OwnFile = OwnFile {
    client: Client::OpenCode,
    folder: env::opencode_dir,
    variable: "XDG_CONFIG_HOME",
    project_folder: ".opencode",
    name: "plugins/hookguard.js",
};

pub const PI: OwnFile = OwnFile {
    client: Client::Pi,
    folder: env::pi_dir,
    variable: "PI_CODING_AGENT_DIR",
    project_folder: ".pi",
    name: "extensions/hookguard.js",
};

impl OwnFile {
    pub fn path(&self, scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
        let client = self.client.name();
        let folder = match scope {
            Scope::User => (self.folder)()
                .with_context(|| format!("neither HOME nor {} is set, so {client} has no folder", self.variable))?,
            Scope::Project => project.join(self.project_folder),
            Scope::Local | Scope::Managed => {
                bail!("{client} has no hooks for you in one project alone; leave out --local")
            }
        };
        Ok(resolve(&folder, self.name))
    }
}
