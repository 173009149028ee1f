//! Temp space, and the target's volume.

use std::fs;

use serde_json::json;

use crate::world::{World, native};

const MORE_THAN_ANY_DISK: &str = "min_free_mb = 999999999999\n";

#[test]
fn low_space_warns_in_full_once_then_in_a_line_and_never_blocks() {
    let world = World::new();
    fs::write(world.root.join("tmp/big.bin"), [0; 5000]).unwrap();
    let glob = || world.call("Glob", json!({})).before();
    glob().silent();
    for _ in 0..2 {
        world.put(".claude/hookguard.toml", MORE_THAN_ANY_DISK);
        let (first, second) = (glob(), glob());
        first.alarm("space", 0);
        second.alarm("space", 0);
        for fact in ["tmp/claude", " free, under", "big.bin (4 KB)", "CLAUDE_CODE_TMPDIR"] {
            assert!(first.told().contains(&native(fact)), "{fact}: {first:?}");
        }
        assert_eq!(first.told().contains("Volume: /"), cfg!(target_os = "linux"), "{first:?}");
        assert!(second.told().lines().count() == 1 && !second.told().contains("big.bin"), "{second:?}");
        world.put(".claude/hookguard.toml", "");
        glob().silent();
    }
    assert_eq!(world.records().iter().filter(|record| record["kind"] == "space").count(), 4);
}

#[test]
#[cfg(unix)]
fn a_directory_that_takes_no_write_warns_before_a_command() {
    use crate::world::{BINARY, Ran};

    let world = World::new();
    let limited = |tool: &str| {
        let payload = world.call(tool, json!({ "command": "ls" })).payload("PreToolUse", json!({}));
        Ran::of(
            world.command("sh").args(["-c", "ulimit -f 0; exec \"$0\" hook", BINARY]),
            payload.to_string().as_bytes(),
        )
    };
    limited("Glob").uncovered("file too large");
    let reply = limited("Bash");
    reply.alarm("space", 0);
    assert!(reply.told().contains("does not take a write"), "{reply:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_system_without_figures_is_not_full_and_the_target_is_checked_too() {
    let mut world = World::new();
    world.env.push(("CLAUDE_CODE_TMPDIR", "/proc".into()));
    world.put(".claude/hookguard.toml", MORE_THAN_ANY_DISK);
    world.call("Glob", json!({})).before().silent();
    let reply = world.write_call("new/a.txt", "x").before();
    reply.alarm("space", 0);
    assert!(reply.told().contains("the target's folder"), "{reply:?}");
}

#[test]
fn a_false_report_of_a_full_temp_directory_is_answered_with_the_figure() {
    let world = World::new();
    let fail = |error: &str| world.call("Bash", json!({ "command": "ls" })).failed(error);
    let reply = fail("Command output was lost: the temp filesystem at /tmp/x is full (0MB free).");
    assert!(
        reply.told().contains("is not full") && reply.told().contains("B free") && reply.shown().is_empty(),
        "{reply:?}"
    );
    fail("Exit code 1\nthe queue is full").silent();
}
