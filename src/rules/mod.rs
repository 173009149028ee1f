//! Facts in, a decision out. There is a folder for each moment, and one for changes, which any moment may find.

pub mod after;
pub mod before;
pub mod beyond;
pub mod book;
pub mod case;
pub mod changes;
pub mod claims;
pub mod compare;
pub mod coverage;
pub mod end;
pub mod facts;
mod revert;
pub mod space;
pub mod syntax;
mod wording;
mod work;

pub use self::wording::list;

use self::case::Case;
use crate::model::decision::{Decision, Message, Note, Voice};
use crate::model::event::Moment;

/// How a receipt starts. A note that does joins the call's own.
pub const RECEIPT: &str = "hookguard receipt: ";

pub fn decide(case: &Case<'_>, moment: &Moment<'_>) -> Decision {
    let mut decision = Decision { marks: case.marks.clone(), ..Decision::default() };
    pass_on_notes(case, &mut decision, moment);
    changes::judge(case, &mut decision, Some(moment));
    match moment {
        Moment::Before(call) => before::decide(case, &mut decision, call),
        Moment::After(call, ending) => {
            after::decide(case, &mut decision, call, ending);
            if let Some(call) = &case.call {
                changes::judge_targets(case, &mut decision, call);
            }
        }
        Moment::Stop(_) => end::decide(case, &mut decision),
        Moment::Compacted | Moment::Interrupted | Moment::SessionEnd => {}
    }
    coverage::own_up(case, &mut decision);
    beyond::own_up(case, &mut decision);

    if case.policy.receipts && !decision.receipt.is_empty() {
        let text = format!("{RECEIPT}{}", decision.receipt.join("; "));
        decision.messages.push(Message { voice: Voice::Model, text });
    }
    if matches!(moment, Moment::Interrupted) {
        hold_messages(case, &mut decision);
    }
    name_main_tree(case, &mut decision);
    decision
}

/// In a linked worktree, the project's records name its repository's main tree too.
fn name_main_tree(case: &Case<'_>, decision: &mut Decision) {
    if decision.records.is_empty() {
        return;
    }
    let Some(main_tree) = case.lookup.main_tree().or_else(|| case.progress.main_tree.clone()) else { return };
    for record in decision.records.iter_mut().filter(|record| record.project == case.caller.project.as_str()) {
        record.main_tree = main_tree.as_str().to_owned().into();
    }
}

/// At a stop only the user can hear a note, so the model's share waits for its next call.
fn pass_on_notes(case: &Case<'_>, decision: &mut Decision, moment: &Moment<'_>) {
    for note in &case.notes {
        match note.text.strip_prefix(RECEIPT) {
            Some(fact) => decision.receipt.push(fact.to_owned()),
            None => decision.messages.push(note.clone()),
        }
    }
    if matches!(moment, Moment::Stop(_)) {
        let for_both = case.notes.iter().filter(|note| note.voice == Voice::Warn);
        let for_model = for_both.map(|note| Message { voice: Voice::Model, text: note.text.clone() });
        decision.notes.extend(for_model.map(|message| Note { session: case.caller.session.clone(), message }));
    }
}

/// No client shows what a hook says at an interruption, so it waits for the session's next event.
fn hold_messages(case: &Case<'_>, decision: &mut Decision) {
    let held = decision.messages.drain(..).map(|message| Note { session: case.caller.session.clone(), message });
    decision.notes.extend(held);
}
