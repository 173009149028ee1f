//! One adapter for each client: its payloads, replies, settings, transcripts and editing habits.

pub mod account;
pub mod claude;
pub mod codex;
mod hook_reply;
pub mod json;
pub mod own_file;
mod payload;
pub mod sessions;
pub mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use self::hook_reply::Output;
use self::hook_reply::Reply;
use self::payload::Payload;
pub use self::payload::Unusable;
use self::settings::Scope;
use crate::model::decision::{Decision, Voice};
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
    /// How the ids of the calls start that end with this event, and have no closing event of their own.
    pub fn inner_calls(&self) -> Option<String> {
        if self.event.client == Client::Claude { claude::event::inner_calls(&self.event) } else { None }
    }

    /// Under a client that cannot put a question to the user, the call is refused instead.
    pub fn refuse_if_nobody_can_answer(&self, decision: &mut Decision) {
        if self.event.client != Client::Codex {
            return;
        }
        for question in decision.messages.iter_mut().filter(|message| message.voice == Voice::Ask) {
            question.voice = Voice::Block;
            question.text +=
                " Nobody can be asked here, so the call was refused. The user can run the command themselves.";
        }
    }

    pub fn reply(&self, decision: &Decision) -> Output {
        let reply = Reply::new(&self.name, &self.event.moment, decision);
        match self.event.client {
            Client::Codex => reply.blocking_in_json(),
            _ => reply.blocking_by_status(),
        }
    }
}

/// Visits each text in the transcript that the event's agent still has in its context.
pub fn visit_context(event: &Event<'_>, visit: &mut dyn FnMut(&str)) {
    match event.client {
        Client::Claude => claude::context::visit(event, visit),
        Client::Codex => codex::context::visit(event, visit),
        _ => {}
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
        _ => false,
    }
}

/// The files that may register the hook with the client, whether or not they exist. Nothing is read.
pub fn registering_files(client: Client, project: &Path) -> Vec<PathBuf> {
    let of_claude = |scopes: &[Scope]| -> Vec<PathBuf> {
        scopes.iter().filter_map(|scope| claude::settings::path(*scope, project).ok()).collect()
    };
    let scopes = [Scope::User, Scope::Project].into_iter();
    let own = |file: &own_file::OwnFile| scopes.clone().filter_map(|scope| file.path(scope, project).ok()).collect();
    match client {
        Client::Codex => scopes.filter_map(|scope| codex::settings::path(scope, project).ok()).collect(),
        Client::Copilot => [own(&own_file::COPILOT), of_claude(&[Scope::Project, Scope::Local])].concat(),
        Client::OpenCode => own(&own_file::OPENCODE),
        Client::Pi => own(&own_file::PI),
        Client::Qwen => {
            let folders = crate::host::env::home().into_iter().chain([project.to_owned()]);
            folders.map(|folder| folder.join(".qwen").join("settings.json")).collect()
        }
        Client::Claude | Client::VsCode | Client::Cursor | Client::Grok | Client::Devin => {
            of_claude(&[Scope::User, Scope::Project, Scope::Local])
        }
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
