//! All that comes of one target after its call: the verdict, its side effects, and the receipt.

use jiff::SignedDuration;

use super::receipt::{self, Rewrite};
use super::verdict::{self, Asked, Doubt, Judgement};
use super::{damage, side_effects};
use crate::model::actor::Actor;
use crate::model::call::{Caller, Pending, Prediction, Reach, Stage};
use crate::model::change::{Change, Expected, Request};
use crate::model::decision::{Decision, Note, Voice, WriteFate};
use crate::model::event::Ending;
use crate::model::file::{FileChange, is_same};
use crate::model::finding::{Finding, Rule};
use crate::model::hash::Hash;
use crate::model::latest::Latest;
use crate::model::lines::{self, Difference, Window};
use crate::model::record::{Kind, Record, Verdict};
use crate::model::text::{BOM, Text};
use crate::rules::before::guard::unread;
use crate::rules::case::Case;
use crate::rules::compare::Damage;
use crate::rules::end::conflict;
use crate::rules::facts::{Awaited, Target};
use crate::rules::wording::way_back;
use crate::rules::{book, revert};

/// A patch that takes longer has waited for permission.
const LONGEST_PATCH: SignedDuration = SignedDuration::from_secs(2);

/// A file's text on both sides of a call.
struct Sides<'a> {
    before: Text<'a>,
    after: Text<'a>,
    expected: Option<Expected<'a>>,
}

pub fn judge(case: &Case<'_>, decision: &mut Decision, call: &Pending, ending: &Ending<'_>, target: &Target<'_>) {
    let request = &target.request;
    let before = Text::decode(target.base.as_deref().unwrap_or_default());
    let after = Text::decode(target.disk.bytes().unwrap_or_default());
    let needs_base = matches!(request.change, Change::Replace(_) | Change::Patch(_));
    let expected = if target.base.is_some() || !needs_base {
        (request.apply)(&before, &request.change)
    } else {
        expected_by_prediction(call, target, &after)
    };
    let sides = Sides { before: before.clone(), after: after.clone(), expected };
    let was_written = target.before.zip(target.after).is_some_and(|(was, is)| was.stamp.differs_from(is.stamp));
    let asked = Asked {
        path: &target.path,
        change: &request.change,
        before: target.base.as_ref().map(|_| &*before.body),
        expected: sides.expected.as_ref().map(Expected::text),
        is_as_before: target.disk.hash().is_some()
            && target.before.and_then(|state| state.hash()) == target.disk.hash(),
        failed: ending.failed,
        user_modified: ending.user_modified,
        was_written,
        has_fixer: &|| case.lookup.has_fixer(),
    };
    let is_heredoc = call.reach == Reach::Anything;
    let judgement = if ending.staged {
        Judgement::Unverified(Doubt::Staged)
    } else {
        verdict::judge(&asked, &target.disk, &sides.after)
    };
    let shared_judgement = beside_another_writer(case, call, target, &sides, &judgement);
    // Calls of one turn that meet in a file go back together, so it does not matter which wrote what.
    let is_unsure = shared_judgement.is_some()
        && (shared_judgement == Some(Judgement::ChangedByUser)
            || rivals(case, call, target).iter().any(|rival| rival.turn.id != call.caller.turn.id));
    let judgement = match shared_judgement {
        Some(judgement) => judgement,
        // No formatter runs on what a command writes, unless the user has a hook for that.
        None if is_heredoc && matches!(judgement, Judgement::Altered(_)) && !case.lookup.has_fixer() => {
            let window = Window::between(asked.expected.unwrap_or_default(), &sides.after.body);
            Judgement::Corrupt(Damage::Garbled, window.first_line())
        }
        None => judgement,
    };

    let verdict = judgement.verdict();
    let change = target.change(call, case.now);
    let mut rules = Vec::new();
    let tool = if is_heredoc { "heredoc" } else { &call.caller.tool };
    if let Some(mut alarm) = verdict::alarm(&asked, tool, &judgement, &sides.after.body) {
        if !change.is_idle() && !change.is_creation() {
            alarm.text += &format!(" What it held was replaced. {}", way_back(&call.caller.id, [change.no_copy]));
        }
        rules.extend(case.say(decision, Voice::Block, &alarm));
        decision.doubted.push((target.path.clone(), target.after));
    }
    if verdict.is_on_disk() {
        rules.extend(
            side_effects(case, target, &sides).iter().filter_map(|finding| case.say(decision, Voice::Warn, finding)),
        );
        decision.receipt.extend(receipt(target, &sides, &judgement));
        note_what_is_known(case, decision, target, &sides);
    }

    let record = Record {
        kind: Kind::Change,
        verdict: Some(verdict),
        reason: judgement.reason().into(),
        made_by: Some(if is_heredoc { Actor::NamedEdit } else { Actor::FileTool }),
        unsure: is_unsure,
        junk: if is_heredoc { book::is_of_junk(case, &change) } else { case.lookup.is_temporary(&target.path) },
        rules,
        temp_free: if is_heredoc { call.temp_free } else { None },
        ms: call.milliseconds_at(case.now),
        ..book::record(case, &call.caller, &change)
    };
    if change.is_idle() || verdict == Verdict::Failed {
        decision.records.push(Record { no_copy: "".into(), ..record });
    } else {
        enter(case, decision, call, target, &change, record);
    }
    let fate = match verdict {
        Verdict::Lost => WriteFate::Lost,
        Verdict::Failed => WriteFate::Failed,
        _ => WriteFate::Landed,
    };
    book::note_write(case, decision, &target.path, fate);
    if !is_heredoc {
        decision.edited.extend(decision.writes.last().cloned());
    }
}

fn enter(
    case: &Case<'_>,
    decision: &mut Decision,
    call: &Pending,
    target: &Target<'_>,
    change: &FileChange,
    mut record: Record<'static>,
) {
    if let Some(origin) = case.targets.iter().find(|origin| origin.is_moved_to(target)) {
        record.moved_from = origin.path.as_str().to_owned().into();
        record.origin = origin.before.and_then(|state| state.hash());
    }
    if let Some(arrival) = case.targets.iter().find(|arrival| target.is_moved_to(arrival)) {
        record.moved_to = arrival.path.as_str().to_owned().into();
    }
    book::enter(case, decision, change, record.clone());
    if call.reach == Reach::Targets && !change.is_removal() {
        tell_if_undoing_others(case, decision, call, change, &record);
    }
}

/// With no copy of the earlier text, the hash that was worked out before the call can still vouch for the disk.
fn expected_by_prediction<'a>(call: &Pending, target: &Target<'_>, disk: &'a Text<'_>) -> Option<Expected<'a>> {
    let is_met = call.snapshot(&target.path)?.prediction == Some(Prediction::Text(Hash::of(disk.body.as_bytes())));
    is_met.then(|| Expected::whole(disk.body.as_ref().into()))
}

/// The judgement that holds instead, if another call or the user may have changed the file too.
fn beside_another_writer(
    case: &Case<'_>,
    call: &Pending,
    target: &Target<'_>,
    sides: &Sides<'_>,
    judgement: &Judgement,
) -> Option<Judgement> {
    let has_other_change = match judgement {
        Judgement::Altered(_) => true,
        Judgement::Corrupt(..) => judgement.could_be_another_change() || could_be_edited(sides),
        _ => false,
    };
    if has_other_change && !rivals(case, call, target).is_empty() {
        Some(match judgement {
            _ if is_made_on_latest(case, target, &sides.after) => Judgement::Verified,
            Judgement::Corrupt(..) => Judgement::Unverified(Doubt::Contested),
            _ => judgement.clone(),
        })
    } else if may_be_users(case, call, target, judgement) {
        Some(Judgement::ChangedByUser)
    } else {
        None
    }
}

/// Another edit may delete the last lines or repeat some, which looks like a cut or padding but leaves whole lines.
fn could_be_edited(Sides { before, after, .. }: &Sides<'_>) -> bool {
    let ends_as_before = after.body.ends_with('\n') == before.body.ends_with('\n');
    ends_as_before && !after.body.trim().is_empty() && !after.body.contains('\0')
}

/// Whether the disk holds just what the call makes of the version that another call has left since it began.
fn is_made_on_latest(case: &Case<'_>, target: &Target<'_>, disk: &Text<'_>) -> bool {
    let Request { change, apply, .. } = &target.request;
    let latest = case.latest.get(&target.path).and_then(|latest| case.text(latest.state?.hash()));
    latest.is_some_and(|latest| apply(&Text::of(&latest), change).is_some_and(|expected| expected.text() == disk.body))
}

/// The agent knows the lines that it wrote. A conflict that it worked on is looked at again when the turn ends.
fn note_what_is_known(case: &Case<'_>, decision: &mut Decision, target: &Target<'_>, sides: &Sides<'_>) {
    let marks = if matches!(target.request.change, Change::Write(_)) {
        lines::split(&sides.after.body).filter_map(unread::mark).collect()
    } else {
        let written = Difference::between(&sides.before.body, &sides.after.body).added;
        written.iter().filter_map(|line| unread::mark(line.text)).collect()
    };
    decision.seen.push((target.path.clone(), marks));
    if conflict::has_markers(&sides.before.body) {
        decision.marks.push(conflict::mark(&case.progress.turn.id));
    }
}

/// A patch is applied to the file as it is once the user has agreed, and nothing tells what that was.
fn may_be_users(case: &Case<'_>, call: &Pending, target: &Target<'_>, judgement: &Judgement) -> bool {
    let has_waited = case.now.duration_since(call.at) > LONGEST_PATCH;
    let has_other_change = || match judgement {
        Judgement::Altered(_) => !case.lookup.has_fixer(),
        _ => judgement.could_be_another_change(),
    };
    matches!(target.request.change, Change::Patch(_)) && has_waited && has_other_change()
}

/// The other calls, of any session, that are changing the file too or just have.
fn rivals(case: &Case<'_>, call: &Pending, target: &Target<'_>) -> Vec<Caller> {
    let has_changed = |latest: &Latest| latest.at > call.at && !is_same(latest.state, target.before);
    let last =
        case.latest.get(&target.path).filter(|latest| has_changed(latest)).and_then(|_| case.last_link(&target.path));
    let is_aimed_at_it = |other: &&Awaited| {
        let names_it = other.call.names.iter().any(|name| name.path == target.path);
        other.next != Stage::Over && (names_it || other.call.snapshot(&target.path).is_some())
    };
    let running = case.others.iter().filter(is_aimed_at_it).map(|other| other.call.caller.clone());
    last.filter(Record::is_by_call).map(|link| link.caller()).into_iter().chain(running).collect()
}

/// Tells another session that is at work if this call has undone its change.
fn tell_if_undoing_others(
    case: &Case<'_>,
    decision: &mut Decision,
    call: &Pending,
    change: &FileChange,
    record: &Record<'static>,
) {
    let Some(last) = case.last_link(&change.path).filter(|link| link.session != call.caller.session) else { return };
    let is_at_work = case.lookup.turn_under_way(&last.session).is_some_and(|progress| progress.turn.id == last.turn);
    let Some(revert) = is_at_work.then(|| revert::find(case, change)).flatten() else { return };
    book::judge_again(decision, &revert.pieces, record, Verdict::Reverted, revert.harm.into());
    if case.is_on(Rule::Reverted) {
        let fact = format!(
            "{} no longer has your change: a call of another session ({}) undid it.",
            change.path, call.caller.tool
        );
        for message in revert::messages(&fact, &call.caller.id, [change.no_copy]) {
            decision.notes.push(Note { session: last.session.to_string(), message });
        }
    }
}

fn side_effects(case: &Case<'_>, target: &Target<'_>, sides: &Sides<'_>) -> Vec<Finding> {
    let path = &target.path;
    let replacements = sides.expected.iter().flat_map(Expected::replacements);
    let mut findings: Vec<Finding> =
        replacements.filter_map(|replaced| side_effects::broken_words(path, &replaced)).collect();
    if let (Some(old), Some(new)) = (&target.base, target.disk.bytes())
        && sides.before.body != sides.after.body
    {
        findings.extend(side_effects::on_form(case, path, (old, &sides.before), (new, &sides.after)));
        findings.extend(damage::inspect_form(path, old, new));
        if matches!(&target.request.change, Change::Write(content) if content.starts_with(BOM)) {
            findings.retain(|finding| finding.rule != Rule::Bom);
        }
    }
    let texts = [&*sides.before.body, &*sides.after.body];
    findings.extend(side_effects::indentation(path, &target.request.change, sides.expected.as_ref(), texts));
    let origin = case.targets.iter().find(|origin| origin.is_moved_to(target)).unwrap_or(target);
    if let Some((before, after)) = origin.before.zip(target.after) {
        findings.extend(side_effects::on_inode(path, before, after));
    }
    findings
}

fn receipt(target: &Target<'_>, sides: &Sides<'_>, judgement: &Judgement) -> Option<String> {
    let path = &target.path;
    match judgement {
        Judgement::UndoneByFixer(lines) => return Some(receipt::taken_back(path, lines)),
        Judgement::Altered(lines) if !lines.is_empty() => return Some(receipt::trimmed(path, "the write", lines)),
        _ => {}
    }
    let rewrite = || Rewrite::between(&sides.before.body, &sides.after.body);
    match &target.request.change {
        Change::Write(_) if !sides.before.body.is_empty() => {
            let rewrite = rewrite();
            if rewrite.is_worth_telling() { rewrite.receipt(path) } else { None }
        }
        Change::Replace(replacements) => {
            let of_step = sides
                .expected
                .iter()
                .flat_map(Expected::replacements)
                .find_map(|replaced| receipt::of_replace_all(path, &replaced))?;
            // Line numbers have to fit the file as it is, after any formatter and after a MultiEdit's last step.
            if replacements.len() == 1 && *judgement == Judgement::Verified {
                Some(of_step)
            } else {
                rewrite().receipt(path)
            }
        }
        Change::Patch(_) => receipt::of_hunks(path, &sides.expected.as_ref()?.surprises),
        _ => None,
    }
}
