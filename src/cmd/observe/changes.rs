//! Gathering all that has changed: from sweeps, from the files that calls hold, and from the session's own files.

use std::collections::BTreeSet;
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::recheck::{self, Extent, Suspect};
use crate::agent;
use crate::cmd::invocation::Invocation;
use crate::model::call::{Name, Pending, Reach, Stage};
use crate::model::event::Moment;
use crate::model::file::FileChange;
use crate::model::path::FilePath;
use crate::model::tracked::Tracked;
use crate::rules::changes::standing;
use crate::rules::facts::{Facts, Standing};
use crate::store::calls::{self, CallFile};
use crate::store::session::Session;
use crate::store::tracked;
use crate::worktree::{Sweeps, Watcher, locate, named};

/// Of many removed files, so many are enough to find their trees.
const MOST_LOCATED: usize = 16;

/// Where to look.
#[derive(Default)]
pub struct Outlook<'a> {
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

/// The changes of one look, which may name a path twice, and what is remembered of their files.
struct Gathered {
    changes: Vec<FileChange>,
    tracked: HashMap<FilePath, Tracked>,
}

/// Fills in the facts' changes, and the other calls. The trees stay locked until the result is finished or dropped.
pub fn gather(invocation: &Invocation, watcher: &Watcher<'_>, outlook: Outlook<'_>, facts: &mut Facts<'_>) -> Sweeps {
    let moment = outlook.moment;
    let suspects = outlook.recheck.map(|extent| recheck::suspects(invocation, extent)).unwrap_or_default();
    if outlook.settles {
        facts.others = others(invocation, moment, facts.call.as_ref());
    }
    // One of hookguard's own commands settles what it can, whether or not anything has changed.
    if moment.is_none() {
        end_interrupted(invocation, &mut facts.others);
    }
    let roots = roots(invocation, &outlook, &suspects, &facts.others);
    if !roots.is_empty() || !suspects.is_empty() {
        watcher.allow_time();
    }
    let mut sweeps = Sweeps::default();
    for root in &roots {
        sweeps.add(watcher, root, outlook.names);
    }
    for tree in &mut sweeps.trees {
        tree.is_own = outlook.roots.contains(&tree.root);
    }
    let mut gathered = Gathered { changes: take(&mut sweeps.changes), tracked: take(&mut sweeps.tracked) };

    // A closing call's targets are judged apart, by what they were to become.
    let is_closing = matches!(moment, Some(Moment::After(..)));
    let targets: HashSet<&FilePath> = facts.targets.iter().filter(|_| is_closing).map(|target| &target.path).collect();
    if let Some(call) = facts.call.as_mut().filter(|_| is_closing) {
        if call.snapshots.len() + call.listed.len() > targets.len() {
            watcher.allow_time();
            gathered.add(named::changes(watcher, &sweeps, call, &targets));
        }
        if call.reach == Reach::Anything {
            gathered.add_handed(invocation, call);
        }
    }

    // While a sweep waited for its lock, calls may have come and gone.
    let may_have_changes = !gathered.changes.is_empty() || !suspects.is_empty() || !facts.changes.is_empty();
    let are_others_current = outlook.settles && roots.is_empty();
    if may_have_changes && !are_others_current {
        facts.others = others(invocation, moment, facts.call.as_ref());
    }
    if may_have_changes {
        end_interrupted(invocation, &mut facts.others);
    }
    let can_be_settled = |call: &Pending| outlook.settles || call.trees.iter().all(|tree| roots.contains(&tree.root));
    facts.others.retain(|(call, standing)| *standing != Standing::Over || can_be_settled(call));
    for (call, standing) in &mut facts.others {
        if is_looked_at(call, *standing, moment, !roots.is_empty()) {
            watcher.allow_time();
            gathered.add(named::changes(watcher, &sweeps, call, &HashSet::default()));
        }
        if *standing == Standing::Over {
            gathered.add_handed(invocation, call);
        }
    }

    let Gathered { changes, mut tracked } = gathered;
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

impl Gathered {
    fn add(&mut self, (changes, tracked): (Vec<FileChange>, HashMap<FilePath, Tracked>)) {
        self.changes.extend(changes);
        self.tracked.extend(tracked);
    }

    /// Gives the call what other sweeps found while it ran.
    fn add_handed(&mut self, invocation: &Invocation, call: &mut Pending) {
        call.handed = CallFile::of(&invocation.state, &call.caller).handed();
        self.tracked.extend(tracked::load(&invocation.state, call.handed.iter().map(|change| &change.path)));
    }
}

/// The trees to sweep, in the order in which all processes take their locks.
fn roots(
    invocation: &Invocation,
    outlook: &Outlook<'_>,
    suspects: &[Suspect],
    others: &[(Pending, Standing)],
) -> Vec<FilePath> {
    // Only a sweep can tell a removal from a move.
    let removed = suspects.iter().filter(|suspect| suspect.stamp.is_none()).take(MOST_LOCATED);
    let of_removals = removed.filter_map(|suspect| locate::tree_of(&suspect.write.path, &invocation.project));
    let over = others.iter().filter(|(_, standing)| *standing == Standing::Over);
    let of_calls = over.flat_map(|(call, _)| &call.trees).map(|tree| tree.root.clone());
    let candidates = outlook.known_roots.iter().cloned().chain(of_removals).chain(of_calls);
    let known = candidates.filter(|root| Sweeps::is_known(&invocation.state, root));
    let roots: BTreeSet<FilePath> = outlook.roots.iter().cloned().chain(known).collect();
    roots.into_iter().collect()
}

/// Whether this look takes in the files that another call holds.
fn is_looked_at(call: &Pending, standing: Standing, moment: Option<&Moment<'_>>, has_swept: bool) -> bool {
    let is_of_call = matches!(moment, Some(Moment::Before(_) | Moment::After(..)));
    match standing {
        Standing::Over => true,
        Standing::Background => has_swept || !is_of_call,
        // One of hookguard's own commands may be about to restore them.
        Standing::Running => moment.is_none() && call.reach == Reach::Anything,
    }
}

fn others(invocation: &Invocation, moment: Option<&Moment<'_>>, own: Option<&Pending>) -> Vec<(Pending, Standing)> {
    let mut others = calls::all(&invocation.state);
    others.retain(|other| !other.caller.is_same_call(&invocation.caller));
    others.sort_by_key(|other| other.at);
    let with_standing = |other: Pending| {
        let standing = standing(&other, &invocation.caller, moment, own, invocation.began);
        (other, standing)
    };
    others.into_iter().map(with_standing).collect()
}

/// No event tells of an interruption, or of a refusal that ends the turn. Only the transcript does.
fn end_interrupted(invocation: &Invocation, others: &mut [(Pending, Standing)]) {
    for (call, standing) in others {
        if *standing == Standing::Running
            && call.caller.session != invocation.caller.session
            && was_interrupted(invocation, call)
        {
            *standing = Standing::Over;
        }
    }
}

fn was_interrupted(invocation: &Invocation, call: &Pending) -> bool {
    let ends_with_its_turn = call.stage == Stage::Open && call.caller.agent.is_empty() && !call.may_overlap;
    let transcript = || Session::new(&invocation.state, &call.caller.session).progress()?.transcript;
    ends_with_its_turn && transcript().is_some_and(|transcript| agent::ends_interrupted(&transcript.to_path()))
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
