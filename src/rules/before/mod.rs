//! Before a call.

mod findings;
pub mod guard;
mod low_space;

use foldhash::HashSet;

use self::findings::Findings;
use self::guard::{unread, worktree};
use super::case::Case;
use super::facts::{Recall, Target};
use super::wording::list;
use super::work;
use super::{beyond, book};
use crate::model::call::{Pending, Reach};
use crate::model::change::Change;
use crate::model::coverage::Unkept;
use crate::model::decision::{Decision, Message, Voice, WriteFate};
use crate::model::event::{Action, Call};
use crate::model::file::{NoCopy, OnDisk, size};
use crate::model::finding::{Finding, Rule};
use crate::model::hash::Hash;
use crate::model::hints::Intent;
use crate::model::path::FilePath;
use crate::model::record::{Record, Verdict};
use crate::model::text::Text;

pub fn decide(case: &Case<'_>, decision: &mut Decision, call: &Call<'_>) {
    for problem in &case.config_problems {
        if case.is_first(decision, format!("config {problem}")) {
            decision.messages.push(Message { voice: Voice::Warn, text: format!("hookguard config: {problem}") });
        }
    }
    low_space::warn(case, decision);
    let Some(pending) = &case.call else { return };

    let mut findings: Vec<(FilePath, Finding)> = Vec::new();
    for target in &case.targets {
        findings.extend(inspect(case, pending, target).into_iter().map(|finding| (target.path.clone(), finding)));
    }
    // The user's answer settles all that cannot be kept.
    if !beyond::ask(case, decision, pending) {
        findings.extend(no_copy(case, pending));
        findings.extend(beyond::forced_push(pending).map(|finding| (pending.cwd.clone(), finding)));
    }
    let findings = Findings::sort(findings, case.policy, || recall_block(case, decision, call));
    for (_, finding) in &findings.blocks {
        case.say(decision, Voice::Block, finding);
    }
    for (_, finding) in &findings.warnings {
        case.say(decision, Voice::Warn, finding);
    }
    record(case, decision, pending, &findings);
}

fn inspect(case: &Case<'_>, call: &Pending, target: &Target<'_>) -> Vec<Finding> {
    let Target { path, request, .. } = target;
    let mut findings = Vec::new();
    if let Some((own, other)) = case.lookup.other_checkout(&call.cwd, path) {
        findings.extend(worktree::wrong_worktree(path, &own, &other));
    }
    if matches!(target.disk, OnDisk::Unreadable(_)) {
        return findings;
    }
    let present = Text::decode(target.disk.bytes().unwrap_or_default());
    let moved = target.base.as_deref().map(Text::decode);
    let base = moved.as_ref().unwrap_or(&present);
    let expected = (request.apply)(base, &request.change);
    if request.change != Change::Remove {
        findings.extend(guard::inspect(path, base, &request.change, expected.as_ref()));
    }
    let replaces_whole = matches!(request.change, Change::Write(_)) || request.source.is_some();
    let loses_content = replaces_whole && !target.is_disposable && !is_moved_away(case, target);
    let is_output = || call.reach == Reach::Anything && work::is_only_output(case, path, target.disk.hash());
    if loses_content
        && !is_output()
        && let Some(expected) = &expected
    {
        findings.extend(unread::overwrite(case, path, &present.body, expected.text()));
    }
    findings
}

/// Whether the call takes what the file holds to another path.
fn is_moved_away(case: &Case<'_>, target: &Target<'_>) -> bool {
    case.targets.iter().any(|other| target.is_moved_to(other))
}

/// The files that a file tool is to remove, and of which there is no copy.
fn unkept_removals(case: &Case<'_>, call: &Pending) -> Vec<Unkept> {
    let unkept = |target: &Target<'_>| {
        let snapshot = call.snapshot(&target.path)?;
        let unkept = Unkept { path: snapshot.path.clone(), size: snapshot.state?.size, why: snapshot.no_copy? };
        (unkept.why != NoCopy::Off && !is_moved_away(case, target)).then_some(unkept)
    };
    case.targets.iter().filter(|target| target.request.change == Change::Remove).filter_map(unkept).collect()
}

/// What the call names in order to remove or overwrite it, and that cannot be kept.
fn no_copy(case: &Case<'_>, call: &Pending) -> Option<(FilePath, Finding)> {
    let paths = |is_meant: fn(Intent) -> bool| -> HashSet<&str> {
        let names = call.names.iter().chain(&call.stakes.found);
        names.filter(|name| is_meant(name.intent)).map(|name| name.path.as_str()).collect()
    };
    let removed = paths(|intent| intent == Intent::Remove);
    let overwritten = paths(|intent| intent.replaces() || intent == Intent::Git);
    let is_lost = |unkept: &&Unkept| {
        let is_removed = unkept.path.ancestors().any(|path| removed.contains(path));
        match unkept.why {
            NoCopy::Off => false,
            // The size of what cannot be read is not known.
            NoCopy::Unreadable => is_removed,
            _ => unkept.size > 0 && (is_removed || overwritten.contains(unkept.path.as_str())),
        }
    };
    let removals = unkept_removals(case, call);
    let lost: Vec<&Unkept> = case.unkept.iter().filter(is_lost).chain(&removals).collect();
    let largest = lost.iter().max_by_key(|unkept| unkept.size)?;
    let finding = Rule::NoCopy.says(format!(
        "this call would remove or overwrite {} ({}), and no copy can be kept: {}. It could not be undone.",
        list(lost.iter().map(|unkept| &unkept.path)),
        size(lost.iter().map(|unkept| unkept.size).sum()),
        largest.why,
    ));
    Some((largest.path.clone(), finding))
}

/// Whether the same call was blocked before, on the same files. If not, it is remembered.
fn recall_block(case: &Case<'_>, decision: &mut Decision, call: &Call<'_>) -> Recall {
    let asked = match &call.action {
        Action::Shell(command, _) => command.to_string(),
        _ => format!("{:?}", case.targets.iter().map(|target| &target.request.change).collect::<Vec<_>>()),
    };
    let found =
        format!("{:?}", case.targets.iter().map(|target| (&target.path, target.disk.hash())).collect::<Vec<_>>());
    let cwd = case.call.as_ref().filter(|call| call.reach == Reach::Anything).map_or("", |call| &call.cwd);
    let mark = format!("block {}", Hash::of_parts([&case.caller.agent, cwd, &found, &asked]));
    let recall = case.lookup.recall(&mark);
    if recall == Recall::New {
        decision.marks.push(mark);
    }
    recall
}

/// A request for each target of a file tool; and for any call, the files over which a rule spoke.
fn record(case: &Case<'_>, decision: &mut Decision, call: &Pending, findings: &Findings) {
    let mut paths: Vec<&FilePath> = Vec::new();
    if call.reach == Reach::Targets {
        paths.extend(case.targets.iter().map(|target| &target.path));
    }
    for (path, _) in &findings.blocks {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    for path in paths {
        let rules = |findings: &[(FilePath, Finding)]| -> Vec<String> {
            findings.iter().filter(|(about, _)| about == path).map(|(_, finding)| finding.rule.to_string()).collect()
        };
        let before = case.targets.iter().find(|target| target.path == *path).and_then(|target| target.disk.hash());
        let request = Record {
            before,
            temp_free: call.temp_free,
            rules: [rules(&findings.blocks), rules(&findings.warnings)].concat(),
            overridden: rules(&findings.overridden),
            ..call.caller.record(path, case.now)
        };
        let own_block = findings.blocks.iter().find(|(about, _)| about == path);
        // A block on one file stops the call for all.
        match own_block.or(findings.blocks.first()) {
            None => decision.records.push(request),
            Some((_, block)) => {
                let reason = block.rule.to_string().into();
                decision.records.push(Record { verdict: Some(Verdict::Blocked), reason, after: before, ..request });
                book::note_write(case, decision, path, WriteFate::Blocked);
            }
        }
    }
}
