//! Harm outside the watched tree. A command that could reach past the scratch folders is only ever sent as a payload.

mod asking;
#[cfg(unix)]
mod keeping;
mod registration;

use serde_json::json;

use crate::world::{Ran, World};

const TEXT: &str = "one\ntwo\nthree\n";

/// A project, beside a home folder with a few things in it.
fn lived_in() -> World {
    let world = World::new();
    world.put("a.txt", TEXT);
    for name in
        ["Documents/thesis.md", "Documents/old/draft.txt", "Pictures/a.jpg", "Desktop/todo.txt", ".cache/tool/a"]
    {
        world.put(&format!("../home/{name}"), TEXT);
    }
    world
}

/// The reply before a command that is never run. `¶` stands for a newline.
fn propose(world: &World, tool: &str, command: &str) -> Ran {
    world.call(tool, json!({ "command": command.replace('¶', "\n") })).before()
}

/// `ask`, `deny`, or nothing.
fn decision(reply: &Ran) -> String {
    let json = if reply.out.is_empty() { json!({}) } else { reply.json() };
    json["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or_default().to_owned()
}

/// Each line of `commands` gets this decision.
#[track_caller]
fn all_get(world: &World, tool: &str, wanted: &str, commands: &str) {
    let commands = commands.lines().map(str::trim).filter(|command| !command.is_empty());
    let wrong: Vec<_> = commands.filter(|command| decision(&propose(world, tool, command)) != wanted).collect();
    assert!(wrong.is_empty(), "wanted {wanted:?}:\n{}", wrong.join("\n"));
}

#[test]
fn a_forced_push_with_no_lease_is_blocked_once() {
    let world = lived_in();
    world.put("ship.sh", "git push --force origin main\n");
    let forced =
        "git push -qf\ngit -C . push origin +main\ngit push --force-with-lease --force\nsh ship.sh\ngit push --mirror";
    all_get(&world, "Bash", "deny", forced);
    all_get(&world, "Bash", "", forced);
    all_get(&world, "Bash", "", "git push -u origin fix\ngit push --force-with-lease\ngit push -fn\ngit add -f a.txt");
}

#[test]
fn a_project_in_the_home_folder_is_said_once_to_be_unwatched() {
    let mut world = lived_in();
    world.project = world.home.clone();
    propose(&world, "Bash", "ls").silent();
    propose(&world, "Bash", "make").uncovered("home folder");
    propose(&world, "Bash", "make test").silent();
}

#[test]
fn an_appended_heredoc_is_compared() {
    let command = "cat >> a.txt <<'END'\nOne line.\nAnother line.\nEND";
    for earlier in [&b""[..], b"no newline", b"\xef\xbb\xbfone\n", b"caf\xe9\n"] {
        let world = World::new();
        world.put("a.txt", earlier);
        world.bash(command).calm();
    }
    let world = World::new();
    world.put("a.txt", "one\r\ntwo\r\n");
    world.bash(command).alarm("line-endings", 0);
    for left in ["one\nOne line.\nAno", "one\n", "One line.\nAnother line.\n"] {
        let world = World::new();
        world.put("a.txt", "one\n");
        let call = world.call("Bash", json!({ "command": command }));
        call.before().silent();
        world.put("a.txt", left);
        call.after(json!({})).alarm(if left == "one\n" { "lost" } else { "corrupt" }, 2);
    }
}
