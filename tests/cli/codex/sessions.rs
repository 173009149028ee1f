//! What an agent has seen, its claims, subagents, and the ends of turns.

use serde_json::json;

use super::{Codex, assert_denied};
use crate::world::code;

const OVERWRITE: &str = "*** Add File: a.py\n+a = 1\n";

fn with_unread_file() -> Codex {
    let codex = Codex::new();
    codex.world.put("a.py", code(8));
    codex
}

#[test]
fn what_a_command_printed_is_seen_until_a_compaction() {
    let readers = ["cat a.py", "sed -n '1,200p' a.py", "nl -ba a.py | sed -n '1,200p'", "grep -n '' a.py"];
    // Only the first is PowerShell too.
    for reader in if cfg!(windows) { &readers[..1] } else { &readers } {
        let codex = with_unread_file();
        codex.run(reader).silent();
        codex.patch(OVERWRITE).before().silent();
        codex.event("SessionStart", json!({ "source": "compact" })).silent();
        assert_denied(&codex.patch(OVERWRITE).before(), "unread-overwrite");
    }
    let codex = with_unread_file();
    codex.run("head -3 a.py").silent();
    assert_denied(&codex.patch(OVERWRITE).before(), "unread-overwrite");
}

#[test]
fn the_transcript_shows_what_reached_the_model() {
    let printed = json!({ "exit_code": 0, "output": code(8) }).to_string();
    let rows = [
        ("response_item", json!({ "type": "function_call_output", "output": code(8) }), true),
        ("response_item", json!({ "type": "custom_tool_call_output", "output": [{ "text": printed }] }), true),
        ("event_msg", json!({ "type": "item_completed", "item": { "aggregated_output": code(8) } }), false),
    ];
    for (kind, payload, is_seen) in rows {
        let codex = with_unread_file();
        codex.record(kind, &payload.to_string());
        assert_eq!(codex.patch(OVERWRITE).before().out.is_empty(), is_seen, "{payload}");
        codex.record("compacted", "{}");
        assert_denied(&codex.patch("*** Add File: a.py\n+a = 2\n").before(), "unread-overwrite");
    }
}

#[test]
fn a_false_claim_sends_the_model_back_once() {
    let codex = Codex::new();
    let ran = codex.stop("I created `docs/plan.md`.");
    let reply = ran.json();
    assert!(ran.status == 0 && reply["decision"] == "block" && reply["hookSpecificOutput"].is_null(), "{ran:?}");
    assert!(ran.shown().starts_with("hookguard false-claim: ") && reply["reason"] == reply["systemMessage"], "{ran:?}");
    codex.stop("I created `docs/plan.md`.").silent();
}

#[test]
fn a_subagents_work_is_of_its_parents_turn_and_its_false_claim_comes_with_its_report() {
    let codex = Codex::new();
    codex.apply("*** Add File: a.txt\n+a\n", "echo a > a.txt").silent();
    let wait = codex.step("collaborationwait_agent", json!({}));
    wait.before().silent();

    let mut own = json!({ "agent_id": "kid", "agent_type": "default", "turn_id": "turn-of-kid" });
    let patch = codex.patch("*** Add File: b.txt\n+b\n").with(own.clone());
    patch.before().silent();
    codex.world.put("b.txt", "b\n");
    patch.after("Success.").silent();
    own["last_assistant_message"] = json!("I created `b.txt` and `c.txt`.");
    codex.event("SubagentStop", own).silent();

    wait.after("").alarm("false-claim", 0);
    codex.stop("Done.").silent();
    codex.undo();
    assert!(!codex.world.path("a.txt").exists() && !codex.world.path("b.txt").exists());
}

#[test]
fn a_turn_can_be_undone_once_it_is_interrupted_or_its_session_has_ended() {
    let endings: [fn(&Codex); 3] = [
        |codex| codex.record("event_msg", r#"{"type":"turn_aborted","reason":"interrupted"}"#),
        |codex| codex.event("SessionEnd", json!({})).silent(),
        |codex| codex.event("SessionEnd", json!({ "transcript_path": null })).silent(),
    ];
    for end in endings {
        let codex = Codex::new();
        codex.record("event_msg", r#"{"type":"turn_aborted"}"#);
        codex.record("event_msg", r#"{"type":"task_started"}"#);
        codex.apply("*** Add File: a.txt\n+a\n", "echo a > a.txt").silent();
        assert_eq!(codex.world.run(&["undo"]).status, 1);
        end(&codex);
        codex.undo();
        assert!(!codex.world.path("a.txt").exists());
    }
}

#[test]
fn a_fixer_counts_only_if_it_is_registered_with_codex() {
    for (file, verdict) in [(".codex/hooks.json", "altered"), (".claude/settings.json", "lost")] {
        let codex = Codex::new();
        let group = json!({ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": "ruff check --fix" }] });
        codex.world.put(file, json!({ "hooks": { "PostToolUse": [group] } }).to_string());
        codex.world.put("a.py", "import os\n\nprint(os.name)\n");
        codex.apply("*** Update File: a.py\n import os\n+import sys\n", "cp a.py t; mv t a.py");
        assert_eq!(codex.world.verdicts(), [verdict]);
    }
}

#[test]
fn a_payload_with_claude_codes_own_fields_is_not_taken_for_codexs() {
    let codex = with_unread_file();
    let payload = codex.world.write_call("a.py", "a = 1\n").payload("PreToolUse", json!({ "turn_id": "1" }));
    codex.world.hook(&payload).alarm("unread-overwrite", 2);
}
