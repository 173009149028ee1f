//! How the files of a plan bear on each other.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{Action, Conflict, Current, Files, Leave, Planned};
use crate::model::file::{FileType, Version};
use crate::model::path::FilePath;
use crate::undo::goal::Goal;

/// Nothing is replaced that could not be kept, whatever the user asks.
pub fn keep_what_has_no_copy(plan: &mut [Planned], currents: &[Current]) {
    for (planned, current) in plan.iter_mut().zip(currents) {
        if let (Action::Put(to, _), Some(now), Some(why)) = (&planned.action, current.version, current.no_copy)
            && !now.is_folder()
            && current.obstacle.is_none()
            && !to.is_some_and(|to| to.has_content_of(now))
        {
            planned.action = Action::Leave(Leave::CannotKeep(why));
        }
    }
}

/// Holds back each write that something is in the way of. A folder that was made stays while it holds something.
pub fn make_way(plan: &mut [Planned], currents: &[Current], files: &dyn Files) {
    // `None` is a removal.
    let mut puts: HashMap<FilePath, Option<Version>> = HashMap::default();
    for planned in plan.iter() {
        if let Action::Put(to, _) = planned.action {
            puts.insert(planned.goal.path.clone(), to);
        }
    }
    let mut inside_out: Vec<(&mut Planned, &Current)> = plan.iter_mut().zip(currents).collect();
    inside_out.sort_by(|(one, _), (other, _)| other.goal.path.cmp(&one.goal.path));
    for (planned, current) in inside_out {
        let Action::Put(to, _) = planned.action else { continue };
        let path = &planned.goal.path;
        let loses_folder = current.version.is_some_and(Version::is_folder) && !to.is_some_and(Version::is_folder);
        let is_staying = |inner: &FilePath| puts.get(inner) != Some(&None);
        let staying = if loses_folder { files.inside(path).into_iter().find(is_staying) } else { None };
        match (to, staying) {
            (None, Some(_)) => {
                puts.remove(path);
                planned.action = Action::Done;
            }
            (Some(_), Some(inner)) => planned.action = Action::Conflict(Conflict::Occupied(inner)),
            (None, None) if current.obstacle.as_ref() != Some(path) => {}
            (_, None) => {
                if let Some(obstacle) = obstacle(path, current, &puts) {
                    planned.action = Action::Conflict(Conflict::InTheWay(obstacle));
                }
            }
        }
    }
}

/// What stands where a folder above the path should be, or will once the plan is carried out.
fn obstacle(path: &FilePath, current: &Current, puts: &HashMap<FilePath, Option<Version>>) -> Option<FilePath> {
    let puts_file = |path: &str| matches!(puts.get(path), Some(Some(version)) if !version.is_folder());
    let stays = |obstacle: &&FilePath| *obstacle == path || !puts.contains_key(*obstacle) || puts_file(obstacle);
    let coming = || path.ancestors().skip(1).find(|folder| puts_file(folder)).map(FilePath::from_text);
    current.obstacle.as_ref().filter(stays).cloned().or_else(coming)
}

/// Sees to it that each folder which the files need stays, or is made by the plan, so that a redo knows of it too.
pub fn add_needed_folders(plan: &mut Vec<Planned>, files: &dyn Files) {
    let coming = || plan.iter().filter(|planned| matches!(planned.action, Action::Put(Some(_), _)));
    let written: HashSet<&str> = coming().map(|planned| planned.goal.path.as_str()).collect();
    let above: BTreeSet<&str> = coming().flat_map(|planned| planned.goal.path.ancestors().skip(1)).collect();
    let mut needed = BTreeMap::new();
    for path in above.into_iter().filter(|path| !written.contains(path)).map(FilePath::from_text) {
        let action = provide_folder(&path, files);
        needed.insert(path, action);
    }
    for planned in plan.iter_mut() {
        if let Some(action) = needed.remove(&planned.goal.path)
            && planned.conflict().is_none()
        {
            planned.action = action;
        }
    }
    for (path, action) in needed {
        if action != Action::Done {
            let goal = Goal { path, ..Goal::default() };
            plan.push(Planned { goal, now: None, action, has_unsure_left: false, unit: None });
        }
    }
}

/// One that is missing gets the mode of the nearest that is there.
fn provide_folder(path: &FilePath, files: &dyn Files) -> Action {
    if files.folder_mode(path).is_some() {
        return Action::Done;
    }
    match path.ancestors().skip(1).find_map(|above| files.folder_mode(&FilePath::from_text(above))) {
        Some(mode) => Action::Put(Some(Version { kind: FileType::Folder, hash: None, mode }), None),
        None => Action::Done,
    }
}
