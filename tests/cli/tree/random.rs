//! Random changes as a command's, in git and without, with kills in between.

use std::collections::BTreeSet;
use std::time::Duration;

use hookguard::model::path::FilePath;
use hookguard::model::record::Record;
use proptest::prelude::*;
use serde_json::json;

use crate::deeds::{deeds, killed, project, start};
use crate::world::{Snapshot, World, seeded};

fn differing(world: &World, before: &Snapshot, after: &Snapshot) -> BTreeSet<FilePath> {
    let paths = before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
    paths.map(|path| FilePath::of(&world.project.join(path))).collect()
}

/// The files that the log says have changed, past its first `skipped` bytes; and whether the call changed them all.
fn logged(world: &World, skipped: usize, id: &str) -> (BTreeSet<FilePath>, bool) {
    let text = world.log_text();
    let records = text[skipped..].lines().filter_map(|line| serde_json::from_str::<Record<'_>>(line).ok());
    let changes: Vec<_> = records.filter(|record| record.replaced_something() && record.by.is_empty()).collect();
    (changes.iter().map(Record::file).collect(), changes.iter().all(|record| record.id == id))
}

#[test]
fn the_log_names_exactly_what_changed_and_a_restore_returns_the_tree() {
    let kill = prop::option::of(0..12_000_u64);
    seeded(60, (any::<bool>(), prop::collection::vec((deeds(5), kill), 1..4)), |(has_git, commands)| {
        let world = project(has_git);
        let mut way_back = Vec::new();
        for (deeds, kill) in commands {
            let (before, skipped, began) = (world.snapshot(), world.log_text().len(), jiff::Timestamp::now());
            let call = start(&world, &deeds);
            let closing = call.payload("PostToolUse", json!({ "tool_response": {} }));
            if let Some(delay) = kill.map(Duration::from_micros) {
                killed(&world, &["hook"], &closing.to_string(), delay);
                // The hook of the next call, which finds what is left, is killed too.
                let next = world.call("Bash", json!({ "command": "make" })).payload("PreToolUse", json!({}));
                killed(&world, &["hook"], &next.to_string(), delay);
                start(&world, &[]).after(json!({})).calm();
            } else {
                assert_eq!(world.hook(&closing).status, 0);
            }
            let changed = differing(&world, &before, &world.snapshot());
            let (files, is_the_calls) = logged(&world, skipped, &call.id);
            assert_eq!(files, changed);
            assert!(is_the_calls || kill.is_some());
            way_back.extend((!changed.is_empty()).then_some((
                is_the_calls.then_some(call.id),
                began.to_string(),
                before,
            )));
        }
        for (id, began, before) in way_back.into_iter().rev() {
            // The id of a call whose work was lost later stands for that work.
            let was_lost =
                |id: &str| world.records().iter().any(|record| record["id"] == id && record["by"].is_string());
            let args = match id.as_deref().filter(|id| !was_lost(id)) {
                Some(id) => vec!["restore", id],
                None => vec!["restore", ".", "--at", &began],
            };
            let ran = world.run(&args);
            assert_eq!((ran.status, world.snapshot()), (0, before), "{args:?}: {ran:?}");
        }
    });
}
