//! `install`, `uninstall` and `doctor` for the agents under which hookguard has a file of its own.

use std::fs;

use serde_json::json;

use crate::install::{link, parsed, registered, succeed};
use crate::world::{Ran, World};

/// Each agent, with the user's file and the project's.
const FILES: [(&str, &str, &str); 3] = [
    ("copilot", "../home/.copilot/hooks/hookguard.json", ".github/hooks/hookguard.json"),
    ("opencode", "../home/.config/opencode/plugins/hookguard.js", ".opencode/plugins/hookguard.js"),
    ("pi", "../home/.pi/agent/extensions/hookguard.js", ".pi/extensions/hookguard.js"),
];

#[track_caller]
fn fails(world: &World, args: &[&str], wanted: &[&str]) {
    let ran = world.run(args);
    let said = ran.out + &ran.err;
    assert!(ran.status == 1 && wanted.iter().all(|text| said.contains(text)), "{said}");
}

#[test]
fn install_writes_one_file_and_uninstall_leaves_no_trace() {
    for (agent, user, project) in FILES {
        let world = World::new();
        let before = world.snapshot();
        assert!(succeed(&world, &["install", "--agent", agent, "--dry-run"]).contains("\n+"));
        assert!(!world.path(user).exists());

        let out = succeed(&world, &["install", "--agent", agent]);
        assert!(out.contains("hookguard lost: ") && out.contains("sessions are guarded"), "{out}");
        assert!(world.text(user).contains(&registered()));
        assert!(succeed(&world, &["install", "--agent", agent]).starts_with("Already registered"));
        assert!(!succeed(&world, &["doctor"]).contains("Claude Code"));

        let out = succeed(&world, &["install", "--agent", agent, "--project"]);
        assert!(out.contains("more than once") && !world.text(project).contains(&registered()), "{out}");
        assert!(succeed(&world, &["uninstall", "--agent", agent, "--project"]).contains("Still registered"));
        succeed(&world, &["uninstall", "--agent", agent]);
        assert_eq!(world.snapshot(), before);
        assert!(!world.path(user).parent().unwrap().parent().unwrap().exists());
        fails(&world, &["install", "--agent", agent, "--local"], &["leave out --local"]);
    }
}

#[test]
fn a_file_that_is_someone_elses_is_left_alone() {
    for (agent, user, _) in FILES {
        let world = World::new();
        let theirs = json!({ "version": 1, "hooks": { "Stop": [{ "bash": "notify-send is done" }] } }).to_string();
        world.put(user, &theirs);
        for command in ["install", "uninstall", "doctor"] {
            fails(&world, &[command, "--agent", agent], &["hookguard did not write"]);
        }
        assert_eq!(world.text(user), theirs);
    }
}

#[test]
fn a_file_that_was_reformatted_or_emptied_is_written_anew() {
    let world = World::new();
    let (install, name) = (["install", "--agent", "pi", "--project"], ".pi/extensions/hookguard.js");
    succeed(&world, &install);
    let written = world.text(name);
    for text in [written.replace('"', "'").replace(";\n", " \r\n"), String::new()] {
        world.put(name, text);
        succeed(&world, &install);
        assert_eq!(world.text(name), written);
    }
}

#[test]
fn doctor_names_a_missing_binary_and_a_file_of_another_version() {
    for (agent, user, _) in FILES {
        let world = World::new();
        let renewal = format!("`hookguard install --agent {agent}`");
        let moved = link(&world, "Ann's tools/hookguard");
        assert_eq!(Ran::of(world.command(&moved).args(["install", "--agent", agent]), b"").status, 0);
        succeed(&world, &["doctor"]);
        fs::remove_file(moved).unwrap();
        fails(&world, &["doctor"], &["is missing", &renewal]);

        assert!(succeed(&world, &["install", "--agent", agent]).starts_with("Updated"));
        world.put(user, world.text(user).replace('\n', "\r\n"));
        succeed(&world, &["doctor"]);
        world.put(user, world.text(user).replace(": 30", ": 3"));
        fails(&world, &["doctor"], &["not as this version", &renewal]);
    }
}

#[test]
fn a_bare_install_names_the_agents_that_it_leaves_unguarded() {
    let world = World::new();
    world.put("../home/.pi/agent/settings.json", "{}");
    succeed(&world, &["install", "--agent", "copilot"]);
    let out = succeed(&world, &["install"]);
    assert!(out.contains("`hookguard install --agent pi`") && !out.contains("Copilot"), "{out}");
}

#[test]
fn a_projects_entries_end_well_under_copilot_without_hookguard() {
    let mut world = World::new();
    succeed(&world, &["install", "--project"]);
    let mut settings = parsed(world.path(".claude/settings.json"));
    let entry = settings["hooks"]["PreToolUse"][0]["hooks"][0].as_object_mut().unwrap();
    world.sh(entry.remove("bash").unwrap().as_str().unwrap()).silent();

    let program = link(&world, "bin/hookguard");
    world.put_on_path(program.parent().unwrap());
    succeed(&world, &["doctor"]);
    world.put(".claude/settings.json", settings.to_string());
    fails(&world, &["doctor"], &["makes Copilot CLI deny every call", "`hookguard install --project`"]);
}
