//! What the hook says, in the forms that reach the model and the user.

use serde_json::{Map, Value, json};

use super::payload::Event;

/// The client cuts each text at 10,000 characters.
const MOST_BYTES: usize = 9000;

#[derive(Debug, Default)]
pub struct Reply {
    /// For the model, with exit 2: the call is stopped, has failed, or the turn goes on.
    pub objections: Vec<String>,
    /// For the model.
    pub told: Vec<String>,
    /// For the user.
    pub shown: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl Reply {
    pub fn warn(&mut self, text: String) {
        self.told.push(text.clone());
        self.shown.push(text);
    }

    pub fn object(&mut self, text: String) {
        self.objections.push(text.clone());
        self.shown.push(text);
    }

    pub fn render(&self, event: Event) -> Output {
        let mut specific = Map::new();
        // Context at a stop would make the turn go on.
        if !self.told.is_empty() && !matches!(event, Event::Stop | Event::SubagentStop) {
            specific.insert("additionalContext".into(), joined(&self.told).into());
        }
        if !self.objections.is_empty() && event == Event::PreToolUse {
            specific.insert("permissionDecision".into(), "deny".into());
            specific.insert("permissionDecisionReason".into(), joined(&self.objections).into());
        }
        let mut top = Map::new();
        if !specific.is_empty() {
            specific.insert("hookEventName".into(), json!(<&str>::from(event)));
            top.insert("hookSpecificOutput".into(), specific.into());
        }
        if !self.shown.is_empty() {
            top.insert("systemMessage".into(), joined(&self.shown).into());
        }
        let stdout = if top.is_empty() { String::new() } else { format!("{}\n", Value::from(top)) };
        match self.objections.is_empty() {
            true => Output { stdout, ..Output::default() },
            false => Output { stdout, stderr: joined(&self.objections) + "\n", status: 2 },
        }
    }
}

fn joined(lines: &[String]) -> String {
    let mut text = lines.join("\n");
    if text.len() > MOST_BYTES {
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        text.push_str(" [cut; `hookguard log` lists every file]");
    }
    text
}
