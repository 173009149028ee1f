//! `install` and `uninstall`, and the files that ship the same entries.

mod codex;
mod round_trip;
#[cfg(unix)]
mod unix;

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookguard::agent::claude::settings::NOT_FOR_PLUGINS;
use serde_json::{Value, json};

use crate::deeds::killed;
use crate::world::{BINARY, Ran, SLOWNESS, World};

const EVENTS: [&str; 10] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreSkillShellCommand",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SubagentStop",
    "SessionStart",
    "SessionEnd",
];

pub fn user_settings(world: &World) -> PathBuf {
    world.home.join(".claude/settings.json")
}

pub fn put_settings(world: &World, content: impl AsRef<[u8]>) -> PathBuf {
    world.put("../home/.claude/settings.json", content)
}

pub fn parsed(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(fs::read_to_string(path).unwrap().trim_start_matches('\u{feff}')).unwrap()
}

#[track_caller]
pub fn succeed(world: &World, args: &[&str]) -> String {
    let ran = world.run(args);
    assert_eq!((ran.status, &*ran.err), (0, ""), "{ran:?}");
    ran.out
}

/// The binary's path as an entry has it.
pub fn registered() -> String {
    std::path::absolute(BINARY).unwrap().to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A link to the binary in a folder of the world. Windows gets a copy.
pub fn link(world: &World, name: &str) -> PathBuf {
    let link = world.root.join(format!("{name}{EXE_SUFFIX}"));
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(BINARY, &link).unwrap();
    #[cfg(windows)]
    fs::copy(BINARY, &link).unwrap();
    link
}

fn commands(settings: &Value, event: &str) -> Vec<String> {
    let groups = settings["hooks"][event].as_array().into_iter().flatten();
    let handlers = groups.flat_map(|group| group["hooks"].as_array().into_iter().flatten());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

pub fn shipped(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

#[test]
fn install_registers_each_event_once_and_shows_a_catch() {
    let world = World::new();
    let out = succeed(&world, &["install"]);
    assert!(out.contains("hookguard lost: ") && out.contains("sessions are guarded"), "{out}");
    let first = fs::read(user_settings(&world)).unwrap();
    for event in EVENTS {
        assert_eq!(commands(&parsed(user_settings(&world)), event), [registered()]);
    }
    assert!(succeed(&world, &["install"]).starts_with("Already registered"));
    assert_eq!(fs::read(user_settings(&world)).unwrap(), first);
    assert_eq!(world.log_text(), "");
}

#[test]
fn the_self_test_ignores_the_users_switch_config_and_temp_directory() {
    let mut world = World::new();
    world.configure("min_free_mb = 1000000000\nignore = [\"*\"]\n");
    world.env.push(("HOOKGUARD", "off".into()));
    world.env.push(("TMPDIR", world.put("not-a-folder", "").display().to_string()));
    let out = succeed(&world, &["install"]);
    assert!(out.contains("hookguard lost: ") && out.contains("Warning: HOOKGUARD=off"), "{out}");
    assert!(!out.contains("sessions are guarded"), "{out}");
    assert!(
        fs::read_dir(&world.home).unwrap().all(|entry| !entry
            .unwrap()
            .file_name()
            .as_encoded_bytes()
            .starts_with(b"hookguard"))
    );
}

#[test]
fn each_scope_has_its_own_file() {
    let mut world = World::new();
    world.env.push(("CLAUDE_CONFIG_DIR", world.path("elsewhere").display().to_string()));
    let scopes = [
        (&[][..], "elsewhere/settings.json"),
        (&["--project"], ".claude/settings.json"),
        (&["--local"], ".claude/settings.local.json"),
    ];
    for (flags, name) in scopes {
        succeed(&world, &[&["install"], flags].concat());
        assert_eq!(commands(&parsed(world.path(name)), "Stop").len(), 1);
        succeed(&world, &[&["uninstall"], flags].concat());
        assert_eq!(fs::read_dir(&world.project).unwrap().count(), 0);
    }
    assert!(!user_settings(&world).exists());
}

#[test]
fn the_shipped_files_hold_what_install_project_writes() {
    let world = World::new();
    assert!(succeed(&world, &["install", "--project"]).contains("not on PATH"));
    let mut written = parsed(world.path(".claude/settings.json"));
    assert_eq!(parsed(shipped("settings.example.json")), written);
    // The plugin has no lines for Copilot CLI, since no clone brings it along.
    for groups in written["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0]["hooks"][0].as_object_mut().unwrap().retain(|name, _| name != "bash" && name != "powershell");
    }
    written["hooks"].as_object_mut().unwrap().retain(|event, _| !NOT_FOR_PLUGINS.contains(&event.as_str()));
    assert_eq!(parsed(shipped("hooks/hooks.json")), written);
    assert_eq!(parsed(shipped(".claude-plugin/plugin.json"))["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_posix_line_of_a_project_is_upgraded_or_removed() {
    let line = "command -v hookguard >/dev/null && exec hookguard hook; cat >/dev/null";
    let group = json!({ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": line, "timeout": 10 }] });
    let committed = json!({ "hooks": { "PostToolUse": [group] } }).to_string();
    let world = World::new();
    let path = world.put(".claude/settings.json", &committed);
    assert!(succeed(&world, &["install", "--project"]).starts_with("Updated"));
    assert_eq!(parsed(&path), parsed(shipped("settings.example.json")));
    world.put(".claude/settings.json", &committed);
    succeed(&world, &["uninstall", "--project"]);
    assert_eq!(parsed(&path), json!({}));
}

#[test]
fn a_dry_run_shows_the_diff_and_changes_nothing() {
    let world = World::new();
    assert!(succeed(&world, &["install", "--dry-run"]).contains("\n+    \"PreToolUse\": [\n"));
    assert_eq!(fs::read_dir(&world.home).unwrap().count(), 0);
    succeed(&world, &["install"]);
    let out = succeed(&world, &["uninstall", "--dry-run", "--purge"]);
    assert!(out.contains("\n-    \"PreToolUse\": [\n") && out.contains("Would delete"), "{out}");
    assert!(user_settings(&world).exists() && world.state().exists());
}

#[test]
fn unusable_settings_are_left_alone_and_the_line_is_named() {
    let rows: [(&[u8], &str); 8] = [
        (b"{\n  \"a\": 1,\n}\n", "line 3"),
        (b"{\n  // a comment\n}", "line 2"),
        (b"{\n\n  \"a\": \"cut", "line 3"),
        (b"{}\n{}", "line 2"),
        (b"\n[]", "line 2: the settings must be an object"),
        (b"{\n\"hooks\": []}", "line 2: `hooks` must be an object"),
        (b"{\"hooks\": {\n\n\"Stop\": {}}}", "line 3: `Stop` must be an array"),
        (b"{\n\"caf\xe9\": 1}", "line 2 is not UTF-8"),
    ];
    for (content, wanted) in rows {
        let world = World::new();
        let path = put_settings(&world, content);
        for command in ["install", "uninstall"] {
            let ran = world.run(&[command]);
            assert!(ran.status == 1 && ran.err.contains(wanted) && ran.err.contains("settings.json"), "{ran:?}");
            assert_eq!(fs::read(&path).unwrap(), content);
        }
    }
}

#[test]
fn a_lone_surrogate_is_json_to_the_client_and_so_to_install() {
    let world = World::new();
    let values = [r#""cut":"\ud83d \uDE00""#, r#""drive":"C:\\udev""#];
    let path = put_settings(&world, format!("{{{}}}", values.join(",")));
    succeed(&world, &["install"]);
    let text = fs::read_to_string(path).unwrap();
    assert!(values.iter().all(|value| text.contains(value)) && text.contains("PreToolUse"), "{text}");
}

#[test]
fn of_two_members_with_one_name_the_last_gets_the_entries() {
    let world = World::new();
    let earlier = r#"{"hooks": {"Stop": []}, "hooks": {"Stop": [], "Stop": [{}]}}"#;
    let path = put_settings(&world, earlier);
    succeed(&world, &["install"]);
    assert_eq!(commands(&parsed(&path), "Stop"), [registered()]);
    succeed(&world, &["uninstall"]);
    assert_eq!(fs::read_to_string(path).unwrap(), earlier);
}

#[test]
fn the_state_gets_no_copy_of_the_settings() {
    let world = World::new();
    put_settings(&world, r#"{"env":{"TOKEN":"swordfish"},"hooks":{},"apiKeyHelper":"swordfish"}"#);
    succeed(&world, &["install"]);
    assert!(world.state().exists() && !world.state_holds("sword"));
}

#[test]
fn a_path_in_a_cache_is_refused_and_a_lasting_one_is_not() {
    let rows: [(&str, &[&str], &str); 5] = [
        ("uv/archive-v0/x/bin", &["uv/CACHEDIR.TAG", "uv/archive-v0/x/pyvenv.cfg"], "uv tool install"),
        ("npm/_npx/x/node_modules/.bin", &[], "npm install --global"),
        ("../home/.claude/plugins/cache/market/hookguard/1.0.0/bin", &[], "the plugin registers itself"),
        ("tools/x/bin", &["tools/x/CACHEDIR.TAG", "tools/x/pyvenv.cfg"], ""),
        ("target/release", &["target/CACHEDIR.TAG"], ""),
    ];
    for (folder, marks, way) in rows {
        let world = World::new();
        for mark in marks {
            world.put(mark, "");
        }
        // A copy, since a link would be judged by its target too. `cp` makes it so that no test thread holds it open.
        let program = world.put(&format!("{folder}/mark"), "").with_file_name(format!("hookguard{EXE_SUFFIX}"));
        if cfg!(windows) {
            fs::copy(BINARY, &program).unwrap();
        } else {
            assert!(world.command("cp").arg(BINARY).arg(&program).status().unwrap().success());
        }
        let ran = Ran::of(world.command(&program).arg("install"), b"");
        assert!(ran.err.contains(way) && ran.status == i32::from(!way.is_empty()), "{ran:?}");
        assert_eq!(user_settings(&world).exists(), way.is_empty());

        let shared =
            Ran::of(world.command(&program).env("PATH", world.path(folder)).args(["install", "--project"]), b"");
        assert_eq!((shared.status, shared.out.contains("may vanish")), (0, !way.is_empty()), "{shared:?}");
    }
}

#[test]
fn stale_entries_are_replaced_and_the_users_own_are_not() {
    let world = World::new();
    let theirs = ["hookguard report --check", "./hookguard-wrapper.sh", "nice hookguard hook", "echo hookguard"];
    let stale = [
        "/gone/hookguard hook",
        "hookguard",
        "A=1 hookguard hook",
        "'/old place/hookguard' hook",
        "~/.cargo/bin/hookguard hook",
    ];
    let group = |commands: &[&str]| json!({ "hooks": commands.iter().map(|command| json!({ "type": "command", "command": command })).collect::<Vec<_>>() });
    let hooks =
        json!({ "Stop": [group(&stale), group(&[&stale[..2], &theirs].concat())], "SessionEnd": [group(&stale)] });
    let path = put_settings(&world, json!({ "hooks": hooks }).to_string());
    assert!(succeed(&world, &["install"]).starts_with("Updated"));
    assert_eq!(commands(&parsed(&path), "Stop"), [&theirs[..], &[&registered()]].concat());
    succeed(&world, &["uninstall"]);
    assert_eq!(parsed(&path), json!({ "hooks": { "Stop": [group(&theirs)] } }));
}

#[test]
fn uninstall_keeps_what_the_user_added_since() {
    let world = World::new();
    succeed(&world, &["install"]);
    let mut settings = parsed(user_settings(&world));
    let theirs = json!({ "type": "command", "command": "prettier" });
    settings["hooks"]["PostToolUse"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["model"] = json!("opus");
    put_settings(&world, format!("{settings:#}"));
    succeed(&world, &["uninstall"]);
    let group = json!({ "hooks": [theirs] });
    let wanted = json!({ "hooks": { "PostToolUse": [group] }, "model": "opus" });
    assert_eq!(fs::read_to_string(user_settings(&world)).unwrap(), format!("{wanted:#}"));
}

#[test]
fn the_earlier_bytes_return_after_the_binary_has_moved() {
    let world = World::new();
    let earlier = "{ \"hooks\": { \"Stop\": [ ] } }";
    let path = put_settings(&world, earlier);
    Ran::of(world.command(link(&world, "old/hookguard")).arg("install"), b"");
    assert!(succeed(&world, &["install"]).starts_with("Updated"));
    succeed(&world, &["uninstall"]);
    assert_eq!(fs::read_to_string(path).unwrap(), earlier);
}

#[test]
fn only_purge_removes_the_state_and_other_registrations_are_named() {
    let world = World::new();
    succeed(&world, &["install"]);
    succeed(&world, &["install", "--local"]);
    world.write("a.txt", "a\n").silent();
    assert!(succeed(&world, &["uninstall"]).contains("`hookguard uninstall --local`"));
    assert_eq!(world.verdicts(), ["verified"]);
    succeed(&world, &["uninstall", "--local", "--purge"]);
    assert!(!world.state().exists() && !world.path(".claude").exists());
    assert!(succeed(&world, &["uninstall", "--purge"]).contains("No state"));
}

#[test]
fn purge_keeps_a_config_in_the_same_folder() {
    let mut world = World::new();
    world.env.push(("XDG_STATE_HOME", world.config().ancestors().nth(2).unwrap().display().to_string()));
    world.configure("receipts = true\n");
    world.write("a.txt", "a\n").silent();
    succeed(&world, &["uninstall", "--purge"]);
    let left = fs::read_dir(world.config().with_file_name("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.collect::<Vec<_>>(), ["config.toml"]);
}

#[test]
fn a_split_hard_link_is_mentioned() {
    let world = World::new();
    let path = put_settings(&world, "{}");
    for command in ["install", "uninstall"] {
        let before = fs::read_to_string(&path).unwrap();
        fs::hard_link(&path, world.path(command)).unwrap();
        assert!(succeed(&world, &[command]).lines().nth(1).unwrap().starts_with("That split a hard link"));
        assert_eq!(world.text(command), before);
    }
    assert!(!succeed(&world, &["install"]).contains("hard link"));
}

#[test]
fn a_kill_at_any_moment_leaves_the_settings_whole() {
    let mut world = World::new();
    world.env.push(("TMPDIR", world.root.join("tmp").display().to_string()));
    let earlier = format!("{:#}", json!({ "hooks": {}, "permissions": { "allow": vec!["Bash(ls)"; 200] } }));
    let path = put_settings(&world, &earlier);
    succeed(&world, &["install"]);
    let installed = fs::read_to_string(&path).unwrap();
    for round in 0..100 / u64::from(SLOWNESS) {
        let command = if fs::read_to_string(&path).unwrap() == earlier { "install" } else { "uninstall" };
        killed(&world, &[command], "", Duration::from_micros(round * 7919 % 15_000));
        assert!([&earlier, &installed].contains(&&fs::read_to_string(&path).unwrap()));
    }
    succeed(&world, &["uninstall"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), earlier);
}
