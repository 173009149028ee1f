//! Whether a change that landed has been undone since.

use super::command::{list, way_back};
use super::landing::{self, Damage, Landing};
use crate::model::file::Found;
use crate::model::finding::{Finding, Rule};
use crate::model::hash::Hash;
use crate::model::path::{printable, shell_word};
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

/// How work was lost, and the index of the earliest change that went with it.
///
/// `befores` has what each of the agent's changes replaced, oldest first, and `last` what the file last held.
pub fn loss(
    path: &str,
    befores: &[Option<Hash>],
    last: Hash,
    now: &Found,
    copy: impl Fn(Hash) -> Option<Vec<u8>>,
) -> Option<(Loss, usize)> {
    let latest = befores.len().checked_sub(1)?;
    let now = match now {
        Found::Missing => return Some((Loss::Removed, 0)),
        Found::File(content) if content.state.hash != last => content,
        _ => return None,
    };
    let (last, disk) = (copy(last), Text::decode(&now.bytes).body);
    let last = last.as_deref().map(|bytes| Text::decode(bytes).body);
    if let Some(first) = befores.iter().rposition(|before| *before == Some(now.state.hash)) {
        // A formatter undoes a change of layout, and a fixer an import that is not used yet.
        let by_formatter = last.is_some_and(|last| landing::is_cosmetic(path, &last, &disk));
        return (!by_formatter).then_some((Loss::Undone, first));
    } else if disk.is_empty() {
        return Some((Loss::CutShort, latest));
    }
    let last = last?;
    let mut ends = vec![0, latest];
    ends.dedup();
    ends.into_iter().find_map(|first| {
        let before = befores[first].and_then(&copy).unwrap_or_default();
        match landing::compare(path, &Text::decode(&before).body, &last, &disk) {
            Landing::Absent if !is_rewritten(&Text::decode(&before).body, &last, &disk) => Some((Loss::Undone, first)),
            Landing::Damaged(Damage::CutShort, _) => Some((Loss::CutShort, latest)),
            _ => None,
        }
    })
}

/// Whether the new text gave way to something else again, rather than to what it had replaced.
fn is_rewritten(before: &str, last: &str, disk: &str) -> bool {
    use crate::model::lines::Difference;
    let (change, drift) = (Difference::between(before, last), Difference::between(last, disk));
    change.dropped.is_empty()
        && drift.added.iter().any(|line| change.added.iter().take(100).any(|new| new.number == line.number))
}

/// The fact alone for the model, since the user may have meant it, and the fact with the way back for the user.
pub fn reverted(path: &str, loss: Loss, has_copy: bool) -> (Finding, Finding) {
    let what = match loss {
        Loss::Undone => "no longer has the change made in this session",
        Loss::CutShort => "has been cut short since it was changed in this session",
        Loss::Removed => "has been removed since it was changed in this session",
    };
    let fact = format!("{} {what}. No call of the agent's is known to have done that.", printable(path));
    (Rule::Reverted.says(&fact), Rule::Reverted.says(fact + &way_back(path, has_copy)))
}

/// The receipt for work that the agent's own command threw away.
pub fn discarded(paths: &[&str], id: &str) -> String {
    let subject = if let [path] = paths { path } else { id };
    format!(
        "this command discarded verified changes to {}. If that was not meant: hookguard restore {}",
        list(paths),
        shell_word(subject)
    )
}
