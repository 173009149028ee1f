//! The two ends of a move that goes back.

use foldhash::{HashMap, HashSet};

use super::single::text;
use super::{Action, Conflict, Files, Leave, Planned, Wishes};
use crate::model::file::Version;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::Aim;
use crate::undo::merge;

/// A file that was changed after its move takes those changes along to where it came from.
pub fn carry_later_changes(plan: &mut [Planned], files: &dyn Files, wishes: &Wishes) {
    let changed = plan.iter().enumerate().filter(|(_, planned)| is_changed_after_its_move(planned));
    let mut arrivals: HashMap<FilePath, usize> =
        changed.filter_map(|(position, planned)| Some((planned.goal.origin.clone()?, position))).collect();
    for origin in 0..plan.len() {
        if let Some(arrival) = arrivals.remove(&plan[origin].goal.path)
            && let Some(action) = with_later_changes(&plan[origin], &plan[arrival], files, wishes)
        {
            plan[origin].action = action;
            plan[arrival].action = Action::Put(None, None);
        }
    }
}

fn is_changed_after_its_move(Planned { goal, now, action, .. }: &Planned) -> bool {
    let is_one_arrival = goal.aim == Aim::TakeBack && goal.stretches.len() == 1 && goal.before().is_none();
    let has_changed = now.zip(goal.after()).is_some_and(|(now, after)| !now.has_content_of(after));
    is_one_arrival && has_changed && matches!(action, Action::Put(None, _) | Action::Conflict(Conflict::ChangedSince))
}

/// What becomes of the origin. `None` on a conflict, and if the origin is not simply to come back.
fn with_later_changes(origin: &Planned, arrival: &Planned, files: &dyn Files, wishes: &Wishes) -> Option<Action> {
    let (None, Action::Put(Some(earlier), None)) = (origin.now, &origin.action) else { return None };
    let text = |version| text(files, &arrival.goal.path, version);
    let (arrived, now) = (text(arrival.goal.after())?, text(arrival.now)?);
    let merged = merge::without_change(&text(Some(*earlier))?, &arrived, &now, wishes.on_conflict)?;
    Some(Action::Put(Some(Version { hash: Some(Hash::of(&merged)), ..*earlier }), Some(merged)))
}

/// Taking back only a move's destination would leave the file in neither place.
pub fn keep_what_cannot_move_back(plan: &mut [Planned]) {
    let is_left = |planned: &&Planned| matches!(planned.action, Action::Leave(_));
    let left: HashSet<FilePath> = plan.iter().filter(is_left).map(|planned| planned.goal.path.clone()).collect();
    for planned in plan.iter_mut().filter(|planned| planned.is_put()) {
        if let Some(origin) = planned.goal.origin.as_ref().filter(|origin| left.contains(*origin)) {
            planned.action = Action::Leave(Leave::Moved(origin.clone()));
            planned.has_unsure_left = false;
        }
    }
}
