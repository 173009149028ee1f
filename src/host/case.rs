//! Which of two spellings is the real one, on a volume that takes both for the same name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::model::path::{FilePath, folded};

/// Each of the paths that only leads to another of them, with that other. A rename from `a.txt` to `A.txt` leaves such a pair.
pub fn aliases<'a>(paths: impl Iterator<Item = &'a FilePath>) -> HashMap<&'a FilePath, &'a FilePath> {
    let mut groups: HashMap<String, Vec<&FilePath>> = HashMap::default();
    for path in paths {
        groups.entry(folded(path)).or_default().push(path);
    }
    let mut listings = Listings::default();
    let mut aliases = HashMap::default();
    for group in groups.into_values().filter(|group| group.len() > 1) {
        let present = group.into_iter().filter(|path| path.to_path().symlink_metadata().is_ok());
        let (real, others): (Vec<_>, Vec<_>) = present.partition(|path| listings.have_spelling(&path.to_path()));
        if let Some(real) = real.first() {
            aliases.extend(others.into_iter().map(|other| (other, *real)));
        }
    }
    aliases
}

/// The names in each folder that was asked about; `None` if it cannot be listed.
#[derive(Default)]
struct Listings(HashMap<PathBuf, Option<HashSet<OsString>>>);

impl Listings {
    /// Whether each part of the path is listed just so.
    fn have_spelling(&mut self, path: &Path) -> bool {
        let mut parts = path.ancestors().filter_map(|part| Some((part.parent()?, part.file_name()?)));
        parts.all(|(folder, name)| self.names(folder).is_none_or(|names| names.contains(name)))
    }

    fn names(&mut self, folder: &Path) -> Option<&HashSet<OsString>> {
        let list = || Some(folder.read_dir().ok()?.flatten().map(|entry| entry.file_name()).collect());
        self.0.entry(folder.to_owned()).or_insert_with(list).as_ref()
    }
}
