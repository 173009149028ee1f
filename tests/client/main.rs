//! hookguard inside the real clients. These need npm: `cargo test --test client -- --ignored`.
//!
//! The cases in this file hold on every system and by every route. `.ci/wine test` runs them on the Windows client.

mod client;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod codex;
#[cfg(unix)]
mod history;
mod lossy;
mod model;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod others;
mod setup;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[allow(dead_code, reason = "the real client takes the place of its stand-in")]
#[path = "../cli/world.rs"]
mod world;

use serde_json::{Value, json};

use crate::lossy::lose_next_edit;
use crate::model::{shell, tool};
use crate::setup::{Route, Setup, every_route};
use crate::world::World;

/// The client checks only the size of what it wrote, so a write of the same size can be lost unnoticed.
fn edit(world: &World) -> Vec<Value> {
    let path = world.put("a.txt", "retries = 3\n");
    vec![
        tool("Read", json!({ "file_path": path })),
        tool("Edit", json!({ "file_path": path, "old_string": "= 3", "new_string": "= 5" })),
    ]
}

#[test]
#[ignore = "needs npm"]
fn a_good_edit_and_a_command_pass_in_silence_and_doctor_agrees() {
    for setup in every_route() {
        let mut script = edit(&setup.world);
        script.push(shell("cat a.txt", "Get-Content a.txt"));
        let talk = setup.play(script);
        talk.undisturbed();
        assert!(talk.told[2].contains("retries = 5"), "{talk:?}");
        assert_eq!(setup.world.verdicts(), ["verified"]);
        setup.hookguard(&["doctor"]);
    }
}

#[test]
#[ignore = "needs npm"]
fn a_lost_edit_reaches_the_model_and_the_user_and_the_log() {
    for setup in every_route() {
        let script = edit(&setup.world);
        lose_next_edit(&setup.world.path("a.txt"), &setup.program);
        let talk = setup.play(script);
        talk.spoke_once(1, "lost");
        assert!(talk.statuses.contains(&2), "{talk:?}");
        assert_eq!(setup.world.verdicts(), ["lost"]);
    }
}

#[test]
#[ignore = "needs npm"]
fn a_wiped_file_is_told_and_undone() {
    for setup in every_route() {
        setup.world.put("My Notes/plan.md", "the user's own\n");
        let before = setup.world.snapshot();
        let wipe = shell("find . -name '*.md' -delete", "Get-ChildItem -Recurse -Filter *.md | Remove-Item");
        setup.play(vec![wipe]).spoke_once(0, "discarded");
        assert!(!setup.world.path("My Notes/plan.md").exists());
        setup.hookguard(&["undo"]);
        assert_eq!(setup.world.snapshot(), before);
    }
}

#[test]
#[ignore = "needs npm"]
fn without_the_binary_the_project_form_lets_calls_through() {
    let setup = Setup::by(Route::Project);
    std::fs::remove_file(&setup.program).unwrap();
    setup.play(edit(&setup.world)).let_through_without_a_hook();
    assert_eq!(setup.world.text("a.txt"), "retries = 5\n");
}
