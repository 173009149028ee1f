//! The one planner. It settles what becomes of every file before any is written.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::goal::{Goal, Reversal};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;

/// What is at a path now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Current {
    pub version: Option<Version>,
    /// Why it cannot be kept before it is replaced.
    pub no_copy: Option<NoCopy>,
    /// A file or a symlink that stands where one of the folders above it should be. Or another path of the plan that has
    /// this one's name in another case, on a volume that takes them for one.
    pub obstacle: Option<FilePath>,
    /// Another program has it open, and lets nobody replace it.
    pub is_in_use: bool,
}

/// The disk and the copies.
pub trait Files {
    fn current(&self, path: &FilePath) -> Current;
    /// The mode of the folder at the path, if one is there.
    fn folder_mode(&self, path: &FilePath) -> Option<u32>;
    /// All that is in the folder, however deep.
    fn inside(&self, folder: &FilePath) -> Vec<FilePath>;
    fn has_copy(&self, hash: Hash) -> bool;
    /// The bytes of a copy, or of what is at the path now, if they are few enough to merge.
    fn content(&self, path: &FilePath, hash: Hash) -> Option<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// For a turn or a session, most of whose files the user has not looked at.
    Undo,
    /// For files or a call that the user has named.
    Restore,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    pub goal: Goal,
    pub now: Option<Version>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `None` removes it. If a merge made the content, that comes with it.
    Put(Option<Version>, Option<Vec<u8>>),
    /// It is as it should be.
    Done,
    /// It stays as it is, and the others go ahead.
    Leave(Leave),
    /// Nothing at all is written.
    Conflict(Conflict),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leave {
    /// With the log's word for why.
    NoCopy(String),
    CannotKeep(NoCopy),
    /// It has the content of a file that was moved here and cannot go back.
    OnlyCopy,
    /// A program's log or database. This alone is no failure.
    LiveData,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Conflict {
    ChangedSince,
    RemovedSince,
    Shared,
    /// A file or a link in a folder's place. No `--force` gets past this one.
    InTheWay(FilePath),
    /// Something that stays, in a folder that has to give way to a file. Nor past this one.
    Occupied(FilePath),
    /// Nor past this one.
    InUse,
}

pub fn plan(goals: Vec<Goal>, files: &dyn Files, manner: Manner, force: bool) -> Vec<Planned> {
    let presents: Vec<Current> = goals.iter().map(|goal| files.current(&goal.path)).collect();
    let plan_one = |(goal, present): (Goal, &Current)| Planned {
        action: action(&goal, present, files, manner, force),
        now: present.version,
        goal,
    };
    let mut plan: Vec<Planned> = goals.into_iter().zip(&presents).map(plan_one).collect();

    let lacks_copy =
        |planned: &&Planned| matches!(planned.action, Action::Leave(Leave::NoCopy(_))) && planned.now.is_none();
    let stranded: HashSet<Option<Hash>> = plan
        .iter()
        .filter(lacks_copy)
        .filter_map(|planned| planned.goal.before())
        .map(|version| version.hash)
        .collect();
    let puts: HashMap<FilePath, Option<Version>> =
        plan.iter()
            .filter_map(|planned| {
                if let Action::Put(to, _) = planned.action { Some((planned.goal.path.clone(), to)) } else { None }
            })
            .collect();
    let is_cleared = |obstacle: &FilePath| {
        puts.get(obstacle).is_some_and(|to| to.is_none_or(|version| version.kind == FileType::Folder))
    };
    let becomes_file = |path: &&str| puts.get(*path).is_some_and(|to| to.is_some_and(|to| to.kind != FileType::Folder));
    for (planned, present) in plan.iter_mut().zip(presents) {
        let Action::Put(to, _) = planned.action else { continue };
        let replaces_content =
            planned.now.filter(|now| now.kind != FileType::Folder && to.is_none_or(|to| to.hash != now.hash));
        let planned_obstacle = || planned.goal.path.ancestors().skip(1).find(becomes_file).map(FilePath::from_text);
        let obstacle = present.obstacle.filter(|obstacle| !is_cleared(obstacle)).or_else(planned_obstacle);
        if let Some(obstacle) = obstacle.filter(|_| to.is_some()) {
            planned.action = Action::Conflict(Conflict::InTheWay(obstacle));
        } else if let Some(staying) = occupant(planned, to, files, &puts) {
            planned.action = Action::Conflict(Conflict::Occupied(staying));
        } else if let Some((now, why)) = replaces_content.zip(present.no_copy) {
            if stranded.contains(&now.hash) {
                planned.action = Action::Leave(Leave::OnlyCopy);
            } else if !force {
                planned.action = Action::Leave(Leave::CannotKeep(why));
            }
        }
    }
    add_needed_folders(&mut plan, files);
    plan
}

/// What would stay in a folder that has to give way to a file.
fn occupant(
    planned: &Planned,
    to: Option<Version>,
    files: &dyn Files,
    puts: &HashMap<FilePath, Option<Version>>,
) -> Option<FilePath> {
    if planned.now?.kind != FileType::Folder || to?.kind == FileType::Folder {
        return None;
    }
    files.inside(&planned.goal.path).into_iter().find(|path| puts.get(path) != Some(&None))
}

/// Sees to it that each folder which the files need stays, or is made by the plan, so that a redo knows of it too.
fn add_needed_folders(plan: &mut Vec<Planned>, files: &dyn Files) {
    let coming = || plan.iter().filter(|planned| matches!(planned.action, Action::Put(Some(_), _)));
    let planned: HashSet<&str> = coming().map(|planned| planned.goal.path.as_str()).collect();
    let above: BTreeSet<&str> = coming().flat_map(|planned| planned.goal.path.ancestors().skip(1)).collect();
    let mut needed = BTreeMap::new();
    for path in above.into_iter().filter(|path| !planned.contains(path)).map(FilePath::from_text) {
        let nearest_mode = || path.ancestors().find_map(|folder| files.folder_mode(&FilePath::from_text(folder)));
        let folder = |mode| Version { kind: FileType::Folder, hash: None, mode };
        let action = match files.folder_mode(&path) {
            Some(_) => Action::Done,
            None => nearest_mode().map_or(Action::Done, |mode| Action::Put(Some(folder(mode)), None)),
        };
        needed.insert(path, action);
    }
    for planned in plan.iter_mut() {
        let action = needed.remove(&planned.goal.path);
        if let Some(action) = action.filter(|_| !matches!(planned.action, Action::Conflict(_))) {
            planned.action = action;
        }
    }
    let missing = needed.into_iter().filter(|(_, action)| *action != Action::Done);
    plan.extend(missing.map(|(path, action)| Planned { goal: Goal { path, ..Goal::default() }, now: None, action }));
}

fn action(goal: &Goal, present: &Current, files: &dyn Files, manner: Manner, force: bool) -> Action {
    let now = present.version;
    if manner == Manner::Undo && goal.is_live_data() {
        return Action::Leave(Leave::LiveData);
    }
    if goal.reversals.is_empty() || is_same(now, goal.before()) || goal.was_undone && !force && now != goal.after() {
        return Action::Done;
    }
    if present.is_in_use && !now.is_some_and(|now| now.kind == FileType::Folder) {
        return Action::Conflict(Conflict::InUse);
    }
    let mut state = State { version: now, merged: None };
    let is_exact = goal.is_exact || force && manner == Manner::Restore;
    for reversal in goal.reversals.iter().rev() {
        let result =
            if is_exact { Ok(State::of(reversal.to)) } else { reverse(&goal.path, &state, reversal, files, manner) };
        state = match result {
            Ok(state) => state,
            Err(_) if lacks_copy(reversal.to, files) => return no_copy(reversal),
            Err(_) if force => State::of(reversal.to),
            Err(_) if manner == Manner::Undo && goal.is_programs() => return Action::Leave(Leave::LiveData),
            Err(conflict) => return Action::Conflict(conflict),
        };
    }
    let has_same_content = state.version.zip(now).is_some_and(|(to, now)| to.hash.is_some() && to.hash == now.hash);
    if is_same(state.version, now) {
        Action::Done
    } else if state.merged.is_none() && !has_same_content && lacks_copy(state.version, files) {
        no_copy(goal.reversals.iter().find(|reversal| reversal.to == state.version).unwrap_or(&goal.reversals[0]))
    } else if goal.is_shared && manner == Manner::Undo && !force && !goal.is_of_folder() {
        Action::Conflict(Conflict::Shared)
    } else {
        Action::Put(state.version, state.merged)
    }
}

/// Content that was not read is never the same as any.
fn is_same(one: Option<Version>, other: Option<Version>) -> bool {
    one == other && one.is_none_or(|version| version.kind == FileType::Folder || version.hash.is_some())
}

fn lacks_copy(version: Option<Version>, files: &dyn Files) -> bool {
    version.is_some_and(|version| {
        version.kind != FileType::Folder && !version.hash.is_some_and(|hash| files.has_copy(hash))
    })
}

fn no_copy(reversal: &Reversal) -> Action {
    Action::Leave(Leave::NoCopy(if reversal.no_copy.is_empty() {
        NoCopy::Gone.to_string()
    } else {
        reversal.no_copy.clone()
    }))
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
    let content_of = |version: Option<Version>| version.map(|version| (version.kind, version.hash));
    let (now, from, to) = (state.version, reversal.from, reversal.to);
    // A mode that was changed since stays too.
    let with_mode = |version: Version| match (now, from, to) {
        (Some(now), Some(from), _) if now.mode != from.mode && now.kind == version.kind => {
            Version { mode: now.mode, ..version }
        }
        (_, _, Some(to)) => Version { mode: to.mode, ..version },
        _ => version,
    };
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
        let is_swap = [from, to].iter().flatten().any(|version| version.kind == FileType::Folder);
        // Nothing is lost by bringing back a file that the user asks for.
        return if is_swap || manner == Manner::Restore { Ok(State::of(to)) } else { Err(Conflict::RemovedSince) };
    };

    let text = |version: Option<Version>| {
        let hash = version.filter(|version| version.kind == FileType::File)?.hash?;
        files.content(path, hash).filter(|bytes| !bytes.contains(&0))
    };
    let merge = || {
        let ours = state.merged.clone().or_else(|| text(Some(now)))?;
        diffy::merge_bytes(&text(from)?, &ours, &text(to)?).ok()
    };
    let merged = merge().ok_or(Conflict::ChangedSince)?;
    Ok(State { version: Some(with_mode(Version { hash: Some(Hash::of(&merged)), ..now })), merged: Some(merged) })
}
