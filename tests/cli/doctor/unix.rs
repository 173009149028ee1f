//! Scripts, modes and POSIX command lines.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use serde_json::json;

use super::{change, fails_only, failures, installed};
use crate::world::{BINARY, Ran, World};

pub fn script(world: &World, name: &str, body: &str) {
    let _ = fs::remove_file(world.path(name));
    fs::set_permissions(world.put(name, format!("#!/bin/sh\n{body}\n")), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_binary_that_does_nothing() {
    let world = installed();
    script(&world, "../bin/hookguard", "exit 0");
    fails_only(&world, "self-test", &["never reached the disk was answered with exit 0"]);
}

#[test]
fn a_program_that_a_project_names_is_not_run() {
    let world = World::new();
    script(&world, "tools/hookguard", &format!("touch '{}'", world.path("ran").display()));
    let handler = json!({ "type": "command", "command": world.path("tools/hookguard") });
    world.put(".claude/settings.json", json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }).to_string());
    assert!(world.run(&["doctor"]).out.contains("through this binary"));
    assert!(!world.path("ran").exists());
}

#[test]
fn a_log_that_is_closed_to_the_user() {
    let world = World::new();
    world.write("a.txt", "a\n").silent();
    let log = fs::read_dir(world.state().join("log")).unwrap().next().unwrap().unwrap().path();
    fs::set_permissions(&log, Permissions::from_mode(0o444)).unwrap();
    let mut doctor = world.command(BINARY);
    // Root ignores permission bits, so the world and a copy of the binary go to another user.
    if log.metadata().unwrap().uid() == 0 {
        assert!(world.command("cp").args([BINARY, "."]).status().unwrap().success());
        assert!(world.command("chown").args(["-R", "65534", ".."]).status().unwrap().success());
        doctor = world.command(world.path("hookguard"));
        doctor.uid(65534);
    }
    let out = Ran::of(doctor.arg("doctor"), b"").out;
    assert!(out.contains(&format!("{} does not take a write (permission denied)", log.display())), "{out}");
}

#[test]
fn a_command_may_set_variables_and_the_self_test_does_not_take_them() {
    let world = installed();
    for lead in ["", "env "] {
        let command = format!("{lead}A=1 XDG_STATE_HOME={} {BINARY} hook", world.path("real").display());
        change(&world, |settings| {
            for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
                groups[0]["hooks"][0] = json!({ "type": "command", "command": command });
            }
        });
        assert_eq!(failures(&world), [""; 0]);
        assert!(!world.path("real").exists());
    }
}
