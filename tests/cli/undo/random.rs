//! Random turns, hand edits and second sessions.

use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;

use crate::deeds::{Deed, deeds, killed, project, start};
use crate::world::{Snapshot, World, seeded};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Doer {
    Agent,
    SecondSession,
    Person,
}

type History = Vec<(Doer, Vec<Vec<Deed>>)>;

fn histories() -> impl Strategy<Value = (bool, History)> {
    let doer = prop::sample::select(vec![Doer::Agent, Doer::Agent, Doer::SecondSession, Doer::Person]);
    (any::<bool>(), prop::collection::vec((doer, prop::collection::vec(deeds(3), 1..3)), 1..5))
}

/// Returns the project as it was before each step, and at the end.
fn play(world: &mut World, history: &History) -> Vec<Snapshot> {
    let mut snapshots = vec![world.snapshot()];
    for (number, (doer, commands)) in history.iter().enumerate() {
        world.session = if *doer == Doer::Agent { "first" } else { "second" }.into();
        world.prompt = format!("prompt-{number}");
        if *doer == Doer::Person {
            commands.iter().flatten().for_each(|deed| deed.apply(&world.project, &format!("person, {}", world.prompt)));
        } else {
            commands.iter().for_each(|deeds| assert_eq!(start(world, deeds).after(json!({})).status, 0));
            assert_eq!(world.stop("").status, 0);
        }
        snapshots.push(world.snapshot());
    }
    snapshots
}

#[test]
fn undo_then_redo_is_the_identity() {
    let scopes = vec![vec![], vec!["--session", "first"], vec!["--since", "1h"], vec!["src"]];
    seeded(60, (histories(), prop::sample::select(scopes), any::<bool>()), |((has_git, history), scope, force)| {
        let mut world = project(has_git);
        let end = play(&mut world, &history).pop().unwrap();
        let undone = world.run(&[vec!["undo"], scope, Vec::from_iter(force.then_some("--force"))].concat());
        if undone.out.contains("hookguard redo") {
            assert_eq!(world.run(&["redo"]).status, 0, "{undone:?}");
        }
        assert_eq!(world.snapshot(), end, "{undone:?}");
    });
}

#[test]
fn turns_are_undone_one_by_one_back_to_the_start() {
    seeded(30, histories(), |(has_git, mut history)| {
        history.retain(|(doer, _)| *doer != Doer::Person);
        // A turn that changes only folders would be passed over.
        history.iter_mut().for_each(|(_, commands)| commands.push(vec![Deed::Write(0, 1)]));
        let mut world = project(has_git);
        let start = play(&mut world, &history).swap_remove(0);
        let statuses: Vec<i32> = (0..=history.len()).map(|_| world.run(&["undo"]).status).collect();
        assert_eq!((statuses.last(), world.snapshot()), (Some(&1), start), "{statuses:?}");
    });
}

#[test]
fn undo_never_loses_a_byte_that_is_not_in_its_scope() {
    seeded(80, histories(), |(has_git, mut history)| {
        // Each line has to keep the name of its writer.
        let commands = history.iter_mut().flat_map(|(_, commands)| commands);
        commands.for_each(|deeds| deeds.retain(|deed| !matches!(deed, Deed::Disguise(_))));
        let mut world = project(has_git);
        let snapshots = play(&mut world, &history);
        let ran = world.run(&["undo", "--session", "first"]);
        let (before, after) = (snapshots.last().unwrap(), world.snapshot());

        let turns = || history.iter().zip(snapshots.windows(2)).filter(|((doer, _), _)| *doer == Doer::Agent);
        for (path, was) in before {
            let is_in_scope = turns().any(|(_, sides)| sides[0].get(path) != sides[1].get(path));
            assert!(is_in_scope || after.get(path) == Some(was), "{path:?}: {ran:?}");
            for line in was.1.split("\\n").filter(|line| line.contains(" of text ") && !line.starts_with("first")) {
                assert!(after.values().any(|(_, content)| content.contains(line)), "{line} of {path:?}: {ran:?}");
            }
        }
    });
}

#[test]
fn killed_at_any_point_and_run_again_it_ends_in_the_same_tree() {
    seeded(40, (histories(), 1000..6000_u64), |((has_git, history), step)| {
        let [(calm, calm_status), (troubled, troubled_status)] = [None, Some(step)].map(|step| {
            let mut world = project(has_git);
            play(&mut world, &history);
            let args = ["undo", "--session", "first"];
            let attempt = |number: u64| killed(&world, &args, "", Duration::from_micros(number * step.unwrap()));
            let status = if step.is_some() { (1..).find_map(attempt).unwrap() } else { world.run(&args).status };
            (world.snapshot(), status)
        });
        assert_eq!((troubled, troubled_status), (calm, calm_status));
    });
}
