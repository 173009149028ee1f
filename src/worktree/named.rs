//! What a command names where no sweep looks: outside every tree, in a rebuildable folder, or in a `.git`.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use walkdir::{DirEntry, WalkDir};

use super::rebuildable::is_rebuildable;
use super::sweeps::Sweeps;
use super::watcher::Watcher;
use super::{locate, single};
use crate::host::os::{self, Stat};
use crate::host::parallel;
use crate::model::call::{Name, Pending, Snapshot};
use crate::model::coverage::Unkept;
use crate::model::file::{FileChange, NoCopy};
use crate::model::hints::Intent;
use crate::model::latest::Latest;
use crate::model::path::FilePath;
use crate::store::latest;

/// How much it matters that something can be put back.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Worth {
    /// It is about to be lost.
    High,
    /// It is in the temp directory, or a folder that is only moved or copied into.
    Modest,
    /// It is among dependencies or build output, or a file that a command merely mentions.
    Low,
}

/// The most that is kept for one command.
struct Allowance {
    files: usize,
    bytes: u64,
}

impl Worth {
    fn allowance(self) -> Allowance {
        match self {
            Self::High => Allowance { files: 200_000, bytes: u64::MAX },
            Self::Modest => Allowance { files: 20_000, bytes: 256 << 20 },
            Self::Low => Allowance { files: 2_000, bytes: 32 << 20 },
        }
    }
}

#[derive(Default)]
pub struct Kept {
    pub snapshots: Vec<Snapshot>,
    /// The folders that were listed in full.
    pub listed: Vec<FilePath>,
    /// What is about to be lost, and matters.
    pub unkept: Vec<Unkept>,
}

struct Wanted {
    path: FilePath,
    stat: Stat,
    worth: Worth,
}

/// What is at and under a path.
struct Subtree {
    entries: Vec<(FilePath, Stat)>,
    is_whole: bool,
}

/// Takes snapshots of what a command that is about to run names.
pub fn keep(watcher: &Watcher<'_>, sweeps: &Sweeps, names: &[Name]) -> Kept {
    let mut kept = Kept::default();
    let mut wanted = Vec::new();
    let mut allowances: HashMap<Worth, Allowance> = HashMap::default();
    for name in names.iter().filter(|name| !sweeps.covers(&name.path)) {
        let (path, intent) = (name.path.clone(), name.intent);
        let stat = os::stat(&path.to_path()).ok();
        let is_folder = stat.is_some_and(|stat| stat.is_folder());
        let Some(worth) = worth(watcher, sweeps, &path, is_folder, intent) else { continue };
        let Some(stat) = stat else {
            kept.snapshots.push(Snapshot::new(path, None));
            continue;
        };
        if intent == Intent::Shred {
            let state = Some(stat.state(None, Timestamp::now()));
            kept.snapshots.push(Snapshot { no_copy: Some(NoCopy::Shredded), ..Snapshot::new(path, state) });
            continue;
        }
        let left = allowances.entry(worth).or_insert(worth.allowance());
        let Subtree { entries, is_whole } = list(watcher, sweeps, &path, stat, left.files);
        let bytes = entries.iter().filter(|(_, stat)| !stat.is_folder()).map(|(_, stat)| stat.size).sum();
        if worth == Worth::High && !is_whole {
            kept.unkept.push(Unkept { path: path.clone(), size: bytes, why: NoCopy::TooLarge });
        } else if !is_whole || bytes > left.bytes {
            continue;
        }
        left.files -= entries.len();
        left.bytes -= bytes;
        if is_folder && is_whole {
            kept.listed.push(path);
        }
        wanted.extend(entries.into_iter().map(|(path, stat)| Wanted { path, stat, worth }));
    }
    kept.copy(watcher, wanted);
    kept
}

impl Kept {
    /// The small files go first, in case time or room runs out.
    fn copy(&mut self, watcher: &Watcher<'_>, mut wanted: Vec<Wanted>) {
        wanted.sort_by(|one, other| (one.stat.size, &one.path).cmp(&(other.stat.size, &other.path)));
        wanted.dedup_by(|one, other| one.path == other.path);
        let snapshots = parallel::map_files(&wanted, |file| single::snapshot(watcher, &file.path, &file.stat));
        for (file, snapshot) in wanted.into_iter().zip(snapshots) {
            if let (Worth::High, Some(why)) = (file.worth, snapshot.no_copy) {
                self.unkept.push(Unkept { path: file.path, size: file.stat.size, why });
            }
            self.snapshots.push(snapshot);
        }
    }
}

/// `None` for what is not kept at all.
fn worth(watcher: &Watcher<'_>, sweeps: &Sweeps, path: &FilePath, is_folder: bool, intent: Intent) -> Option<Worth> {
    let location = path.to_path();
    let can_reach_into_folder =
        matches!(intent, Intent::Remove | Intent::Move | Intent::Overwrite | Intent::Git | Intent::Mention);
    if is_folder && !can_reach_into_folder {
        return None;
    }
    let left_out = sweeps.left_out_around(path);
    let is_in_tree = sweeps.root_of(path).is_some();
    let is_output_folder = if is_in_tree { left_out == Some(path) } else { is_folder && is_output(&location) };
    if is_output_folder || watcher.leaves_out(&location) {
        return None;
    }
    let is_in_output = if is_in_tree { left_out.is_some() } else { is_within_output(&location) };
    if is_in_output || intent == Intent::Mention {
        return Some(Worth::Low);
    }
    let is_temporary = !is_in_tree && locate::is_temporary(path, watcher.temp);
    let is_copied_into = is_folder && intent == Intent::Overwrite;
    Some(if is_temporary || is_copied_into || intent == Intent::Move { Worth::Modest } else { Worth::High })
}

fn is_output(folder: &Path) -> bool {
    is_rebuildable(folder, |marker| folder.join(marker).exists(), None)
}

fn is_within_output(path: &Path) -> bool {
    let is_cached = |home: &Path| [".cache", "Library/Caches"].iter().any(|cache| path.starts_with(home.join(cache)));
    locate::home().is_some_and(is_cached)
        || path.ancestors().skip(1).take_while(|folder| !locate::holds_home(folder)).any(is_output)
}

/// Stops at `most` entries.
fn list(watcher: &Watcher<'_>, sweeps: &Sweeps, path: &FilePath, stat: Stat, most: usize) -> Subtree {
    let mut entries = Vec::new();
    if !stat.is_folder() {
        if most > 0 && stat.is_file_or_link() {
            entries.push((path.clone(), stat));
        }
        return Subtree { entries, is_whole: most > 0 };
    }
    let walk = WalkDir::new(path.to_path()).into_iter();
    for entry in walk.filter_entry(|entry| !is_passed_over(watcher, sweeps, entry)).flatten() {
        if entries.len() == most || watcher.is_out_of_time() {
            return Subtree { entries, is_whole: false };
        }
        if let Ok(stat) = os::stat(entry.path())
            && stat.kind.is_some()
        {
            entries.push((FilePath::of(entry.path()), stat));
        }
    }
    Subtree { entries, is_whole: true }
}

fn is_passed_over(watcher: &Watcher<'_>, sweeps: &Sweeps, entry: &DirEntry) -> bool {
    let path = entry.path();
    if watcher.leaves_out(path) {
        return true;
    }
    if entry.depth() == 0 || !entry.file_type().is_dir() {
        return false;
    }
    let is_swept = sweeps.trees.iter().any(|tree| *tree.root.to_path() == *path);
    // A branch may have any name.
    let is_in_git = path.iter().any(|name| name == ".git");
    is_swept || (!is_in_git && is_output(path))
}

/// How the files in a call's snapshots have changed, and the latest versions of those that did.
/// The caller looks at the paths in `except` itself.
pub fn changes(
    watcher: &Watcher<'_>,
    sweeps: &Sweeps,
    call: &Pending,
    except: &HashSet<&FilePath>,
) -> (Vec<FileChange>, HashMap<FilePath, Latest>) {
    let snapshots = call.snapshots.iter().filter(|snapshot| !except.contains(&snapshot.path));
    let mut suspects: Vec<Snapshot> = snapshots.filter(|snapshot| !single::is_unchanged(snapshot)).cloned().collect();
    suspects.extend(created(watcher, sweeps, call, &suspects));
    let latest = latest::load(watcher.state, suspects.iter().map(|snapshot| &snapshot.path));
    let changes = parallel::map_files(&suspects, |snapshot| match latest.get(&snapshot.path) {
        Some(newer) if newer.at > call.at => {
            single::change_since(watcher, &Snapshot::new(snapshot.path.clone(), newer.state), newer.at)
        }
        _ => single::change_since(watcher, snapshot, call.at),
    });
    (changes.into_iter().flatten().collect(), latest)
}

/// The files that have appeared in the folders that a command names.
fn created(watcher: &Watcher<'_>, sweeps: &Sweeps, call: &Pending, suspects: &[Snapshot]) -> Vec<Snapshot> {
    let named: HashSet<&FilePath> = call.names.iter().map(|name| &name.path).collect();
    let appeared = suspects.iter().filter(|snapshot| snapshot.state.is_none()).map(|snapshot| &snapshot.path);
    let folders: Vec<&FilePath> = call.listed.iter().chain(appeared.filter(|path| named.contains(path))).collect();
    if folders.is_empty() {
        return Vec::new();
    }
    let mut known: HashSet<FilePath> = call.snapshots.iter().map(|snapshot| snapshot.path.clone()).collect();
    let most = call.snapshots.len() + Worth::Modest.allowance().files;
    let mut created = Vec::new();
    for folder in folders {
        let Some(stat) = os::stat(&folder.to_path()).ok().filter(Stat::is_folder) else { continue };
        let subtree = list(watcher, sweeps, folder, stat, most);
        if subtree.is_whole {
            let new = subtree.entries.into_iter().filter(|(path, _)| known.insert(path.clone()));
            created.extend(new.map(|(path, _)| Snapshot::new(path, None)));
        }
    }
    created
}
