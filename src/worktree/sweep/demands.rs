//! The files of a tree whose copies have to be made sure of, because a command is about to change them by name.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::model::call::Name;
use crate::model::hints::Intent;

/// A larger file is not copied just because it is an argument.
const LARGEST_MENTIONED: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// A copy that has been checked, unless git has the content.
    Kept,
    /// A copy that has been checked, even if git has the content.
    OwnCopy,
}

#[derive(Default)]
pub struct Demands {
    /// The names in each folder.
    files: HashMap<PathBuf, HashSet<Vec<u8>>>,
    folders: HashSet<PathBuf>,
}

pub struct FolderDemands<'a> {
    names: Option<&'a HashSet<Vec<u8>>>,
    all: Option<Demand>,
}

impl Demands {
    pub fn of(names: &[Name]) -> Self {
        let mut demands = Self::default();
        // What is moved is not lost, and what is shredded is not to be kept.
        for name in names.iter().filter(|name| !matches!(name.intent, Intent::Move | Intent::Shred)) {
            let path = name.path.to_path();
            let is_large = || path.metadata().is_ok_and(|found| found.len() > LARGEST_MENTIONED);
            if name.intent == Intent::Mention && is_large() {
                continue;
            }
            if let (Some(folder), Some(file)) = (path.parent(), path.file_name()) {
                demands.files.entry(folder.to_owned()).or_default().insert(file.as_encoded_bytes().to_vec());
            }
            if name.intent != Intent::Amend {
                demands.folders.insert(path.into_owned());
            }
        }
        demands
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn in_folder(&self, folder: &Path) -> FolderDemands<'_> {
        let is_named = !self.folders.is_empty() && folder.ancestors().any(|folder| self.folders.contains(folder));
        let all = is_named.then_some(Demand::Kept);
        FolderDemands { names: self.files.get(folder), all }
    }
}

impl FolderDemands<'_> {
    pub fn is_empty(&self) -> bool {
        self.names.is_none() && self.all.is_none()
    }

    /// Copying a named file now costs less than opening the repository for it afterwards.
    pub fn of(&self, name: &[u8]) -> Option<Demand> {
        if self.names.is_some_and(|names| names.contains(name)) { Some(Demand::OwnCopy) } else { self.all }
    }
}
