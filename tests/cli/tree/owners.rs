//! Whose change it is.

use serde_json::json;

use super::{at_work, follow, history};
use crate::world::World;
use crate::world::client::Call;

fn open<'a>(world: &'a World, agent: &str, command: &str) -> Call<'a> {
    let call = world.call("Bash", json!({ "command": command })).by(agent);
    call.before().silent();
    call
}

#[test]
fn a_change_between_two_calls_is_logged_as_nobodys_and_never_undone() {
    let world = at_work();
    world.bash("echo 'x = 1' >> b.py").silent();
    world.put("notes.md", "more notes\n");
    world.bash("make 2>/dev/null").silent();
    world.stop("").silent();
    assert_eq!(history(&world, "notes.md"), ["outside"]);
    assert_eq!((world.run(&["undo"]).status, &*world.text("notes.md")), (0, "more notes\n"));
}

#[test]
fn of_two_calls_that_overlap_the_one_that_names_the_file_owns_it() {
    let world = at_work();
    let (naming, other) = (open(&world, "one", "echo x >> b.py"), open(&world, "two", "make"));
    world.by_hand("echo x >> b.py");
    other.after(json!({})).silent();
    naming.after(json!({})).silent();
    assert_eq!(history(&world, "b.py").last().unwrap(), "change 1");
}

#[test]
fn if_neither_names_it_there_is_only_a_notice_and_an_undo_needs_all() {
    let world = at_work();
    let calls = [open(&world, "one", "make"), open(&world, "two", "make test")];
    world.by_hand("rm notes.md");
    let reply = calls[0].after(json!({}));
    reply.removed();
    assert!(reply.shown().contains("notes.md. To put it back"), "{reply:?}");
    calls[1].after(json!({})).silent();
    world.stop("").silent();
    assert!(world.run(&["undo"]).status == 1 && !world.path("notes.md").exists());
    assert_eq!((world.run(&["undo", "--all"]).status, &*world.text("notes.md")), (0, "my notes\n"));
}

#[test]
fn a_call_that_another_session_refused_is_no_rival() {
    let mut world = at_work();
    world.call("Bash", json!({ "command": "make" })).before().silent();
    let refusal = json!({ "type": "user", "message": { "content": "[Request interrupted by user for tool use]" } });
    world.put("../transcript.jsonl", format!("{refusal}\n"));
    world.session = "session-2".into();
    world.bash("find . -name '*.md' -delete").alarm("discarded", 0);
}

#[test]
fn a_wipe_is_told_even_if_another_agents_sweep_found_it_first() {
    let world = at_work();
    let wipe = open(&world, "one", "git reset --hard");
    world.by_hand("git reset -q --hard");
    open(&world, "two", "make").after(json!({})).silent();
    wipe.after(json!({})).alarm("discarded", 0);
}

#[test]
fn another_sessions_edit_during_a_command_stays_its_own() {
    let mut world = at_work();
    let closing = open(&world, "one", "make").payload("PostToolUse", json!({ "tool_response": {} }));
    world.session = "session-2".into();
    world.edit("b.py", "value + 3", "other * 300").silent();
    world.hook(&closing).silent();
    assert_eq!(history(&world, "b.py"), ["change 2"]);
}

#[test]
fn a_refused_or_background_call_is_sure_only_of_what_it_names() {
    for is_in_background in [false, true] {
        let world = at_work();
        let call = world.call("Bash", json!({ "command": "make; rm b.py", "run_in_background": is_in_background }));
        call.before().silent();
        if is_in_background {
            call.after(json!({ "backgroundTaskId": "b1" })).silent();
        }
        world.by_hand("rm b.py; echo typed >> notes.md");
        world.stop("").silent();
        let ran = world.run(&["undo"]);
        assert!(ran.status == 0 && ran.out.contains("as unsure") && world.path("b.py").exists(), "{ran:?}");
        assert_eq!(world.text("notes.md"), "my notes\ntyped\n");
    }
}

#[test]
fn a_tool_that_waits_on_the_user_and_hookguards_own_writes_own_nothing() {
    let world = at_work();
    world.bash("rm b.py").silent();
    let question = world.call("AskUserQuestion", json!({}));
    question.before().silent();
    world.put("notes.md", "typed meanwhile\n");
    question.after(json!({})).silent();
    let call = world.call("Bash", json!({ "command": "hookguard restore b.py" }));
    call.before().silent();
    assert_eq!(world.run(&["restore", "b.py"]).status, 0);
    call.after(json!({})).silent();
    assert_eq!(history(&world, "notes.md"), ["outside"]);
    assert_eq!(history(&world, "b.py").len(), 2);
}

#[test]
fn a_move_to_another_commit_is_one_record() {
    let world = at_work();
    world.by_hand(
        "git switch -qc other; echo 1 >> b.py; git rm -q src/c.py; git commit -qm other b.py src; git switch -q main",
    );
    world.bash("git switch -q other").silent();
    let kinds: Vec<_> = world.records().iter().map(|record| record["kind"].clone()).collect();
    assert_eq!(kinds, ["folder", "git"], "only the folder that went has a link");
}

#[test]
fn work_stays_watched_while_a_subagent_runs_on_and_at_the_end_of_a_session() {
    for event in ["SubagentStop", "SessionEnd"] {
        let world = at_work();
        world.edit("b.py", "value + 3", "other * 300").silent();
        if event == "SubagentStop" {
            let tasks = json!([{ "id": "a1", "type": "subagent", "status": "running" }]);
            world.hook(&world.payload("Stop", json!({ "background_tasks": tasks }))).silent();
        }
        world.by_hand("git checkout -q b.py");
        world.hook(&world.payload(event, json!({ "agent_type": "general-purpose" })));
        world.stop("");
        assert_eq!(world.verdicts(), ["verified", "reverted"], "{event}");
    }
}

#[test]
fn a_removal_is_told_although_another_sweep_saw_it_first() {
    let mut world = at_work();
    let before = world.snapshot();
    let call = world.call("Bash", json!({ "command": "git clean -fd && make test" }));
    call.before().silent();
    let after = call.payload("PostToolUse", json!({ "tool_response": {} }));
    world.by_hand("git clean -fdq");
    world.run(&["diff"]);
    world.session = "session-2".into();
    world.stop("").silent();
    let reply = world.hook(&after);
    reply.alarm("discarded", 0);
    follow(&world, &reply);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn undo_does_not_pass_over_the_command_of_a_killed_client() {
    let mut world = at_work();
    world.edit("b.py", "value + 3", "good").silent();
    world.stop("");
    world.prompt = "prompt-2".into();
    world.by_hand("git commit -qm good b.py");
    let before = world.snapshot();
    world.call("Bash", json!({ "command": "git reset --hard && rm notes.md && make test" })).before().silent();
    world.by_hand("git reset -q --hard; rm notes.md");
    let wiped = world.snapshot();

    let refused = world.run(&["undo"]);
    assert!(refused.status == 1 && refused.err.contains("still running"), "{refused:?}");
    assert_eq!(world.snapshot(), wiped);
    assert_eq!((world.run(&["undo", "--force"]).status, world.snapshot()), (0, before));
}

#[test]
fn an_interrupted_command_keeps_what_a_sweep_saw_while_it_ran() {
    let mut world = at_work();
    world.call("Bash", json!({ "command": "git reset --hard && make test" })).before().silent();
    world.by_hand("git reset -q --hard");
    world.run(&["sessions"]);
    assert_eq!(history(&world, "a.py"), ["change 1"]);
    world.prompt = "prompt-2".into();
    let reply = world.call("Bash", json!({ "command": "make" })).before();
    reply.removed();
    follow(&world, &reply);
    assert!(world.text("a.py").ends_with("mine = 1\n"));
}
