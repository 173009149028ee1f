//! Gathering all that has changed: from sweeps, from calls' snapshots, and from the session's own files.

use std::collections::BTreeSet;
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::others;
use super::recheck::{self, Extent, Suspect};
use crate::cmd::invocation::Invocation;
use crate::cmd::session_state::Effort;
use crate::model::call::{Name, Pending, Reach};
use crate::model::event::Moment;
use crate::model::file::{FileChange, is_same};
use crate::model::latest::Latest;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::rules::facts::{Awaited, Facts};
use crate::store::calls::CallFile;
use crate::store::latest;
use crate::worktree::{Sweeps, Watcher, locate, named, single};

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
    latest: HashMap<FilePath, Latest>,
}

/// Fills in the facts' changes, and the other calls. The trees stay locked until the result is finished or dropped.
pub fn gather(invocation: &Invocation, watcher: &Watcher<'_>, search: &Search<'_>, facts: &mut Facts<'_>) -> Sweeps {
    let mut suspects = search.recheck.map(|extent| recheck::suspects(invocation, extent)).unwrap_or_default();
    if search.recheck.is_none() && matches!(search.moment, Some(Moment::Before(_))) {
        suspects.extend(recheck::just_edited(invocation));
    }
    if search.settles {
        // One of hookguard's own commands settles what it can, whether or not anything has changed.
        let effort = if search.moment.is_none() { Effort::Thorough } else { Effort::Quick };
        facts.others = others::awaited(invocation, search.moment, facts.call.as_ref(), effort);
    }
    let roots = roots(invocation, search, &suspects, &facts.others);
    if !roots.is_empty() || !suspects.is_empty() {
        watcher.allow_time();
    }
    let mut sweeps = sweep(watcher, search, &roots);
    let mut found = Found { watcher, changes: take(&mut sweeps.changes), latest: take(&mut sweeps.latest) };

    // A closing call's targets are judged apart, by what they were to become.
    let mut targets: HashSet<&FilePath> = HashSet::default();
    if let (Some(Moment::After(..)), Some(call)) = (search.moment, &mut facts.call) {
        targets.extend(facts.targets.iter().map(|target| &target.path));
        let has_more_than_targets = call.snapshots.len() + call.listed.len() > targets.len();
        if has_more_than_targets {
            found.add_snapshots(&sweeps, call, &targets);
        }
        if call.reach == Reach::Anything {
            // Another look may have come while this one waited for its lock.
            call.has_links = CallFile::of(watcher.state, &call.caller).reread().is_some_and(|call| call.has_links);
            found.add_links(invocation, call);
        }
    }

    let has_file_changes = !found.changes.is_empty() || !suspects.is_empty() || !facts.changes.is_empty();
    // While a sweep waited for its lock, calls may have come and gone.
    if has_file_changes || !sweeps.git_changes.is_empty() || !facts.others.is_empty() && !roots.is_empty() {
        facts.others = others::awaited(invocation, search.moment, facts.call.as_ref(), Effort::Thorough);
    }
    found.add_others(invocation, &sweeps, search, &roots, &mut facts.others);

    let Found { changes, mut latest, .. } = found;
    let mut changes = one_for_each_path(changes);
    let moved: HashSet<&FilePath> = sweeps.git_changes.iter().flat_map(|change| &change.files).collect();
    let paths = suspects.iter().map(|suspect| &suspect.write.path).filter(|path| !moved.contains(path));
    recheck::add_changes(invocation, watcher, &paths.collect::<Vec<_>>(), &mut changes, &mut latest);
    for change in &mut changes {
        start_at_snapshot(watcher, &facts.others, latest.get(&change.path), change);
    }
    facts.changes.extend(changes.into_iter().filter(|change| !targets.contains(&change.path)));
    facts.latest.extend(latest);
    facts.writes = suspects.into_iter().map(|suspect| suspect.write).collect();
    facts.git_changes = take(&mut sweeps.git_changes);
    let lost = facts.git_changes.iter().flat_map(|change| &change.losses).flat_map(|loss| &loss.files);
    facts.latest.extend(latest::load(&invocation.state, lost.map(|(path, _)| path)));
    facts.left_out.clone_from(&sweeps.left_out);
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
        let (changes, latest) = named::changes(self.watcher, sweeps, call, except);
        self.changes.extend(changes);
        self.latest.extend(latest);
    }

    /// Loads the links of a call that is about to be judged, and the latest versions of their files.
    fn add_links(&mut self, invocation: &Invocation, call: &mut Pending) {
        if call.has_links {
            others::add_links(invocation, call);
            let paths: Vec<FilePath> = call.links.iter().map(Record::file).collect();
            self.latest.extend(latest::load(self.watcher.state, &paths));
        }
    }

    /// A call stays at its stage for a later event, unless its trees are among those that were `swept`.
    fn add_others(
        &mut self,
        invocation: &Invocation,
        sweeps: &Sweeps,
        search: &Search<'_>,
        swept: &[FilePath],
        others: &mut [Awaited],
    ) {
        for other in others {
            let is_looked_at = |root: &FilePath| {
                swept.iter().any(|swept| root.is_within(swept)) || !Sweeps::is_known(&invocation.state, root)
            };
            if other.next != other.call.stage && !other.call.trees.iter().all(|tree| is_looked_at(&tree.root)) {
                other.next = other.call.stage;
            }
            if are_snapshots_due(other, search.moment, !swept.is_empty()) {
                self.add_snapshots(sweeps, &other.call, &HashSet::default());
            }
            if other.next != other.call.stage {
                self.add_links(invocation, &mut other.call);
            }
        }
    }
}

/// The trees to sweep, in the order in which all processes take their locks.
fn roots(invocation: &Invocation, search: &Search<'_>, suspects: &[Suspect], others: &[Awaited]) -> Vec<FilePath> {
    // Only a sweep can tell a removal from a move.
    let removed = suspects.iter().filter(|suspect| suspect.is_gone).take(MOST_LOCATED);
    let of_removals = removed.filter_map(|suspect| locate::tree_of(&suspect.write.path, &invocation.project));
    let moving_on = others.iter().filter(|other| other.next != other.call.stage);
    let of_calls = moving_on.flat_map(|other| &other.call.trees).map(|tree| tree.root.clone());
    let candidates = search.known_roots.iter().cloned().chain(of_removals).chain(of_calls);
    let known = candidates.filter(|root| Sweeps::is_known(&invocation.state, root));
    let roots: BTreeSet<FilePath> = search.roots.iter().cloned().chain(known).collect();
    roots.into_iter().collect()
}

/// Whether another call's snapshots are to be compared with the disk now.
fn are_snapshots_due(other: &Awaited, moment: Option<&Moment<'_>>, has_swept: bool) -> bool {
    if other.next != other.call.stage {
        true
    } else if other.is_running() {
        // One of hookguard's own commands may be about to restore them.
        moment.is_none() && other.call.reach == Reach::Anything
    } else {
        has_swept || !matches!(moment, Some(Moment::Before(_) | Moment::After(..)))
    }
}

/// A file tool whose end was not seen may have found its target already changed. Its own change starts from what it
/// found, and the step up to there is logged as nobody's.
fn start_at_snapshot(watcher: &Watcher<'_>, others: &[Awaited], latest: Option<&Latest>, change: &mut FileChange) {
    let Some(latest) = latest.filter(|latest| !latest.is_moved_by_git) else { return };
    let calls = others.iter().map(|other| &other.call);
    let later_edits = calls.filter(|call| call.reach == Reach::Targets && call.at >= latest.at);
    let looks = later_edits.filter_map(|call| Some((call.at, call.snapshot(&change.path)?)));
    let Some((looked_at, snapshot)) = looks.max_by_key(|(at, _)| *at) else { return };
    if !is_same(snapshot.state, change.before) && !is_same(snapshot.state, change.after) {
        change.before = snapshot.state;
        change.since = looked_at;
        change.no_copy = single::why_gone(watcher, snapshot);
        change.git.was_committed = false;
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
