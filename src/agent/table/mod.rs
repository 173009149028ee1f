//! An adapter as a table, and the one decoder that reads such tables.

pub mod edit;
pub mod patch;
mod tool;

use std::borrow::Cow;
use std::path::PathBuf;

use jiff::Timestamp;

pub use self::tool::{EditFields, Tilde, Tool};
use super::payload::{Payload, Unusable};
use super::{Decoded, Replies};
use crate::host::env;
use crate::model::event::{Action, Call, Closing, Ending, Event, Moment, Overlap};
use crate::model::finding::Rule;
use crate::model::hash::Hash;
use crate::model::path::resolve;
use crate::model::record::Client;
use crate::model::words::among;

pub struct Adapter {
    pub client: Client,
    pub is_own: fn(&Payload<'_>) -> bool,
    /// The fields that may hold the main session's id, best first.
    pub session: &'static [&'static str],
    /// The field with the turn's id, if there is one.
    pub turn: Option<&'static str>,
    pub overlap: fn(&Payload<'_>) -> Overlap,
    /// The variable that names the project. Without it, that is the payload's `cwd`.
    pub project: Option<&'static str>,
    /// Each row has one or more names, with blanks between them.
    pub events: &'static [(&'static str, Occasion)],
    /// Likewise. A tool that is not listed may do anything.
    pub tools: &'static [(&'static str, Tool)],
    pub tilde: Tilde,
    /// What the payload of a closing event says of the call.
    pub ending: fn(&Payload<'_>) -> Ending<'static>,
    pub(super) replies: Replies,
    /// Whether the client is known to put a hook's question to the user.
    pub can_ask: bool,
}

/// What one of the client's events stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Before,
    After,
    Failure,
    Stop,
    /// Any turn under way is over.
    Interruption,
    Compaction,
    SessionEnd,
    /// The client sends it although it is not asked to.
    Needless,
}

fn row<T>(table: &'static [(&str, T)], name: &str) -> Option<&'static T> {
    table.iter().find(|(names, _)| among(names, name)).map(|(_, value)| value)
}

impl Adapter {
    pub fn decode<'a>(&self, mut payload: Payload<'a>) -> Result<Decoded<'a>, Unusable> {
        let occasion = *row(self.events, &payload.event_name).ok_or(Unusable::Foreign)?;
        let session = self.session.iter().find_map(|key| payload.id(key)).ok_or(Unusable::Foreign)?;
        let agent = payload.id("agent_id").unwrap_or_default();
        let project = self.project_of(&payload).ok_or(Unusable::Foreign)?;
        let tool = payload.id("tool_name").and_then(|name| row(self.tools, &name));
        payload.cwd = resolve(&project, &payload.cwd);
        if let Some(folder) = tool.and_then(|tool| tool.folder(&payload)) {
            payload.cwd = folder;
        }

        let mut likeness = None;
        let moment = match occasion {
            Occasion::Before | Occasion::After | Occasion::Failure => {
                let name = payload.id("tool_name").ok_or(Unusable::Foreign)?;
                let id = payload.id("tool_use_id").filter(|id| !id.is_empty()).map(typable).unwrap_or_else(|| {
                    made_up_id(&payload, *likeness.insert(likeness_of(&payload, &name, &agent))).into()
                });
                let action =
                    tool.map_or_else(|| Action::Unknown(payload.mentions()), |tool| tool.action(&payload, self.tilde));
                let call = Call { id, tool: name, action, overlap: (self.overlap)(&payload), replaces: None };
                match occasion {
                    Occasion::Before => Moment::Before(call),
                    _ => Moment::After(call, self.ending_of(&payload, tool, occasion)),
                }
            }
            Occasion::Stop => {
                let message = payload.fields.text("last_assistant_message").unwrap_or_default().into_owned();
                Moment::Stop(Closing { message, at: payload.fields.get("timestamp"), ..Closing::default() })
            }
            // A subagent's prompt is a part of its parent's turn, and so is the one that sends the model back.
            Occasion::Interruption if !agent.is_empty() || is_own_prompt(&payload) => return Err(Unusable::Needless),
            Occasion::Interruption => Moment::Interrupted,
            Occasion::Compaction => Moment::Compacted,
            Occasion::SessionEnd => Moment::SessionEnd,
            Occasion::Needless => return Err(Unusable::Needless),
        };
        let event = Event {
            client: self.client,
            client_process: payload.fields.get("client_pid"),
            session,
            agent,
            is_fork: false,
            prompt: self.turn.and_then(|key| payload.id(key)).map(typable).unwrap_or_default(),
            transcript: payload.transcript(),
            cwd: payload.cwd,
            project: Some(project),
            temp: None,
            moment,
        };
        let can_ask = self.can_ask && !payload.fields.flag("is_unattended");
        Ok(Decoded { event, likeness, name: payload.event_name, replies: self.replies, can_ask })
    }

    fn project_of(&self, payload: &Payload<'_>) -> Option<PathBuf> {
        let named = self.project.and_then(env::folder);
        named.or_else(|| payload.cwd.is_absolute().then(|| payload.cwd.clone())).or_else(env::start_folder)
    }

    fn ending_of(&self, payload: &Payload<'_>, tool: Option<&Tool>, occasion: Occasion) -> Ending<'static> {
        let ending = (self.ending)(payload);
        if ending.failed || occasion == Occasion::Failure {
            return Ending { failed: true, ..ending };
        }
        if let Some(Tool::Delegate) = tool {
            // The report was checked at the subagent's own stop.
            return Ending { output: String::new(), ..ending };
        }
        Ending { lines_read: tool.and_then(|tool| tool.lines_read(payload, &ending.output)), ..ending }
    }
}

/// Copilot CLI submits the reason for a blocked stop as if the user had typed it.
fn is_own_prompt(payload: &Payload<'_>) -> bool {
    payload
        .fields
        .text("prompt")
        .is_some_and(|text| text.starts_with(&Rule::FalseClaim.says(String::new()).to_string()))
}

/// People paste ids into commands, so one with a character that a shell may act on gives way to its hash.
pub(super) fn typable(id: Cow<'_, str>) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte);
    if id.bytes().all(is_plain) { id } else { format!("id-{:.20}", Hash::of(id.as_bytes())).into() }
}

/// What the two events of a call have in common.
fn likeness_of(payload: &Payload<'_>, tool: &str, agent: &str) -> Hash {
    // An input that is no object is among the payload's own fields.
    let input = payload.input.values().chain(payload.fields.raw("tool_input")).map(|value| value.get());
    Hash::of_parts([tool, agent].into_iter().chain(input))
}

/// Two hooks that get the same event make up the same id, if the event has a time.
fn made_up_id(payload: &Payload<'_>, likeness: Hash) -> String {
    let time = payload.id("timestamp").unwrap_or_else(|| Cow::Owned(Timestamp::now().to_string()));
    let session = payload.id("session_id").unwrap_or_default();
    format!("call-{:.20}", Hash::of_parts([&*likeness.to_string(), &time, &session]))
}
