//! What a command names where no sweep looks: outside every tree, in a rebuildable folder, or in a `.git`.

use std::path::Path;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use walkdir::{DirEntry, WalkDir};

use super::rebuildable::is_rebuildable;
use super::setting::Setting;
use super::trees::Sweeps;
use super::{locate, single};
use crate::host::os::{self, Stat};
use crate::host::parallel;
use crate::model::call::{Name, Pending, Snapshot};
use crate::model::coverage::Unkept;
use crate::model::file::{FileChange, NoCopy};
use crate::model::hints::Intent;
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::store::tracked;

/// The most files and bytes that are kept for one command.
#[derive(Clone, Copy, PartialEq)]
struct Allowance {
    files: usize,
    bytes: u64,
}

/// For what is about to be lost.
const FULL: Allowance = Allowance { files: 200_000, bytes: u64::MAX };
/// For the temp directory, and for folders that are only moved or copied into.
const MODEST: Allowance = Allowance { files: 20_000, bytes: 256 << 20 };
/// For dependencies and build output, and for files that a command merely mentions.
const SMALL: Allowance = Allowance { files: 2_000, bytes: 32 << 20 };

#[derive(Default)]
pub struct Holding {
    pub snapshots: Vec<Snapshot>,
    pub listed: Vec<FilePath>,
    /// What is about to be lost, and matters.
    pub unkept: Vec<Unkept>,
}

pub fn hold(setting: &Setting<'_>, sweeps: &Sweeps, names: &[Name]) -> Holding {
    let mut holding = Holding::default();
    let mut wanted: Vec<(FilePath, Stat, bool)> = Vec::new();
    let mut left = [FULL, MODEST, SMALL].map(|allowance| (allowance, allowance));
    for (path, intent) in names.iter().flat_map(|name| uncovered(sweeps, name)) {
        let Some(allowance) = allowance(setting, sweeps, &path, intent) else { continue };
        let Ok(stat) = os::stat(&path.to_path()) else {
            holding.snapshots.push(Snapshot::new(path, None));
            continue;
        };
        if intent == Intent::Shred {
            let state = Some(stat.state(None, jiff::Timestamp::now()));
            holding.snapshots.push(Snapshot { no_copy: Some(NoCopy::Shredded), ..Snapshot::new(path, state) });
            continue;
        }
        let Some((_, left)) = left.iter_mut().find(|(kind, _)| *kind == allowance) else { continue };
        let (files, is_whole) = list(setting, sweeps, &path, stat, left.files);
        let bytes = files.iter().filter(|(_, stat)| !stat.is_folder()).map(|(_, stat)| stat.size).sum();
        if allowance == FULL && !is_whole {
            holding.unkept.push(Unkept { path: path.clone(), size: bytes, why: NoCopy::TooLarge });
        } else if !is_whole || bytes > left.bytes {
            continue;
        }
        *left = Allowance { files: left.files - files.len(), bytes: left.bytes - bytes };
        holding.listed.extend((stat.is_folder() && is_whole).then_some(path));
        wanted.extend(files.into_iter().map(|(path, stat)| (path, stat, allowance == FULL)));
    }

    wanted.sort_by(|one, other| (one.1.size, &one.0).cmp(&(other.1.size, &other.0)));
    wanted.dedup_by(|one, other| one.0 == other.0);
    let snapshot = parallel::filter_map(&wanted, wanted.len() * parallel::EFFORT_OF_A_FILE, |(path, stat, _)| {
        Some(single::hold(setting, path, stat))
    });
    for ((_, snapshot), (_, stat, matters)) in snapshot.into_iter().zip(&wanted) {
        let why = snapshot.no_copy.filter(|_| *matters);
        holding.unkept.extend(why.map(|why| Unkept { path: snapshot.path.clone(), size: stat.size, why }));
        holding.snapshots.push(snapshot);
    }
    holding
}

/// The parts of a name that the sweeps do not cover.
fn uncovered(sweeps: &Sweeps, name: &Name) -> Vec<(FilePath, Intent)> {
    let own = (!sweeps.covers(&name.path)).then(|| name.path.clone());
    let removed = sweeps.trees.iter().filter(|tree| name.intent == Intent::Remove && tree.root.is_within(&name.path));
    let repositories = removed.map(|tree| FilePath::of(&tree.root.to_path().join(".git")));
    own.into_iter().chain(repositories).map(|path| (path, name.intent)).collect()
}

/// `None` for what is not kept at all.
fn allowance(setting: &Setting<'_>, sweeps: &Sweeps, path: &FilePath, intent: Intent) -> Option<Allowance> {
    let location = path.to_path();
    let is_folder = os::stat(&location).is_ok_and(|stat| stat.is_folder());
    let left_out = sweeps.left_out_around(path);
    let is_in_tree = sweeps.root_of(path).is_some();
    let is_output_folder = if is_in_tree { left_out == Some(path) } else { is_folder && is_output(&location) };
    let can_reach_into_folder = matches!(intent, Intent::Remove | Intent::Move | Intent::Overwrite | Intent::Revert);
    if setting.leaves_out(&location) || is_output_folder || is_folder && !can_reach_into_folder {
        return None;
    }
    let is_in_output = if is_in_tree { left_out.is_some() } else { is_within_output(&location) };
    if is_in_output || intent == Intent::Mention {
        return Some(SMALL);
    }
    let is_temporary = !is_in_tree && locate::is_temporary(path, setting.temp);
    let is_copied_into = is_folder && intent == Intent::Overwrite;
    Some(if is_temporary || is_copied_into || intent == Intent::Move { MODEST } else { FULL })
}

fn is_output(folder: &Path) -> bool {
    is_rebuildable(folder, |marker| folder.join(marker).exists(), None)
}

fn is_within_output(path: &Path) -> bool {
    path.ancestors().skip(1).take_while(|folder| !locate::holds_home(folder)).any(is_output)
}

/// What is at and under the path, up to `most` entries; and whether that is all.
fn list(
    setting: &Setting<'_>,
    sweeps: &Sweeps,
    path: &FilePath,
    stat: Stat,
    most: usize,
) -> (Vec<(FilePath, Stat)>, bool) {
    if !stat.is_folder() {
        let found = Vec::from_iter((most > 0 && stat.kind.is_some()).then(|| (path.clone(), stat)));
        return (found, most > 0);
    }
    let is_passed_over = |entry: &DirEntry| {
        let is_inner_folder = entry.depth() > 0 && entry.file_type().is_dir();
        let is_swept = || sweeps.trees.iter().any(|tree| *tree.root.to_path() == *entry.path());
        // A branch may have any name.
        let is_in_git = || entry.path().iter().any(|name| name == ".git");
        setting.leaves_out(entry.path()) || is_inner_folder && (is_swept() || is_output(entry.path()) && !is_in_git())
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(path.to_path()).into_iter().filter_entry(|entry| !is_passed_over(entry)).flatten() {
        if found.len() == most || Instant::now() > setting.limits.deadline {
            return (found, false);
        }
        let stat = os::stat(entry.path()).ok().filter(|stat| stat.kind.is_some());
        found.extend(stat.map(|stat| (FilePath::of(entry.path()), stat)));
    }
    (found, true)
}

/// How the files that were held for a call have changed, and what is remembered of those that did.
/// `is_wanted` leaves out the ones that the caller looks at itself.
pub fn changes(
    setting: &Setting<'_>,
    sweeps: &Sweeps,
    call: &Pending,
    is_wanted: impl Fn(&Snapshot) -> bool,
) -> (Vec<FileChange>, HashMap<FilePath, Tracked>) {
    let mut suspects: Vec<Snapshot> = call
        .snapshots
        .iter()
        .filter(|snapshot| is_wanted(snapshot) && !single::is_as(&snapshot.path, snapshot.state))
        .cloned()
        .collect();
    suspects.extend(created(setting, sweeps, call, &suspects));
    let tracked = tracked::load(setting.state, suspects.iter().map(|snapshot| &snapshot.path));
    let changes =
        parallel::filter_map(&suspects, suspects.len() * parallel::EFFORT_OF_A_FILE, |snapshot| {
            match tracked.get(&snapshot.path).filter(|tracked| tracked.at > call.at) {
                Some(newer) => single::look_again(
                    setting,
                    &Snapshot { state: newer.state, no_copy: None, ..snapshot.clone() },
                    newer.at,
                ),
                None => single::look_again(setting, snapshot, call.at),
            }
        });
    (changes.into_iter().map(|(_, change)| change).collect(), tracked)
}

/// The files that have appeared in the folders that a command names.
fn created(setting: &Setting<'_>, sweeps: &Sweeps, call: &Pending, suspects: &[Snapshot]) -> Vec<Snapshot> {
    let is_named = |path: &&FilePath| call.names.iter().any(|name| name.path == **path);
    let new_places =
        suspects.iter().filter(|snapshot| snapshot.state.is_none()).map(|snapshot| &snapshot.path).filter(is_named);
    let folders: Vec<&FilePath> = call.listed.iter().chain(new_places).collect();
    let mut known: HashSet<FilePath> =
        call.snapshots.iter().filter(|_| !folders.is_empty()).map(|snapshot| snapshot.path.clone()).collect();
    let mut created = Vec::new();
    for folder in folders {
        let Some(stat) = os::stat(&folder.to_path()).ok().filter(Stat::is_folder) else { continue };
        if let (files, true) = list(setting, sweeps, folder, stat, call.snapshots.len() + MODEST.files) {
            let new = files.into_iter().filter(|(path, _)| known.insert(path.clone()));
            created.extend(new.map(|(path, _)| Snapshot::new(path, None)));
        }
    }
    created
}
