//! Facts in, a decision out. There is a folder for each moment, and one for changes, which any moment may find.

pub mod after;
pub mod before;
mod beyond;
pub mod book;
pub mod case;
pub mod changes;
pub mod claims;
pub mod compare;
pub mod coverage;
pub mod end;
pub mod facts;
pub mod space;
pub mod syntax;
mod wording;
mod work;

use self::case::Case;
use crate::model::decision::{Decision, Message, Note, Voice};
use crate::model::event::Moment;

pub fn decide(case: &Case<'_>, moment: &Moment<'_>) -> Decision {
    let mut decision = Decision { marks: case.marks.clone(), ..Decision::default() };
    pass_on_notes(case, &mut decision, moment);
    changes::judge(case, &mut decision, Some(moment));
    match moment {
        Moment::Before(call) => before::decide(case, &mut decision, call),
        Moment::After(call, ending) => after::decide(case, &mut decision, call, ending),
        Moment::Stop(_) => end::decide(case, &mut decision),
        Moment::Compacted | Moment::Interrupted | Moment::SessionEnd => {}
    }
    coverage::own_up(case, &mut decision);
    beyond::own_up(case, &mut decision);

    if case.policy.receipts && !decision.receipt.is_empty() {
        let text = format!("hookguard receipt: {}", decision.receipt.join("; "));
        decision.messages.push(Message { voice: Voice::Model, text });
    }
    name_main_tree(case, &mut decision);
    decision
}

/// In a linked worktree, the project's records name its repository's main tree too.
fn name_main_tree(case: &Case<'_>, decision: &mut Decision) {
    if decision.records.is_empty() {
        return;
    }
    let Some(main_tree) = case.lookup.main_tree() else { return };
    for record in decision.records.iter_mut().filter(|record| record.project == case.caller.project.as_str()) {
        record.main_tree = main_tree.as_str().to_owned().into();
    }
}

/// At a stop only the user can hear a note, so the model's share waits for its next call.
fn pass_on_notes(case: &Case<'_>, decision: &mut Decision, moment: &Moment<'_>) {
    decision.messages.extend(case.notes.iter().cloned());
    if matches!(moment, Moment::Stop(_)) {
        let for_both = case.notes.iter().filter(|note| note.voice == Voice::Warn);
        let for_model = for_both.map(|note| Message { voice: Voice::Model, text: note.text.clone() });
        decision.notes.extend(for_model.map(|message| Note { session: case.caller.session.clone(), message }));
    }
}
