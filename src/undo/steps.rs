//! What some changes did to a repository, without what others did between them.

use indexmap::IndexMap;

use crate::model::repository::{Step, part};

/// One step for each part, which can be taken back without taking another's commit or stash entry with it. `steps` come
/// oldest first.
///
/// The step of a ref ends where somebody else first moved it, so that the ref counts as moved since, and stays.
pub fn own_net<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Step> {
    let mut by_part: IndexMap<&str, Step> = IndexMap::new();
    for step in steps {
        let Some(net) = by_part.get_mut(step.part.as_str()).filter(|net| net.before != net.after) else {
            by_part.insert(&step.part, step.clone());
            continue;
        };
        if step.part == part::STASH {
            net.before = with_others_entries(net, &step.before);
        }
        if net.after == step.before || !step.part.starts_with("refs/") {
            net.after.clone_from(&step.after);
        }
    }
    by_part.into_values().filter(|step| step.before != step.after).collect()
}

/// The stash list from before a step, with the entries that others have added or dropped since to make it `found`.
fn with_others_entries(step: &Step, found: &str) -> String {
    let was_dropped = |entry: &str| step.after.contains(entry) && !found.contains(entry);
    let was_added = |entry: &str| !step.after.contains(entry) && !step.before.contains(entry);
    let kept = step.before.split_whitespace().filter(|entry| !was_dropped(entry));
    kept.chain(found.split_whitespace().filter(|entry| was_added(entry))).collect::<Vec<_>>().join(" ")
}
