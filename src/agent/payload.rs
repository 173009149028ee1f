//! The JSON that a hook is sent. The clients share its outer shape.

use std::borrow::Cow;
use std::path::PathBuf;

use super::json::Object;
use crate::model::event::{Action, Call, Event, Moment, Overlap};
use crate::model::path::resolve;
use crate::model::record::Client;
use crate::model::text::BOM;

/// How many of an unknown tool's arguments are tried as paths.
const MOST_MENTIONS: usize = 64;

pub struct Payload<'a> {
    pub event_name: Cow<'a, str>,
    pub cwd: PathBuf,
    pub fields: Object<'a>,
    pub input: Object<'a>,
    pub response: Object<'a>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Unusable {
    /// More input could still make it a payload.
    Incomplete,
    /// Not JSON, or not from a client that is known.
    Foreign,
    /// It is understood, and of no concern.
    Needless,
}

impl<'a> Payload<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Unusable> {
        let text = str::from_utf8(bytes).map_err(|_| Unusable::Foreign)?;
        let parsed = Object::with_inner(text.trim_start_matches(BOM), ["tool_input", "tool_response"]);
        let (fields, [input, response]) =
            parsed.map_err(|error| if error.is_eof() { Unusable::Incomplete } else { Unusable::Foreign })?;
        let event_name = fields.text("hook_event_name").ok_or(Unusable::Foreign)?;
        let cwd = path_field(&fields, "cwd").unwrap_or_default();
        Ok(Self { event_name, cwd, fields, input, response })
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.raw(key).is_some()
    }

    /// Whether it is a session's start with no compaction before it.
    pub fn is_plain_start(&self) -> bool {
        self.event_name == "SessionStart" && self.fields.text("source").is_none_or(|source| source != "compact")
    }

    pub fn transcript(&self) -> Option<PathBuf> {
        path_field(&self.fields, "transcript_path")
    }

    /// An id. No real one comes near the limit, and each one is written to the log.
    pub fn id(&self, key: &str) -> Option<Cow<'a, str>> {
        self.fields.text(key).filter(|id| id.len() <= 256)
    }

    pub fn call(&self, action: impl FnOnce(&str) -> Action<'a>) -> Option<Call<'a>> {
        let id = self.id("tool_use_id").filter(|id| !id.is_empty())?;
        let tool = self.id("tool_name")?;
        Some(Call { action: action(&tool), id, tool, overlap: Overlap::Never, replaces: None })
    }

    /// The event, with the fields that the clients share.
    pub fn event(&self, client: Client, moment: Moment<'a>) -> Option<Event<'a>> {
        Some(Event {
            client,
            client_process: None,
            session: self.id("session_id")?,
            agent: self.id("agent_id").unwrap_or_default(),
            is_fork: false,
            prompt: Cow::default(),
            cwd: self.cwd.clone(),
            project: None,
            temp: None,
            transcript: self.transcript(),
            moment,
        })
    }

    /// The absolute path that an argument stands for.
    pub fn path(&self, text: &str) -> Option<PathBuf> {
        if !is_path(text) {
            return None;
        }
        let path = resolve(&self.cwd, text);
        path.is_absolute().then_some(path)
    }

    /// The arguments that could be paths.
    pub fn mentions(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        self.input.strings(&mut |text| {
            if paths.len() < MOST_MENTIONS && text.len() < 1024 && !text.contains('\n') {
                paths.extend(self.path(text));
            }
        });
        paths
    }
}

fn path_field(fields: &Object<'_>, key: &str) -> Option<PathBuf> {
    let text = fields.text(key)?;
    is_path(&text).then(|| PathBuf::from(&*text))
}

fn is_path(text: &str) -> bool {
    (1..=32_768).contains(&text.len()) && !text.contains('\0')
}
