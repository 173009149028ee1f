//! What a command that is about to run may destroy, and whether any of that is past all undoing.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::command::{self, Surroundings};
use crate::cmd::invocation::Invocation;
use crate::host::path;
use crate::model::call::{Name, Pending, Stakes};
use crate::model::event::Action;
use crate::model::hints::{Hazards, Hints, Intent, Named, is_disk_device};
use crate::model::path::FilePath;
use crate::model::threat::{Place, Threat};
use crate::shell;
use crate::worktree::locate;

/// Fewer folders that are named one by one were chosen, however few others there are.
const FEWEST_OF_MOST: usize = 3;

/// `trees` are those that are swept for the call. Also returns all that is to be kept.
pub fn gather(
    invocation: &Invocation,
    action: &Action<'_>,
    cwd: &Path,
    hints: &Hints,
    call: &Pending,
    trees: &[FilePath],
) -> (Stakes, Vec<Name>) {
    let Hazards { mut named, cleared, forces_push } = match action {
        Action::Shell(command, dialect) => shell::hazards(command, *dialect, cwd, &Surroundings { trees }),
        _ => Hazards::default(),
    };
    // The config's `ignore` keeps a name out of the call's, and does not make it safe to destroy.
    let is_ignored = |named: &Named| invocation.ignores(&named.path);
    let typed: HashSet<_> = hints.named.iter().map(|named| (&named.path, named.intent)).collect();
    named.retain(|named| !typed.contains(&(&named.path, named.intent)));
    let ignored: Vec<Name> =
        named.iter().chain(&hints.named).filter(|named| is_ignored(named)).flat_map(command::names).collect();
    let mut found: Vec<Name> = named.iter().filter(|named| !is_ignored(named)).flat_map(command::names).collect();

    let mut destroyed: Vec<&Name> = call.names.iter().chain(&found).chain(&ignored).collect();
    destroyed.retain(|name| name.intent.removes() || name.intent.replaces());
    let threats = if destroyed.is_empty() { Vec::new() } else { threats(invocation, &destroyed, &cleared) };
    let is_in_home = trees.is_empty() && locate::holds_home(&invocation.project.to_path());
    // In a tree, the sweeps keep all that matters.
    found.retain(|name| !trees.iter().any(|root| name.path.is_within(root)));
    // A copy is of no use if the store goes too.
    let takes_store = |threat: &Threat| !threat.is_partial && path::followed(&invocation.state).is_within(&threat.path);
    let mut to_keep = if threats.iter().any(takes_store) { Vec::new() } else { [&call.names[..], &found].concat() };
    // The first name of a file decides how much it matters.
    to_keep.sort_by_key(|name| name.intent == Intent::Mention);
    (Stakes { found, threats, forces_push, is_in_home, unregistered: None }, to_keep)
}

fn threats(invocation: &Invocation, destroyed: &[&Name], cleared: &[PathBuf]) -> Vec<Threat> {
    let state = path::followed(&invocation.state);
    let mut threats = Vec::new();
    let mut removed_in: HashMap<&str, HashSet<&FilePath>> = HashMap::default();
    for Name { path, intent, .. } in destroyed {
        let place = if is_disk_device(&path.to_path()) {
            Some(Place::Drive)
        } else if path.is_within(&state) {
            Some(Place::State)
        } else if intent.removes() {
            removed_in.entry(path.folder().unwrap_or_default()).or_default().insert(path);
            place_of(path, &invocation.project).or(state.is_within(path).then_some(Place::State))
        } else {
            None
        };
        threats.extend(place.map(|place| Threat { path: path.clone(), place, is_partial: false }));
    }
    let cleared: HashSet<FilePath> = cleared.iter().map(|folder| path::followed(folder)).collect();
    let folders = removed_in.keys().map(|folder| FilePath::from_text(folder)).chain(cleared.iter().cloned());
    for folder in folders.filter(|folder| !folder.is_empty()).collect::<HashSet<_>>() {
        let Some(place) = place_of(&folder, &invocation.project) else { continue };
        if cleared.contains(&folder) || are_most_folders(&removed_in[folder.as_str()], &folder) {
            threats.push(Threat { path: folder, place, is_partial: true });
        }
    }
    threats.sort_by(|one, other| (one.place, &one.path).cmp(&(other.place, &other.path)));
    threats
}

fn place_of(folder: &FilePath, project: &FilePath) -> Option<Place> {
    let location = folder.to_path();
    match folder.split('/').collect::<Vec<_>>()[..] {
        _ if location.parent().is_none() => Some(Place::Drive),
        _ if locate::home() == Some(&location) => Some(Place::Home),
        _ if locate::holds_home(&location) => Some(Place::AboveHome),
        _ if folder.starts_with("/mnt/") && location.is_file() => None,
        ["", "mnt" | "Volumes", _] | ["", "media", _, _] | ["", "run", "media", _, _] => Some(Place::Drive),
        // Windows' own folders, as WSL sees them.
        ["", "mnt", _, "Users"] => Some(Place::AboveHome),
        ["", "mnt", _, "Users", _] => Some(Place::Home),
        _ => (project != folder && project.is_within(folder)).then_some(Place::AboveProject),
    }
}

/// Hidden folders are left out of the count, since programs make them by the dozen.
fn are_most_folders(removed: &HashSet<&FilePath>, parent: &FilePath) -> bool {
    if removed.len() < FEWEST_OF_MOST {
        return false;
    }
    let entries = parent.to_path().read_dir().into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let folders = visible.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let (going, staying): (Vec<_>, Vec<_>) = folders.partition(|entry| removed.contains(&FilePath::of(&entry.path())));
    going.len() >= FEWEST_OF_MOST && going.len() > staying.len()
}
