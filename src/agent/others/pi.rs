//! Pi, through the extension `shims/pi.js`.

use std::path::Path;

use super::shim;
use crate::agent::claude::context;
use crate::agent::claude::sessions::blocks;
use crate::agent::json::Object;
use crate::agent::own_file::OwnFile;
use crate::agent::sessions::{self, Command, Format, Opening, Prompt, Reader};
use crate::agent::table::{Adapter, EditFields, Tilde, Tool, edit, typable};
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
        ("write", Tool::UnknownIf(is_url, &Tool::Write { path: "path", content: "content" })),
        ("edit", Tool::UnknownIf(|path| is_url(path) || may_be_respelt(path), &Tool::Edit(EDIT))),
        ("grep find ls", Tool::Inert),
    ],
    tilde: Tilde::Home,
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
pub const FORMAT: Format = Format {
    folder: || Some(env::pi_dir()?.join("sessions")),
    depth: 2,
    subagent_depth: 2,
    opening,
    prompt: Reader { may_hold: |line| line.contains("\"user\""), read: prompt },
    success: Reader {
        may_hold: |line| line.contains("\"toolResult\""),
        read: |record, _| !record.object("message").flag("isError"),
    },
    commands: Some(Reader { may_hold: |line| line.contains("\"toolCall\""), read: commands }),
};

/// Its records hold their messages as Claude Code's do.
pub fn visit_context(event: &Event<'_>, found: &mut dyn FnMut(&str)) {
    if let Some(path) = &event.transcript {
        transcript::since_compaction(path, "\"type\":\"compaction\"", &mut |piece| context::texts(piece, false, found));
    }
}

/// Pi also takes a `file://` URL, which has been read as a relative path.
fn is_url(path: &Path) -> bool {
    path.iter().any(|name| name == "file:")
}

/// Where there is no such file, Pi edits one whose name differs only in its apostrophes, blanks or form of accents.
fn may_be_respelt(path: &Path) -> bool {
    let text = path.to_string_lossy();
    (!text.is_ascii() || text.contains('\'')) && path.symlink_metadata().is_err()
}

fn opening(transcript: &Path) -> Option<Opening> {
    let line = sessions::lines(transcript).next()?;
    let record = sessions::record(&line);
    Some(Opening { id: record.get("id")?, cwd: record.get("cwd")?, started: record.get("timestamp")? })
}

fn commands(record: &Object<'_>) -> Vec<Command> {
    let command = |block: &Object<'_>| {
        let id = typable(block.text("id")?);
        Some((id.into_owned(), block.object("arguments").text("command")?.into_owned()))
    };
    blocks(record).iter().filter_map(command).collect()
}

fn prompt(record: &Object<'_>) -> Option<Prompt> {
    if record.object("message").text("role")? != "user" {
        return None;
    }
    let text = blocks(record).iter().find_map(|block| block.text("text"))?.into_owned();
    Some(Prompt { turn: String::new(), at: record.get("timestamp")?, text })
}
