//! How the files of a plan bear on each other.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{Action, Conflict, Current, Files, Leave, Planned};
use crate::model::file::{FileType, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::Goal;

/// What the files would become, each taken by itself.
struct Draft<'a> {
    files: &'a dyn Files,
    /// `None` is a removal.
    puts: HashMap<FilePath, Option<Version>>,
    /// The content of the files that are gone, and cannot come back.
    stranded: HashSet<Option<Hash>>,
}

/// Holds back each write that something is in the way of, or that would destroy content with no copy.
pub fn hold_back(plan: &mut [Planned], currents: &[Current], files: &dyn Files, force: bool) {
    let draft = Draft::of(plan, files);
    for (planned, current) in plan.iter_mut().zip(currents) {
        let Action::Put(to, _) = planned.action else { continue };
        if let Some(conflict) = to.and_then(|to| draft.conflict(&planned.goal.path, current, to)) {
            planned.action = Action::Conflict(conflict);
        } else if let Some(why) = draft.reason_to_leave(current, to, force) {
            planned.action = Action::Leave(why);
        }
    }
}

impl<'a> Draft<'a> {
    fn of(plan: &[Planned], files: &'a dyn Files) -> Self {
        let mut draft = Self { files, puts: HashMap::default(), stranded: HashSet::default() };
        for planned in plan {
            match planned.action {
                Action::Put(to, _) => {
                    draft.puts.insert(planned.goal.path.clone(), to);
                }
                Action::Leave(Leave::NoCopy(_)) if planned.now.is_none() => {
                    draft.stranded.extend(planned.goal.before().map(|version| version.hash));
                }
                _ => {}
            }
        }
        draft
    }

    fn removes(&self, path: &str) -> bool {
        matches!(self.puts.get(path), Some(None))
    }

    /// Whether it puts a file or a symlink there.
    fn puts_file(&self, path: &str) -> bool {
        matches!(self.puts.get(path), Some(Some(version)) if !version.is_folder())
    }

    fn conflict(&self, path: &FilePath, current: &Current, to: Version) -> Option<Conflict> {
        if let Some(obstacle) = &current.obstacle {
            let stays = !self.puts.contains_key(obstacle);
            if stays || self.puts_file(obstacle) {
                return Some(Conflict::InTheWay(obstacle.clone()));
            }
        }
        if let Some(obstacle) = path.ancestors().skip(1).find(|folder| self.puts_file(folder)) {
            return Some(Conflict::InTheWay(FilePath::from_text(obstacle)));
        }
        if current.version.is_some_and(Version::is_folder) && !to.is_folder() {
            return self.files.inside(path).into_iter().find(|inner| !self.removes(inner)).map(Conflict::Occupied);
        }
        None
    }

    fn reason_to_leave(&self, current: &Current, to: Option<Version>, force: bool) -> Option<Leave> {
        let now = current.version?;
        let why = current.no_copy?;
        if now.is_folder() || to.is_some_and(|to| to.hash == now.hash) {
            None
        } else if self.stranded.contains(&now.hash) {
            Some(Leave::OnlyCopy)
        } else if force {
            None
        } else {
            Some(Leave::CannotKeep(why))
        }
    }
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
            plan.push(Planned { goal: Goal { path, ..Goal::default() }, now: None, action });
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
