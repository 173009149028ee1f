//! hookguard as a plugin, with and without a binary of its own.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{change, fails_only, failures, installed, remove_binary};
use crate::install::{shipped, succeed};
use crate::world::World;

const ROOT: &str = "../home/.claude/plugins/cache/market/hookguard/1.0.0";

/// Leaves the files that the client's `plugin install` does. Returns the plugin's `hooks.json`.
fn install_plugin(world: &World, command: &str) -> PathBuf {
    let hooks = fs::read_to_string(shipped("hooks/hooks.json")).unwrap();
    let list = json!({ "plugins": { "hookguard@market": [{ "scope": "user", "installPath": world.path(ROOT) }] } });
    world.put("../home/.claude/plugins/installed_plugins.json", list.to_string());
    world.put(&format!("{ROOT}/hooks/hooks.json"), hooks.replace("\"hookguard\"", &json!(command).to_string()))
}

#[test]
fn a_plugin_is_a_registration_while_it_is_installed_and_enabled() {
    let world = installed();
    change(&world, |settings| settings["enabledPlugins"] = json!({ "hookguard@market": true, "other@market": true }));
    assert_eq!(failures(&world), [""; 0]);
    install_plugin(&world, "hookguard");
    fails_only(&world, "once", &["claude plugin uninstall hookguard@market"]);
    succeed(&world, &["uninstall"]);
    assert_eq!(failures(&world), [""; 0]);
    remove_binary(&world);
    fails_only(&world, "binary", &["not on PATH"]);
    world.put(".claude/settings.local.json", r#"{"enabledPlugins": {"hookguard@market": false}}"#);
    fails_only(&world, "registered", &[]);
}

#[test]
#[cfg(unix)]
fn a_plugin_that_carries_the_binary_needs_none_on_path() {
    use super::unix::script;
    use crate::install::put_settings;
    use crate::world::BINARY;

    let world = World::new();
    put_settings(&world, r#"{"enabledPlugins": {"hookguard@market": true}}"#);
    let hooks = install_plugin(&world, "${CLAUDE_PLUGIN_ROOT}/bin/hookguard");
    fails_only(&world, "binary", &["1.0.0/bin/hookguard is missing", "the plugin's latest version"]);
    let program = format!("{ROOT}/bin/hookguard");
    script(&world, &program, "exit 0");
    fails_only(&world, "self-test", &[]);
    script(&world, &program, &format!("test -d \"$CLAUDE_PLUGIN_ROOT/hooks\" && exec '{BINARY}' \"$@\""));
    assert_eq!(failures(&world), [""; 0]);

    fs::write(&hooks, fs::read_to_string(&hooks).unwrap().replace("SessionEnd", "Notification")).unwrap();
    fails_only(&world, "registered", &["not for SessionEnd", "the plugin's latest version"]);
}
