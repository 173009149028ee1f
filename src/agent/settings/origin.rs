//! The way back to a file's exact bytes from before `install`.
//!
//! Taking the entries out again may leave other spacing, or take empty brackets along. Only that difference is kept,
//! and no copy of the file, which may hold keys.

use serde::{Deserialize, Serialize};

use super::{Members, Settings};
use crate::model::diff::{self, Hunk};
use crate::model::hash::Hash;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub no_folder: bool,
    /// For a file that is hookguard's own: how many of the folders above it were missing.
    pub new_folders: usize,
    no_file: bool,
    /// The text that `splices` apply to.
    stripped: Option<Hash>,
    splices: Vec<Splice>,
}

/// Positions count characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Splice {
    at: usize,
    removes: usize,
    inserts: String,
}

fn characters(settings: &Settings) -> Vec<char> {
    settings.text.as_deref().unwrap_or_default().chars().collect()
}

impl Origin {
    /// `stripped` is what is left when the entries have been put into `original` and taken out again.
    pub fn new(original: &Settings, stripped: &Settings, no_folder: bool) -> Self {
        let wanted = characters(original);
        let splice =
            |Hunk { old, new }| Splice { at: old.start, removes: old.len(), inserts: wanted[new].iter().collect() };
        let splices = diff::hunks_of(&characters(stripped), &wanted, usize::MAX).into_iter().map(splice).collect();
        let stripped = stripped.bytes().map(Hash::of);
        Self { no_folder, new_folders: 0, no_file: original.text.is_none(), stripped, splices }
    }

    pub fn of_own_file(new_folders: usize) -> Self {
        Self { new_folders, ..Self::default() }
    }

    /// The original, unless the file has changed in other ways since.
    pub fn restore(&self, stripped: Settings) -> Settings {
        let holds_nothing = stripped.value::<Members<'_>>(&[]).is_some_and(|members| members.is_empty());
        if self.no_file && holds_nothing {
            return Settings::default();
        }
        if stripped.bytes().map(Hash::of) != self.stripped {
            return stripped;
        }
        self.spliced(&stripped).unwrap_or(stripped)
    }

    /// None if the note is damaged.
    fn spliced(&self, stripped: &Settings) -> Option<Settings> {
        let found = characters(stripped);
        let mut text = String::new();
        let mut next = 0;
        for splice in &self.splices {
            text.extend(found.get(next..splice.at)?);
            text.push_str(&splice.inserts);
            next = splice.at.checked_add(splice.removes)?;
        }
        text.extend(found.get(next..)?);
        Settings::parse(text.as_bytes(), &[]).ok()
    }
}
