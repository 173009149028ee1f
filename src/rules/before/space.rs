//! Running out of room.

use std::path::{Path, PathBuf};

use crate::model::file::size;
use crate::model::finding::{Finding, Rule};
use crate::model::path::{printable, show};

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
        bytes.filter(|bytes| *bytes < min_free).map(|_| Self::Bytes).or(few_inodes)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Bytes => "low on space",
            Self::Inodes(_) => "out of inodes",
            Self::Refused(why) => why,
        }
    }
}

pub struct Low<'a> {
    pub place: Place,
    pub folder: &'a Path,
    pub free: Option<u64>,
    pub min_free: u64,
    pub shortage: Shortage,
}

impl Low<'_> {
    /// The fact, in one line.
    pub fn briefly(&self) -> String {
        let free = self.free.map_or_else(|| "an unknown amount".to_owned(), size);
        let state = match self.shortage {
            Shortage::Bytes => format!("has {free} free, under the {} threshold", size(self.min_free)),
            Shortage::Inodes(left) => format!("has {left} inodes left, though {free} is free"),
            Shortage::Refused(why) => format!("does not take a write ({why}), though {free} is free"),
        };
        let place = if self.place == Place::Temp { "Claude Code's temp directory" } else { "the target's folder" };
        format!("{place} {} {state}.", show(self.folder))
    }

    pub fn remedy(&self) -> &'static str {
        match self.place {
            Place::Temp => {
                "Free space there, or restart Claude Code with CLAUDE_CODE_TMPDIR pointing to another volume."
            }
            Place::Target => "Free space there before writing more.",
        }
    }

    pub fn in_full(&self, volume: Option<(PathBuf, String)>, largest: &[(PathBuf, u64)]) -> Finding {
        let mut text = self.briefly();
        if self.place == Place::Temp {
            text += " When it is full, commands run but their output is lost.";
        }
        if let Some((mount, file_system)) = volume {
            text += &format!(" Volume: {} ({}).", show(&mount), printable(&file_system));
        }
        if !largest.is_empty() {
            let entries: Vec<_> =
                largest.iter().map(|(path, bytes)| format!("{} ({})", show(path), size(*bytes))).collect();
            text += &format!(" Largest there: {}.", entries.join(", "));
        }
        Rule::Space.says(format!("{text} {}", self.remedy()))
    }
}

pub fn not_full(folder: &Path, free: Option<u64>) -> Finding {
    let free = free.map_or_else(String::new, |free| format!("has {} free and ", size(free)));
    Rule::Space.says(format!(
        "the temp directory is not full: measured just now, {} {free}takes a write. Run the command again.",
        show(folder)
    ))
}
