//! What the guard's rules would have said of a past call.

use crate::agent::claude::edit;
use crate::agent::claude::transcript::{Before, Call};
use crate::model::change::{Change, Replacement};
use crate::model::finding::Finding;
use crate::model::text::Text;
use crate::rules::after::side_effects;
use crate::rules::before::guard;

pub struct Inspection {
    pub from_excerpt: bool,
    pub findings: Vec<Finding>,
}

/// `None` if the transcript does not hold enough to carry the call out.
pub fn judge(call: &Call, before: &Before) -> Option<Inspection> {
    let (findings, from_excerpt) = match (before, &call.change) {
        (Before::Whole(text), change) => (inspect(&call.path, text, change), false),
        (Before::Excerpt(text), Change::Replace(replacements)) => {
            let spaced = |Replacement { old, new, all }: &Replacement<'_>| Replacement {
                old: old.replace('\t', "  ").into(),
                new: new.replace('\t', "  ").into(),
                all: *all,
            };
            (
                inspect(
                    &call.path,
                    &text.replace('\t', "  "),
                    &Change::Replace(replacements.iter().map(spaced).collect()),
                ),
                true,
            )
        }
        (Before::Excerpt(_), _) => return None,
    };
    Some(Inspection { from_excerpt, findings: findings? })
}

fn inspect(path: &str, before: &str, change: &Change<'_>) -> Option<Vec<Finding>> {
    let before = Text::of(before);
    let expected = edit::apply(&before, change)?;
    let broken = expected.replacements().find_map(|replaced| side_effects::broken_words(path, &replaced));
    Some(guard::inspect(path, &before, change, Some(&expected)).into_iter().chain(broken).collect())
}
