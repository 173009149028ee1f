//! Who made a change.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actor {
    FileTool,
    /// A command that names the file in order to edit it, or to write given text into it.
    NamedEdit,
    /// Any other command or tool, and the programs that it runs.
    Program,
    /// Perhaps a call of the turn, and perhaps a person or another call.
    Unsure,
    /// A person, or a program that no call started.
    Outside,
    /// `undo`, `redo` or `restore`.
    Hookguard,
}

impl Actor {
    /// Whether the model chose the very text.
    pub fn is_agents_hand(self) -> bool {
        matches!(self, Self::FileTool | Self::NamedEdit)
    }
}
