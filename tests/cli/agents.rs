//! The agents besides Claude Code and Codex, by payloads of the shapes that they send.

mod guests;
mod setup;
mod stand_in;

use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use self::stand_in::{Agent, Kind};
use crate::world::{World, code};

fn clients(world: &World) -> Vec<String> {
    let mut clients: Vec<_> = world.records().iter().map(|record| record["client"].to_string()).collect();
    clients.dedup();
    clients.iter().map(|client| client.trim_matches('"').to_owned()).collect()
}

#[test]
fn a_good_edit_is_verified_and_a_lost_one_reaches_the_model_and_the_user() {
    for agent in Agent::each() {
        agent.world.put("a.txt", "one\ntwo\n");
        let good = agent.edit("a.txt", "one", "uno");
        good.before().silent();
        agent.world.put("a.txt", "uno\ntwo\n");
        good.after().silent();
        let lost = agent.edit("a.txt", "two", "dos");
        lost.before().silent();
        lost.after().warned("lost");
        assert_eq!(agent.world.verdicts(), ["verified", "lost"]);
        assert_eq!(clients(&agent.world), [agent.name()]);
    }
}

#[test]
fn an_edit_that_matched_loosely_passes_in_silence() {
    for agent in Agent::each() {
        agent.world.put("a.py", code(5));
        let call = agent.edit("a.py", "def step_2(value):  \n    return value + 2", "def step_2(value):\n    return 0");
        call.before().silent();
        agent.world.put("a.py", code(5).replace("value + 2", "0"));
        call.after().silent();
        assert_eq!(agent.world.verdicts(), ["altered"]);
    }
}

#[test]
fn a_loose_match_is_a_fault_only_where_it_loses_the_indentation() {
    let edit = |after: &str| {
        let agent = Agent::new(Kind::OpenCode);
        agent.world.put("a.py", "def f():\n    a = 1\n    b = 2\n");
        let call = agent.edit("a.py", "a = 1\nb = 2", "a = 3\nb = 4");
        call.before().silent();
        agent.world.put("a.py", after);
        call.after()
    };
    edit("def f():\n    a = 3\n    b = 4\n").silent();
    let heard = edit("def f():\na = 3\nb = 4\n");
    heard.warned("indentation");
    assert!(heard.told.contains("from line 2 "), "{heard:?}");
}

#[test]
fn an_edit_beside_one_that_deletes_the_files_end_is_not_taken_for_cut_short() {
    let both_done = code(20).replace("+ 3\n", "- 3\n");
    let rows = [
        (code(20), &*both_done, ["verified", "verified"]),
        (both_done.clone(), &*both_done, ["altered", "unverified"]),
        (code(20), &both_done[..both_done.len() - 9], ["verified", "corrupt"]),
    ];
    for (at_first_end, at_second_end, verdicts) in rows {
        let agent = Agent::new(Kind::Pi);
        agent.world.put("a.py", code(30));
        agent.call_at_once();
        let deletion = agent.edit("a.py", &code(30)[code(20).len()..], "");
        let edit = agent.edit("a.py", "+ 3\n", "- 3\n");
        deletion.before().silent();
        edit.before().silent();
        agent.world.put("a.py", &at_first_end);
        deletion.after().silent();
        if at_second_end != at_first_end {
            agent.world.put("a.py", at_second_end);
        }
        assert_eq!(edit.after().shown.is_empty(), verdicts[1] != "corrupt");
        assert_eq!(agent.world.verdicts(), verdicts);
    }
}

#[test]
fn copilots_closing_message_is_read_from_its_transcript_and_its_turn_goes_on() {
    let agent = Agent::new(Kind::Copilot);
    let record = |kind: &str, second: u8, content: &str| {
        let time = format!("2027-01-01T10:00:{second:02}.000Z");
        format!("{}\n", json!({ "type": kind, "timestamp": time, "data": { "content": content } }))
    };
    let records = [record("assistant.message", 1, "I created `src/b.py`."), record("hook.start", 2, "")];
    let transcript = agent.world.put("../home/events.jsonl", records.concat());
    let stop = |time: &str| agent.event("Stop", json!({ "transcript_path": transcript, "timestamp": time }));
    // The transcript has nothing of a later turn's end, so its last message is not that turn's.
    stop("2027-01-01T10:00:09.000Z").silent();

    let before = agent.world.snapshot();
    let create = |name: &str| {
        let call = agent.shell(&format!("touch {name}"));
        call.before().silent();
        agent.world.put(name, "");
        call.after().silent();
    };
    create("first.txt");
    let reason = stop("2027-01-01T10:00:02.000Z").refusal;
    assert!(reason.contains("hookguard false-claim: "), "{reason}");
    agent.event("UserPromptSubmit", json!({ "prompt": reason })).silent();
    create("second.txt");
    stop("2027-01-01T10:00:02.000Z").silent();
    assert_eq!(agent.world.run(&["undo"]).status, 0);
    assert_eq!(agent.world.snapshot(), before);
}

#[test]
fn the_calls_of_one_message_stay_open_however_far_apart_they_begin() {
    for agent in Agent::each() {
        agent.world.put("a.txt", "one\n");
        agent.call_at_once();
        let [edit, command] = [agent.edit("a.txt", "one", "uno"), agent.shell("touch b.txt")];
        edit.before().silent();
        sleep(Duration::from_millis(300));
        command.before().silent();
        agent.world.put("b.txt", "");
        command.after().silent();
        agent.world.put("a.txt", "uno\n");
        edit.after().silent();
        assert_eq!(agent.world.verdicts(), ["observed", "verified"]);
    }
}

#[test]
fn a_refused_call_is_over_at_the_next_message() {
    for agent in [Kind::Copilot, Kind::Pi].map(Agent::new) {
        agent.world.put("a.txt", "one\n");
        agent.edit("a.txt", "one", "uno").before().silent();
        agent.shell("make").before().silent();
        assert_eq!(agent.world.verdicts(), ["abandoned"]);
    }
}

#[test]
fn what_the_user_changes_while_a_command_waits_for_permission_is_not_undone() {
    let agents = [Kind::Copilot, Kind::OpenCode].map(Agent::new);
    let calls = agents.each_ref().map(|agent| {
        agent.world.put("notes.md", "mine\n");
        let call = agent.shell("make");
        call.before().silent();
        sleep(Duration::from_millis(50));
        agent.world.put("notes.md", "mine\nand more\n");
        call
    });
    sleep(Duration::from_millis(3500));
    for (agent, mut call) in agents.iter().zip(calls) {
        let record =
            |kind, data| json!({ "type": kind, "timestamp": Timestamp::now(), "data": data }).to_string() + "\n";
        let records = [
            record("tool.execution_start", json!({ "toolCallId": "a", "arguments": { "command": "make" } })),
            record("permission.requested", json!({ "permissionRequest": { "toolCallId": "a" } })),
            record("permission.completed", json!({ "toolCallId": "a" })),
        ];
        if agent.kind == Kind::Copilot {
            let transcript = format!("../home/.copilot/session-state/{}/events.jsonl", agent.world.session);
            agent.world.put(&transcript, records.concat());
        } else {
            call.fields["duration_ms"] = json!(10);
        }
        agent.world.put("out.txt", "made\n");
        call.after().silent();
        assert_eq!(agent.world.run(&["undo", "--force"]).status, 0);
        assert_eq!(agent.world.text("notes.md"), "mine\nand more\n");
        assert!(!agent.world.path("out.txt").exists());
    }
}

#[test]
fn a_deleted_line_leaves_what_each_client_makes_of_it() {
    for agent in Agent::each() {
        agent.world.put("a.txt", "one\ntwo\nthree\n");
        let call = agent.edit("a.txt", "two", "");
        call.before().silent();
        agent.world.put("a.txt", if agent.kind == Kind::Copilot { "one\nthree\n" } else { "one\n\nthree\n" });
        call.after().silent();
        assert_eq!(agent.world.verdicts(), ["verified"]);
    }
}

#[test]
fn pi_looks_for_every_replacement_in_the_text_as_it_was() {
    let agent = Agent::new(Kind::Pi);
    agent.world.put("../home/a.txt", "left and right\n");
    let edits = json!([{ "oldText": "right", "newText": "left" }, { "oldText": "left", "newText": "the right" }]);
    let call = agent.call("edit", json!({ "path": "~/a.txt", "edits": edits }));
    call.before().silent();
    agent.world.put("../home/a.txt", "the right and left\n");
    call.after().silent();
    assert_eq!(agent.world.verdicts(), ["verified"]);
}

#[test]
fn copilot_and_opencode_take_a_tilde_for_a_folders_name() {
    let rows = [
        (Kind::Copilot, "Write", json!({ "path": "~/a.txt", "file_text": "a\n" })),
        (Kind::OpenCode, "write", json!({ "filePath": "~/a.txt", "content": "a\n" })),
    ];
    for (kind, tool, input) in rows {
        let agent = Agent::new(kind);
        let call = agent.call(tool, input);
        call.before().silent();
        agent.world.put("~/a.txt", "a\n");
        call.after().silent();
        assert_eq!(agent.world.verdicts(), ["verified"]);
    }
}

#[test]
fn a_file_that_pi_finds_under_another_spelling_is_watched_and_undone() {
    let agent = Agent::new(Kind::Pi);
    agent.world.put("it’s.txt", "one\n");
    let url = format!("file://{}", agent.world.put("a.txt", "one\n").display());
    let before = agent.world.snapshot();
    let mut calls = vec![(agent.edit("it's.txt", "one", "two"), "it’s.txt")];
    if cfg!(unix) {
        calls.push((agent.edit(&url, "one", "two"), "a.txt"));
        calls
            .push((agent.call("write", json!({ "path": url.replace("a.txt", "b.txt"), "content": "two\n" })), "b.txt"));
    }
    for (call, written) in calls {
        call.before().silent();
        agent.world.put(written, "two\n");
        assert!(!call.after().told.contains("hookguard lost"));
    }
    agent.event("stop", json!({})).silent();
    assert_eq!(agent.world.run(&["undo"]).status, 0);
    assert_eq!(agent.world.snapshot(), before);
}

#[test]
fn a_patch_is_judged_by_each_clients_habits() {
    let rows = [
        (Kind::Copilot, "a\nb\nc", "@@ a\n+new\n", "a\nnew\nb\nc"),
        (Kind::OpenCode, "a\nb\nc", "@@\n a\n-b\n+new\n", "a\nnew\nc\n"),
        (Kind::OpenCode, "a\nb\n\n", "@@\n-a\n+new\n", "new\nb\n"),
    ];
    for (kind, before, hunks, after) in rows {
        let agent = Agent::new(kind);
        agent.world.put("a.txt", before);
        let call = agent.patch(&format!("*** Update File: a.txt\n{hunks}"));
        call.before().silent();
        agent.world.put("a.txt", after);
        call.after().silent();
        assert_eq!(agent.world.verdicts(), ["verified"], "{hunks}");

        agent.world.put("old.txt", b"\x82\xa0\nb\n");
        agent.patch("*** Update File: old.txt\n@@\n-b\n+c\n").before().refused("encoding");
    }
}

#[test]
fn a_command_is_read_from_the_folder_that_it_names() {
    let agent = Agent::new(Kind::OpenCode);
    let kept = agent.world.put("../elsewhere/notes.md", "mine\n");
    let call = agent.call("bash", json!({ "command": "rm notes.md", "workdir": "../elsewhere" }));
    call.before().silent();
    std::fs::remove_file(&kept).unwrap();
    call.after();
    assert_eq!(agent.world.run(&["restore", kept.to_str().unwrap()]).status, 0);
    assert_eq!(agent.world.text("../elsewhere/notes.md"), "mine\n");
}

#[test]
fn a_file_that_was_read_only_in_part_is_not_overwritten() {
    let agent = Agent::new(Kind::Pi);
    agent.world.put("a.py", code(40));
    let read = |input, output: &str| agent.call("read", input).ended(output).silent();
    let write = || agent.call("write", json!({ "path": "a.py", "content": "print(1)\n" })).before();
    read(json!({ "path": "a.py" }), &code(10));
    write().refused("unread-overwrite");
    read(json!({ "path": "a.py", "offset": 31 }), &code(30));
    agent.call("write", json!({ "path": "a.py", "content": "print(2)\n" })).before().silent();
}

#[test]
fn a_question_is_put_where_someone_can_answer_and_is_a_refusal_elsewhere() {
    for agent in Agent::each() {
        // The command is only a payload.
        let wipe = format!("rm -r '{}'", agent.world.home.display());
        for _ in 0..2 {
            let heard = agent.shell(&wipe).before();
            if agent.kind == Kind::OpenCode {
                heard.refused("irreversible");
                assert!(heard.refusal.contains("The user can run the command themselves"), "{heard:?}");
            } else {
                assert!(heard.question.contains("hookguard irreversible: ") && heard.refusal.is_empty(), "{heard:?}");
            }
        }
    }
}

#[test]
fn copilots_calls_get_an_id_each_and_its_prompts_part_the_turns() {
    let agent = Agent::new(Kind::Copilot);
    for text in ["first\n", "second\n"] {
        agent.event("UserPromptSubmit", json!({})).silent();
        let call = agent.shell("make");
        // A user's entry and a project's both run.
        call.before().silent();
        call.before().silent();
        agent.world.put("out.txt", text);
        call.after().silent();
        call.after().silent();
    }
    agent.event("Stop", json!({})).silent();
    let mut records = agent.world.records();
    records.retain(|record| record["kind"] == "change");
    let [first, second] = &records[..] else { panic!("{records:?}") };
    assert!(first["id"] != second["id"] && first["turn"] != second["turn"], "{records:?}");
    assert_eq!(agent.world.run(&["undo"]).status, 0);
    assert_eq!(agent.world.text("out.txt"), "first\n");
}

#[test]
fn a_skills_line_ends_with_the_call_of_the_skill() {
    let world = World::new();
    world.put("notes.md", "mine\n");
    let skill = world.call("Skill", json!({ "skill": "fresh" }));
    skill.before().silent();
    for (n, command) in ["git status", "make clean"].iter().enumerate() {
        let id = format!("{}:preamble-{n}", skill.id);
        let line = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": id });
        world.hook(&world.payload("PreSkillShellCommand", line)).silent();
    }
    world.by_hand("rm notes.md");
    skill.after(json!({ "success": true })).alarm("discarded", 0);
    world.hook(&world.payload("Interrupt", json!({}))).silent();
    assert_eq!(world.run(&["undo"]).status, 0);
    assert_eq!(world.text("notes.md"), "mine\n");
}
