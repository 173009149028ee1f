//! The agent's work being undone by somebody else: a person, a program, or another session's file tool.

use super::case::Case;
use super::compare;
use super::wording::way_back;
use super::work::{self, Piece};
use crate::model::decision::{Message, Voice};
use crate::model::file::{FileChange, NoCopy};
use crate::model::finding::Rule;
use crate::model::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Harm {
    #[strum(serialize = "undone")]
    Undone,
    #[strum(serialize = "cut short")]
    CutShort,
    #[strum(serialize = "removed")]
    Removed,
}

pub struct Revert {
    pub harm: Harm,
    /// The agents' pieces that went, latest first. There is at least one.
    pub pieces: Vec<Piece>,
}

/// `None` if the file still has the agents' work, or git has.
pub fn find(case: &Case<'_>, change: &FileChange) -> Option<Revert> {
    let content = change.before_hash().filter(|content| Some(*content) != change.after_hash())?;
    let harm = harm(case, change)?;
    let mut pieces = work::pieces(case, &change.path, content);
    pieces.retain(Piece::is_by_agents_hand);
    if harm == Harm::CutShort {
        // The file is wrecked, even if the cut has spared the agent's own lines.
        pieces.truncate(1);
    } else {
        pieces = work::lost(case, change, pieces, change.after_hash());
    }
    (!pieces.is_empty()).then_some(Revert { harm, pieces })
}

/// What may have happened to the work. Most changes are a person's typing, and end here.
fn harm(case: &Case<'_>, change: &FileChange) -> Option<Harm> {
    let last = case.last_link(&change.path)?;
    if change.is_removal() {
        return Some(Harm::Removed);
    }
    let (was, is) = case.texts(change)?;
    if was.strip_prefix(&is).is_some_and(|tail| !tail.trim().is_empty()) {
        let is_as_before = work::is_earlier_version(case, &change.path, change.after_hash()?);
        return if is_as_before { Some(Harm::Undone) } else { (!is_snipped(&was, &is)).then_some(Harm::CutShort) };
    }
    let lacks =
        |piece: &Piece| piece.texts(case).is_some_and(|(before, after)| compare::lacks_change(&before, &after, &is));
    let is_undone = if last.actor().is_agents_hand() && last.after == change.before_hash() {
        compare::lacks_change(&case.text(last.source()).unwrap_or_default(), &was, &is)
    } else {
        let pieces = work::pieces(case, &change.path, change.before_hash()?);
        pieces.iter().find(|piece| piece.is_by_agents_hand()).is_some_and(lacks)
    };
    (is_undone || work::is_earlier_version(case, &change.path, change.after_hash()?)).then_some(Harm::Undone)
}

/// Whether only a few whole lines are gone from the end, as when a person deletes them.
fn is_snipped(was: &str, is: &str) -> bool {
    let tail = &was[is.len()..];
    is.ends_with('\n') && lines::count(tail) <= 5 && tail.len() * 4 < was.len()
}

/// The fact alone for the model, since the user may have meant it, and the fact with the way back for the user.
pub fn messages(fact: &str, id: &str, no_copy: impl IntoIterator<Item = Option<NoCopy>>) -> [Message; 2] {
    let say = |voice, text: String| Message { voice, text: Rule::Reverted.says(text).to_string() };
    [say(Voice::User, format!("{fact} {}", way_back(id, no_copy))), say(Voice::Model, fact.to_owned())]
}
