//! hookguard inside the real Claude Code. These need npm: `cargo test --test client -- --ignored`.
#![cfg(unix)]

mod client;
mod model;
#[allow(dead_code, reason = "the real client takes the place of its stand-in")]
#[path = "../cli/world.rs"]
mod world;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::{CURRENT, Client, Conversation, OLD};
use crate::model::tool;
use crate::world::{BINARY, Ran, World};

/// Puts a link to the binary on the world's PATH.
fn link(world: &mut World, folder: &str) -> PathBuf {
    let folder = world.root.join(folder);
    fs::create_dir(&folder).unwrap();
    symlink(BINARY, folder.join("hookguard")).unwrap();
    world.env.push(("PATH", format!("{}:/usr/bin:/bin", folder.display())));
    folder.join("hookguard")
}

fn install(world: &World, link: &Path, flags: &[&str]) {
    let ran = Ran::of(world.command(link).arg("install").args(flags), b"");
    assert_eq!(ran.status, 0, "{ran:?}");
}

/// The client checks only the size of what it wrote, so a write of the same size can be lost unnoticed.
fn edit(world: &World) -> Vec<Value> {
    let path = world.put("a.txt", "retries = 3\n");
    vec![
        tool("Read", json!({ "file_path": path })),
        tool("Edit", json!({ "file_path": path, "old_string": "= 3", "new_string": "= 5" })),
    ]
}

/// Replaces the link with a script that brings the old file back between the client's write and the hook.
fn lose_the_edit(world: &World, link: &Path) {
    fs::copy(world.path("a.txt"), world.root.join("earlier")).unwrap();
    let script = format!(
        r#"#!/bin/sh
payload=$(cat)
case $payload in *'"PostToolUse"'*'"tool_name":"Edit"'*) mv ../earlier a.txt 2>/dev/null ;; esac
printf %s "$payload" | '{BINARY}' "$@"
"#
    );
    fs::remove_file(link).unwrap();
    fs::write(link, script).unwrap();
    fs::set_permissions(link, Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn undisturbed(talk: &Conversation) {
    assert!(talk.told.iter().all(|text| !text.contains("hookguard")), "{talk:?}");
    assert!(!talk.statuses.is_empty() && talk.statuses.iter().all(|status| *status == 0), "{talk:?}");
}

/// Both the model, after that turn, and the user heard the rule exactly once.
#[track_caller]
fn spoke_once(talk: &Conversation, turn: usize, rule: &str) {
    let label = format!("hookguard {rule}: ");
    let counts = [&talk.told[turn], &talk.shown.concat()].map(|text| text.matches(&label).count());
    assert_eq!(counts, [1, 1], "{talk:?}");
}

#[test]
#[ignore = "needs npm"]
fn a_good_edit_is_verified_in_silence_in_every_form_of_entry() {
    for version in [CURRENT, OLD] {
        for (folder, flags) in [("bin", &[][..]), ("it's a $bin", &[]), ("bin", &["--project"])] {
            let mut world = World::new();
            let link = link(&mut world, folder);
            install(&world, &link, flags);
            let talk = Client::new(&world, version).play(edit(&world), &[]);
            undisturbed(&talk);
            assert!(talk.shown.is_empty(), "{talk:?}");
            assert_eq!(world.text("a.txt"), "retries = 5\n");
            assert_eq!(world.verdicts(), ["verified"], "{version} {folder} {flags:?}");
        }
    }
}

#[test]
#[ignore = "needs npm"]
fn a_lost_edit_reaches_the_model_and_the_user() {
    let mut world = World::new();
    let (link, script) = (link(&mut world, "bin"), edit(&world));
    install(&world, &link, &[]);
    lose_the_edit(&world, &link);
    spoke_once(&Client::new(&world, CURRENT).play(script, &[]), 1, "lost");
    assert_eq!(world.verdicts(), ["lost"]);
}

#[test]
#[ignore = "needs npm"]
fn low_temp_space_warns_both_and_the_command_still_runs() {
    let world = World::new();
    world.put(".claude/hookguard.toml", "min_free_mb = 1_000_000_000\n");
    install(&world, Path::new(BINARY), &[]);
    let talk = Client::new(&world, CURRENT).play(vec![tool("Bash", json!({ "command": "echo $((6 * 7007))" }))], &[]);
    spoke_once(&talk, 0, "space");
    assert!(talk.told[0].contains("42042") && talk.told[0].contains("CLAUDE_CODE_TMPDIR"), "{talk:?}");
}

#[test]
#[ignore = "needs npm"]
fn registered_as_a_plugin_and_in_settings_it_speaks_once_and_still_blocks() {
    let mut world = World::new();
    let (link, mut script) = (link(&mut world, "bin"), edit(&world));
    let client = Client::new(&world, CURRENT);
    client.install_plugin();
    install(&world, &link, &[]);
    lose_the_edit(&world, &link);
    let unread = "a line that the model never saw\n".repeat(200);
    script.push(tool("Write", json!({ "file_path": world.put("b.txt", &unread), "content": "new\n" })));

    let talk = client.play(script, &[]);
    spoke_once(&talk, 1, "lost");
    assert!(talk.told[2].contains("hookguard ") && talk.shown.len() == 2, "{talk:?}");
    assert_eq!(world.text("b.txt"), unread);
    assert_eq!(world.verdicts(), ["lost", "blocked"]);
    // Two for each of six events: around the Read and the Edit, before the Write, and Stop.
    assert_eq!(talk.statuses.len(), 12, "{talk:?}");
}

#[test]
#[ignore = "needs npm"]
fn without_the_binary_the_client_says_so_and_the_call_goes_through() {
    for version in [CURRENT, OLD] {
        let world = World::new();
        let client = Client::new(&world, version);
        client.install_plugin();
        let talk = client.play(edit(&world), &[]);
        assert!(talk.told.iter().all(|text| !text.contains("hookguard")), "{talk:?}");
        assert!(!talk.statuses.is_empty() && talk.statuses.iter().all(|status| ![0, 2].contains(status)), "{talk:?}");
        assert_eq!(world.text("a.txt"), "retries = 5\n");
    }
}

#[test]
#[ignore = "needs npm"]
fn doctor_tells_a_session_that_was_guarded_from_one_whose_settings_were_dropped() {
    let world = World::new();
    install(&world, Path::new(BINARY), &[]);
    let client = Client::new(&world, CURRENT);
    client.play(edit(&world), &[]);
    client.play(Vec::new(), &["--continue", "--fork-session"]);
    let ran = world.run(&["doctor"]);
    assert!(ran.status == 0 && ran.out.contains("the hook saw the latest session"), "{ran:?}");

    let path = world.home.join(".claude/settings.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    settings["cleanupPeriodDays"] = json!(0);
    fs::write(path, settings.to_string()).unwrap();
    client.play(edit(&world), &[]);
    let ran = world.run(&["doctor"]);
    assert!(ran.status == 1 && ran.out.contains("the hook saw none"), "{ran:?}");
}

#[test]
#[ignore = "needs npm"]
fn doctor_finds_the_plugin_where_the_client_installs_it() {
    let mut world = World::new();
    link(&mut world, "bin");
    let client = Client::new(&world, CURRENT);
    client.install_plugin();
    client.play(edit(&world), &[]);
    let ran = world.run(&["doctor"]);
    assert!(ran.status == 0 && ran.out.contains("as the plugin") && ran.out.contains("the hook saw"), "{ran:?}");
}
