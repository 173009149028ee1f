//! What becomes of one file, taken by itself.

use super::{Action, Conflict, Current, Files, Leave, Planned, Wishes};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::{Aim, Claim, Goal, Stretch, is_same};
use crate::undo::merge;

pub fn plan(goal: Goal, current: &Current, files: &dyn Files, wishes: &Wishes) -> Planned {
    let takes_unsure =
        goal.has(Claim::Unsure) && wishes.asks_for(&goal.path, || files.ignored_folder(&goal.path, false));
    let taken: Vec<&Stretch> = goal.stretches.iter().filter(|it| wishes.takes(it.claim, takes_unsure)).collect();
    let has_unsure = goal.has(Claim::Unsure) && !takes_unsure;

    let now = current.version;
    let is_still_undone = goal.was_undone && now != goal.after() && !wishes.is_forced();
    let is_needless = goal.stretches.is_empty() || is_still_undone || (goal.is_transient && wishes.is_of_turns());
    let action = if is_needless || (is_same(now, goal.before()) && !goal.is_from_stash) {
        Action::Done
    } else {
        match action(&goal, &taken, current, files, wishes) {
            Action::Done | Action::Conflict(_) if has_unsure => Action::Leave(Leave::Unsure),
            Action::Done if taken.is_empty() => Action::Leave(Leave::Gits),
            action => action,
        }
    };
    let has_unsure_left = has_unsure && matches!(action, Action::Put(..));
    Planned { goal, now, action, has_unsure_left, unit: None }
}

fn action(goal: &Goal, taken: &[&Stretch], current: &Current, files: &dyn Files, wishes: &Wishes) -> Action {
    let now = current.version;
    let Some(first) = taken.first() else { return Action::Done };
    if current.is_in_use && !now.is_some_and(Version::is_folder) {
        return Action::Conflict(Conflict::InUse);
    }
    let mut state = State::of(now);
    if goal.aim == Aim::TakeBack {
        for stretch in taken.iter().rev() {
            state = match reverse(&goal.path, &state, stretch, files, wishes) {
                Ok(state) => state,
                Err(_) if lacks_copy(stretch.before, files) => return leave_for_lack_of_copy(stretch),
                Err(_) if wishes.is_forced() => State::of(stretch.before),
                Err(conflict) => return Action::Conflict(conflict),
            };
        }
    } else if goal.aim == Aim::Exactly || wishes.is_forced() || holds_no_data(&goal.path, now) {
        state = State::of(first.before);
    } else {
        return Action::Conflict(Conflict::ChangedSince);
    }

    let needs_copy = state.merged.is_none() && !state.version.zip(now).is_some_and(|(to, now)| to.has_content_of(now));
    if is_same(state.version, now) {
        Action::Done
    } else if needs_copy && lacks_copy(state.version, files) {
        leave_for_lack_of_copy(taken.iter().find(|stretch| stretch.before == state.version).unwrap_or(first))
    } else {
        Action::Put(state.version, state.merged)
    }
}

/// Merely opening a database makes its index of shared memory, and an empty log.
fn holds_no_data(path: &FilePath, now: Option<Version>) -> bool {
    path.ends_with("-shm") || now.is_some_and(|now| now.hash == Some(Hash::of(b"")))
}

fn lacks_copy(version: Option<Version>, files: &dyn Files) -> bool {
    match version {
        Some(version) if !version.is_folder() => version.hash.is_none_or(|hash| !files.has_copy(hash)),
        _ => false,
    }
}

fn leave_for_lack_of_copy(stretch: &Stretch) -> Action {
    Action::Leave(Leave::NoCopy(stretch.no_copy.clone().unwrap_or_else(|| NoCopy::Gone.to_string())))
}

/// A file part of the way back.
struct State {
    version: Option<Version>,
    /// Its bytes, if they are a merge's.
    merged: Option<Vec<u8>>,
}

impl State {
    fn of(version: Option<Version>) -> Self {
        Self { version, merged: None }
    }
}

/// Takes one change out of a file, and leaves in what was done to it since.
fn reverse(
    path: &FilePath,
    state: &State,
    stretch: &Stretch,
    files: &dyn Files,
    wishes: &Wishes,
) -> Result<State, Conflict> {
    let &Stretch { before, after, .. } = stretch;
    let now = state.version;
    let content_of = |version: Option<Version>| version.map(|version| (version.kind, version.hash));
    let with_mode = |version: Version| Version { mode: mode_after(stretch, now, version), ..version };

    if content_of(now) == content_of(after) {
        return Ok(State::of(before.map(with_mode)));
    }
    let is_only_of_mode = content_of(after) == content_of(before);
    if content_of(now) == content_of(before) || is_only_of_mode {
        let version = if after.is_some() { now.map(with_mode) } else { now };
        return Ok(State { version, merged: state.merged.clone() });
    }
    let Some(now) = now else {
        // A file and a folder change places in two steps, and an earlier run may have been killed between them.
        let is_swap = after.is_some_and(Version::is_folder) || before.is_some_and(Version::is_folder);
        // Nothing is lost by bringing back a file that the user asks for.
        return if is_swap || !wishes.is_of_turns() { Ok(State::of(before)) } else { Err(Conflict::RemovedSince) };
    };
    let merged = merged(path, state, stretch, files, wishes).ok_or(Conflict::ChangedSince)?;
    let version = with_mode(Version { hash: Some(Hash::of(&merged)), ..now });
    let is_just_the_earlier = before.is_some_and(|before| before.has_content_of(version));
    Ok(State { version: Some(version), merged: (!is_just_the_earlier).then_some(merged) })
}

/// The mode for the `result` of a reversal: the one from before the change, unless it was changed again since.
fn mode_after(stretch: &Stretch, now: Option<Version>, result: Version) -> u32 {
    match (now, stretch.after) {
        (Some(now), Some(after)) if now.mode != after.mode && now.kind == result.kind => now.mode,
        _ => stretch.before.unwrap_or(result).mode,
    }
}

/// The content of a version that can be merged. `path` is where the disk may have it.
pub fn text(files: &dyn Files, path: &FilePath, version: Option<Version>) -> Option<Vec<u8>> {
    let hash = version.filter(|version| version.kind == FileType::File)?.hash?;
    files.content(path, hash).filter(|bytes| !bytes.contains(&0))
}

/// `None` on a conflict, and unless all three versions are text that can be had.
fn merged(path: &FilePath, state: &State, stretch: &Stretch, files: &dyn Files, wishes: &Wishes) -> Option<Vec<u8>> {
    let text = |version| text(files, path, version);
    let now = state.merged.clone().or_else(|| text(state.version))?;
    merge::without_change(&text(stretch.before)?, &text(stretch.after)?, &now, wishes.on_conflict)
}
