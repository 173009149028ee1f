//! Files that go back together or not at all: a database with the files beside it, and what programs did in one
//! ignored folder.

use std::collections::BTreeMap;

use super::{Action, Files, Leave, Planned, Wishes};
use crate::model::file_types::{database_of, is_database, main_file};
use crate::model::path::FilePath;
use crate::undo::goal::{Aim, Goal};

/// The database or folder that each file belongs to. A file with none stands alone.
fn unit_of(goal: &Goal, files: &dyn Files, wishes: &Wishes) -> Option<FilePath> {
    let database = FilePath::from_text(main_file(&goal.path));
    let is_in_folders_unit = wishes.is_of_turns() && (goal.is_of_programs() || goal.aim == Aim::Accompany);
    let folder = if is_in_folders_unit { files.ignored_folder(&goal.path, goal.is_of_folder()) } else { None };
    let may_be_database = is_in_folders_unit || database != goal.path || is_database(&goal.path);
    folder.or(may_be_database.then_some(database))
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

    for (unit, positions) in units {
        let members: Vec<&Planned> = positions.iter().map(|position| &plan[*position]).collect();
        let is_checkpointed = is_checkpointed(&members);
        let is_done = !is_checkpointed && own(&members).all(|planned| planned.action == Action::Done);
        let why = if is_done { None } else { reason_to_leave(&unit, &members, files, wishes) };
        for position in positions {
            let planned = &mut plan[position];
            let only_accompanies = planned.goal.aim == Aim::Accompany && !is_checkpointed;
            planned.unit = Some(unit.clone());
            match (&planned.action, &why) {
                _ if only_accompanies && (is_done || why.is_some()) => planned.action = Action::Done,
                (_, None) => {}
                (Action::Done, _) if !is_checkpointed => {}
                (Action::Leave(own), Some(why)) if own.is_failure() && why.is_failure() => {}
                (_, Some(why)) => planned.action = Action::Leave(why.clone()),
            }
        }
    }
}

/// The members that have changes to take back, and do not only accompany those.
fn own<'a>(members: &[&'a Planned]) -> impl Iterator<Item = &'a Planned> {
    members.iter().copied().filter(|planned| planned.goal.aim != Aim::Accompany)
}

/// Whether a database has changed since the changes were written to its write-ahead log. Closing it moves them into the
/// database itself and removes the log, so they are there although the log is as before.
fn is_checkpointed(members: &[&Planned]) -> bool {
    let is_written_log = |goal: &&Goal| goal.path.ends_with("-wal") && goal.ends_with_content() && !goal.was_undone;
    let mut databases = own(members).map(|it| &it.goal).filter(is_written_log).filter_map(|log| database_of(&log.path));
    let has_changed_since = |planned: &&&Planned| planned.goal.aim == Aim::Accompany && planned.action != Action::Done;
    databases.any(|database| members.iter().filter(has_changed_since).any(|it| it.goal.path.as_str() == database))
}

fn reason_to_leave(unit: &FilePath, members: &[&Planned], files: &dyn Files, wishes: &Wishes) -> Option<Leave> {
    let is_asked_for = wishes.asks_for_unit(unit);
    let is_data = !is_asked_for && own(members).all(|planned| planned.goal.is_of_programs());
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
