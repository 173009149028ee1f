//! After a call.

pub mod damage;
pub mod receipt;
pub mod side_effects;
mod target;
mod verdict;

use super::before::guard::unread;
use super::case::Case;
use super::end;
use super::space;
use crate::model::call::Pending;
use crate::model::decision::{Decision, Voice};
use crate::model::event::{Action, Call, Ending};
use crate::model::finding::Rule;
use crate::model::hints::Backticks;
use crate::model::lines;
use crate::model::path::{FilePath, file_name, printable, show};
use crate::model::record::{Record, Verdict};

pub fn decide(case: &Case<'_>, decision: &mut Decision, call: &Call<'_>, ending: &Ending<'_>) {
    if let Some(pending) = &case.call {
        for target in &case.targets {
            target::judge(case, decision, pending, ending, target);
        }
    }
    match (&call.action, &case.call) {
        (Action::Edit(_), Some(pending)) => note_redirected(case, decision, pending),
        (Action::Garbled(path), _) => {
            let path = path.as_deref().map(FilePath::of).unwrap_or_default();
            let record = case.caller.record(&path, case.now);
            decision.records.push(Record {
                verdict: Some(Verdict::Unverified),
                reason: "unreadable payload".into(),
                ..record
            });
        }
        (Action::Shell(..), pending) => after_command(case, decision, pending.as_ref(), ending),
        (Action::Read(_), _) => {
            if let (Some((path, text)), Some(range)) = (&case.read, &ending.lines_read) {
                let shown = lines::split(text).skip(range.start).take(range.len());
                decision.seen.push((path.clone(), shown.filter_map(unread::mark).collect()));
            }
        }
        (Action::Delegate, _) => end::check_report(case, decision, &ending.subagent),
        _ => {}
    }
}

/// Logs the targets that the call did not come to, since another hook sent it to another file.
fn note_redirected(case: &Case<'_>, decision: &mut Decision, call: &Pending) {
    let was_passed_over = |path: &FilePath| !case.targets.iter().any(|target| target.path == *path);
    for held in call.targets().filter(|held| was_passed_over(&held.path)) {
        decision.records.push(Record { verdict: Some(Verdict::Abandoned), ..call.caller.record(&held.path, case.now) });
    }
}

fn after_command(case: &Case<'_>, decision: &mut Decision, call: Option<&Pending>, ending: &Ending<'_>) {
    if let Some(temp) = &case.space.not_full {
        case.say(decision, Voice::Model, &space::not_full(temp, case.space.temp_free));
    }
    if let Some(call) = call.filter(|call| !call.shown.is_empty() && !ending.output_was_cut) {
        let marks: Vec<_> = unread::marks_shown(&ending.output).collect();
        decision.seen.extend(call.shown.iter().map(|path| (path.clone(), marks.clone())));
    }
    for Backticks { path, programs } in &case.backticks {
        let Some(program) = programs.iter().find(|program| was_not_found(program, &ending.output)) else { continue };
        let finding = Rule::Backticks.says(format!(
            "the heredoc for {} is not quoted, so the shell ran its backticks as commands, such as `{}`, which does not \
             exist. That text is missing from the file. Write it again with the delimiter in quotes, as in <<'EOF'.",
            show(path),
            printable(program),
        ));
        let rule = case.say(decision, Voice::Warn, &finding);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_of_file = |record: &&mut Record<'_>| record.id == case.caller.id && file_name(&record.path) == name;
        for record in decision.records.iter_mut().filter(is_of_file) {
            record.rules.extend(rule.clone());
        }
    }
}

/// Whether bash, dash or zsh complains in the output that it could not run the program.
fn was_not_found(program: &str, output: &str) -> bool {
    let complaints = [
        ": command not found",
        ": not found",
        ": No such file or directory",
        ": Permission denied",
        ": Is a directory",
    ];
    let complaints = complaints.map(|complaint| format!(": {program}{complaint}"));
    let by_zsh = ["command not found", "no such file or directory", "permission denied"]
        .map(|complaint| format!("{complaint}: {program}"));
    output.lines().any(|line| complaints.iter().chain(&by_zsh).any(|complaint| line.ends_with(complaint)))
}
