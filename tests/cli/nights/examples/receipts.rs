//! What the model is told in passing.

use std::thread;
use std::time::Duration;

use serde_json::json;

use super::{assert_has, exits, garden, hidden, rows, turn};

#[test]
fn the_model_hears_of_undos_and_redos_in_their_order() {
    let mut world = garden();
    turn(&mut world, "rm roses.txt; echo 1 > weeds.txt");
    for commands in [&["undo", "redo"][..], &["undo", "redo", "undo"], &["redo", "undo"]] {
        for command in commands {
            // File times lag the clock.
            thread::sleep(Duration::from_millis(20));
            exits(&world, 0, &[command]);
        }
        let told = world.call("Bash", json!({ "command": "ls" })).before().told();
        let (_, last) = told.rsplit_once("`hookguard ").unwrap();
        assert!(last.starts_with(commands[commands.len() - 1]), "{commands:?}: {told}");
        let (restored, removed) = last.split_once(", and removed ").unwrap();
        assert_eq!(restored.ends_with("roses.txt"), removed.ends_with("weeds.txt"), "{told}");
        assert_eq!(restored.ends_with("roses.txt"), last.starts_with("undo"), "{told}");
    }
}

#[test]
fn a_lockfile_that_its_tool_keeps_up_needs_no_receipt() {
    let world = garden();
    world.put("package.json", rows("wanted"));
    world.put("package-lock.json", rows("pinned"));
    let told = hidden(&world, "echo spade | tee -a package.json package-lock.json").told();
    assert!(told.contains("package.json") && !told.contains("package-lock.json"), "{told}");
}

#[test]
fn work_that_a_stopped_rebase_has_stashed_is_said_to_be_safe() {
    let world = garden();
    world.by_hand(
        "git switch -qc red; echo red > roses.txt; git commit -qam red; git switch -q -; \
         echo white > roses.txt; git commit -qam white; echo mine >> tulips.txt",
    );
    let reply = hidden(&world, "! git rebase -q --autostash red");
    reply.calm();
    assert_has(&reply.told(), &["tulips.txt into a git stash"]);
}

#[test]
fn an_undo_offers_to_take_back_just_what_it_left() {
    let mut world = garden();
    turn(&mut world, "mkdir shed; echo 10 >> var/rain.csv");
    assert_has(&exits(&world, 0, &["undo"]), &[": 1 folder removed.", "To take back the data too: "]);
}
