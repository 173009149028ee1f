//! The three reasons for which `undo` refuses a turn, unless it is forced.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use foldhash::{HashMap, HashSet};

use super::invocation::Invocation;
use super::session_state;
use crate::model::path::{FilePath, printable};
use crate::model::record::Record;
use crate::model::repository::part;
use crate::store::calls;
use crate::undo::goal::Claim;
use crate::undo::plan::{Action, Planned};
use crate::undo::selection::Selection;
use crate::worktree::locate::Checkout;
use crate::worktree::repository;

pub fn if_running(invocation: &Invocation, selection: &Selection) -> Result<()> {
    let turns: HashSet<(&str, &str)> = selection.live().map(|record| (&*record.session, &*record.turn)).collect();
    let pending = calls::all(&invocation.state);
    for (session, turn) in turns {
        let is_asking_itself = pending.iter().any(|call| call.caller.session == session && call.may_run_hookguard);
        let under_way = session_state::turn_under_way(&invocation.state, session);
        if !is_asking_itself && under_way.is_some_and(|progress| progress.turn.id == turn) {
            bail!(
                "nothing was undone: the session {:.8} is still running that turn. Stop it first, or use --force",
                printable(session)
            );
        }
    }
    Ok(())
}

pub fn if_in_another_repository(invocation: &Invocation, selection: &Selection) -> Result<()> {
    for (root, records) in selection.later_git() {
        let left_at = &records[0].from;
        let was_replaced = records.iter().flat_map(|record| &record.steps).any(|step| step.part == part::REPOSITORY);
        let is_concerned = || selection.live().any(|record| record.file().is_within(&root));
        if was_replaced
            && !left_at.is_empty()
            && is_concerned()
            && !repository::shares_root(&invocation.state, &root, left_at)
        {
            bail!(
                "nothing was undone: those changes were made in another repository than the one that is at {root} now. \
                 Use --force if they are meant for this one"
            );
        }
    }
    Ok(())
}

/// Uncommitted changes that came along to another branch can be undone there.
pub fn if_on_another_branch(selection: &Selection, plan: &[Planned]) -> Result<()> {
    let is_missing = |planned: &&Planned| {
        let is_not_there = matches!(planned.action, Action::Done | Action::Conflict(_));
        is_not_there
            && planned.goal.has(Claim::Sure)
            && !planned.goal.is_of_folder()
            && planned.now != planned.goal.after()
    };
    let mut checkouts: HashMap<&str, Option<Checkout>> = HashMap::default();
    let mut with_missing: BTreeMap<FilePath, Checkout> = BTreeMap::new();
    for path in plan.iter().filter(is_missing).map(|planned| &planned.goal.path) {
        let found = checkouts.entry(path.folder().unwrap_or_default()).or_insert_with(|| Checkout::holding(path));
        with_missing.extend(found.clone().map(|checkout| (checkout.root.clone(), checkout)));
    }

    for (root, checkout) in with_missing {
        let is_of_tree = |record: &&Record<'_>| record.turn_at.is_some() && record.file().is_within(&root);
        // A look logs its files before its repository, so the last record has the branch on which the changes ended.
        let Some(last) = selection.live().rfind(is_of_tree).filter(|last| !last.branch.is_empty()) else { continue };
        let now = checkout.branch();
        if now.as_deref() != Some(&*last.branch) {
            bail!(
                "nothing was undone: those changes were made on the branch {}, and {root} is on {}. Switch back, or use --force",
                printable(&last.branch),
                now.map_or("no branch".into(), |branch| printable(&branch).into_owned()),
            );
        }
    }
    Ok(())
}
