//! The agents that start the hook.

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Client {
    #[default]
    Claude,
    Codex,
    Copilot,
    OpenCode,
    Pi,
    VsCode,
    Cursor,
    Grok,
    Devin,
    Qwen,
}

impl Client {
    /// As its makers write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Copilot => "Copilot CLI",
            Self::OpenCode => "OpenCode",
            Self::Pi => "Pi",
            Self::VsCode => "VS Code",
            Self::Cursor => "Cursor",
            Self::Grok => "Grok Build",
            Self::Devin => "Devin",
            Self::Qwen => "Qwen Code",
        }
    }
}
