//! `install`, `uninstall` and `doctor` for Codex.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{commands, link, parsed, registered, succeed};
use crate::doctor::{fails_only, failures};
use crate::world::{Ran, World};

const INSTALL: [&str; 3] = ["install", "--agent", "codex"];
const UNINSTALL: [&str; 3] = ["uninstall", "--agent", "codex"];

/// What Codex 0.177.4 records when the user trusts the entries of `install --project`.
const TRUSTED: [(&str, &str); 6] = [
    ("pre_tool_use", "a847bd9b80fefc247887efd20d10edad885dfbbe37dd1d680b913307b11960ec"),
    ("post_tool_use", "87c8c01205443bdf0eb4af3381a9799622145b094127f71abde081b94f453f77"),
    ("session_start", "7baa01c7b4106af2afa19fb392ad489b9ee7db2949bd28521a2fd0c02495de66"),
    ("session_end", "facd32bd390d1b93bf2dbde91d101e5abfb5b85482857847a196655463e793ed"),
    ("subagent_stop", "29f5ce547020bee8de5e13bec4496bc54ba05547ff336f31713188b719069c9d"),
    ("stop", "24bd0ca3f6ce7a8e58758ce248eabeac9749c375823d11a95c8e96a10587a6e0"),
];

fn put_hooks(world: &World, content: impl AsRef<[u8]>) -> PathBuf {
    world.put("../home/.codex/hooks.json", content)
}

fn put_config(world: &World, text: &str) -> PathBuf {
    world.put("../home/.codex/config.toml", text)
}

fn group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}

/// Installed in the project and trusted. Also returns the config's text.
fn trusted() -> (World, String) {
    let mut world = World::new();
    link(&world, "bin/hookguard");
    world.put_on_path(&world.root.join("bin"));
    succeed(&world, &["install", "--agent", "codex", "--project"]);
    let file = world.path(".codex/hooks.json");
    let review = |(event, hash): (&str, &str)| {
        format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = \"sha256:{hash}\"\n", file.display())
    };
    let config = TRUSTED.map(review).concat();
    put_config(&world, &config);
    (world, config)
}

#[test]
fn install_registers_says_what_is_left_and_grants_no_trust() {
    let world = World::new();
    let out = succeed(&world, &INSTALL);
    assert!(out.contains("hookguard lost: ") && out.contains("Next: start `codex`"), "{out}");
    assert!(!out.contains("sessions are guarded"), "{out}");
    let hooks = parsed(world.home.join(".codex/hooks.json"));
    let events: Vec<_> = hooks["hooks"].as_object().unwrap().keys().collect();
    assert_eq!(events, ["PostToolUse", "PreToolUse", "SessionEnd", "SessionStart", "Stop", "SubagentStop"]);
    assert_eq!(commands(&hooks, "Stop"), [format!("{} hook", registered())]);
    assert_eq!(fs::read_dir(world.home.join(".codex")).unwrap().count(), 1);
    fails_only(&world, "trusted", &["until you trust them", "PreToolUse"]);

    assert!(succeed(&world, &INSTALL).starts_with("Already registered"));
    assert!(succeed(&world, &["uninstall"]).contains("`hookguard uninstall --agent codex`"));
    succeed(&world, &UNINSTALL);
    assert!(!world.home.join(".codex").exists() && !world.home.join(".claude").exists());
}

#[test]
fn codex_home_and_a_path_that_needs_quotes() {
    let mut world = World::new();
    world.env.push(("CODEX_HOME", world.path("elsewhere").display().to_string()));
    let link = link(&world, "it's my $bin/hookguard");
    assert_eq!(Ran::of(world.command(link).args(INSTALL), b"").status, 0);
    assert_eq!(commands(&parsed(world.path("elsewhere/hooks.json")), "Stop").len(), 1);
    fails_only(&world, "trusted", &[]);
}

#[test]
fn there_is_no_local_file() {
    let ran = World::new().run(&["install", "--agent", "codex", "--local"]);
    assert!(ran.status == 1 && ran.err.contains("leave out --local"), "{ran:?}");
}

#[test]
fn other_hooks_keep_the_positions_that_they_are_trusted_by() {
    let world = World::new();
    let groups = [group("first"), group("/gone/hookguard hook"), group("last")];
    let path = put_hooks(&world, json!({ "description": "mine", "hooks": { "Stop": groups } }).to_string());
    assert!(!succeed(&world, &INSTALL).contains("moved up"));
    assert_eq!(commands(&parsed(&path), "Stop"), ["first", &format!("{} hook", registered()), "last"]);
    assert!(succeed(&world, &UNINSTALL).contains("Codex skips them until you trust them again"));
    assert_eq!(parsed(&path), json!({ "description": "mine", "hooks": { "Stop": [group("first"), group("last")] } }));
}

#[test]
fn trust_holds_only_for_the_entry_that_was_reviewed() {
    let (world, config) = trusted();
    assert_eq!(failures(&world), [""; 0]);
    assert!(succeed(&world, &["install", "--agent", "codex", "--project"]).contains("New Codex sessions are guarded"));

    let file = world.path(".codex/hooks.json");
    let reviewed = parsed(&file);
    let mut changed = reviewed.clone();
    changed["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(60);
    changed["hooks"]["PreToolUse"].as_array_mut().unwrap().insert(0, group("other"));
    fs::write(&file, changed.to_string()).unwrap();
    fails_only(&world, "trusted", &["trust them: PreToolUse, Stop."]);

    fs::write(&file, reviewed.to_string()).unwrap();
    put_config(&world, &format!("{config}enabled = false\n"));
    fails_only(&world, "trusted", &["switched off in Codex: Stop."]);
}

#[test]
fn each_way_in_which_codex_ignores_the_entries() {
    let (world, config) = trusted();
    put_config(&world, &format!("\u{feff}[features]\r\nhooks = false\r\n{config}"));
    fails_only(&world, "enabled", &["codex features enable hooks"]);
    put_config(&world, "\ntoken = \"secret\n");
    fails_only(&world, "settings", &["config.toml: line 2 is not valid."]);
    put_config(&world, &config);
    world.put(".codex/hooks.json", format!("\u{feff}{}", world.text(".codex/hooks.json")));
    fails_only(&world, "settings", &["byte order mark"]);
}

#[test]
fn identical_entries_in_two_files_both_run() {
    let (world, _) = trusted();
    put_hooks(&world, world.text(".codex/hooks.json"));
    assert!(failures(&world)[0].contains("`hookguard uninstall --agent codex --project`"));
}

#[test]
fn doctor_checks_each_client_that_is_in_use_or_the_one_named() {
    let (world, _) = trusted();
    fs::create_dir(world.home.join(".claude")).unwrap();
    fails_only(&world, "registered", &["not registered with Claude Code"]);
    assert!(succeed(&world, &["doctor", "--agent", "codex"]).starts_with("Codex\nok "));
    succeed(&world, &["install"]);
    let out = succeed(&world, &["doctor"]);
    assert!(out.starts_with("Claude Code\nok ") && out.contains("\nCodex\nok "), "{out}");

    let ran = World::new().run(&["doctor", "--agent", "codex"]);
    assert!(ran.status == 1 && ran.out.contains("`hookguard install --agent codex`"), "{ran:?}");
}

#[test]
fn a_session_that_the_hook_never_saw() {
    let (world, _) = trusted();
    let now = jiff::Timestamp::now();
    let item = json!({ "type": "FileChange", "status": "completed" });
    let records = [
        json!({ "id": world.session, "session_id": world.session, "timestamp": now, "cwd": world.project }),
        json!({ "type": "item_completed", "thread_id": world.session, "item": item }),
    ];
    let lines = records.map(|payload| format!("{}\n", json!({ "timestamp": now, "payload": payload })));
    world.put("../home/.codex/sessions/2027/01/02/rollout.jsonl", lines.concat());
    fails_only(&world, "session", &["the hook saw none", "Codex rejects"]);
    world.write("a.txt", "a\n").silent();
    assert_eq!(failures(&world), [""; 0]);
}
