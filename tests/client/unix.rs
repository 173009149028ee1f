//! Cases for the old client, the checkout's plugin, the Bash tool and the dispatcher.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{CURRENT, Client};
use crate::edit;
use crate::lossy::lose_next_edit;
use crate::model::tool;
use crate::setup::{Route, Setup, copy_to_path, install_plugin};
use crate::world::{Ran, World};

/// From before handlers had `args`.
const OLD: &str = "2.1.133";

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn install_checkout_plugin(world: &World, version: &str) {
    install_plugin(world, version, Path::new(CHECKOUT), &[".claude-plugin", "commands", "hooks"]);
}

#[test]
#[ignore = "needs npm"]
fn a_good_edit_is_verified_in_silence_in_every_form_of_entry() {
    for version in [CURRENT, OLD] {
        for (folder, flags) in [("bin", &[][..]), ("it's a $bin", &[]), ("bin", &["--project"])] {
            let mut world = World::new();
            let program = copy_to_path(&mut world, folder);
            let setup = Setup { world, program };
            setup.hookguard(&[&["install"], flags].concat());
            Client::new(&setup.world, version).play(edit(&setup.world), &[]).undisturbed();
            assert_eq!(setup.world.text("a.txt"), "retries = 5\n");
            assert_eq!(setup.world.verdicts(), ["verified"], "{version} {folder} {flags:?}");
        }
    }
}

#[test]
#[ignore = "needs npm"]
fn low_temp_space_warns_both_and_the_command_still_runs() {
    let setup = Setup::by(Route::Settings);
    setup.world.put(".claude/hookguard.toml", "min_free_mb = 1_000_000_000\n");
    let talk = setup.play(vec![tool("Bash", json!({ "command": "echo $((6 * 7007))" }))]);
    talk.spoke_once(0, "space");
    assert!(talk.told[0].contains("42042") && talk.told[0].contains("CLAUDE_CODE_TMPDIR"), "{talk:?}");
}

#[test]
#[ignore = "needs npm"]
fn registered_as_a_plugin_and_in_settings_it_speaks_once_and_still_blocks() {
    let setup = Setup::by(Route::Settings);
    let world = &setup.world;
    install_checkout_plugin(world, CURRENT);
    let mut script = edit(world);
    lose_next_edit(&world.path("a.txt"), &setup.program);
    let unread = "a line that the model never saw\n".repeat(200);
    script.push(tool("Write", json!({ "file_path": world.put("b.txt", &unread), "content": "new\n" })));

    let talk = setup.play(script);
    talk.spoke_once(1, "lost");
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
        install_checkout_plugin(&world, version);
        Client::new(&world, version).play(edit(&world), &[]).let_through_without_a_hook();
        assert_eq!(world.text("a.txt"), "retries = 5\n");
    }
}

#[test]
fn with_no_binary_for_the_system_the_dispatcher_says_so_once_and_lets_calls_through() {
    let world = World::new();
    let dispatch = |args: &[&str]| {
        let mut command = world.command("sh");
        command.arg(Path::new(CHECKOUT).join("release/dispatch.sh")).args(args);
        Ran::of(command.env("CLAUDE_PLUGIN_DATA", world.root.join("data")), b"{}")
    };

    let first = dispatch(&["hook"]);
    assert!(first.status == 0 && first.shown().starts_with("hookguard missing: "), "{first:?}");
    dispatch(&["hook"]).silent();
    // Old clients drop the argument.
    dispatch(&[]).silent();

    let report = dispatch(&["report"]);
    assert!(report.status == 1 && report.err.contains("no binary"), "{report:?}");
}

#[test]
#[ignore = "needs npm"]
fn doctor_tells_a_session_that_was_guarded_from_one_whose_settings_were_dropped() {
    let world = Setup::by(Route::Settings).world;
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
    copy_to_path(&mut world, "bin");
    install_checkout_plugin(&world, CURRENT);
    Client::new(&world, CURRENT).play(edit(&world), &[]);
    let ran = world.run(&["doctor"]);
    assert!(ran.status == 0 && ran.out.contains("as the plugin") && ran.out.contains("the hook saw"), "{ran:?}");
}

#[test]
#[ignore = "needs npm"]
fn the_plugins_commands_show_a_turn_and_take_it_back() {
    let mut world = World::new();
    copy_to_path(&mut world, "bin");
    install_checkout_plugin(&world, CURRENT);
    let client = Client::new(&world, CURRENT);
    let script = edit(&world);
    let start = world.text("a.txt");
    client.play(script, &[]);
    assert!(world.run(&["sessions"]).out.contains("+1 -1  start"));

    client.slash("/hookguard:diff a.txt");
    let files = walkdir::WalkDir::new(world.home.join(".claude/projects")).into_iter().flatten();
    let transcripts: String = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    assert!(transcripts.contains("diff --git a/a.txt b/a.txt"));
    client.slash("/hookguard:undo");
    assert_eq!(world.text("a.txt"), start);
}
