//! What was found at a path.

use serde::{Deserialize, Serialize};

use super::hash::Hash;

/// The largest file that is read, hashed or copied.
pub const MAX_FILE: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    Missing,
    File(Content),
    /// Something is there that cannot be checked, for this reason.
    Unreadable(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub state: State,
}

/// All that is remembered of a file apart from its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub hash: Hash,
    pub size: u64,
    pub mode: u32,
    pub links: u64,
    pub stamp: Stamp,
}

/// A digest of size, mtime, ctime and inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub digest: u64,
    /// False while the file was so fresh that another write could still get the same timestamps.
    pub settled: bool,
}

impl Found {
    pub fn content(&self) -> Option<&Content> {
        match self {
            Self::File(content) => Some(content),
            _ => None,
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.content().map(|content| content.bytes.as_slice())
    }

    pub fn state(&self) -> Option<State> {
        self.content().map(|content| content.state)
    }

    pub fn hash(&self) -> Option<Hash> {
        self.state().map(|state| state.hash)
    }
}

impl State {
    /// No group or other access.
    pub fn is_private(self) -> bool {
        self.mode & 0o077 == 0
    }
}

/// A size for people, in the units of 1,024 that `df -h` uses.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KB", bytes >> 10),
        0x10_0000..0x4000_0000 => format!("{} MB", bytes >> 20),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(1 << 30)),
    }
}
