//! Whether the hook saw the latest session that it should have seen.

use std::fs;
use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{change, fails_only, failures, installed};
use crate::install::succeed;
use crate::world::World;

fn result(at: Timestamp, is_error: bool) -> Value {
    let block = json!({ "type": "tool_result", "tool_use_id": "toolu_1", "is_error": is_error });
    json!({ "type": "user", "timestamp": at, "message": { "content": [block] } })
}

fn put_transcript(world: &World, id: &str, cwd: &Path, started: Timestamp, last: &Value) {
    let queued = json!({ "type": "queue-operation", "timestamp": started });
    let prompt =
        json!({ "type": "user", "timestamp": started, "cwd": cwd, "message": { "content": "\"tool_result\"" } });
    world.put(&format!("../home/.claude/projects/any/{id}.jsonl"), format!("{queued}\n{prompt}\n{{cut\n{last}\n"));
    // Files get their times from a coarser clock.
    std::thread::sleep(Duration::from_millis(20));
}

/// A session that begins now and makes a call, unseen by the hook.
fn play(world: &World, id: &str, cwd: &Path) {
    let now = Timestamp::now();
    put_transcript(world, id, cwd, now, &result(now, false));
}

#[track_caller]
fn passes(world: &World) {
    assert_eq!(failures(world), [""; 0]);
}

#[test]
fn only_the_latest_session_with_calls_is_judged() {
    let world = installed();
    play(&world, "unseen", &world.project);
    fails_only(&world, "session", &["the hook saw none", "Its id is unseen.", "ignores all of it"]);
    put_transcript(&world, "only-talk", &world.project, Timestamp::now(), &json!({}));
    fails_only(&world, "session", &["Its id is unseen."]);

    world.write("a.txt", "a\n").silent();
    play(&world, &world.session, &world.project);
    assert!(succeed(&world, &["doctor"]).contains("the hook saw the latest session"));
    play(&world, "unseen-again", &world.home);
    fails_only(&world, "session", &["Its id is unseen-again."]);
}

#[test]
fn sessions_in_which_the_hook_had_nothing_to_see_pass() {
    let world = installed();
    let now = Timestamp::now();
    let earlier = now - SignedDuration::from_mins(1);
    put_transcript(&world, "began-before-install", &world.project, earlier, &result(now, false));
    put_transcript(&world, "fork-with-copied-calls", &world.project, now, &result(earlier, false));
    put_transcript(&world, "rejected-call", &world.project, now, &result(now, true));
    play(&world, "of-a-container", &world.root.join("not-here"));
    world.put("../opted-out/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    play(&world, "switched-off-on-purpose", &world.root.join("opted-out"));
    passes(&world);
}

#[test]
fn a_correction_of_the_settings_waits_for_the_next_session() {
    let world = installed();
    change(&world, |settings| settings["cleanupPeriodDays"] = json!(0));
    play(&world, "unseen", &world.project);
    fails_only(&world, "session", &[]);
    change(&world, |settings| settings["cleanupPeriodDays"] = json!(30));
    passes(&world);
}

#[test]
fn a_local_install_answers_for_its_repository_alone() {
    let world = World::new();
    world.put(".git/HEAD", "");
    succeed(&world, &["install", "--local"]);
    play(&world, "elsewhere", &world.home);
    passes(&world);
    play(&world, "in-a-subfolder", world.put("src/a", "").parent().unwrap());
    fails_only(&world, "session", &["in-a-subfolder"]);
}

#[test]
fn a_purge_is_not_taken_for_a_miss() {
    let mut world = installed();
    world.write("a.txt", "a\n").silent();
    play(&world, &world.session, &world.project);
    succeed(&world, &["uninstall", "--local", "--purge"]);
    passes(&world);
    world.session = "later".into();
    world.write("b.txt", "b\n").silent();
    passes(&world);
}

#[test]
fn entries_that_were_written_by_hand_and_never_ran() {
    let world = installed();
    fs::remove_dir_all(world.state().ancestors().nth(2).unwrap()).unwrap();
    play(&world, "unseen", &world.project);
    fails_only(&world, "session", &[]);
}

#[test]
fn a_hook_with_another_state_directory_is_not_judged() {
    let world = installed();
    change(&world, |settings| settings["env"] = json!({ "XDG_STATE_HOME": world.path("state") }));
    play(&world, "seen-elsewhere", &world.project);
    assert!(succeed(&world, &["doctor"]).contains("note  session     not checked"));
}
