//! Gathering all that has changed: from sweeps, from calls' snapshots, and from the session's own files.

use std::collections::BTreeSet;
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::others;
use super::recheck::{self, Extent, Suspect};
use crate::cmd::invocation::Invocation;
use crate::model::call::{Name, Pending, Reach};
use crate::model::event::Moment;
use crate::model::file::FileChange;
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::rules::facts::{Facts, Standing};
use crate::store::calls::CallFile;
use crate::store::tracked;
use crate::worktree::{Sweeps, Watcher, locate, named};

/// Of many removed files, so many are enough to find their trees.
const MOST_LOCATED: usize = 16;

/// Where to look.
#[derive(Default)]
pub struct Search<'a> {
    pub moment: Option<&'a Moment<'a>>,
    /// The trees to sweep, whether or not they are known.
    pub roots: Vec<FilePath>,
    /// The trees to sweep if they have been swept before.
    pub known_roots: Vec<FilePath>,
    /// What a command that is about to run names.
    pub names: &'a [Name],
    pub recheck: Option<Extent>,
    /// Whether to ask which other calls are awaited even if nothing has changed.
    pub settles: bool,
}

/// What one search has found so far.
struct Found<'a> {
    watcher: &'a Watcher<'a>,
    /// A path may come twice.
    changes: Vec<FileChange>,
    /// What is remembered of their files.
    tracked: HashMap<FilePath, Tracked>,
}

/// Fills in the facts' changes, and the other calls. The trees stay locked until the result is finished or dropped.
pub fn gather(invocation: &Invocation, watcher: &Watcher<'_>, search: &Search<'_>, facts: &mut Facts<'_>) -> Sweeps {
    let suspects = search.recheck.map(|extent| recheck::suspects(invocation, extent)).unwrap_or_default();
    if search.settles {
        facts.others = others::awaited(invocation, search.moment, facts.call.as_ref());
    }
    // One of hookguard's own commands settles what it can, whether or not anything has changed.
    if search.moment.is_none() {
        others::end_interrupted(invocation, &mut facts.others);
    }
    let roots = roots(invocation, search, &suspects, &facts.others);
    if !roots.is_empty() || !suspects.is_empty() {
        watcher.allow_time();
    }
    let mut sweeps = sweep(watcher, search, &roots);
    let mut found = Found { watcher, changes: take(&mut sweeps.changes), tracked: take(&mut sweeps.tracked) };

    // A closing call's targets are judged apart, by what they were to become.
    let mut targets: HashSet<&FilePath> = HashSet::default();
    if let (Some(Moment::After(..)), Some(call)) = (search.moment, &mut facts.call) {
        targets.extend(facts.targets.iter().map(|target| &target.path));
        let has_more_than_targets = call.snapshots.len() + call.listed.len() > targets.len();
        if has_more_than_targets {
            found.add_snapshots(&sweeps, call, &targets);
        }
        if call.reach == Reach::Anything {
            found.add_handed(call);
        }
    }

    let may_have_changes = !found.changes.is_empty() || !suspects.is_empty() || !facts.changes.is_empty();
    if may_have_changes {
        // While a sweep waited for its lock, calls may have come and gone.
        if !search.settles || !roots.is_empty() {
            facts.others = others::awaited(invocation, search.moment, facts.call.as_ref());
        }
        others::end_interrupted(invocation, &mut facts.others);
    }
    found.add_others(&sweeps, search, &roots, &mut facts.others);

    let Found { changes, mut tracked, .. } = found;
    let mut changes = one_for_each_path(changes);
    let moved: HashSet<&FilePath> = sweeps.git_moves.iter().flat_map(|git_move| &git_move.files).collect();
    let paths = suspects.iter().map(|suspect| &suspect.write.path).filter(|path| !moved.contains(path));
    recheck::add_changes(invocation, watcher, &paths.collect::<Vec<_>>(), &mut changes, &mut tracked);
    facts.changes.extend(changes.into_iter().filter(|change| !targets.contains(&change.path)));
    facts.tracked.extend(tracked);
    facts.writes = suspects.into_iter().map(|suspect| suspect.write).collect();
    facts.git_moves = take(&mut sweeps.git_moves);
    facts.unkept = take(&mut sweeps.unkept);
    facts.gaps.append(&mut sweeps.gaps);
    sweeps
}

fn sweep(watcher: &Watcher<'_>, search: &Search<'_>, roots: &[FilePath]) -> Sweeps {
    let mut sweeps = Sweeps::default();
    for root in roots {
        let is_named = search.names.iter().any(|name| name.path.is_within(root) || root.is_within(&name.path));
        if search.roots.contains(root) || is_named {
            sweeps.add(watcher, root, search.names);
        } else {
            sweeps.add_known(watcher, root);
        }
    }
    for tree in &mut sweeps.trees {
        tree.is_own = search.roots.contains(&tree.root);
    }
    sweeps
}

impl Found<'_> {
    fn add_snapshots(&mut self, sweeps: &Sweeps, call: &Pending, except: &HashSet<&FilePath>) {
        self.watcher.allow_time();
        let (changes, tracked) = named::changes(self.watcher, sweeps, call, except);
        self.changes.extend(changes);
        self.tracked.extend(tracked);
    }

    /// Gives the call what other sweeps found while it ran.
    fn add_handed(&mut self, call: &mut Pending) {
        call.handed = CallFile::of(self.watcher.state, &call.caller).handed();
        self.tracked.extend(tracked::load(self.watcher.state, call.handed.iter().map(|change| &change.path)));
    }

    /// A call that is over is left for a later event, unless its trees are among those that were `swept`.
    fn add_others(
        &mut self,
        sweeps: &Sweeps,
        search: &Search<'_>,
        swept: &[FilePath],
        others: &mut Vec<(Pending, Standing)>,
    ) {
        let can_be_settled =
            |call: &Pending| search.settles || call.trees.iter().all(|tree| swept.contains(&tree.root));
        others.retain(|(call, standing)| *standing != Standing::Over || can_be_settled(call));
        for (call, standing) in others {
            if are_snapshots_due(call, *standing, search.moment, !swept.is_empty()) {
                self.add_snapshots(sweeps, call, &HashSet::default());
            }
            if *standing == Standing::Over {
                self.add_handed(call);
            }
        }
    }
}

/// The trees to sweep, in the order in which all processes take their locks.
fn roots(
    invocation: &Invocation,
    search: &Search<'_>,
    suspects: &[Suspect],
    others: &[(Pending, Standing)],
) -> Vec<FilePath> {
    // Only a sweep can tell a removal from a move.
    let removed = suspects.iter().filter(|suspect| suspect.stamp.is_none()).take(MOST_LOCATED);
    let of_removals = removed.filter_map(|suspect| locate::tree_of(&suspect.write.path, &invocation.project));
    let over = others.iter().filter(|(_, standing)| *standing == Standing::Over);
    let of_calls = over.flat_map(|(call, _)| &call.trees).map(|tree| tree.root.clone());
    let candidates = search.known_roots.iter().cloned().chain(of_removals).chain(of_calls);
    let known = candidates.filter(|root| Sweeps::is_known(&invocation.state, root));
    let roots: BTreeSet<FilePath> = search.roots.iter().cloned().chain(known).collect();
    roots.into_iter().collect()
}

/// Whether another call's snapshots are to be compared with the disk now.
fn are_snapshots_due(call: &Pending, standing: Standing, moment: Option<&Moment<'_>>, has_swept: bool) -> bool {
    let is_of_call = matches!(moment, Some(Moment::Before(_) | Moment::After(..)));
    match standing {
        Standing::Over => true,
        Standing::Background => has_swept || !is_of_call,
        // One of hookguard's own commands may be about to restore them.
        Standing::Running => moment.is_none() && call.reach == Reach::Anything,
    }
}

/// Of several looks at one path the first counts, since a sweep's knows the most. A later one may narrow down when it was.
fn one_for_each_path(changes: Vec<FileChange>) -> Vec<FileChange> {
    let mut positions: HashMap<FilePath, usize> = HashMap::default();
    let mut unique: Vec<FileChange> = Vec::with_capacity(changes.len());
    for change in changes {
        match positions.get(&change.path) {
            Some(&position) => unique[position].since = unique[position].since.max(change.since),
            None => {
                positions.insert(change.path.clone(), unique.len());
                unique.push(change);
            }
        }
    }
    unique
}
