//! Telling the agent's own changes from what git brought from other commits and from stashes. Records come oldest first.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::goal::{Goal, goals};
use super::marks::cause;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::record::{Record, by_git};

/// Whose a change is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Share {
    Agents,
    Gits,
    /// Git's part of it cannot be told from the agent's.
    Mixed,
    /// It came from a stash that is older than the records, and is gone.
    Popped,
}

fn shares<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> Vec<(&'a Record<'static>, Share)> {
    let mut shares: Vec<(&Record<'_>, Share)> = Vec::new();
    // For each file, the positions of the changes that stashed work which has not come back.
    let mut stashes: HashMap<&str, Vec<usize>> = HashMap::default();
    // A stash that takes a moved file back to its old place is logged as a move, and known only by its content.
    let mut replaced: HashSet<(&str, Option<Hash>)> = HashSet::default();
    for record in records {
        let mut share = share_alone(record);
        if share == Share::Popped && replaced.contains(&(&*record.path, record.after)) {
            share = Share::Agents;
        }
        replaced.insert((&record.path, record.before));
        if record.reason == by_git::STASHED {
            stashes.entry(&record.path).or_default().push(shares.len());
        } else if let Some(open) = stashes.get_mut(&*record.path)
            && let Some(position) = open.pop_if(|position| brings_back(record, shares[*position].0))
        {
            let has_git_moved = record.new_base || shares[position].0.new_base;
            let is_only_gits = record.reason != by_git::PARTLY;
            share = match (has_git_moved, is_only_gits) {
                (false, _) => Share::Agents,
                (true, true) => Share::Gits,
                (true, false) => Share::Mixed,
            };
            shares[position].1 = share;
        }
        shares.push((record, share));
    }
    shares
}

fn share_alone(record: &Record<'_>) -> Share {
    match &*record.reason {
        by_git::BROUGHT => Share::Gits,
        by_git::POPPED => Share::Popped,
        by_git::APPLIED | by_git::PARTLY | by_git::CONFLICTED => Share::Mixed,
        by_git::STASHED if record.new_base => Share::Mixed,
        _ => Share::Agents,
    }
}

/// Whether the change brings back the work that `stashing` put away.
fn brings_back(record: &Record<'_>, stashing: &Record<'_>) -> bool {
    match &*record.reason {
        by_git::POPPED | by_git::APPLIED | by_git::PARTLY => true,
        // Git alone would have taken the clean file to another commit's version, and that has no record.
        by_git::BROUGHT => record.new_base && record.before == stashing.after,
        _ => false,
    }
}

fn goals_of(shares: &[(&Record<'static>, Share)], wanted: &[Share]) -> Vec<Goal> {
    let mut goals = goals(shares.iter().filter(|(_, share)| wanted.contains(share)).map(|(record, _)| *record));
    goals.retain(|goal| !goal.is_only_conflicted && !goal.is_transient);
    goals
}

/// What the agent did in a turn or a session.
pub fn agents_goals<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> Vec<Goal> {
    goals_of(&shares(records), &[Share::Agents, Share::Mixed, Share::Popped])
}

/// The same, sparing what was popped from an older stash, since nothing else has that work.
pub fn goals_to_undo<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> Vec<Goal> {
    let shares = shares(records);
    let with = |wanted: Share| shares.iter().filter(move |(_, share)| *share == wanted).map(|(record, _)| *record);
    let mixed: HashSet<FilePath> = with(Share::Mixed).map(Record::file).collect();
    let mut goals: BTreeMap<FilePath, Goal> = BTreeMap::new();
    for goal in goals_of(&shares, &[Share::Agents, Share::Mixed]) {
        goals.insert(goal.path.clone(), Goal { takes_out_gits: mixed.contains(&goal.path), ..goal });
    }
    for record in with(Share::Popped) {
        let goal = goals.entry(record.file()).or_insert_with(|| Goal { path: record.file(), ..Goal::default() });
        goal.keeps_popped = true;
        goal.calls.push(cause(record).to_owned());
    }
    goals.into_values().collect()
}
