//! One adapter for each client: its payloads, replies, settings, transcripts and editing habits.

pub mod account;
pub mod claude;
pub mod codex;
mod hook_reply;
pub mod json;
mod payload;
pub mod sessions;
pub mod settings;
mod transcript;

use std::path::Path;

use jiff::Timestamp;

pub use self::hook_reply::Output;
use self::hook_reply::Reply;
use self::payload::Payload;
pub use self::payload::Unusable;
use crate::model::decision::Decision;
use crate::model::event::Event;
use crate::model::record::Client;

/// An event, with what the reply to it needs.
pub struct Decoded<'a> {
    pub event: Event<'a>,
    /// The client's name for it.
    name: String,
}

pub fn decode(bytes: &[u8]) -> Result<Decoded<'_>, Unusable> {
    let payload = Payload::parse(bytes)?;
    let name = payload.event_name.to_string();
    let event =
        if codex::event::is_own(&payload) { codex::event::decode(payload) } else { claude::event::decode(payload) };
    Ok(Decoded { event: event.ok_or(Unusable::Foreign)?, name })
}

impl Decoded<'_> {
    pub fn reply(&self, decision: &Decision) -> Output {
        let reply = Reply::new(&self.name, &self.event.moment, decision);
        match self.event.client {
            Client::Claude => reply.blocking_by_status(),
            Client::Codex => reply.blocking_in_json(),
        }
    }
}

/// Visits each text in the transcript that the event's agent still has in its context.
pub fn visit_context(event: &Event<'_>, visit: &mut dyn FnMut(&str)) {
    match event.client {
        Client::Claude => claude::context::visit(event, visit),
        Client::Codex => codex::context::visit(event, visit),
    }
}

/// When the session began by its transcript. For a resumed or forked one, that is earlier than its first event.
pub fn session_start(event: &Event<'_>) -> Option<Timestamp> {
    transcript::started(event.transcript.as_deref()?)
}

/// Whether the client's settings have another hook that runs after each edit, as formatters and fixers do.
pub fn has_fixer(client: Client, project: &Path) -> bool {
    match client {
        Client::Claude => {
            let (layers, _) = claude::settings::layers(project);
            layers.has_other_hook_after_edits(project)
        }
        Client::Codex => codex::settings::has_other_hook_after_patches(project),
    }
}

/// Whether the transcript shows that the user has stopped its last turn.
pub fn ends_interrupted(transcript: &Path) -> bool {
    if codex::context::is_transcript(transcript) {
        codex::context::ends_interrupted(transcript)
    } else {
        claude::context::ends_interrupted(transcript)
    }
}
