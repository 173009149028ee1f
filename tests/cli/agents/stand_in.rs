//! A stand-in for Copilot CLI, and for the scripts that run in OpenCode and Pi.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::world::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Copilot,
    OpenCode,
    Pi,
}

pub struct Agent {
    pub kind: Kind,
    pub world: World,
    calls: Cell<usize>,
    /// The number of the message's first call. Without it, each call is a message.
    message: Cell<Option<usize>>,
}

pub struct Call<'a> {
    agent: &'a Agent,
    pub fields: Value,
}

/// A reply, as the client acts on it.
#[derive(Debug, Default, PartialEq)]
pub struct Heard {
    pub refusal: String,
    pub question: String,
    pub told: String,
    pub shown: String,
}

impl Heard {
    #[track_caller]
    pub fn silent(&self) {
        assert_eq!(*self, Self::default());
    }

    #[track_caller]
    pub fn warned(&self, rule: &str) {
        let label = format!("hookguard {rule}: ");
        assert!(self.told.contains(&label) && self.shown.contains(&label) && self.refusal.is_empty(), "{self:?}");
    }

    #[track_caller]
    pub fn refused(&self, rule: &str) {
        let label = format!("hookguard {rule}: ");
        assert!(self.refusal.contains(&label) && self.shown.contains(&label), "{self:?}");
    }
}

impl Agent {
    pub fn new(kind: Kind) -> Self {
        let mut world = World::new();
        if kind == Kind::Copilot {
            world.env.push(("COPILOT_PROJECT_DIR", world.project.display().to_string()));
        }
        Self { kind, world, calls: Cell::new(0), message: Cell::new(None) }
    }

    pub fn each() -> impl Iterator<Item = Self> {
        [Kind::Copilot, Kind::OpenCode, Kind::Pi].into_iter().map(Self::new)
    }

    pub fn name(&self) -> String {
        format!("{:?}", self.kind).to_lowercase()
    }

    pub fn call(&self, tool: &str, input: Value) -> Call<'_> {
        let number = self.calls.replace(self.calls.get() + 1);
        let mut fields = json!({ "tool_name": tool, "tool_input": input });
        let message = self.message.get().unwrap_or(number);
        match self.kind {
            Kind::Copilot => fields["timestamp"] = json!(format!("2027-01-01T10:00:{message:02}.000Z")),
            Kind::OpenCode | Kind::Pi => fields["tool_use_id"] = json!(format!("call_{number}")),
        }
        if self.kind == Kind::Pi {
            fields["message_id"] = json!(message.to_string());
        }
        Call { agent: self, fields }
    }

    /// The calls that follow are of one message of the model's.
    pub fn call_at_once(&self) {
        self.message.set(Some(self.calls.get()));
    }

    pub fn shell(&self, command: &str) -> Call<'_> {
        self.call(if self.kind == Kind::Copilot { "Bash" } else { "bash" }, json!({ "command": command }))
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) -> Call<'_> {
        let path = self.world.path(name);
        match self.kind {
            Kind::Copilot => self.call("Edit", json!({ "path": path, "old_str": old, "new_str": new })),
            Kind::OpenCode => self.call("edit", json!({ "filePath": path, "oldString": old, "newString": new })),
            Kind::Pi => self.call("edit", json!({ "path": name, "edits": [{ "oldText": old, "newText": new }] })),
        }
    }

    pub fn patch(&self, sections: &str) -> Call<'_> {
        let text = format!("*** Begin Patch\n{sections}*** End Patch\n");
        match self.kind {
            Kind::Copilot => self.call("Edit", json!(text)),
            Kind::OpenCode | Kind::Pi => self.call("apply_patch", json!({ "patchText": text })),
        }
    }

    pub fn event(&self, name: &str, mut payload: Value) -> Heard {
        payload["hook_event_name"] = json!(name);
        payload["session_id"] = json!(self.world.session);
        payload["cwd"] = json!(self.world.project);
        if self.kind != Kind::Copilot {
            payload["shim"] = json!(self.name());
            payload["turn_id"] = json!(self.world.prompt);
        } else if payload["timestamp"].is_null() {
            payload["timestamp"] = json!("2027-01-01T10:00:00.000Z");
        }
        let ran = self.world.hook(&payload);
        assert_eq!((ran.status, &*ran.err), (0, ""), "{ran:?}");
        let lines: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let text = |key: &str| lines.iter().find_map(|line| line[key].as_str()).unwrap_or_default().to_owned();
        if self.kind != Kind::Copilot {
            return Heard { refusal: text("block"), question: text("ask"), told: text("model"), shown: text("user") };
        }
        let reason_to = |verdict| {
            if text("permissionDecision") == verdict { text("permissionDecisionReason") } else { String::new() }
        };
        Heard {
            refusal: reason_to("deny") + &text("reason"),
            question: reason_to("ask"),
            told: text("additionalContext"),
            shown: text("message"),
        }
    }
}

impl Call<'_> {
    pub fn before(&self) -> Heard {
        self.agent.event(if self.agent.kind == Kind::Copilot { "PreToolUse" } else { "before" }, self.fields.clone())
    }

    pub fn after(&self) -> Heard {
        self.ended("")
    }

    pub fn ended(&self, output: &str) -> Heard {
        let mut fields = self.fields.clone();
        if self.agent.kind == Kind::Copilot {
            fields["timestamp"] = json!("2027-01-01T10:01:00.000Z");
            fields["tool_result"] = json!({ "result_type": "success", "text_result_for_llm": output });
            return self.agent.event("PostToolUse", fields);
        }
        fields["tool_response"] = json!({ "failed": false, "output": output });
        self.agent.event("after", fields)
    }
}
