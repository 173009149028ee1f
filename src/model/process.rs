//! Which process is the client. While that lives, so may its turn.

use serde::{Deserialize, Serialize};

/// More programs than this never stand between a client and its hook.
pub const MOST_WRAPPERS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// 0 if it is not known.
    pub id: u32,
    /// When it began, in the system's own units, which tells it from a later one with the same id.
    pub began: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientProcess {
    pub process: Process,
    /// How many programs, such as a shell, are started between it and the hook for each event.
    pub wrappers: usize,
}
