//! The self-test's edit as each client would send it, and the reply as that client would read it.

use std::path::Path;

use serde_json::{Value, json};

use super::agent::Agent;

/// What a reply says to the model and to the user.
pub struct Heard {
    pub told: Option<String>,
    pub shown: Option<String>,
}

/// The two payloads of a call that replaces the one line of a file in the project's top folder.
pub fn edit(agent: Agent, id: &str, file: &Path, old: &str, new: &str) -> [Value; 2] {
    let path = file.to_string_lossy();
    let mut call = match agent {
        Agent::Claude => json!({
            "tool_name": "Edit", "tool_use_id": id,
            "tool_input": { "file_path": path, "old_string": old.trim(), "new_string": new.trim() },
        }),
        Agent::Codex => json!({
            "turn_id": "self-test", "tool_name": "apply_patch", "tool_use_id": id,
            "tool_input": { "command": format!("*** Begin Patch\n*** Update File: {path}\n@@\n-{old}+{new}*** End Patch\n") },
        }),
        Agent::Copilot => json!({
            "timestamp": "2000-01-01T00:00:00Z", "tool_name": "Edit",
            "tool_input": { "path": path, "old_str": old, "new_str": new },
        }),
        Agent::OpenCode => json!({
            "shim": "opencode", "tool_name": "edit", "tool_use_id": id,
            "tool_input": { "filePath": path, "oldString": old, "newString": new },
        }),
        Agent::Pi => json!({
            "shim": "pi", "tool_name": "edit", "tool_use_id": id,
            "tool_input": { "path": path, "edits": [{ "oldText": old, "newText": new }] },
        }),
    };
    call["session_id"] = json!("self-test");
    call["cwd"] = json!(file.parent().map(Path::to_string_lossy));
    let names = match agent {
        Agent::Claude | Agent::Codex | Agent::Copilot => ["PreToolUse", "PostToolUse"],
        Agent::OpenCode | Agent::Pi => ["before", "after"],
    };
    names.map(|name| {
        let mut payload = call.clone();
        payload["hook_event_name"] = json!(name);
        payload
    })
}

/// For the reply to a call that has failed.
pub fn heard(agent: Agent, status: Option<i32>, stdout: &str, stderr: &str) -> Heard {
    let lines: Vec<Value> = stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let field = |pointer: &str| lines.iter().find_map(|line| Some(line.pointer(pointer)?.as_str()?.to_owned()));
    let (told, shown, wanted_status) = match agent {
        Agent::Claude => (Some(stderr.to_owned()), field("/systemMessage"), 2),
        Agent::Codex => (field("/hookSpecificOutput/additionalContext"), field("/systemMessage"), 0),
        Agent::Copilot => (field("/additionalContext"), field("/message"), 0),
        Agent::OpenCode | Agent::Pi => (field("/model"), field("/user"), 0),
    };
    Heard { told: told.filter(|_| status == Some(wanted_status)), shown }
}
