//! The watched tree.

mod converted;
mod covered;
mod held;
mod limits;
mod owners;
mod said;

use crate::world::{Ran, World, code};

/// A repository in which the user has changed `a.py`, and has an untracked and an ignored file.
pub fn at_work() -> World {
    let world = World::new();
    for name in ["a.py", "b.py", "src/c.py"] {
        world.put(name, format!("# {name}\n{}", code(10)));
    }
    world.put(".gitignore", ".env\n*.log\n*.db\nnode_modules/\ntarget/\ndata/\n");
    world.git_init();
    world.put("a.py", world.text("a.py") + "mine = 1\n");
    world.put("notes.md", "my notes\n");
    world.put(".env", "KEY=1\n");
    world
}

fn lines(commands: &str) -> impl Iterator<Item = &str> {
    commands.lines().map(str::trim).filter(|line| !line.is_empty()).inspect(|line| println!("{line}"))
}

/// Runs the command that a reply suggests.
#[track_caller]
pub fn follow(world: &World, reply: &Ran) {
    let said = reply.shown() + "\n" + &reply.told();
    let id = said.split_once("hookguard restore ").expect(&said).1.split_whitespace().next().unwrap();
    let ran = world.run(&["restore", id]);
    assert_eq!(ran.status, 0, "{ran:?}");
}

/// The kind and the call of each record that changes the file.
fn history(world: &World, name: &str) -> Vec<String> {
    let is_change = |record: &serde_json::Value| {
        record["before"] != record["after"] && record.get("mode").or(record.get("after_mode")).is_some()
    };
    let records = world.records().into_iter().filter(|record| record["path"] == world.path(name).to_str().unwrap());
    let describe = |record: serde_json::Value| match record["kind"].as_str().unwrap() {
        "outside" => "outside".to_owned(),
        kind => {
            format!("{kind} {}", record["id"].as_str().unwrap().trim_start_matches("toolu_").trim_start_matches('0'))
        }
    };
    records.filter(|record| is_change(record) && record.get("by").is_none()).map(describe).collect()
}
