//! Whether a change that landed has been undone since.

use super::command::{list, way_back};
use super::landing::{self, Damage, Landing};
use crate::model::file::Found;
use crate::model::finding::{Finding, Rule};
use crate::model::hash::Hash;
use crate::model::lines;
use crate::model::path::{printable, suggest};
use crate::model::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Loss {
    #[strum(serialize = "undone")]
    Undone,
    #[strum(serialize = "cut short")]
    CutShort,
    #[strum(serialize = "removed")]
    Removed,
}

/// What a change from elsewhere did to the agent's work in a file.
#[derive(Debug, PartialEq)]
pub enum Fate {
    Kept,
    /// A fixer took something from these lines of the latest change.
    Trimmed(Vec<usize>),
    /// With the index of the earliest change that went.
    Lost(Loss, usize),
}

/// The agent's work in one file.
pub struct Work<'a, C> {
    pub path: &'a str,
    /// What each of its changes replaced, oldest first.
    pub befores: Vec<Option<Hash>>,
    /// What the file last held.
    pub last: Option<Hash>,
    /// Loads the content with that hash.
    pub copy: C,
}

impl<C: Fn(Hash) -> Option<Vec<u8>>> Work<'_, C> {
    fn text(&self, hash: Option<Hash>) -> Option<String> {
        Some(Text::decode(&(self.copy)(hash?)?).body.into_owned())
    }

    /// `may_be_fixed` says whether a formatter or a fixer can have run.
    pub fn fate(&self, now: &Found, may_be_fixed: impl Fn() -> bool) -> Fate {
        let (Some(latest), Some(_)) = (self.befores.len().checked_sub(1), self.last) else { return Fate::Kept };
        let now = match now {
            Found::Missing => return Fate::Lost(Loss::Removed, 0),
            Found::File(content) if Some(content.state.hash) != self.last => content,
            _ => return Fate::Kept,
        };
        let disk = Text::decode(&now.bytes).body;
        if let Some(first) = self.befores.iter().rposition(|before| *before == Some(now.state.hash)) {
            let last = may_be_fixed().then(|| self.text(self.last)).flatten();
            let fixed = last.and_then(|last| landing::undone::by_fixer(self.path, &disk, &last));
            return fixed.map_or(Fate::Lost(Loss::Undone, first), Fate::Trimmed);
        } else if disk.is_empty() {
            return Fate::Lost(Loss::CutShort, latest);
        }
        let Some(last) = self.text(self.last) else { return Fate::Kept };
        let since = |first: usize| {
            let before = self.text(self.befores[first]).unwrap_or_default();
            match landing::compare(self.path, &before, &last, &disk) {
                Landing::Absent => Some(Fate::Lost(Loss::Undone, first)),
                Landing::Damaged(Damage::CutShort, _)
                    if !is_snipped(&last, &disk) || landing::lacks_some(self.path, &before, &last, &disk) =>
                {
                    Some(Fate::Lost(Loss::CutShort, latest))
                }
                Landing::Altered { trimmed } if first == latest && !trimmed.is_empty() => Some(Fate::Trimmed(trimmed)),
                _ => None,
            }
        };
        since(0).or_else(|| since(Some(latest).filter(|latest| *latest > 0)?)).unwrap_or(Fate::Kept)
    }

    /// Whether a command that throws work away has taken any of this; or, if it also `edits` the file, a whole change.
    pub fn is_discarded(&self, now: &Found, edits: bool) -> bool {
        let Some(&first) = self.befores.first() else { return false };
        let lacks_some = || {
            let before = if first.is_some() { self.text(first)? } else { String::new() };
            Some(landing::lacks_some(self.path, &before, &self.text(self.last)?, &Text::decode(now.bytes()?).body))
        };
        matches!(self.fate(now, || false), Fate::Lost(..)) || !edits && lacks_some().unwrap_or(true)
    }
}

/// Whether only a few whole lines are gone from the end, as when a person deletes them.
fn is_snipped(last: &str, disk: &str) -> bool {
    let tail = &last[disk.len()..];
    disk.ends_with('\n') && lines::count(tail) <= 5 && tail.len() * 4 < last.len()
}

/// The fact alone for the model, since the user may have meant it, and the fact with the way back for the user.
///
/// Once the file has been changed again, its path leads back only that far, and the way back is by the `undone` call's id.
pub fn reverted(path: &str, loss: Loss, has_copy: bool, undone: Option<&str>) -> (Finding, Finding) {
    let what = match loss {
        Loss::Undone => "no longer has the change made in this session",
        Loss::CutShort => "has been cut short since it was changed in this session",
        Loss::Removed => "has been removed since it was changed in this session",
    };
    let fact = format!("{} {what}. No call of the agent's is known to have done that.", printable(path));
    let way_back = match undone.filter(|_| has_copy) {
        Some(id) => {
            format!(" To put it back, in place of the change since: {}", suggest("restore --force", id))
        }
        None => way_back(path, has_copy),
    };
    (Rule::Reverted.says(&fact), Rule::Reverted.says(fact + &way_back))
}

/// The receipt for work that the agent's own command threw away.
pub fn discarded(paths: &[&str], id: &str) -> String {
    let subject = if let [path] = paths { path } else { id };
    format!(
        "this command discarded verified changes to {}. If that was not meant: {}",
        list(paths),
        suggest("restore", subject)
    )
}
