//! The choice of a client, and what follows from it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::agent::sessions::Session;
use crate::agent::settings::{Event, Handler, Scope};
use crate::agent::{claude, codex};
use crate::host::program::Shell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    #[default]
    Claude,
    Codex,
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}

impl Agent {
    /// As it follows a command's name.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Claude => "",
            Self::Codex => " --agent codex",
        }
    }

    pub fn events(self) -> &'static [Event] {
        match self {
            Self::Claude => &claude::settings::EVENTS,
            Self::Codex => &codex::settings::EVENTS,
        }
    }

    pub fn path(self, scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
        match self {
            Self::Claude => claude::settings::path(scope, project),
            Self::Codex => codex::settings::path(scope, project),
        }
    }

    pub fn handler(self, scope: Scope, binary: &str) -> Handler {
        match self {
            Self::Claude => claude::settings::handler(scope, binary),
            Self::Codex => codex::settings::handler(scope, binary),
        }
    }

    pub fn shell(self) -> Shell {
        match self {
            Self::Claude => claude::settings::shell(),
            Self::Codex => codex::settings::shell(),
        }
    }

    /// Whether it runs identical handlers only once.
    pub fn merges_identical(self) -> bool {
        self == Self::Claude
    }

    /// Whether a hook that moves in its file loses the user's trust.
    pub fn trusts_by_position(self) -> bool {
        self == Self::Codex
    }

    /// Latest first.
    pub fn sessions(self) -> Box<dyn Iterator<Item = Session>> {
        match self {
            Self::Claude => Box::new(claude::sessions::list()),
            Self::Codex => Box::new(codex::sessions::list()),
        }
    }

    pub fn made_tool_calls(self, session: &Session) -> bool {
        match self {
            Self::Claude => claude::sessions::has_tool_calls(session),
            Self::Codex => codex::sessions::has_tool_calls(session),
        }
    }
}
