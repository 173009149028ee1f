//! Which of a command's names stands for a changed file.

use foldhash::HashMap;

use crate::model::call::{Name, Pending};
use crate::model::file::FileChange;
use crate::model::hints::Intent;
use crate::model::path::FilePath;

pub struct Names<'a>(HashMap<&'a str, &'a Name>);

impl<'a> Names<'a> {
    pub fn of(call: &'a Pending) -> Self {
        Self(call.names.iter().map(|name| (name.path.as_str(), name)).collect())
    }

    /// The file's own name, or that of the nearest folder above it. Copying into a folder does not name what goes from it.
    pub fn covering(&self, change: &FileChange) -> Option<&'a Name> {
        let name = *change.path.ancestors().find_map(|path| self.0.get(path))?;
        let fits_folder = match name.intent {
            Intent::Remove | Intent::Move | Intent::Shred | Intent::Git => true,
            Intent::Overwrite => !change.is_removal(),
            _ => false,
        };
        (name.path == change.path || fits_folder).then_some(name)
    }

    /// The [covering](Self::covering) name, if the command says in so many words that it changes the file.
    pub fn naming(&self, change: &FileChange) -> Option<&'a Name> {
        self.covering(change).filter(|name| name.intent.names_file())
    }

    /// Whether the command removes or moves the path, or a folder above it, by name.
    pub fn removes(&self, path: &FilePath) -> bool {
        let mut names = path.ancestors().filter_map(|path| self.0.get(path));
        names.any(|name| matches!(name.intent, Intent::Remove | Intent::Move))
    }
}
