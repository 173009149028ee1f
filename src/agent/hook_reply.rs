//! What the hook says, in the forms that reach the model and the user.

use serde_json::{Map, Value};

use crate::model::decision::{Decision, Voice};
use crate::model::event::Moment;

/// The clients cut each text at about 10,000 characters.
const MOST_BYTES: usize = 9000;

#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

pub struct Reply<'a> {
    event_name: &'a str,
    moment: &'a Moment<'a>,
    decision: &'a Decision,
}

impl<'a> Reply<'a> {
    pub fn new(event_name: &'a str, moment: &'a Moment<'a>, decision: &'a Decision) -> Self {
        Self { event_name, moment, decision }
    }

    /// A block is exit 2, with its reason on stderr.
    pub fn blocking_by_status(&self) -> Output {
        let stdout = line(self.fields(&[Voice::Warn, Voice::Model]));
        match self.objections() {
            Some(objections) => Output { stdout, stderr: objections + "\n", status: 2 },
            None => Output { stdout, ..Output::default() },
        }
    }

    /// For a client that reads no JSON after exit 2. A block's reason is also sent as context, which no script of the
    /// model's can swallow. After a call that is all, since a block would take the place of the call's result.
    pub fn blocking_in_json(&self) -> Output {
        let mut fields = self.fields(&[Voice::Block, Voice::Warn, Voice::Model]);
        if let (Some(objections), Moment::Stop(_)) = (self.objections(), self.moment) {
            fields.insert("decision".into(), "block".into());
            fields.insert("reason".into(), objections.into());
        }
        Output { stdout: line(fields), ..Output::default() }
    }

    fn objections(&self) -> Option<String> {
        joined(&self.decision.said(&[Voice::Block]))
    }

    /// `as_context` are the voices that the model gets as context.
    fn fields(&self, as_context: &[Voice]) -> Map<String, Value> {
        let mut specific = Map::new();
        let told = joined(&self.decision.said(as_context));
        // Context at a stop would make the turn go on.
        if let (Some(told), Moment::Before(_) | Moment::After(..)) = (told, self.moment) {
            specific.insert("additionalContext".into(), told.into());
        }
        if let (Some(objections), Moment::Before(_)) = (self.objections(), self.moment) {
            specific.insert("permissionDecision".into(), "deny".into());
            specific.insert("permissionDecisionReason".into(), objections.into());
        }
        if let (Some(question), None) = (joined(&self.decision.said(&[Voice::Ask])), self.objections()) {
            specific.insert("permissionDecision".into(), "ask".into());
            specific.insert("permissionDecisionReason".into(), question.into());
        }
        let mut fields = Map::new();
        if !specific.is_empty() {
            specific.insert("hookEventName".into(), self.event_name.into());
            fields.insert("hookSpecificOutput".into(), specific.into());
        }
        if let Some(shown) = joined(&self.decision.said(&[Voice::Block, Voice::Warn, Voice::User])) {
            fields.insert("systemMessage".into(), shown.into());
        }
        fields
    }
}

fn line(fields: Map<String, Value>) -> String {
    if fields.is_empty() { String::new() } else { format!("{}\n", Value::from(fields)) }
}

fn joined(lines: &[&str]) -> Option<String> {
    let mut text = lines.join("\n");
    if text.len() > MOST_BYTES {
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        text.push_str(" [cut; `hookguard log` lists every file]");
    }
    (!text.is_empty()).then_some(text)
}
