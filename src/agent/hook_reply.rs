//! What the hook says, in the forms that reach the model and the user.

use serde_json::{Map, Value};

use crate::model::decision::{Decision, Voice};
use crate::model::event::Moment;

/// The clients cut each text at about 10,000 characters.
const MOST_BYTES: usize = 9000;
/// The voices that reach the user.
pub const SHOWN: [Voice; 3] = [Voice::Block, Voice::Warn, Voice::User];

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

    /// A line of progress is all that this client shows to the user. It reads the model's share from the last line.
    pub fn for_copilot(&self) -> Output {
        let progress = self.shown().map(|text| fields_of([("type", Some("progress".into())), ("message", Some(text))]));
        let told = |voices| joined(&self.decision.said(voices));
        let verdict = |verdict: &str, reason: String| {
            fields_of([("permissionDecision", Some(verdict.into())), ("permissionDecisionReason", Some(reason))])
        };
        let mut fields = match (self.moment, self.objections(), self.question()) {
            (Moment::Before(_), Some(objections), _) => verdict("deny", objections),
            (Moment::Before(_), None, Some(question)) => verdict("ask", question),
            (Moment::Stop(_), Some(objections), _) => {
                fields_of([("decision", Some("block".into())), ("reason", Some(objections))])
            }
            _ => Map::new(),
        };
        let context = match self.moment {
            Moment::Before(_) => told(&[Voice::Warn, Voice::Model]),
            Moment::After(..) => told(&[Voice::Block, Voice::Warn, Voice::Model]),
            _ => None,
        };
        fields.extend(fields_of([("additionalContext", context)]));
        Output { stdout: line(progress.unwrap_or_default()) + &line(fields), ..Output::default() }
    }

    /// One text for each thing that a shim can do. A call that is blocked has no result, so its block says it all.
    pub fn for_shim(&self) -> Output {
        let told = joined(&self.decision.said(&[Voice::Block, Voice::Warn, Voice::Model]));
        let (block, model) = match self.moment {
            Moment::Before(_) if self.decision.blocks() => (told, None),
            Moment::Before(_) | Moment::After(..) => (None, told),
            _ => (self.objections(), None),
        };
        let fields = [("block", block), ("ask", self.question()), ("model", model), ("user", self.shown())];
        Output { stdout: line(fields_of(fields)), ..Output::default() }
    }

    fn question(&self) -> Option<String> {
        joined(&self.decision.said(&[Voice::Ask]))
    }

    fn shown(&self) -> Option<String> {
        joined(&self.decision.said(&SHOWN))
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
        if let (Some(question), None) = (self.question(), self.objections()) {
            specific.insert("permissionDecision".into(), "ask".into());
            specific.insert("permissionDecisionReason".into(), question.into());
        }
        let mut fields = Map::new();
        if !specific.is_empty() {
            specific.insert("hookEventName".into(), self.event_name.into());
            fields.insert("hookSpecificOutput".into(), specific.into());
        }
        if let Some(shown) = self.shown() {
            fields.insert("systemMessage".into(), shown.into());
        }
        fields
    }
}

/// Those that have a text.
fn fields_of<const N: usize>(texts: [(&str, Option<String>); N]) -> Map<String, Value> {
    texts.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?.into()))).collect()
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
