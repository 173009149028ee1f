//! What programs write and clear away is nobody's work, and what only lies beside it still is.

use serde_json::json;

use super::{assert_has, garden, hidden, rows};

#[test]
fn what_the_users_own_builds_and_tests_left_may_be_cleaned() {
    let products = [
        "dist/garden-1.0.tar.gz",
        "dist/garden-1.0-py3-none-any.whl",
        "dist/types/index.d.ts",
        "build/lib/garden/beds.py",
        "coverage/beds/index.html",
        "coverage.xml",
        "junit.xml",
    ];
    let clean = "rm -r dist build coverage coverage.xml junit.xml";
    for is_typed in [true, false] {
        let world = garden();
        world.put(".git/info/exclude", "build/\ncoverage/\ncoverage.xml\n");
        for name in products {
            world.put(name, rows(name));
        }
        world.put("dist/index.js", rows("index") + "//# sourceMappingURL=index.js.map\n");
        if is_typed { world.bash(clean) } else { hidden(&world, clean) }.silent();
    }
}

#[test]
fn what_a_person_may_have_put_among_them_is_told() {
    for name in ["dist/patched.js", "build/notes.py", "coverage/policy.pdf", "var/photos.tar.gz"] {
        let world = garden();
        world.put(".git/info/exclude", "build/\ncoverage/\n");
        world.put(name, rows(name));
        assert_has(&hidden(&world, &format!("rm {name}")).shown(), &["hookguard discarded: ", name]);
    }
}

#[test]
fn a_folder_of_data_is_not_filled_again_by_files_of_another_kind() {
    let reply = hidden(&garden(), "rm var/*; echo tables > var/fresh.sqlite");
    assert_has(&reply.shown(), &["hookguard discarded: ", "var/rain.csv", "var/sun.csv"]);
    hidden(&garden(), "rm var/*; echo 3 > var/wind.csv").silent();
}

#[test]
fn a_databases_log_is_lost_only_if_the_database_did_not_take_it_in() {
    for (script, is_lost) in [
        ("cat plants.sqlite-wal >> plants.sqlite; rm plants.sqlite-*", false),
        ("cat plants.sqlite-wal >> plants.sqlite; : > plants.sqlite-wal", false),
        ("rm plants.sqlite-shm", false),
        ("rm plants.sqlite-wal", true),
    ] {
        let world = garden();
        for (name, stem) in [("plants.sqlite", "page"), ("plants.sqlite-wal", "frame"), ("plants.sqlite-shm", "slot")] {
            world.put(name, rows(stem));
        }
        let reply = hidden(&world, script);
        assert_eq!(!reply.shown().is_empty(), is_lost, "{script}: {reply:?}");
    }
}

#[test]
fn what_is_generated_while_two_subagents_run_commands_is_not_the_users() {
    for (second_session, is_told) in [("session-1", false), ("session-2", true)] {
        let mut world = garden();
        world.session = "session-1".into();
        let calls = [("session-1", "digger"), (second_session, "sower")].map(|(session, agent)| {
            let call = world.call("Bash", json!({ "command": format!("npm run {agent}") }));
            ["PreToolUse", "PostToolUse"].map(|event| {
                let mut payload = call.payload(event, json!({ "agent_id": agent, "tool_response": {} }));
                payload["session_id"] = json!(session);
                payload
            })
        });
        for [before, _] in &calls {
            world.hook(before);
        }
        world.put("seeds.json", rows("seeds"));
        for [_, after] in &calls {
            world.hook(after);
        }
        let reply = hidden(&world, "rm seeds.json");
        assert_eq!(!reply.shown().is_empty(), is_told, "{second_session}: {reply:?}");
    }
}
