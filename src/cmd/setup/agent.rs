//! The choice of a client, and what follows from it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::agent::own_file::OwnFile;
use crate::agent::settings::{Event, Handler, NAME, Scope};
use crate::agent::{claude, codex, others};
use crate::host::env;
use crate::host::program::{self, Shell};
use crate::model::record::Client;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Agent {
    #[default]
    Claude,
    Codex,
    Copilot,
    OpenCode,
    Pi,
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.client().name())
    }
}

impl Agent {
    pub fn client(self) -> Client {
        match self {
            Self::Claude => Client::Claude,
            Self::Codex => Client::Codex,
            Self::Copilot => Client::Copilot,
            Self::OpenCode => Client::OpenCode,
            Self::Pi => Client::Pi,
        }
    }

    /// As it follows a command's name.
    pub fn flag(self) -> String {
        if self == Self::Claude { String::new() } else { format!(" --agent {}", self.client()) }
    }

    /// `None` for a client with one file for all hooks, in which hookguard has entries.
    pub fn own_file(self) -> Option<&'static OwnFile> {
        others::own_file(self.client())
    }

    /// Whether the user has its folder, or its program on PATH.
    pub fn is_present(self) -> bool {
        let folder = match self {
            Self::Claude => env::claude_dir(),
            Self::Codex => codex::settings::home().ok(),
            _ => self.own_file().and_then(|file| (file.folder)()),
        };
        folder.is_some_and(|folder| folder.is_dir()) || program::find(Path::new(&self.client().to_string())).is_some()
    }

    /// Those that each need an entry. A file of hookguard's own is judged as a whole instead.
    pub fn events(self) -> &'static [Event] {
        match self {
            Self::Claude => &claude::settings::EVENTS,
            Self::Codex => &codex::settings::EVENTS,
            Self::Copilot | Self::OpenCode | Self::Pi => &[],
        }
    }

    pub fn path(self, scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
        match self.own_file() {
            Some(file) => file.path(scope, project),
            None if self == Self::Codex => codex::settings::path(scope, project),
            None => claude::settings::path(scope, project),
        }
    }

    pub fn handler(self, scope: Scope, binary: &str) -> Handler {
        match self {
            Self::Claude => claude::settings::handler(scope, binary),
            Self::Codex => codex::settings::handler(scope, binary),
            Self::Copilot | Self::OpenCode | Self::Pi => {
                Handler::direct(if scope == Scope::Project { NAME } else { binary })
            }
        }
    }

    /// What it gives a handler without `args` to.
    pub fn shell(self) -> Shell {
        if self == Self::Codex { codex::settings::shell() } else { claude::settings::shell() }
    }

    /// Whether it runs identical handlers only once.
    pub fn merges_identical(self) -> bool {
        self == Self::Claude
    }

    /// Whether a hook that moves in its file loses the user's trust.
    pub fn trusts_by_position(self) -> bool {
        self == Self::Codex
    }
}
