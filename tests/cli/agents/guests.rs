//! The agents that start hooks written for Claude Code, and payloads that are from no known one.

use serde_json::{Value, json};

use super::clients;
use crate::install::succeed;
use crate::world::{Ran, World};

struct Guest {
    client: &'static str,
    name: &'static str,
    /// The variable in which it names the project.
    variable: Option<&'static str>,
    /// What it has in every payload.
    marks: Value,
    events: [&'static str; 3],
    shell: &'static str,
    read: &'static str,
}

fn guests() -> [Guest; 5] {
    let time = "2027-01-01T10:00:00.000Z";
    let guest = |client, name, variable, marks, [shell, read]: [&'static str; 2]| Guest {
        client,
        name,
        variable,
        marks,
        events: ["PreToolUse", "PostToolUse", "Stop"],
        shell,
        read,
    };
    let of_cursor = json!({ "cursor_version": "3.1", "conversation_id": "c", "generation_id": "g", "cwd": "" });
    let of_grok =
        json!({ "hookEventName": "tool_use", "timestamp": time, "session_id": "s", "permission_mode": "default" });
    let of_qwen = json!({ "timestamp": time, "session_id": "s", "prompt_id": "s########0", "tool_call_id": "t" });
    [
        guest(
            "vscode",
            "VS Code",
            None,
            json!({ "timestamp": time, "session_id": "s" }),
            ["run_in_terminal", "read_file"],
        ),
        Guest {
            events: ["preToolUse", "postToolUse", "stop"],
            ..guest("cursor", "Cursor", Some("CLAUDE_PROJECT_DIR"), of_cursor, ["Shell", "Read"])
        },
        guest("grok", "Grok Build", Some("CLAUDE_PROJECT_DIR"), of_grok, ["run_terminal_command", "read_file"]),
        guest("devin", "Devin", Some("DEVIN_PROJECT_DIR"), json!({ "session_id": "s" }), ["exec", "read"]),
        guest("qwen", "Qwen Code", Some("QWEN_PROJECT_DIR"), of_qwen, ["run_shell_command", "read_file"]),
    ]
}

impl Guest {
    fn world(&self) -> World {
        let mut world = World::new();
        world.env.extend(self.variable.map(|name| (name, world.project.display().to_string())));
        world
    }

    /// Runs the script between the call's two events, and returns the reply to the second.
    fn call(&self, world: &World, tool: &str, input: Value, response: Value, script: &str) -> Ran {
        let mut payload = self.marks.clone();
        payload["tool_name"] = json!(tool);
        payload["tool_use_id"] = json!(format!("{tool}-{}", script.len()));
        payload["tool_input"] = input;
        payload["hook_event_name"] = json!(self.events[0]);
        world.hook(&payload).silent();
        world.by_hand(script);
        payload["hook_event_name"] = json!(self.events[1]);
        payload["tool_response"] = response;
        world.hook(&payload)
    }

    fn stop(&self, world: &World) {
        let mut payload = self.marks.clone();
        payload["hook_event_name"] = json!(self.events[2]);
        world.hook(&payload).silent();
    }
}

#[test]
fn each_is_named_and_gets_the_watched_tree_and_undo() {
    for guest in guests() {
        let world = guest.world();
        world.put("notes.md", "mine\n");
        let make = |script| guest.call(&world, guest.shell, json!({ "command": "make" }), json!({}), script);
        make("rm notes.md").alarm("discarded", 0);
        // The user saves a file while the agent reads.
        guest.call(&world, guest.read, json!({}), json!({}), "echo saved > saved.md").silent();
        guest.call(&world, "create_file", json!({}), json!({}), "echo new > new.md").calm();
        guest.stop(&world);

        assert_eq!(clients(&world), [guest.client]);
        assert!(succeed(&world, &["sessions"]).contains(guest.name));
        succeed(&world, &["undo"]);
        assert_eq!([world.text("notes.md"), world.text("saved.md")], ["mine\n", "saved\n"], "{}", guest.name);
        assert!(!world.path("new.md").exists(), "{}", guest.name);
    }
}

#[test]
fn grok_ends_a_failed_edit_like_any_other() {
    let [_, _, grok, ..] = guests();
    let world = grok.world();
    let input = json!({ "file_path": world.put("a.txt", "one\n"), "old_string": "two", "new_string": "dos" });
    grok.call(&world, "search_replace", input, json!({ "type": "SearchReplace", "NoMatchesFound": {} }), ":").silent();
    assert_eq!(world.verdicts(), ["failed"]);
}

#[test]
fn qwen_keeps_other_encodings_and_so_is_not_stopped() {
    let [.., qwen] = guests();
    let world = qwen.world();
    let input = json!({ "file_path": world.put("a.txt", b"caf\xe9\none\n"), "old_string": "one", "new_string": "uno" });
    qwen.call(&world, "edit", input, json!({}), r"printf 'caf\351\nuno\n' > a.txt").calm();
    assert_eq!(world.verdicts(), ["observed"]);
}

#[test]
fn payloads_that_are_not_understood_are_counted_until_the_next_install() {
    let world = World::new();
    succeed(&world, &["install"]);
    world.hook(&world.payload("SessionStart", json!({ "source": "startup" }))).silent();
    assert!(!succeed(&world, &["doctor"]).contains("payloads"));

    world.hook(&json!({ "hook_event_name": "BeforeTool", "session_id": "s", "secret": "hunter2" })).silent();
    world.hook(&json!({ "event": "tool" })).silent();
    world.hook_bytes(b"{\"hook_event_name\":").silent();
    let out = succeed(&world, &["doctor"]);
    assert!(out.contains("did not understand 3 payloads") && !world.state_holds("hunter2"), "{out}");
    succeed(&world, &["install"]);
    assert!(!succeed(&world, &["doctor"]).contains("payloads"));
}
