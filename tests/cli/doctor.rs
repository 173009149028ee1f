//! `doctor`

mod plugin;
mod sessions;
#[cfg(unix)]
mod unix;

use std::env::consts::EXE_SUFFIX;
use std::fs;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::install::{link, parsed, put_settings, succeed, user_settings};
use crate::world::{BINARY, Ran, World, native};

/// Installed through a link on PATH.
fn installed() -> World {
    let mut world = World::new();
    let link = link(&world, "bin/hookguard");
    world.put_on_path(link.parent().unwrap());
    assert_eq!(Ran::of(world.command(link).arg("install"), b"").status, 0);
    world
}

fn remove_binary(world: &World) {
    fs::remove_file(world.root.join(format!("bin/hookguard{EXE_SUFFIX}"))).unwrap();
}

fn change(world: &World, change: impl FnOnce(&mut Value)) {
    let mut settings = parsed(user_settings(world));
    change(&mut settings);
    put_settings(world, settings.to_string());
}

/// Each failure as "name: detail. Fix: fix".
pub fn failures(world: &World) -> Vec<String> {
    let ran = world.run(&["doctor", "--json"]);
    let health = ran.json();
    let failed = health["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false);
    let line = |check: &Value| {
        let [name, detail, fix] = ["name", "detail", "fix"].map(|field| check[field].as_str().unwrap());
        format!("{name}: {detail}. Fix: {fix}")
    };
    let failed: Vec<_> = failed.map(line).collect();
    assert_eq!((ran.status, &health["ok"]), (i32::from(!failed.is_empty()), &json!(failed.is_empty())));
    failed
}

#[track_caller]
pub fn fails_only(world: &World, name: &str, parts: &[&str]) {
    let failed = failures(world);
    let is_it = |line: &str| line.starts_with(&format!("{name}: ")) && parts.iter().all(|part| line.contains(part));
    assert!(matches!(&failed[..], [line] if is_it(line)), "{failed:#?}");
}

#[test]
fn a_fresh_install_is_healthy_and_the_check_is_no_run_of_the_hook() {
    let world = installed();
    let out = succeed(&world, &["doctor"]);
    let names: Vec<_> = out.lines().map(|line| line.strip_prefix("ok    ").unwrap()[..10].trim()).collect();
    assert_eq!(
        names,
        [
            "registered",
            "once",
            "binary",
            "enabled",
            "session",
            "temp space",
            "self-test",
            "config",
            "state",
            "store",
            "last ran"
        ]
    );
    assert_eq!(world.run(&["doctor", "--json"]).json()["last_ran"], Value::Null);

    world.write("a.txt", "a\n").silent();
    assert!(world.run(&["doctor", "--json"]).json()["last_ran"].is_string());
    assert!(succeed(&world, &["doctor"]).contains(" ago, at "));
    assert_eq!(world.verdicts(), ["verified"]);
}

#[test]
fn not_registered() {
    let world = World::new();
    let ran = world.run(&["doctor"]);
    assert!(
        ran.status == 1 && ran.out.starts_with("FAIL  registered") && ran.out.contains("Fix: run `hookguard install`")
    );
    assert_eq!(fs::read_dir(&world.home).unwrap().count(), 0);
}

#[test]
fn a_partial_set_of_events_is_named_and_install_mends_it() {
    let world = installed();
    change(&world, |settings| {
        settings["hooks"]["Stop"] = json!([]);
        settings["hooks"]["PreToolUse"][0]["matcher"] = json!("Bash");
        settings["hooks"]["PostToolUseFailure"][0]["matcher"] = json!("Edit|Write|MultiEdit|NotebookEdit");
    });
    fails_only(&world, "registered", &["PreToolUse of every tool, PostToolUseFailure of every tool, Stop"]);
    succeed(&world, &["install"]);
    assert_eq!(failures(&world), [""; 0]);
}

#[test]
fn twice_counts_only_where_the_client_would_start_it_twice() {
    let world = installed();
    world.put(".claude/settings.local.json", fs::read(user_settings(&world)).unwrap());
    assert_eq!(failures(&world), [""; 0]);
    succeed(&world, &["install", "--project"]);
    fails_only(&world, "once", &["`hookguard uninstall --project`"]);

    let world = installed();
    let another = json!({ "hooks": [{ "type": "command", "command": "hookguard hook" }] });
    change(&world, |settings| settings["hooks"]["Stop"].as_array_mut().unwrap().push(another));
    fails_only(&world, "once", &["more than once in", "`hookguard install`"]);
}

#[test]
fn in_the_home_folder_the_users_file_counts_once() {
    let mut world = installed();
    world.project = world.home.clone();
    assert!(!succeed(&world, &["doctor"]).lines().next().unwrap().contains(" and "));
}

#[test]
fn a_local_install_is_found_from_a_subfolder_and_a_linked_worktree() {
    let mut world = World::new();
    world.put(".git/worktrees/feature/HEAD", "");
    world.put("../feature/.git", format!("gitdir: {}\n", world.path(".git/worktrees/feature").display()));
    world.put("src/a.txt", "");
    succeed(&world, &["install", "--local"]);
    let removal = format!("`hookguard uninstall --local` in {}.", world.project.display());
    for folder in [world.path("src"), world.root.join("feature")] {
        world.project = folder;
        assert_eq!(failures(&world), [""; 0]);
        assert!(succeed(&world, &["uninstall", "--local"]).contains(&removal));
    }
}

#[test]
fn the_entries_of_the_first_release_are_to_be_renewed() {
    let world = World::new();
    let handler = json!({ "type": "command", "command": BINARY, "args": ["hook"], "timeout": 10 });
    let all = json!([{ "hooks": [handler] }]);
    let some = json!([{ "matcher": "Edit|Write|MultiEdit|NotebookEdit|Bash", "hooks": [handler] }]);
    let hooks =
        json!({ "PreToolUse": all, "PostToolUse": some, "PostToolUseFailure": some, "Stop": all, "SubagentStop": all });
    put_settings(&world, json!({ "hooks": hooks }).to_string());
    let missed = ["PostToolUse of every tool", "SessionStart on compact, SessionEnd", "`hookguard install`"];
    fails_only(&world, "registered", &missed);
    succeed(&world, &["install"]);
    assert_eq!(failures(&world), [""; 0]);
}

#[test]
fn a_binary_that_is_gone() {
    let world = installed();
    remove_binary(&world);
    fails_only(&world, "binary", &[&native(&format!("bin/hookguard{EXE_SUFFIX} is missing")), "`hookguard install`"]);
}

#[test]
fn each_way_of_switching_it_off() {
    let mut world = installed();
    world.put(".claude/settings.json", "\u{feff}{\r\n\"disableAllHooks\": true}\r\n");
    fails_only(&world, "enabled", &["disableAllHooks in", &native("project/.claude/settings.json")]);
    world.put(".claude/settings.json", r#"{"env": {"HOOKGUARD": "off"}}"#);
    fails_only(&world, "enabled", &["HOOKGUARD=off in", &native("project/.claude/settings.json")]);
    world.put(".claude/settings.json", r#"{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}"#);
    assert_eq!(failures(&world), [""; 0]);
    change(&world, |settings| settings["env"] = json!({ "CLAUDE_CODE_SAFE_MODE": "1" }));
    fails_only(&world, "enabled", &["CLAUDE_CODE_SAFE_MODE=1 in"]);
    change(&world, |settings| settings["env"] = json!({}));
    world.put(".claude/settings.json", "");
    world.env.push(("HOOKGUARD", "off".into()));
    fails_only(&world, "enabled", &["unset HOOKGUARD"]);
}

#[test]
fn broken_settings_config_state_and_temp_space() {
    let rows = [
        (".claude/settings.local.json", "{\n,}", "settings", "line 2"),
        (".claude/hookguard.toml", "\nreceipts = 3\n", "config", "line 2"),
        (".claude/hookguard.toml", "min_free_mb = 1000000000\n", "temp space", "CLAUDE_CODE_TMPDIR"),
        ("STATE/log", "", "state", "not a directory"),
        ("STATE/copies", "", "state", "copies does not take a write (not a directory)"),
        ("STATE/copies.tally/a", "", "state", "tally does not take a write (not a regular"),
        ("../home/.claude/settings.json", "{\"hooks\": {\n,}}", "settings", "line 2"),
    ];
    for (file, content, name, part) in rows {
        let world = installed();
        world.put(&file.replace("STATE", world.state().to_str().unwrap()), content);
        fails_only(&world, name, &[part]);
    }
}

#[test]
fn the_temp_directory_that_the_settings_name_is_the_one_measured() {
    let world = installed();
    change(&world, |settings| settings["env"] = json!({ "CLAUDE_CODE_TMPDIR": world.project }));
    assert!(succeed(&world, &["doctor"]).contains(&format!("free in {}", world.path("claude").display())));
}

#[test]
fn last_ran_follows_the_calls_within_a_turn() {
    let world = installed();
    world.write("a.txt", "a\n").silent();
    world.in_state("find . -exec touch -t 202001010000 {} +");
    let last_ran =
        || world.run(&["doctor", "--json"]).json()["last_ran"].as_str().unwrap().parse::<Timestamp>().unwrap();
    assert_eq!(last_ran().to_string(), "2020-01-01T00:00:00Z");
    world.write("b.txt", "b\n").silent();
    assert!(Timestamp::now().duration_since(last_ran()).as_secs() < 60);
}

#[test]
fn an_entry_that_cannot_do_its_work_is_named_and_install_mends_it() {
    let world = installed();
    let rows = [
        (json!({ "async": true }), "`async` on"),
        (json!({ "asyncRewake": true }), "`asyncRewake` on"),
        (json!({ "if": "Edit(*.rs)" }), "`if` on"),
        #[cfg(unix)]
        (json!({ "command": "HOOKGUARD=off hookguard hook", "args": null }), "HOOKGUARD=off on"),
        (json!({ "timeout": 1 }), "a short `timeout` on"),
        // On Windows, the self-test fails on it too.
        #[cfg(unix)]
        (
            json!({ "command": "command -v hookguard >/dev/null && exec hookguard hook; cat >/dev/null", "args": null }),
            "Git Bash",
        ),
    ];
    for (fields, named) in rows {
        change(&world, |settings| {
            let handler = settings["hooks"]["PreToolUse"][0]["hooks"][0].as_object_mut().unwrap();
            handler.extend(fields.as_object().unwrap().clone());
        });
        fails_only(&world, "enabled", &[named, "`hookguard install`"]);
        assert!(succeed(&world, &["install"]).starts_with("Updated"));
        assert_eq!(failures(&world), [""; 0]);
    }
    change(&world, |settings| settings["hooks"]["Stop"][0]["hooks"][0]["async"] = json!(false));
    assert_eq!(failures(&world), [""; 0]);
}

#[test]
fn a_matcher_may_be_a_regular_expression() {
    let world = installed();
    let set =
        |text: &str| change(&world, |settings| settings["hooks"]["PostToolUseFailure"][0]["matcher"] = json!(text));
    set("^(Edit|Write|Bash)$");
    fails_only(&world, "registered", &["not for PostToolUseFailure of every tool."]);
    set("^.+$");
    assert!(!succeed(&world, &["doctor"]).contains("not checked"));
    set("^(?!Read)");
    assert!(succeed(&world, &["doctor"]).contains("the matcher `^(?!Read)` is not checked"));
}

#[test]
fn a_state_directory_with_no_room_for_copies() {
    let world = installed();
    world.configure("min_free_mb = 1000000000\n");
    let failed = failures(&world);
    assert!(
        failed.iter().any(|line| line.starts_with("state: ") && line.contains("no copy is written")),
        "{failed:#?}"
    );
}
