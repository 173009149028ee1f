//! Commands, which under Codex have no exit status, run side by side, and may never be seen to end.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::{Codex, WIPE};
use crate::world::code;

fn with_work() -> Codex {
    let codex = Codex::new();
    codex.world.put("a.py", code(6));
    codex
}

/// Codex waits a quarter of a second for a command before it lets the agent go on.
fn leave_running() {
    sleep(Duration::from_millis(300));
}

#[test]
fn a_wipe_is_told_and_undone_whatever_the_first_calls_folder() {
    let codex = with_work();
    let first = codex.command("ls").with(json!({ "cwd": codex.world.root.join("tmp") }));
    first.before().silent();
    first.after("").silent();
    codex.run(WIPE).alarm("emptied", 0);
    codex.stop("Done.").silent();
    assert_eq!(codex.world.records()[0]["project"], json!(codex.world.project));
    codex.undo();
    assert_eq!(codex.world.text("a.py"), code(6));
}

#[test]
fn the_sandboxs_empty_git_folder_makes_no_work_tree() {
    let codex = with_work();
    codex.shell("mkdir ../tmp/.git; echo private > ../tmp/other.txt");
    let step = codex.command("make").with(json!({ "cwd": codex.world.root.join("tmp") }));
    step.before().silent();
    step.finish(&codex.shell(WIPE)).alarm("emptied", 0);
    assert!(!codex.world.state_holds("private"));
}

#[test]
fn a_heredoc_is_compared_only_if_its_command_is_known_to_have_succeeded() {
    let heredoc = "cat > b.txt <<'EOF'\nb\nEOF";
    let codex = Codex::new();
    codex.run(&format!("false && {heredoc}")).silent();

    let unrecorded = codex.command(heredoc);
    unrecorded.before().silent();
    unrecorded.after("b.txt: Read-only file system").silent();

    let lost = codex.command(heredoc);
    lost.before().silent();
    lost.finish(&codex.shell("true")).alarm("lost", 0);
}

#[test]
fn commands_side_by_side_each_get_the_changes_that_they_name() {
    let codex = with_work();
    let texts = ["echo b > b.txt", "echo c > c.txt"];
    let [slow, quick] = texts.map(|text| codex.command(text));
    slow.before().silent();
    quick.before().silent();
    let [slow_ran, quick_ran] = texts.map(|text| codex.shell(text));
    quick.finish(&quick_ran).silent();
    slow.finish(&slow_ran).silent();
    codex.stop("Done.").silent();

    let records = codex.world.records();
    for (step, name) in [(slow, "b.txt"), (quick, "c.txt")] {
        let of_call = records.iter().filter(|record| record["id"] == step.call.id);
        assert_eq!(of_call.map(|record| &record["path"]).collect::<Vec<_>>(), [&json!(codex.world.path(name))]);
    }
}

#[test]
fn a_long_command_is_judged_when_it_is_polled() {
    let codex = with_work();
    let long = codex.command(WIPE);
    long.before().silent();
    leave_running();
    codex.run("touch b.txt").silent();
    long.finish(&codex.shell(WIPE)).alarm("emptied", 0);
}

#[test]
fn a_command_that_is_never_polled_owns_what_it_names() {
    for is_left_running in [false, true] {
        let codex = with_work();
        let text = "sleep 0; sed -i s/value/x/ a.py";
        codex.command(text).before().silent();
        codex.shell(text);
        if is_left_running {
            leave_running();
        }
        codex.run("touch b.txt").calm();
        codex.stop("I changed `a.py`.").calm();
        codex.undo();
        assert_eq!(codex.world.text("a.py"), code(6), "{}", codex.world.log_text());
    }
}

#[test]
fn a_server_that_runs_on_hides_no_wipe() {
    let codex = with_work();
    codex.command("npm run dev").before().silent();
    leave_running();
    codex.apply("*** Add File: b.txt\n+b\n", "echo b > b.txt").silent();
    codex.run(WIPE).alarm("emptied", 0);
}

#[test]
fn a_command_that_ends_in_a_later_turn_does_not_get_the_users_changes() {
    for was_interrupted in [false, true] {
        let mut codex = with_work();
        let server = codex.command("npm run dev");
        server.before().silent();
        let closing = server.call.payload("PostToolUse", json!({ "tool_response": "" }));
        codex.apply("*** Add File: b.txt\n+b\n", "echo b > b.txt").silent();
        if !was_interrupted {
            codex.stop("It is running.").silent();
        }
        codex.shell("echo mine > a.py; rm b.txt");

        codex.turn = "turn-2";
        codex.send(closing, &json!({})).silent();
        codex.run("touch c.txt").silent();
        codex.stop("Done.").silent();
        codex.undo();
        assert_eq!(codex.world.text("a.py"), "mine\n");
        assert_eq!(codex.world.verdicts(), ["verified", "observed"]);
    }
}

#[test]
fn an_mcp_tool_is_watched_and_the_clients_own_tools_are_not() {
    let codex = with_work();
    for tool in ["view_image", "clocksleep", "collaborationspawn_agent"] {
        codex.step(tool, json!({ "path": "a.py" })).before().silent();
    }
    assert!(!codex.world.state_holds("step_0"));

    let tool = codex.step("mcp__files__put", json!({ "path": "a.py" }));
    tool.before().silent();
    codex.world.put("a.py", "");
    tool.after("").alarm("emptied", 0);
}
