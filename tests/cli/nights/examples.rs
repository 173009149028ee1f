//! The promises in the cases that random nights do not reach.

mod crowd;
mod data;
mod loss;
mod merging;
mod output;
mod receipts;
mod repositories;
mod terminal;
mod turns;
mod writing;

use serde_json::json;

use super::stage::Stage;
use crate::world::{Ran, World};

/// A repository with three committed files. The user also has an untracked file, a secrets file and ignored data.
fn garden() -> World {
    let world = Stage::new().world;
    for name in ["roses.txt", "tulips.txt", "beds/herbs.txt"] {
        world.put(name, rows(name));
    }
    world.put(".gitignore", ".env\n*.sqlite*\nvar/\ndist/\n__pycache__/\nnode_modules/\n.DS_Store\n");
    world.git_init();
    for name in ["diary.md", "var/rain.csv", "var/sun.csv"] {
        world.put(name, rows(name));
    }
    world.put(".env", "GATE_CODE=4711\n");
    world
}

/// Nine lines, which share no word with another file's.
fn rows(name: &str) -> String {
    let stem = name.rsplit('/').next().unwrap().split('.').next().unwrap();
    (1..=9).map(|number| format!("{stem}{number}\n")).collect()
}

/// Runs a script in a call whose text says nothing of it. Returns the reply after it.
#[track_caller]
fn hidden(world: &World, script: &str) -> Ran {
    let call = world.call("Bash", json!({ "command": "npm run chores" }));
    assert_eq!(call.before().status, 0);
    world.by_hand(script);
    call.after(json!({ "stdout": "", "stderr": "" }))
}

/// Starts such a script, and the user presses Esc once it has done its work.
fn interrupted(world: &mut World, script: &str) {
    assert_eq!(world.call("Bash", json!({ "command": "npm run chores" })).before().status, 0);
    world.by_hand(script);
    world.hook(&world.payload("Interrupt", json!({})));
    next_prompt(world);
}

fn end_turn(world: &mut World) {
    world.stop("Done.");
    next_prompt(world);
}

/// The turns are `prompt-1`, `prompt-2` and so on.
fn next_prompt(world: &mut World) {
    let number: u32 = world.prompt.trim_start_matches("prompt-").parse().unwrap();
    world.prompt = format!("prompt-{}", number + 1);
}

/// A whole turn of one hidden script.
#[track_caller]
fn turn(world: &mut World, script: &str) {
    hidden(world, script);
    end_turn(world);
}

/// Runs hookguard, which must exit with this status. Returns all that it printed.
#[track_caller]
fn exits(world: &World, status: i32, args: &[&str]) -> String {
    let ran = world.run(args);
    assert_eq!(ran.status, status, "{args:?}: {ran:?}");
    ran.out + &ran.err
}

/// Runs hookguard, which must fail and leave the project as it is. Returns all that it printed.
#[track_caller]
fn refuses(world: &World, args: &[&str]) -> String {
    let before = world.snapshot();
    let said = exits(world, 1, args);
    assert_eq!(world.snapshot(), before, "{said}");
    assert!(!said.contains("already as it was"), "{said}");
    said
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "wanted {parts:?} in: {text}");
}
