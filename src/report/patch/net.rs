//! From a scope's changes to one difference for each file, without what others did in between.

use foldhash::{HashMap, HashSet};

use super::{FileDiff, Source};
use crate::model::file::Version;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::{Goal, Stretch};
use crate::undo::plan::{self, Action, Breadth, Current, Files, Wishes};

/// Like `undo`, it leaves out folders and programs' data. Moves are shown as such within `root`.
pub fn diffs(goals: &[Goal], root: &FilePath, source: &impl Source) -> Vec<FileDiff> {
    let shown = || goals.iter().filter(|goal| is_shown(goal));
    let only_stretch = |goal: &Goal| goal.stretches.len() == 1 && goal.path.is_within(root);
    let mut removed: HashMap<&FilePath, Option<Version>> = shown()
        .filter(|goal| only_stretch(goal) && goal.after().is_none())
        .map(|goal| (&goal.path, goal.before()))
        .collect();
    let mut origins: HashMap<&FilePath, &FilePath> = HashMap::default();
    for goal in shown().filter(|goal| only_stretch(goal) && goal.before().is_none()) {
        if let Some(origin) = goal.origin.as_ref().filter(|origin| removed.get(origin) == Some(&goal.after())) {
            removed.remove(origin);
            origins.insert(&goal.path, origin);
        }
    }
    let vacated: HashSet<&FilePath> = origins.values().copied().collect();
    let of_goal = |goal: &Goal| match origins.get(&goal.path) {
        Some(&origin) => {
            vec![FileDiff {
                moved_from: Some(origin.clone()),
                ..FileDiff::new(goal.path.clone(), goal.after(), goal.after())
            }]
        }
        None => of_file(goal, source),
    };
    shown()
        .filter(|goal| !vacated.contains(&goal.path))
        .flat_map(of_goal)
        .filter(|diff| !diff.is_of_no_file())
        .collect()
}

pub fn is_shown(goal: &Goal) -> bool {
    !goal.is_of_folder() && !goal.has_new_data()
}

/// Where somebody else changed the file between two of the changes, the earlier side is the later one with only the
/// scope's changes taken out. If they cannot be taken out, each is given by itself.
fn of_file(goal: &Goal, source: &impl Source) -> Vec<FileDiff> {
    let step = |stretch: &Stretch| FileDiff {
        no_copy: stretch.no_copy.clone().unwrap_or_default(),
        ..FileDiff::new(goal.path.clone(), stretch.before, stretch.after)
    };
    if goal.stretches.len() > 1 {
        let plain = Goal { path: goal.path.clone(), stretches: goal.stretches.clone(), ..Goal::default() };
        let wishes = Wishes { breadth: Breadth::All, ..Wishes::default() };
        let planned = plan::plan(vec![plain], &AsLeft { goal, source }, &wishes).into_iter().next();
        match planned.map(|planned| planned.action) {
            Some(Action::Put(before, merged)) => {
                return vec![FileDiff { merged, ..FileDiff::new(goal.path.clone(), before, goal.after()) }];
            }
            Some(Action::Done) => return Vec::new(),
            _ => {}
        }
    }
    goal.stretches.iter().map(step).collect()
}

/// The file as the scope's last change left it, with nothing around it.
struct AsLeft<'a, S> {
    goal: &'a Goal,
    source: &'a S,
}

impl<S: Source> Files for AsLeft<'_, S> {
    fn current(&self, _: &FilePath) -> Current {
        Current { version: self.goal.after(), ..Current::default() }
    }

    fn folder_mode(&self, _: &FilePath) -> Option<u32> {
        None
    }

    fn inside(&self, _: &FilePath) -> Vec<FilePath> {
        Vec::new()
    }

    fn ignored_folder(&self, _: &FilePath, _: bool) -> Option<FilePath> {
        None
    }

    fn is_open(&self, _: &FilePath) -> bool {
        false
    }

    fn has_copy(&self, hash: Hash) -> bool {
        self.content(&self.goal.path, hash).is_some()
    }

    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>> {
        self.source.content(path, hash).ok()
    }
}
