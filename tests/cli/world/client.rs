//! A stand-in for Claude Code, which calls the hook before and after each tool.

use std::fs;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::{BINARY, Ran, World, system};

/// One tool call between its two hook events.
pub struct Call<'a> {
    world: &'a World,
    pub id: String,
    tool: String,
    input: Value,
    agent: Option<String>,
}

impl Call<'_> {
    /// The same call from a subagent.
    pub fn by(self, agent: &str) -> Self {
        Self { agent: Some(agent.into()), ..self }
    }

    pub fn payload(&self, event: &str, more: Value) -> Value {
        let mut payload = self.world.payload(event, more);
        payload["tool_name"] = json!(self.tool);
        payload["tool_input"] = self.input.clone();
        payload["tool_use_id"] = json!(self.id);
        if let Some(agent) = &self.agent {
            payload["agent_id"] = json!(agent);
        }
        payload
    }

    pub fn before(&self) -> Ran {
        self.world.hook(&self.payload("PreToolUse", json!({})))
    }

    pub fn after(&self, response: Value) -> Ran {
        self.world.hook(&self.payload("PostToolUse", json!({ "tool_response": response })))
    }

    pub fn failed(&self, error: &str) -> Ran {
        self.world.hook(&self.payload("PostToolUseFailure", json!({ "error": error })))
    }
}

impl World {
    pub fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!(self.session);
        fields["prompt_id"] = json!(self.prompt);
        fields["cwd"] = json!(self.project);
        fields["transcript_path"] = json!(self.root.join("transcript.jsonl"));
        if let Some(agent) = &self.agent {
            fields["agent_id"] = json!(agent);
        }
        fields
    }

    pub fn hook(&self, payload: &Value) -> Ran {
        self.hook_bytes(payload.to_string().as_bytes())
    }

    pub fn hook_bytes(&self, input: &[u8]) -> Ran {
        Ran::of(self.command(BINARY).arg("hook"), input)
    }

    pub fn call(&self, tool: &str, input: Value) -> Call<'_> {
        let id = format!("toolu_{:04}", self.calls.fetch_add(1, Ordering::Relaxed) + 1);
        Call { world: self, id, tool: tool.into(), input, agent: None }
    }

    /// Keeps this world's ids apart from those of another that has the same state directory.
    pub fn skip_calls(&self, count: usize) {
        self.calls.fetch_add(count, Ordering::Relaxed);
    }

    pub fn edit_call(&self, name: &str, old: &str, new: &str) -> Call<'_> {
        self.call("Edit", json!({ "file_path": self.path(name), "old_string": old, "new_string": new }))
    }

    pub fn write_call(&self, name: &str, content: &str) -> Call<'_> {
        self.call("Write", json!({ "file_path": self.path(name), "content": content }))
    }

    /// An Edit that lands. Returns all that the hook said.
    pub fn edit(&self, name: &str, old: &str, new: &str) -> Ran {
        let (call, original) = (self.edit_call(name, old, new), self.text(name));
        let before = call.before();
        self.put(name, original.replacen(old, new, 1));
        before.and(call.after(json!({ "originalFile": original })))
    }

    /// A Write that lands. Returns the reply after it.
    pub fn write(&self, name: &str, content: &str) -> Ran {
        let call = self.write_call(name, content);
        call.before().silent();
        self.put(name, content);
        call.after(json!({ "content": content }))
    }

    /// A Read of the whole file.
    pub fn read(&self, name: &str) {
        let call = self.call("Read", json!({ "file_path": self.path(name) }));
        let lines = fs::read(self.path(name)).unwrap().split(|byte| *byte == b'\n').count();
        call.before().silent();
        call.after(json!({ "type": "text", "file": { "startLine": 1, "numLines": lines, "totalLines": lines } }))
            .silent();
    }

    /// Really runs a command between the two events. Returns all that the hook said.
    pub fn bash(&self, command: &str) -> Ran {
        self.shell_call("Bash", command, system::bash)
    }

    /// The same in PowerShell.
    #[cfg(windows)]
    pub fn powershell(&self, command: &str) -> Ran {
        self.shell_call("PowerShell", command, Self::pwsh)
    }

    /// Runs a line of PowerShell in the project, unseen by the hook.
    #[cfg(windows)]
    pub fn pwsh(&self, line: &str) -> Ran {
        system::powershell(self, line)
    }

    fn shell_call(&self, tool: &str, command: &str, run: fn(&Self, &str) -> Ran) -> Ran {
        let call = self.call(tool, json!({ "command": command }));
        let before = call.before();
        assert_eq!(before.status, 0, "{before:?}");
        assert!(!before.out.contains("permissionDecision"), "{before:?}");
        let ran = run(self, command);
        before.and(match ran.status {
            0 => call.after(json!({ "stdout": ran.out + &ran.err, "stderr": "" })),
            status => call.failed(&format!("Exit code {status}\n{}{}", ran.out, ran.err)),
        })
    }

    pub fn stop(&self, message: &str) -> Ran {
        self.hook(&self.payload("Stop", json!({ "last_assistant_message": message, "stop_hook_active": false })))
    }
}
