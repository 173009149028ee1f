//! Files that go back together or not at all: a database with the files beside it, and what programs did in one
//! ignored folder.

use std::collections::BTreeMap;

use super::{Action, Files, Leave, Planned, Wishes};
use crate::model::file_types::{database_of, is_database};
use crate::model::path::FilePath;
use crate::undo::goal::{Aim, Goal};

/// The database or folder that each file belongs to. A file with none stands alone.
fn unit_of(goal: &Goal, files: &dyn Files, wishes: &Wishes) -> Option<FilePath> {
    let database = FilePath::from_text(database_of(&goal.path).unwrap_or(&goal.path));
    let is_in_folders_unit = wishes.is_of_turns() && (goal.is_of_programs() || goal.aim == Aim::Accompany);
    let folder = if is_in_folders_unit { files.ignored_folder(&goal.path, goal.is_of_folder()) } else { None };
    let is_alone_in_none = is_in_folders_unit || database != goal.path || is_database(&goal.path);
    folder.or(is_alone_in_none.then_some(database))
}

pub fn hold_together(plan: &mut [Planned], files: &dyn Files, wishes: &Wishes) {
    let mut units: BTreeMap<FilePath, Vec<usize>> = BTreeMap::new();
    let mut alone = Vec::new();
    for (position, planned) in plan.iter().enumerate().filter(|(_, planned)| !planned.goal.stretches.is_empty()) {
        match unit_of(&planned.goal, files, wishes) {
            Some(unit) => units.entry(unit).or_default().push(position),
            None => alone.push(position),
        }
    }
    // A database with no telling name is known by the files beside it.
    for position in alone {
        if let Some(members) = units.get_mut(&plan[position].goal.path) {
            members.push(position);
        }
    }

    for (unit, members) in units {
        let Some(why) = reason_to_leave(&unit, &members.iter().map(|at| &plan[*at]).collect::<Vec<_>>(), files, wishes)
        else {
            continue;
        };
        for position in members {
            let Planned { goal, action, .. } = &mut plan[position];
            match action {
                _ if goal.aim == Aim::Accompany => *action = Action::Done,
                Action::Done => {}
                Action::Leave(own) if own.is_failure() && why.is_failure() => {}
                _ => *action = Action::Leave(why.clone()),
            }
        }
    }
}

fn reason_to_leave(unit: &FilePath, members: &[&Planned], files: &dyn Files, wishes: &Wishes) -> Option<Leave> {
    let own = || members.iter().filter(|planned| planned.goal.aim != Aim::Accompany);
    if own().all(|planned| planned.action == Action::Done) {
        return Some(Leave::Data);
    }
    let is_asked_for = wishes.asks_for_unit(unit);
    let is_data = !is_asked_for && own().all(|planned| planned.goal.is_of_programs());
    // Where programs have written since, their data is no conflict to stop the rest of a turn.
    let has_data = |planned: &&Planned| planned.goal.has_new_data() || planned.conflict().is_some();
    if is_data && members.iter().any(has_data) {
        return Some(Leave::Data);
    }
    let left = members.iter().find_map(|planned| match &planned.action {
        Action::Leave(why) if why.is_failure() => Some(Leave::Together(planned.goal.path.clone())),
        Action::Leave(why) => Some(why.clone()),
        _ if planned.has_unsure_left => Some(Leave::Unsure),
        _ => None,
    });
    left.or_else(|| files.is_open(unit).then_some(Leave::Open))
}
