//! What programs make, replace and clear away by themselves, so that nobody's work goes with it.

use foldhash::{HashMap, HashSet};

use crate::model::file::FileChange;
use crate::model::file_types::{database_of, has_rebuildable_name, is_build_product, is_secret};
use crate::model::path::{FilePath, extension, file_name};
use crate::rules::case::Case;

/// A folder counts as filled again if it has a new file for every so many that went.
const REMOVED_FOR_EACH_WRITTEN: usize = 4;

/// How many files of one kind a call wrote in a folder, and how many it removed.
#[derive(Default)]
struct Turnover {
    written: usize,
    removed: usize,
}

/// Where one call wrote files.
#[derive(Default)]
pub struct Outputs {
    /// For each ignored folder in which files were written, by the files' extensions.
    kinds: HashMap<FilePath, HashMap<String, Turnover>>,
    /// Of the databases whose log or journal changed, those that were written too.
    databases: HashSet<String>,
}

impl Outputs {
    pub fn among(case: &Case<'_>, changes: &[&FileChange]) -> Self {
        let has_ignored_removal = changes.iter().any(|change| change.git.is_ignored && change.is_removal());
        let databases: HashSet<&str> = changes.iter().filter_map(|change| database_of(&change.path)).collect();
        let mut outputs = Self::default();
        for change in changes.iter().filter(|change| !change.is_removal() && !change.has_same_content()) {
            if databases.contains(change.path.as_str()) {
                outputs.databases.insert(change.path.as_str().to_owned());
            }
            if has_ignored_removal
                && change.git.is_ignored
                && let Some(folder) = case.lookup.ignored_folder(&change.path)
            {
                outputs.kinds.entry(folder).or_default().entry(extension(&change.path)).or_default().written += 1;
            }
        }
        if outputs.kinds.is_empty() {
            return outputs;
        }
        for change in changes.iter().filter(|change| change.git.is_ignored && change.is_removal()) {
            let kinds = case.lookup.ignored_folder(&change.path).and_then(|folder| outputs.kinds.get_mut(&folder));
            if let Some(turnover) = kinds.and_then(|kinds| kinds.get_mut(&extension(&change.path))) {
                turnover.removed += 1;
            }
        }
        outputs
    }

    /// Whether the ignored folder of a removed file was filled again. A build may bring files of any kind.
    /// Elsewhere, only another of its own kind takes a file's place: a new database is no substitute for a table.
    fn has_replaced(&self, case: &Case<'_>, path: &FilePath) -> bool {
        if self.kinds.is_empty() {
            return false;
        }
        let Some(folder) = case.lookup.ignored_folder(path) else { return false };
        let Some(kinds) = self.kinds.get(&folder) else { return false };
        let is_made_up_for = |kind: &Turnover| kind.written * REMOVED_FOR_EACH_WRITTEN >= kind.removed;
        has_rebuildable_name(file_name(&folder), true) || kinds.get(&extension(path)).is_some_and(is_made_up_for)
    }
}

/// Whether an ignored file's change is routine. Programs rewrite their data and fill their folders afresh all day.
pub fn is_routine(case: &Case<'_>, change: &FileChange, outputs: &Outputs) -> bool {
    if is_secret(&change.path) || change.is_ignored_file_overwritten() {
        false
    } else if change.is_removal() {
        outputs.has_replaced(case, &change.path)
    } else {
        !change.is_emptied()
    }
}

/// SQLite moves what a log holds into the database before it drops the log. Its shared memory never holds data.
pub fn is_sqlites_own_doing(change: &FileChange, outputs: &Outputs) -> bool {
    database_of(&change.path)
        .is_some_and(|database| change.path.ends_with("-shm") || outputs.databases.contains(database))
}

/// Whether the earlier content shows itself to be a build's output, whoever ran the build.
pub fn is_built(case: &Case<'_>, change: &FileChange) -> bool {
    const MAGIC: [&[u8; 4]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    let opening = || change.before_hash().map(|hash| case.lookup.opening(hash)).unwrap_or_default();
    let can_run = change.before.is_some_and(|state| state.version.mode & 0o111 != 0);
    if can_run && opening().first_chunk().is_some_and(|start| MAGIC.contains(&start)) {
        return true;
    }
    let folder = change.git.is_ignored.then(|| case.lookup.ignored_folder(&change.path)).flatten();
    let Some(folder) = folder.filter(|folder| has_rebuildable_name(file_name(folder), true)) else { return false };
    let below = change.path.below(&folder).unwrap_or_default();
    is_build_product(file_name(&folder), below)
        || case.text(change.before_hash()).is_some_and(|text| names_source_map(&text))
}

/// Compilers and bundlers say in a script's or a style sheet's last line where its sources are.
fn names_source_map(text: &str) -> bool {
    let last_line = text.trim_end().lines().next_back().unwrap_or_default();
    last_line.starts_with("//# sourceMappingURL=") || last_line.starts_with("/*# sourceMappingURL=")
}
