//! Running out of room.

use std::path::PathBuf;

use crate::model::file::size;
use crate::model::finding::{Finding, Rule};
use crate::model::path::{FilePath, printable, show};

/// A command needs a few files for its output, and the client more for its own.
const MIN_INODES: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Temp,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    Bytes,
    Inodes(u64),
    /// A trial write failed, for this reason.
    Refused(&'static str),
}

impl Shortage {
    /// Zero free inodes is left to the trial write, since some file systems report that for "unknown".
    pub fn of(bytes: Option<u64>, inodes: Option<u64>, min_free: u64) -> Option<Self> {
        let few_inodes = inodes.filter(|inodes| (1..MIN_INODES).contains(inodes)).map(Self::Inodes);
        if bytes.is_some_and(|bytes| bytes < min_free) { Some(Self::Bytes) } else { few_inodes }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Bytes => "low on space",
            Self::Inodes(_) => "out of inodes",
            Self::Refused(why) => why,
        }
    }
}

/// A place that is short of room.
pub struct Low {
    pub place: Place,
    pub folder: PathBuf,
    pub free: Option<u64>,
    pub min_free: u64,
    pub shortage: Shortage,
    /// Gathered for an agent's first warning only.
    pub details: Option<Details>,
}

pub struct Details {
    /// Its mount point and file system.
    pub volume: Option<(PathBuf, String)>,
    pub largest: Vec<(PathBuf, u64)>,
}

impl Place {
    /// The session's mark for an agent that has had the full warning.
    pub fn mark(self, agent: &str) -> String {
        format!("low {self:?} {agent}")
    }
}

impl Low {
    /// The fact, in one line.
    pub fn briefly(&self) -> String {
        let free = self.free.map_or_else(|| "an unknown amount".to_owned(), size);
        let state = match self.shortage {
            Shortage::Bytes => format!("has {free} free, under the {} threshold", size(self.min_free)),
            Shortage::Inodes(left) => format!("has {left} inodes left, though {free} is free"),
            Shortage::Refused(why) => format!("does not take a write ({why}), though {free} is free"),
        };
        let place = if self.place == Place::Temp { "Claude Code's temp directory" } else { "the target's folder" };
        format!("{place} {} {state}.", show(&self.folder))
    }

    pub fn remedy(&self) -> &'static str {
        match self.place {
            Place::Temp => {
                "Free space there, or restart Claude Code with CLAUDE_CODE_TMPDIR pointing to another volume."
            }
            Place::Target => "Free space there before writing more.",
        }
    }

    pub fn in_full(&self, Details { volume, largest }: &Details) -> Finding {
        let mut text = self.briefly();
        if self.place == Place::Temp {
            text += " When it is full, commands run but their output is lost.";
        }
        if let Some((mount, file_system)) = volume {
            text += &format!(" Volume: {} ({}).", show(mount), printable(file_system));
        }
        if !largest.is_empty() {
            let entries: Vec<_> =
                largest.iter().map(|(path, bytes)| format!("{} ({})", show(path), size(*bytes))).collect();
            text += &format!(" Largest there: {}.", entries.join(", "));
        }
        Rule::Space.says(format!("{text} {}", self.remedy()))
    }
}

pub fn not_full(folder: &FilePath, free: Option<u64>) -> Finding {
    let free = free.map_or_else(String::new, |free| format!("has {} free and ", size(free)));
    Rule::Space.says(format!(
        "the temp directory is not full: measured just now, {folder} {free}takes a write. Run the command again."
    ))
}
