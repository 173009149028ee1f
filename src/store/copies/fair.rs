//! The order in which versions give way: the project that uses the most, in it the file that does, and of that the oldest.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::inventory::Stored;

/// All the versions, the first to give way first. `project_of` names the project of an owner.
pub fn order<'a>(versions: Vec<Stored>, project_of: impl Fn(Option<usize>) -> &'a str) -> Vec<Stored> {
    let mut files: HashMap<Option<usize>, Vec<Stored>> = HashMap::default();
    for version in versions {
        files.entry(version.owner).or_default().push(version);
    }
    let mut projects: HashMap<&str, Vec<Vec<Stored>>> = HashMap::default();
    for (owner, mut file) in files {
        file.sort_unstable_by_key(|version| version.used_at);
        projects.entry(project_of(owner)).or_default().push(file);
    }
    largest_first(projects.into_values().map(largest_first).collect())
}

/// Takes each next version from the front of the queue in which the most is left.
fn largest_first(queues: Vec<Vec<Stored>>) -> Vec<Stored> {
    let size = |queue: &Vec<Stored>| queue.iter().map(|version| version.cost).sum();
    let mut sizes: BinaryHeap<(u64, usize)> = queues.iter().map(size).zip(0..).collect();
    let mut queues: Vec<_> = queues.into_iter().map(Vec::into_iter).collect();
    let mut order = Vec::new();
    while let Some((left, position)) = sizes.pop() {
        if let Some(version) = queues[position].next() {
            sizes.push((left - version.cost, position));
            order.push(version);
        }
    }
    order
}
