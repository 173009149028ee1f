//! What comes of a call's change that takes no work away.

use super::harm;
use super::item::Item;
use super::ran::Ran;
use super::summary::Summary;
use crate::model::actor::Actor;
use crate::model::decision::Decision;
use crate::model::file::FileChange;
use crate::model::file_types::is_lockfile;
use crate::model::finding::Finding;
use crate::model::hints::Intent;
use crate::model::text::Text;
use crate::rules::before::guard::{unread, worktree};
use crate::rules::case::Case;
use crate::rules::end::conflict;
use crate::rules::work;

/// Adds to the summary, and returns the names of the rules that will speak. Content is inspected only if `ran` is given.
pub fn judge<'a>(
    case: &Case<'_>,
    decision: &mut Decision,
    ran: Option<&Ran<'_>>,
    item: &Item<'a>,
    summary: &mut Summary<'a>,
) -> Vec<String> {
    let change = item.change;
    let is_gone_for_good = change.is_removal() && change.no_copy.is_some();
    if is_gone_for_good && !item.is_ignored_or_scratch() && item.intent() != Some(Intent::Shred) {
        summary.uncopied.push(change);
    }
    if is_routine(case, item) {
        return Vec::new();
    }
    if needs_receipt(item) {
        summary.changed.push((change, item.name.is_some()));
    }

    let mut findings = Vec::new();
    if let Some((own, other)) = case.lookup.other_checkout(&item.call.cwd, &change.path) {
        findings.extend(worktree::changed_elsewhere(&change.path, &own, &other));
    }
    if let Some(ran) = ran {
        findings.extend(inspect(case, decision, ran, item));
    }
    findings.retain(|finding| case.is_on(finding.rule));
    let rules = findings.iter().map(|finding| finding.rule.to_string()).collect();
    summary.findings.extend(findings.into_iter().map(|finding| (change, finding)));
    rules
}

/// Whether it is git's doing, or a program's own output.
fn is_routine(case: &Case<'_>, item: &Item<'_>) -> bool {
    let FileChange { path, git, .. } = item.change;
    let is_by_git = git.brought.is_some() || (git.is_committed && !git.is_saved && !item.is_named());
    match item.actor() {
        Actor::Program if is_by_git || item.is_ignored_or_scratch() => true,
        Actor::Program => work::is_only_output(case, path, item.change.before_hash()),
        _ => false,
    }
}

/// Whether an existing file changed in a way that the command's text does not spell out.
fn needs_receipt(item: &Item<'_>) -> bool {
    let change = item.change;
    let is_lock_kept_up = is_lockfile(&change.path) && !item.is_named() && !change.is_removal();
    if change.is_creation() || change.before_hash() == change.after_hash() || is_lock_kept_up {
        return false;
    }
    match item.intent() {
        None => true,
        Some(Intent::Edit | Intent::Amend | Intent::Mention) => !change.is_removal(),
        Some(_) => false,
    }
}

/// Looks for harm in the content, and notes what the agent knows of a file that it has edited.
fn inspect(case: &Case<'_>, decision: &mut Decision, ran: &Ran<'_>, item: &Item<'_>) -> Vec<Finding> {
    let path = &item.change.path;
    let Some((old, new)) = harm::contents(case, item.change) else {
        if item.actor() == Actor::NamedEdit && !item.change.is_removal() {
            decision.seen.push((path.clone(), unread::marks_shown(ran.text).collect()));
        }
        return Vec::new();
    };
    if item.actor() == Actor::NamedEdit {
        let before = Text::decode(&old).body;
        let after = Text::decode(&new).body;
        decision.seen.push((path.clone(), unread::known_after_command(case, path, &before, &after, ran.text)));
        if conflict::has_markers(&before) {
            decision.marks.push(conflict::mark(&case.progress.turn.id));
        }
    }
    harm::findings(case, item, ran.text, &old, &new)
}
