//! Work that was in commits which git no longer leads to, and that is nowhere else.

mod dropped;
mod search;

use std::time::{Duration, Instant};

use foldhash::HashSet;

use self::dropped::Dropped;
use self::search::{Fate, Search};
use super::change::Change;
use super::snapshot::Damage;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::repository::{CommitLoss, part};
use crate::worktree::git::{Bound, Changed, Commits, ObjectId};
use crate::worktree::names;

const TIME: Duration = Duration::from_secs(2);
const MOST_COMMITS: usize = 2000;
const MOST_NAMED_COMMITS: usize = 50;
const MOST_FILES: usize = 20;

impl Change {
    /// `changed_files` are the paths in the tree at which this look found new content.
    pub fn losses(&self, commits: &Commits, changed_files: &[&[u8]]) -> Vec<CommitLoss> {
        if let Some(damage) = self.damage() {
            let harmed = match damage {
                Damage::Objects(incomplete) if !incomplete.is_empty() => incomplete.clone(),
                _ => Vec::from_iter(self.before.head_commit()),
            };
            let commits: Vec<String> = harmed.into_iter().map(|id| commits.objects.abbreviate(id)).collect();
            let (part, count) = (part::REPOSITORY.to_owned(), commits.len());
            let loss = CommitLoss { part, commits, count, made_at: 0, files: Vec::new(), is_complete: false };
            return if count == 0 { Vec::new() } else { vec![loss] };
        }
        let bound = Bound { commits: MOST_COMMITS, deadline: Some(Instant::now() + TIME) };
        let all = dropped::find(self, commits, bound);
        if all.is_empty() {
            return Vec::new();
        }
        let search = Search::new(self, commits, changed_files, bound);
        all.iter().filter_map(|dropped| judge(&search, dropped)).collect()
    }
}

/// Each path is judged once for each content.
struct Tally<'a> {
    search: &'a Search<'a>,
    dropped: &'a Dropped,
    judged: HashSet<(Vec<u8>, ObjectId)>,
    lost: Vec<(Vec<u8>, ObjectId)>,
    is_complete: bool,
}

impl Tally<'_> {
    /// Returns the fates of the files that have new content.
    fn add(&mut self, changes: &[Changed]) -> Vec<Fate> {
        let mut fates = Vec::new();
        for changed in changes {
            let Some(blob) = changed.after.filter(|node| node.is_blob()).map(|node| node.id) else { continue };
            if self.lost.len() == MOST_FILES || self.search.bound.is_late() {
                self.is_complete = false;
                break;
            }
            let is_known = self.lost.iter().any(|(path, _)| *path == changed.path);
            if !is_known && self.judged.insert((changed.path.clone(), blob)) {
                let fate = self.search.fate(self.dropped, changed, blob);
                if fate == Fate::Lost {
                    self.lost.push((changed.path.clone(), blob));
                }
                fates.push(fate);
            }
        }
        fates
    }

    /// Whether the sum of the commits has been taken over, as by a squash. What was only on the way is then no loss.
    fn add_sum(&mut self) -> bool {
        let commits = self.search.commits;
        let sum = commits.changed(self.dropped.base(commits), Some(self.dropped.commits[0].id));
        let fates = self.add(&sum);
        let is_as_in_head =
            |changed: &Changed| self.search.head.is_some_and(|head| commits.node(head, &changed.path) == changed.after);
        let has_sign = fates.contains(&Fate::InPlace) || (!sum.is_empty() && sum.iter().all(is_as_in_head));
        has_sign && !fates.contains(&Fate::Lost) && !fates.contains(&Fate::Moved)
    }
}

fn judge(search: &Search<'_>, dropped: &Dropped) -> Option<CommitLoss> {
    let commits = search.commits;
    let mut tally =
        Tally { search, dropped, judged: HashSet::default(), lost: Vec::new(), is_complete: dropped.is_complete };
    let may_be_squashed = !dropped.is_stash_entry && dropped.part != part::REPOSITORY;
    let is_squashed = may_be_squashed && tally.add_sum();
    if !is_squashed {
        // A stash entry is a merge in form only. Any other holds no work of its own.
        let is_own = |position: usize, parents: usize| parents <= 1 || (position == 0 && dropped.is_stash_entry);
        for (position, commit) in dropped.commits.iter().enumerate() {
            if is_own(position, commit.parents.len()) && tally.lost.len() < MOST_FILES && !search.bound.is_late() {
                tally.add(&commits.changed(commit.parent(), Some(commit.id)));
            } else if is_own(position, commit.parents.len()) {
                tally.is_complete = false;
            }
        }
    }
    if tally.lost.is_empty() && tally.is_complete {
        return None;
    }

    let count = if dropped.is_stash_entry { 1 } else { dropped.commits.len() };
    let named = dropped.commits.iter().take(count.min(MOST_NAMED_COMMITS));
    let file = |(path, blob): &(Vec<u8>, ObjectId)| {
        let hash = Hash::of(&commits.objects.blob(*blob).unwrap_or_default());
        (FilePath::of(&names::absolute(&search.root, path)), hash)
    };
    Some(CommitLoss {
        part: dropped.part.clone(),
        commits: named.map(|commit| commits.objects.abbreviate(commit.id)).collect(),
        count,
        made_at: dropped.commits[0].time,
        files: tally.lost.iter().map(file).collect(),
        is_complete: tally.is_complete,
    })
}
