//! A stand-in for Codex, which sends what the real client sends. `tests/client` runs the real one.

// Codex gives its commands to PowerShell on Windows.
#[cfg(unix)]
mod commands;
mod patches;
mod sessions;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::world::client::Call;
use crate::world::{Ran, World};

/// Empties each Python file without naming one.
const WIPE: &str = "find . -name '*.py' -exec truncate -s 0 {} +";

struct Codex {
    world: World,
    turn: &'static str,
}

/// One tool call between its two hook events.
struct Step<'a> {
    codex: &'a Codex,
    call: Call<'a>,
    more: Value,
}

impl Codex {
    fn new() -> Self {
        Self { world: World::new(), turn: "turn-1" }
    }

    fn transcript(&self) -> PathBuf {
        self.world.root.join("rollout-2027-01-02T09-00-00-session-1.jsonl")
    }

    /// Adds a record to the transcript, with its fields in Codex's order.
    fn record(&self, kind: &str, payload: &str) {
        let mut file = fs::OpenOptions::new().create(true).append(true).open(self.transcript()).unwrap();
        writeln!(file, r#"{{"timestamp":"{}","type":"{kind}","payload":{payload}}}"#, jiff::Timestamp::now()).unwrap();
    }

    /// Sends one of Claude Code's payloads in Codex's form.
    fn send(&self, mut payload: Value, more: &Value) -> Ran {
        let fields = payload.as_object_mut().unwrap();
        fields.remove("prompt_id");
        fields.insert("transcript_path".into(), json!(self.transcript()));
        if !fields["hook_event_name"].as_str().unwrap().starts_with("Session") {
            fields.insert("turn_id".into(), json!(self.turn));
        }
        fields.extend(more.as_object().cloned().unwrap_or_default());
        self.world.hook(&payload)
    }

    fn event(&self, name: &str, more: Value) -> Ran {
        self.send(self.world.payload(name, json!({})), &more)
    }

    fn stop(&self, message: &str) -> Ran {
        self.event("Stop", json!({ "last_assistant_message": message }))
    }

    fn step(&self, tool: &str, input: Value) -> Step<'_> {
        Step { codex: self, call: self.world.call(tool, input), more: json!({}) }
    }

    fn patch(&self, body: &str) -> Step<'_> {
        self.step("apply_patch", json!({ "command": format!("*** Begin Patch\n{body}*** End Patch\n") }))
    }

    fn command(&self, text: &str) -> Step<'_> {
        self.step("Bash", json!({ "command": text }))
    }

    /// Really runs a command between the two events. Returns the reply after it.
    fn run(&self, text: &str) -> Ran {
        let step = self.command(text);
        step.before().silent();
        step.finish(&self.shell(text))
    }

    fn shell(&self, text: &str) -> Ran {
        self.world.sh(text)
    }

    /// A patch whose effect on the disk is that of the command. Returns the reply after it.
    fn apply(&self, body: &str, effect: &str) -> Ran {
        let step = self.patch(body);
        step.before().silent();
        assert_eq!(self.shell(effect).status, 0);
        step.after("Success.")
    }

    #[track_caller]
    fn undo(&self) {
        let ran = self.world.run(&["undo"]);
        assert_eq!(ran.status, 0, "{ran:?}");
    }
}

impl Step<'_> {
    fn with(self, more: Value) -> Self {
        Self { more, ..self }
    }

    fn before(&self) -> Ran {
        self.codex.send(self.call.payload("PreToolUse", json!({})), &self.more)
    }

    fn after(&self, output: &str) -> Ran {
        self.codex.send(self.call.payload("PostToolUse", json!({ "tool_response": output })), &self.more)
    }

    /// Codex writes a command's exit status to the transcript alone.
    fn finish(&self, ran: &Ran) -> Ran {
        let (id, status) = (&self.call.id, ran.status);
        let item = format!(r#"{{"type":"CommandExecution","id":"{id}","exit_code":{status}}}"#);
        self.codex.record("event_msg", &format!(r#"{{"type":"item_completed","item":{item}}}"#));
        self.after(&format!("{}{}", ran.out, ran.err))
    }
}

/// The call was stopped, in the forms that reach the model and the user under Codex.
#[track_caller]
fn assert_denied(ran: &Ran, rule: &str) {
    ran.alarm(rule, 0);
    let specific = &ran.json()["hookSpecificOutput"];
    assert_eq!(specific["permissionDecision"], "deny", "{ran:?}");
    assert_eq!(specific["permissionDecisionReason"], specific["additionalContext"]);
    for word in ["Edit", "Write", "old_string", "Claude"] {
        assert!(!ran.told().contains(word), "{ran:?}");
    }
}

/// Each line with a patch's mark before it.
fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}
