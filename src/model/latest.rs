//! The one cache of history: each file's latest version, and where its chain of links ends in the log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::file::{FileState, Stamp};
use super::hash::Hash;

/// Where a record starts in the log: its month as in 202701, and its offset in that month's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position(pub u32, pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Latest {
    /// When `state` was seen.
    pub at: Timestamp,
    /// `None` if the file was gone.
    pub state: Option<FileState>,
    /// The link that left it so.
    pub link: Option<Position>,
    /// Git has since put another commit's version in its place, which only the tree's index knows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_moved_by_git: bool,
    /// The content for whose loss earlier calls were last given a fault. That is lifted if it comes back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<Hash>,
}

impl Latest {
    /// The file's stamp, if it is there and this is what it holds.
    pub fn stamp(self) -> Option<Stamp> {
        self.state.filter(|state| !self.is_moved_by_git && !state.is_folder()).map(|state| state.stamp)
    }
}
