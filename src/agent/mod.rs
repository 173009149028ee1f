//! One adapter for each client: its payloads, replies, settings, transcripts and editing habits.

pub mod account;
pub mod claude;
pub mod codex;
mod hook_reply;
pub mod json;
pub mod others;
pub mod own_file;
mod payload;
pub mod sessions;
pub mod settings;
mod table;
mod transcript;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use self::hook_reply::Output;
use self::hook_reply::Reply;
use self::payload::Payload;
pub use self::payload::Unusable;
use self::settings::Scope;
use crate::host::env;
use crate::model::decision::{Decision, Message, Note, Voice};
use crate::model::event::{Action, Closing, Event, Moment};
use crate::model::hash::Hash;
use crate::model::record::Client;

/// An event, with what the reply to it needs.
pub struct Decoded<'a> {
    pub event: Event<'a>,
    /// For a call that the client gives no id: what its two events have in common.
    pub likeness: Option<Hash>,
    /// The client's name for the event.
    name: Cow<'a, str>,
    replies: Replies,
    can_ask: bool,
}

/// The form in which a client takes the hook's reply.
#[derive(Clone, Copy)]
enum Replies {
    AsClaude,
    AsCodex,
    AsCopilot,
    ToShim,
}

pub fn decode(bytes: &[u8]) -> Result<Decoded<'_>, Unusable> {
    let payload = Payload::parse(bytes)?;
    if let Some(adapter) = others::ADAPTERS.iter().find(|adapter| (adapter.is_own)(&payload)) {
        return adapter.decode(payload);
    }
    let name = payload.event_name.clone();
    let is_of_codex = codex::event::is_own(&payload);
    let (event, replies) = match is_of_codex {
        true if codex::event::is_needless(&payload) => return Err(Unusable::Needless),
        true => (codex::event::decode(payload), Replies::AsCodex),
        false if claude::event::is_needless(&payload) => return Err(Unusable::Needless),
        false => (claude::event::decode(payload), Replies::AsClaude),
    };
    Ok(Decoded { event: event.ok_or(Unusable::Foreign)?, likeness: None, name, replies, can_ask: !is_of_codex })
}

impl Decoded<'_> {
    /// How the ids of the calls start that end with this event, and have no closing event of their own.
    pub fn inner_calls(&self) -> Option<String> {
        if self.event.client == Client::Claude { claude::event::inner_calls(&self.event) } else { None }
    }

    /// Copilot CLI does not say how long a call ran. For one that began so long ago that it may have waited for
    /// permission, its transcript does.
    pub fn look_up_duration(&mut self) {
        let Event { client: Client::Copilot, session, moment: Moment::After(call, ending), .. } = &mut self.event
        else {
            return;
        };
        if matches!(call.action, Action::Shell(..) | Action::Unknown(_)) {
            let path = others::copilot::transcript::of_session(session);
            let permitted = path.and_then(|path| others::copilot::transcript::permitted_at(&path, call));
            ending.duration = permitted.and_then(|at| Timestamp::now().duration_since(at).try_into().ok());
        }
    }

    /// Under a client that cannot put a question to the user, the call is refused instead.
    pub fn refuse_if_nobody_can_answer(&self, decision: &mut Decision) {
        if self.can_ask {
            return;
        }
        for question in decision.messages.iter_mut().filter(|message| message.voice == Voice::Ask) {
            question.voice = Voice::Block;
            question.text +=
                " Nobody can be asked here, so the call was refused. The user can run the command themselves.";
        }
    }

    /// Copilot CLI shows nothing of a subagent's hooks, so the user's share waits for the main agent's next event.
    pub fn hold_what_would_not_be_shown(&self, decision: &mut Decision) {
        if self.event.client != Client::Copilot || !self.event.is_of_subagent() {
            return;
        }
        let note = |text: &str| Note {
            session: self.event.session.to_string(),
            message: Message { voice: Voice::User, text: text.to_owned() },
        };
        let notes: Vec<Note> = decision.said(&hook_reply::SHOWN).into_iter().map(note).collect();
        decision.notes.extend(notes);
    }

    pub fn reply(&self, decision: &Decision) -> Output {
        let reply = Reply::new(&self.name, &self.event.moment, decision);
        match self.replies {
            Replies::AsClaude => reply.blocking_by_status(),
            Replies::AsCodex => reply.blocking_in_json(),
            Replies::AsCopilot => reply.for_copilot(),
            Replies::ToShim => reply.for_shim(),
        }
    }
}

/// Visits each text in the transcript that the event's agent still has in its context.
pub fn visit_context(event: &Event<'_>, visit: &mut dyn FnMut(&str)) {
    match event.client {
        Client::Claude => claude::context::visit(event, visit),
        Client::Codex => codex::context::visit(event, visit),
        Client::Pi => others::pi::visit_context(event, visit),
        _ => {}
    }
}

/// What the model said last in its turn. For Copilot CLI this waits about 0.1 s.
pub fn closing_message<'a>(event: &Event<'_>, closing: &'a Closing) -> Cow<'a, str> {
    match (event.client, &event.transcript, closing.at) {
        (Client::Copilot, Some(transcript), Some(at)) if !event.is_of_subagent() => {
            others::copilot::transcript::last_message(transcript, at).unwrap_or_default().into()
        }
        _ => closing.message.as_str().into(),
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
        _ => {
            let follows_calls =
                |entry: &settings::Entry| entry.event == "PostToolUse" && entry.handler.is_another_hook();
            let has_other_hook =
                |path: &PathBuf| settings::file::load(path, &[]).is_ok_and(|it| it.entries().iter().any(follows_calls));
            others::own_file(client).is_some_and(|file| file.may_have_fixer(project))
                || shared_settings(client, project).iter().any(has_other_hook)
        }
    }
}

/// The files that may register the hook with the client, whether or not they exist. Nothing is read.
pub fn registering_files(client: Client, project: &Path) -> Vec<PathBuf> {
    let own = others::own_file(client).map(|file| file.paths(project)).unwrap_or_default();
    [own, shared_settings(client, project)].concat()
}

/// The client's files in which hookguard's entries stand among those of other hooks.
fn shared_settings(client: Client, project: &Path) -> Vec<PathBuf> {
    let paths = |path: fn(Scope, &Path) -> anyhow::Result<PathBuf>, scopes: &[Scope]| {
        scopes.iter().filter_map(|scope| path(*scope, project).ok()).collect()
    };
    match client {
        Client::Claude | Client::VsCode | Client::Cursor | Client::Grok | Client::Devin => {
            paths(claude::settings::path, &[Scope::User, Scope::Project, Scope::Local])
        }
        Client::Codex => paths(codex::settings::path, &[Scope::User, Scope::Project]),
        Client::Copilot => paths(claude::settings::path, &[Scope::Project, Scope::Local]),
        Client::OpenCode | Client::Pi => Vec::new(),
        Client::Qwen => {
            let folders = env::home().into_iter().chain([project.to_owned()]);
            folders.map(|folder| folder.join(".qwen").join("settings.json")).collect()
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
