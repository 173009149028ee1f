//! What the hook says, in the forms that reach the model and the user.

use serde_json::{Map, Value};

use crate::model::decision::{Decision, Voice};
use crate::model::event::Moment;

/// The client cuts each text at 10,000 characters.
const MOST_BYTES: usize = 9000;

#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

pub fn render(event_name: &str, moment: &Moment<'_>, decision: &Decision) -> Output {
    let objections = joined(&decision.said(&[Voice::Block]));
    let told = joined(&decision.said(&[Voice::Warn, Voice::Model]));
    let shown = joined(&decision.said(&[Voice::Block, Voice::Warn, Voice::User]));

    let mut specific = Map::new();
    // Context at a stop would make the turn go on.
    if let (Some(told), Moment::Before(_) | Moment::After(..)) = (told, moment) {
        specific.insert("additionalContext".into(), told.into());
    }
    if let (Some(objections), Moment::Before(_)) = (&objections, moment) {
        specific.insert("permissionDecision".into(), "deny".into());
        specific.insert("permissionDecisionReason".into(), objections.as_str().into());
    }
    let mut top = Map::new();
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), event_name.into());
        top.insert("hookSpecificOutput".into(), specific.into());
    }
    if let Some(shown) = shown {
        top.insert("systemMessage".into(), shown.into());
    }
    let stdout = if top.is_empty() { String::new() } else { format!("{}\n", Value::from(top)) };
    match objections {
        Some(objections) => Output { stdout, stderr: objections + "\n", status: 2 },
        None => Output { stdout, ..Output::default() },
    }
}

fn joined(lines: &[&str]) -> Option<String> {
    let mut text = lines.join("\n");
    if text.len() > MOST_BYTES {
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        text.push_str(" [cut; `hookguard log` lists every file]");
    }
    (!text.is_empty()).then_some(text)
}
