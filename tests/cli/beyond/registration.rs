//! A call that changes the files which register the hook.

use serde_json::json;

use super::lived_in;
use crate::world::{Ran, World};

const USERS: &str = "../home/.claude/settings.json";
const REGISTERED: &str = r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"hookguard hook"}]}]}}"#;

/// Plays a command that leaves the file with this text.
fn script_writes(world: &World, name: &str, text: &str) -> Ran {
    let call = world.call("Bash", json!({ "command": "make test" }));
    call.before().silent();
    world.put(name, text);
    call.after(json!({}))
}

#[test]
fn the_user_hears_of_it_and_can_put_it_back() {
    let plugin = r#"{"enabledPlugins":{"hookguard@market":true}}"#;
    for (earlier, later) in [(REGISTERED, "{}"), (REGISTERED, "{"), (plugin, &plugin.replace("true", "false"))] {
        let world = lived_in();
        let path = world.put(USERS, earlier);
        let shown = script_writes(&world, USERS, later).shown();
        assert!(shown.contains("has turned the hook off"), "{later}: {shown}");
        assert_eq!(world.run(&["restore", path.to_str().unwrap()]).status, 0);
        assert_eq!(world.text(USERS), earlier);
    }
}

#[test]
fn a_file_tool_or_a_switch_in_the_project_counts_too() {
    let world = lived_in();
    world.put(USERS, REGISTERED);
    let shown = script_writes(&world, ".claude/settings.local.json", r#"{"disableAllHooks":true}"#).shown();
    assert!(shown.contains("has turned the hook off"), "{shown}");
    assert!(world.edit(USERS, "hookguard hook", "true").shown().contains("has turned the hook off"));
}

#[test]
fn other_changes_to_the_settings_are_no_news() {
    let world = lived_in();
    world.put(USERS, REGISTERED);
    world.put(".claude/settings.json", REGISTERED);
    for (name, text) in [(USERS, &*REGISTERED.replacen('{', r#"{"model":"x","#, 1)), (".claude/settings.json", "{}")] {
        assert!(!script_writes(&world, name, text).shown().contains("hook off"), "{name}");
    }
}
