//! The watched tree.

mod converted;
mod covered;
mod held;
mod limits;
mod owners;
mod said;

use serde_json::json;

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

#[test]
fn one_new_file_does_not_make_up_for_an_ignored_folder() {
    for (written, is_lost) in [(1, true), (15, false)] {
        let world = at_work();
        world.by_hand("mkdir data; for i in $(seq 20); do echo photo $i > data/old$i.jpg; done");
        let call = world.call("Bash", json!({ "command": "make reset" }));
        call.before().silent();
        world.by_hand(&format!("rm data/*; for i in $(seq {written}); do echo sample $i > data/new$i.jpg; done"));
        assert_eq!(call.after(json!({})).told().contains("hookguard discarded"), is_lost);
    }
}
