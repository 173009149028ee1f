//! Gathering all that has changed: from sweeps, from the files that calls hold, and from the session's own files.

use foldhash::HashMap;

use super::recheck::{self, Extent};
use super::site::Site;
use crate::model::call::{Name, Pending, Reach};
use crate::model::event::Moment;
use crate::model::file::FileChange;
use crate::model::path::FilePath;
use crate::rules::changes::standing;
use crate::rules::facts::{Facts, Standing};
use crate::store::calls::{self, CallFile};
use crate::store::tracked;
use crate::worktree::{Setting, Sweeps, locate, named};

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

/// Fills in the facts' changes, and the other calls. The trees stay locked until the result is finished or dropped.
pub fn gather(
    site: &Site,
    setting: &Setting<'_>,
    outlook: Outlook<'_>,
    facts: &mut Facts<'_>,
    allow_time: &dyn Fn(),
) -> Sweeps {
    let Outlook { moment, mut roots, mut known_roots, names, recheck, settles } = outlook;
    let is_closing = matches!(moment, Some(Moment::After(..)));
    let mut rechecked = recheck.map(|extent| recheck::run(site, setting, extent, allow_time)).unwrap_or_default();
    // Only a sweep can tell a removal from a move.
    let removed = rechecked.changes.iter().filter(|change| change.is_removal()).take(16);
    known_roots.extend(removed.filter_map(|change| locate::tree_of(&change.path, &site.project)));

    let earlier_calls = if settles { others(site, moment, facts.call.as_ref()) } else { Vec::new() };
    let over = earlier_calls.iter().filter(|(_, standing)| *standing == Standing::Over);
    known_roots.extend(over.flat_map(|(call, _)| &call.trees).map(|tree| tree.root.clone()));
    let own_roots = roots.clone();
    roots.extend(known_roots.into_iter().filter(|root| Sweeps::is_known(&site.state, root)));
    roots.sort();
    roots.dedup();

    let mut sweeps = Sweeps::default();
    for root in &roots {
        allow_time();
        sweeps.add(setting, root, names);
    }
    sweeps.trees.iter_mut().for_each(|tree| tree.is_own = own_roots.contains(&tree.root));
    let mut changes = std::mem::take(&mut sweeps.changes);
    let mut tracked = std::mem::take(&mut sweeps.tracked);
    let targets: Vec<&FilePath> = facts.targets.iter().filter(|_| is_closing).map(|target| &target.path).collect();
    if let Some(call) =
        facts.call.as_ref().filter(|call| is_closing && call.held.len() + call.listed.len() > targets.len())
    {
        allow_time();
        let (found, known) = named::changes(setting, &sweeps, call, |held| !targets.contains(&&held.path));
        changes.extend(found);
        tracked.extend(known);
    }

    // While a sweep waited for its lock, calls may have come and gone.
    let has_changes = !changes.is_empty() || !rechecked.changes.is_empty() || !facts.changes.is_empty();
    facts.others = if has_changes && (!settles || !roots.is_empty()) {
        others(site, moment, facts.call.as_ref())
    } else {
        earlier_calls
    };
    let is_looked_at = |call: &Pending, standing: Standing| match standing {
        Standing::Over => true,
        Standing::Background => !roots.is_empty() || !matches!(moment, Some(Moment::Before(_) | Moment::After(..))),
        Standing::Running => moment.is_none() && call.reach == Reach::Anything,
    };
    // A call whose trees were not swept cannot be settled yet.
    facts.others.retain(|(call, standing)| {
        *standing != Standing::Over || settles || call.trees.iter().all(|tree| roots.contains(&tree.root))
    });
    for (call, standing) in facts.others.iter_mut().filter(|(call, standing)| is_looked_at(call, *standing)) {
        allow_time();
        let (found, known) = named::changes(setting, &sweeps, call, |_| true);
        changes.extend(found);
        tracked.extend(known);
        if *standing == Standing::Over {
            call.handed = CallFile::of(&site.state, &call.caller).handed();
        }
    }
    if let Some(call) = facts.call.as_mut().filter(|call| is_closing && call.reach == Reach::Anything) {
        call.handed = CallFile::of(&site.state, &call.caller).handed();
    }
    let calls = facts.call.iter().chain(facts.others.iter().map(|(call, _)| call));
    tracked.extend(tracked::load(&site.state, calls.flat_map(|call| &call.handed).map(|change| &change.path)));

    let moved: foldhash::HashSet<&FilePath> = sweeps.git_moves.iter().flat_map(|git_move| &git_move.files).collect();
    changes.extend(rechecked.changes.drain(..).filter(|change| !moved.contains(&change.path)));
    changes.retain(|change| !targets.contains(&&change.path));
    facts.changes.extend(one_for_each_path(changes));
    facts.tracked.extend(rechecked.tracked.into_iter().chain(tracked));
    facts.writes = rechecked.writes;
    facts.git_moves = std::mem::take(&mut sweeps.git_moves);
    facts.unkept = std::mem::take(&mut sweeps.unkept);
    facts.gaps.append(&mut sweeps.gaps);
    sweeps
}

fn others(site: &Site, moment: Option<&Moment<'_>>, own: Option<&Pending>) -> Vec<(Pending, Standing)> {
    let mut others = calls::all(&site.state);
    others.retain(|other| !other.caller.is_same_call(&site.caller));
    others.sort_by_key(|other| other.at);
    let with_standing = |other: Pending| {
        let standing = standing(&other, &site.caller, moment, own, site.began);
        (other, standing)
    };
    others.into_iter().map(with_standing).collect()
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
