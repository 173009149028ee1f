//! Pi, through the extension `shims/pi.js`.

use super::shim;
use crate::agent::claude::context;
use crate::agent::journal::Journal;
use crate::agent::json::Object;
use crate::agent::own_file::OwnFile;
use crate::agent::table::{Adapter, EditFields, Tool, edit};
use crate::agent::{Replies, transcript};
use crate::host::env;
use crate::model::event::Event;
use crate::model::hints::Dialect;
use crate::model::record::Client;

pub(super) const ADAPTER: Adapter = Adapter {
    client: Client::Pi,
    is_own: |payload| shim::is_from(payload, "pi"),
    session: &["session_id"],
    turn: Some("turn_id"),
    overlap: shim::overlap,
    project: None,
    events: shim::EVENTS,
    tools: &[
        ("bash", Tool::Shell { dialect: Dialect::Posix, folder: None }),
        ("powershell", Tool::Shell { dialect: Dialect::PowerShell, folder: None }),
        ("read", Tool::Read { path: "path" }),
        ("write", Tool::Write { path: "path", content: "content" }),
        ("edit", Tool::Edit(EDIT)),
        ("grep find ls", Tool::Inert),
    ],
    ending: shim::ending,
    replies: Replies::ToShim,
    can_ask: true,
};

const EDIT: EditFields =
    EditFields { path: "path", list: Some("edits"), old: "oldText", new: "newText", all: None, apply: edit::exactly };

pub const FILE: OwnFile = OwnFile {
    client: Client::Pi,
    folder: env::pi_dir,
    variable: "PI_CODING_AGENT_DIR",
    project_folder: ".pi",
    name: "extensions/hookguard.js",
    text: |program| shim::starting(include_str!("../shims/pi.js"), program),
    program_in: shim::program_in,
    needs_trust: true,
    settings: &["settings.json"],
    fixer_keys: &["packages", "extensions"],
};

/// As in `sessions/PROJECT/TIME_ID.jsonl`.
pub const JOURNAL: Journal = Journal {
    folder: || Some(env::pi_dir()?.join("sessions")),
    opening: |record| Some((record.get("id")?, record.get("cwd")?)),
    prompt: ("\"user\"", prompt),
    success: ("\"toolResult\"", |record| !record.object("message").flag("isError")),
    commands: Some(("\"toolCall\"", commands)),
};

/// Its records hold their messages as Claude Code's do.
pub fn visit_context(event: &Event<'_>, found: &mut dyn FnMut(&str)) {
    if let Some(path) = &event.transcript {
        transcript::since_compaction(path, "\"type\":\"compaction\"", &mut |piece| context::texts(piece, false, found));
    }
}

fn commands(record: &Object<'_>) -> Vec<(String, String)> {
    let blocks: Vec<Object<'_>> = record.object("message").get("content").unwrap_or_default();
    blocks.iter().filter_map(|block| Some((block.get("id")?, block.object("arguments").get("command")?))).collect()
}

fn prompt(record: &Object<'_>) -> Option<String> {
    let message = record.object("message");
    let blocks: Vec<Object<'_>> = message.get("content")?;
    blocks
        .iter()
        .find_map(|block| block.get("text"))
        .filter(|_| message.text("role").is_some_and(|role| role == "user"))
}
