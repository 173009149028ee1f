//! What becomes of one file, taken by itself.

use super::{Action, Conflict, Current, Files, Leave, Manner};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::undo::goal::{Goal, Reversal};

pub fn action(goal: &Goal, current: &Current, files: &dyn Files, manner: Manner, force: bool) -> Action {
    let now = current.version;
    let is_undo = manner == Manner::Undo;
    if is_undo && goal.is_live_data() {
        return Action::Leave(Leave::LiveData);
    }
    let is_still_undone = goal.was_undone && now != goal.after();
    if goal.reversals.is_empty() || is_same(now, goal.before()) || (is_still_undone && !force) {
        return Action::Done;
    }
    if current.is_in_use && !now.is_some_and(Version::is_folder) {
        return Action::Conflict(Conflict::InUse);
    }

    let ignores_later_changes = goal.is_exact || (force && !is_undo);
    let mut state = State::of(now);
    for reversal in goal.reversals.iter().rev() {
        if ignores_later_changes {
            state = State::of(reversal.to);
            continue;
        }
        state = match reverse(&goal.path, &state, reversal, files, manner) {
            Ok(state) => state,
            Err(_) if lacks_copy(reversal.to, files) => return leave_for_lack_of_copy(reversal),
            Err(_) if force => State::of(reversal.to),
            Err(_) if is_undo && goal.is_program_data() => return Action::Leave(Leave::LiveData),
            Err(conflict) => return Action::Conflict(conflict),
        };
    }

    let needs_copy = state.merged.is_none() && !has_same_hash(state.version, now);
    if is_same(state.version, now) {
        Action::Done
    } else if needs_copy && lacks_copy(state.version, files) {
        let lacking = goal.reversals.iter().find(|reversal| reversal.to == state.version);
        leave_for_lack_of_copy(lacking.unwrap_or(&goal.reversals[0]))
    } else if is_undo && goal.is_shared && !force && !goal.is_of_folder() {
        Action::Conflict(Conflict::Shared)
    } else {
        Action::Put(state.version, state.merged)
    }
}

/// Content that was not read is never the same as any.
fn is_same(one: Option<Version>, other: Option<Version>) -> bool {
    one == other && !one.is_some_and(Version::is_unread)
}

fn has_same_hash(one: Option<Version>, other: Option<Version>) -> bool {
    matches!((one, other), (Some(one), Some(other)) if one.hash.is_some() && one.hash == other.hash)
}

fn lacks_copy(version: Option<Version>, files: &dyn Files) -> bool {
    match version {
        Some(version) if !version.is_folder() => version.hash.is_none_or(|hash| !files.has_copy(hash)),
        _ => false,
    }
}

fn leave_for_lack_of_copy(reversal: &Reversal) -> Action {
    let why = reversal.no_copy.clone().unwrap_or_else(|| NoCopy::Gone.to_string());
    Action::Leave(Leave::NoCopy(why))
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
    reversal: &Reversal,
    files: &dyn Files,
    manner: Manner,
) -> Result<State, Conflict> {
    let &Reversal { from, to, .. } = reversal;
    let now = state.version;
    let content_of = |version: Option<Version>| version.map(|version| (version.kind, version.hash));
    let with_mode = |version: Version| Version { mode: mode_after(reversal, now, version), ..version };
    if content_of(now) == content_of(from) {
        return Ok(State::of(to.map(with_mode)));
    }
    let is_only_of_mode = content_of(from) == content_of(to);
    if content_of(now) == content_of(to) || is_only_of_mode {
        let version = if from.is_some() { now.map(with_mode) } else { now };
        return Ok(State { version, merged: state.merged.clone() });
    }
    let Some(now) = now else {
        // A file and a folder change places in two steps, and an earlier run may have been killed between them.
        let is_swap = from.is_some_and(Version::is_folder) || to.is_some_and(Version::is_folder);
        // Nothing is lost by bringing back a file that the user asks for.
        return if is_swap || manner == Manner::Restore { Ok(State::of(to)) } else { Err(Conflict::RemovedSince) };
    };
    let merged = merge(path, state, reversal, files).ok_or(Conflict::ChangedSince)?;
    Ok(State { version: Some(with_mode(Version { hash: Some(Hash::of(&merged)), ..now })), merged: Some(merged) })
}

/// The mode for the `result` of a reversal: the one from before the change, unless it was changed again since.
fn mode_after(reversal: &Reversal, now: Option<Version>, result: Version) -> u32 {
    match (now, reversal.from) {
        (Some(now), Some(from)) if now.mode != from.mode && now.kind == result.kind => now.mode,
        _ => reversal.to.unwrap_or(result).mode,
    }
}

/// `None` unless all three versions are text that can be had, and the changes keep clear of each other.
fn merge(path: &FilePath, state: &State, reversal: &Reversal, files: &dyn Files) -> Option<Vec<u8>> {
    let text = |version: Option<Version>| {
        let hash = version.filter(|version| version.kind == FileType::File)?.hash?;
        files.content(path, hash).filter(|bytes| !bytes.contains(&0))
    };
    let ours = state.merged.clone().or_else(|| text(state.version))?;
    diffy::merge_bytes(&text(reversal.from)?, &ours, &text(reversal.to)?).ok()
}
