//! Which turn an undo means, and who hears of it.

use serde_json::json;

use super::{assert_has, end_turn, exits, garden, hidden, interrupted, refuses, rows, turn};
use crate::nights::snapshot::repository;

const CODEMOD: &str = "sed -i 's/$/;/' roses.txt beds/herbs.txt";

#[test]
fn an_interrupted_codemod_is_not_passed_over() {
    let mut world = garden();
    turn(&mut world, "echo good > wanted.txt");
    let good = world.snapshot();
    interrupted(&mut world, CODEMOD);
    for _ in 0..2 {
        assert_has(&refuses(&world, &["undo"]), &["roses.txt", "beds/herbs.txt", "--all", "--turn"]);
    }
    exits(&world, 0, &["undo", "--all"]);
    assert_eq!(world.snapshot(), good);
}

#[test]
fn naming_an_unsure_file_takes_it_back_and_leaves_the_others() {
    let mut world = garden();
    interrupted(&mut world, CODEMOD);
    exits(&world, 0, &["undo", "roses.txt"]);
    assert_eq!(world.text("roses.txt"), rows("roses.txt"));
    assert_has(&world.text("beds/herbs.txt"), &["herbs1;"]);
}

#[test]
fn sessions_marks_an_interrupted_turn_with_its_unsure_changes_and_one_that_changed_data() {
    let mut world = garden();
    turn(&mut world, "echo drizzle >> var/rain.csv");
    assert_has(&exits(&world, 0, &["sessions"]), &["prompt-1", "data"]);
    interrupted(&mut world, CODEMOD);
    assert_has(&exits(&world, 0, &["sessions"]), &["prompt-2", "interrupted", "unsure"]);
}

#[test]
fn a_turn_is_done_with_once_the_undo_has_taken_what_it_meant_to() {
    let mut world = garden();
    turn(&mut world, "echo 1 > first.txt");
    turn(&mut world, "echo 2 > second.txt; echo drizzle >> var/rain.csv");
    assert_has(&exits(&world, 0, &["undo"]), &["second.txt", "var"]);
    assert!(world.path("first.txt").exists() && !world.path("second.txt").exists());
    exits(&world, 0, &["undo"]);
    assert!(!world.path("first.txt").exists());
    assert_has(&world.text("var/rain.csv"), &["drizzle"]);
}

#[test]
fn a_failed_undo_does_not_capture_the_next_one() {
    let mut world = garden();
    turn(&mut world, "sed -i s/roses4/agent/ roses.txt");
    world.by_hand("sed -i s/agent/mine/ roses.txt");
    refuses(&world, &["undo"]);
    let before = world.snapshot();
    turn(&mut world, "echo 2 > second.txt");
    exits(&world, 0, &["undo"]);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn junk_and_rebuildable_folders_make_no_turn() {
    let mut world = garden();
    turn(&mut world, "echo 1 > first.txt");
    turn(
        &mut world,
        "mkdir -p __pycache__ node_modules/a; echo 1 | tee __pycache__/a.pyc node_modules/a/a.js .DS_Store",
    );
    assert!(!exits(&world, 0, &["sessions"]).contains("prompt-2"));
    let said = exits(&world, 0, &["undo"]);
    assert!(!world.path("first.txt").exists() && !said.contains("DS_Store") && !said.contains("pycache"), "{said}");
    assert!(["__pycache__/a.pyc", "node_modules/a/a.js", ".DS_Store"].iter().all(|name| world.path(name).exists()));
}

#[test]
fn only_undo_refuses_a_turn_that_is_still_running() {
    for args in [&["undo", "--force"][..], &["restore", "roses.txt"]] {
        let world = garden();
        hidden(&world, "echo more >> roses.txt");
        assert_has(&refuses(&world, &["undo"]), &["running", "--force"]);
        exits(&world, 0, args);
        assert_eq!(world.text("roses.txt"), rows("roses.txt"));
    }
}

#[test]
fn a_turn_is_refused_on_a_branch_that_lacks_its_changes_and_not_on_one_that_has_them() {
    let mut world = garden();
    world.by_hand("git branch winter");
    turn(&mut world, "echo more >> roses.txt; git commit -qam more");
    world.by_hand("git switch -q winter");
    assert_has(&refuses(&world, &["undo"]), &["main", "--force"]);
    world.by_hand("git switch -qc spring main");
    exits(&world, 0, &["undo"]);
    assert_eq!(world.text("roses.txt"), rows("roses.txt"));
}

#[test]
fn files_only_leaves_the_turns_commit_and_staging() {
    let mut world = garden();
    let before = world.snapshot();
    turn(&mut world, "echo more >> roses.txt; git commit -qam more; echo new > new.txt; git add new.txt");
    let git = repository(&world);
    exits(&world, 0, &["undo", "--files-only"]);
    assert_eq!((world.snapshot(), repository(&world)), (before, git));
}

#[test]
fn the_model_hears_once_what_was_taken_back() {
    let mut world = garden();
    world.edit("tulips.txt", "tulips5", "daffodils").silent();
    end_turn(&mut world);
    exits(&world, 0, &["undo"]);
    let next_call = || {
        let call = world.call("Bash", json!({ "command": "npm test" }));
        let replies = [call.before(), call.after(json!({}))];
        replies.iter().for_each(|reply| reply.calm());
        replies.map(|reply| reply.told()).concat()
    };
    assert_has(&next_call(), &["hookguard receipt: ", "tulips.txt"]);
    assert_eq!(next_call(), "");
}
