//! From a scope's changes to one difference for each file, without what others did in between.

use super::{FileDiff, Source, with_moves};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::{Goal, Reversal};
use crate::undo::plan::{self, Action, Current, Files, Manner};

/// Like `undo`, it leaves out folders and a program's own data. Moves are found within `root`.
pub fn diffs(goals: &[Goal], root: &FilePath, source: &impl Source) -> Vec<FileDiff> {
    let files = goals.iter().filter(|goal| is_shown(goal));
    with_moves(files.flat_map(|goal| of_file(goal, source)).collect(), |path| path.is_within(root))
}

pub fn is_shown(goal: &Goal) -> bool {
    !goal.is_of_folder() && !goal.is_live_data()
}

/// Where somebody else changed the file between two of the changes, the earlier side is the later one with only the
/// scope's changes taken out. If they cannot be taken out, each is given by itself.
fn of_file(goal: &Goal, source: &impl Source) -> Vec<FileDiff> {
    let step = |reversal: &Reversal| FileDiff {
        no_copy: reversal.no_copy.clone().unwrap_or_default(),
        ..FileDiff::new(goal.path.clone(), reversal.to, reversal.from)
    };
    if goal.reversals.len() > 1 {
        let plain = Goal { path: goal.path.clone(), reversals: goal.reversals.clone(), ..Goal::default() };
        let planned = plan::plan(vec![plain], &AsLeft { goal, source }, Manner::Undo, false).into_iter().next();
        match planned.map(|planned| planned.action) {
            Some(Action::Put(before, merged)) => {
                return vec![FileDiff { merged, ..FileDiff::new(goal.path.clone(), before, goal.after()) }];
            }
            Some(Action::Done) => return Vec::new(),
            _ => {}
        }
    }
    goal.reversals.iter().map(step).collect()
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

    fn has_copy(&self, hash: Hash) -> bool {
        self.content(&self.goal.path, hash).is_some()
    }

    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>> {
        self.source.content(path, hash).ok()
    }
}
