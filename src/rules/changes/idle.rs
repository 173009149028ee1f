//! Edits that changed nothing. One that matches nothing still writes its file again, so a new stamp proves that it ran.

use foldhash::HashSet;

use super::names::Names;
use super::ran::Ran;
use crate::model::call::{Name, Pending};
use crate::model::decision::{Decision, Voice, WriteFate};
use crate::model::file::FileChange;
use crate::model::file_types::is_scratch;
use crate::model::finding::{Finding, Rule};
use crate::model::hints::Intent;
use crate::model::record::{Record, Verdict};
use crate::model::text::{Encoding, Endings, Text};
use crate::rules::book;
use crate::rules::case::Case;
use crate::rules::wording::list;

/// `changes` are all of the call's, the idle ones included. However many files an edit missed, that is one fault.
pub fn judge(case: &Case<'_>, decision: &mut Decision, call: &Pending, ran: &Ran<'_>, changes: &[&FileChange]) {
    let names = Names::of(call);
    let edit_of = |change: &FileChange| names.covering(change).filter(|name| name.intent == Intent::Edit);
    // An edit by way of a temp file brings that file's mode.
    let left_content = |change: &FileChange| {
        let has_same_bytes = change.before_hash().is_some() && change.before_hash() == change.after_hash();
        change.is_idle() || (has_same_bytes && edit_of(change).is_some())
    };
    let (idle, real): (Vec<&FileChange>, Vec<&FileChange>) =
        changes.iter().filter(|change| !change.is_of_folder()).partition(|change| left_content(change));
    let was_written = |change: &&FileChange| {
        change.before.zip(change.after).is_some_and(|(was, is)| was.stamp.differs_from(is.stamp))
    };
    let rewritten: Vec<&FileChange> = idle.into_iter().filter(was_written).collect();

    let effective_steps: HashSet<u32> =
        real.iter().filter_map(|change| edit_of(change)).map(|name| name.step).collect();
    let is_backup = |change: &&FileChange| change.is_creation() && is_scratch(&change.path);
    let changed_nothing = real.iter().all(|change| change.git.is_ignored || is_backup(change));
    let is_script_that_replaces = call.has_inline_script && speaks_of_replacing(ran.text);
    let has_missed = |change: &&FileChange| match edit_of(change) {
        Some(name) => !effective_steps.contains(&name.step),
        None => {
            changed_nothing
                && names.covering(change).is_none_or(|name| name.intent == Intent::Mention)
                && !change.git.is_ignored
                && (call.edits_unnamed || is_script_that_replaces)
        }
    };
    let (missed, spared): (Vec<&FileChange>, Vec<&FileChange>) = rewritten.iter().copied().partition(has_missed);

    let is_named_by_script = |change: &&FileChange| is_script_that_replaces && names.covering(change).is_some();
    let paths = list(spared.into_iter().filter(is_named_by_script).map(|change| &change.path));
    if !paths.is_empty() {
        decision.receipt.push(format!("{paths}: written again with the same content"));
    }
    if let Some(first) = missed.first() {
        let rules = Vec::from_iter(case.say(decision, Voice::Warn, &finding(case, ran, &missed)));
        let record = book::record(case, &call.caller, first);
        decision.records.push(Record {
            verdict: Some(Verdict::Unchanged),
            reason: "changed nothing".into(),
            rules,
            ms: call.milliseconds_at(case.now),
            // A change of its mode has a record of its own.
            mode: record.after_mode,
            ..record
        });
        for change in &missed {
            book::note_write(case, decision, &change.path, WriteFate::Lost);
        }
    }

    let mut judged_steps = effective_steps;
    judged_steps.extend(rewritten.iter().filter_map(|change| edit_of(change)).map(|name| name.step));
    for name in &call.names {
        if name.intent == Intent::Edit && judged_steps.insert(name.step) {
            note_not_run(case, decision, call, ran, name);
        }
    }
}

fn speaks_of_replacing(script: &str) -> bool {
    [".replace", "sub(", "subn(", "sub!", "=~ s"].iter().any(|sign| script.contains(sign))
}

fn note_not_run(case: &Case<'_>, decision: &mut Decision, call: &Pending, ran: &Ran<'_>, name: &Name) {
    let (verdict, reason) =
        if ran.failed { (Verdict::Failed, "") } else { (Verdict::Unverified, "the edit may not have run") };
    decision.records.push(Record {
        verdict: Some(verdict),
        reason: reason.into(),
        ..call.caller.record(&name.path, case.now)
    });
}

fn finding(case: &Case<'_>, ran: &Ran<'_>, missed: &[&FileChange]) -> Finding {
    let reason = |change: &&FileChange| {
        let bytes = case.lookup.content(change.after_hash()?)?;
        let text = Text::decode(&bytes);
        let form = match (text.encoding, text.endings) {
            (Encoding::Utf16Le, _) => "is in UTF-16, so a pattern in UTF-8 matches nothing in it",
            (Encoding::Other, _) if !ran.text.is_ascii() => {
                "is not in UTF-8, so the pattern's other characters match nothing in it"
            }
            (_, Endings::Crlf) if ran.text.contains("$/") || ran.text.contains("\\n") => {
                "has CRLF line endings, which a pattern that ends a line has to allow for"
            }
            _ => return None,
        };
        Some(format!("{} {form}", change.path))
    };
    let reason = missed.iter().take(8).find_map(reason);
    Rule::Unchanged.says(format!(
        "the command ran but left {} exactly as before: {}. Look at the text to be changed, and correct the edit.",
        list(missed.iter().map(|change| &change.path)),
        reason.as_deref().unwrap_or("its pattern matched nothing, or the text was already so"),
    ))
}
