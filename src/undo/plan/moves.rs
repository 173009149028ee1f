//! The two ends of a move that goes back.

use foldhash::{HashMap, HashSet};

use super::single::text;
use super::{Action, Conflict, Files, Leave, Planned, Wishes};
use crate::model::file::Version;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::merge::without_change;

/// What others have changed in a file since its first move goes along to where it came from.
pub fn carry_later_changes(plan: &mut [Planned], files: &dyn Files, wishes: &Wishes) {
    let changed = plan.iter().enumerate().filter(|(_, planned)| leaves_with_others_changes(planned));
    let mut arrivals: HashMap<FilePath, usize> =
        changed.filter_map(|(position, planned)| Some((planned.goal.origin.clone()?, position))).collect();
    for origin in 0..plan.len() {
        let Some(arrival) = arrivals.remove(&plan[origin].goal.path) else { continue };
        let Action::Put(Some(earlier), merged) = &plan[origin].action else { continue };
        let earlier_text = merged.clone().or_else(|| text(files, &plan[origin].goal.path, Some(*earlier)));
        match earlier_text.and_then(|text| with_others_changes(&text, &plan[arrival], files, wishes)) {
            Some(merged) => {
                let version = Some(Version { hash: Some(Hash::of(&merged)), ..*earlier });
                let is_so_already = version == plan[origin].now;
                plan[origin].action = if is_so_already { Action::Done } else { Action::Put(version, Some(merged)) };
                if plan[arrival].conflict().is_some() {
                    plan[arrival].action = Action::Put(None, None);
                }
            }
            None if wishes.is_forced() => {}
            None => plan[arrival].action = Action::Conflict(Conflict::ChangedSince),
        }
    }
}

/// Whether the file is to leave the place that it was moved to, and others have changed it on the way or since.
fn leaves_with_others_changes(Planned { goal, now, action, .. }: &Planned) -> bool {
    let is_to_leave = match action {
        Action::Put(_, merged) => merged.is_none(),
        Action::Conflict(Conflict::ChangedSince) => goal.before().is_none(),
        _ => false,
    };
    let (Some(now), Some(last)) = (now, goal.since_move.last().and_then(|last| last.after)) else { return false };
    is_to_leave && goal.after().is_some() && (goal.since_move.len() > 1 || now.hash != last.hash)
}

/// `earlier` is what the origin would get back without those changes. `None` on a conflict, and unless all is text.
fn with_others_changes(earlier: &[u8], arrival: &Planned, files: &dyn Files, wishes: &Wishes) -> Option<Vec<u8>> {
    let Planned { goal, now, .. } = arrival;
    let text = |version| text(files, &goal.path, version);
    let takes_unsure = wishes.asks_for(&goal.path, || None);
    let mut merged = text(*now)?;
    for stretch in goal.since_move.iter().rev().filter(|stretch| wishes.takes(stretch.claim, takes_unsure)) {
        merged = without_change(&text(stretch.before)?, &text(stretch.after)?, &merged, wishes.on_conflict)?;
    }
    let departed = text(goal.since_move.first()?.before)?;
    without_change(earlier, &departed, &merged, wishes.on_conflict)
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
