//! OpenCode, through the plugin `shims/opencode.js`.

use super::shim;
use crate::agent::Replies;
use crate::agent::own_file::OwnFile;
use crate::agent::table::{Adapter, EditFields, Tilde, Tool, edit, patch};
use crate::host::env;
use crate::model::record::Client;

pub(super) const ADAPTER: Adapter = Adapter {
    client: Client::OpenCode,
    is_own: |payload| shim::is_from(payload, "opencode"),
    session: &["session_id"],
    turn: Some("turn_id"),
    overlap: shim::overlap,
    project: None,
    events: shim::EVENTS,
    tools: &[
        // Whatever the shell, the tool has this name.
        ("bash", Tool::Shell { dialect: Tool::SYSTEM_SHELL, folder: Some("workdir") }),
        ("read", Tool::Read { path: "filePath" }),
        ("write", Tool::Write { path: "filePath", content: "content" }),
        ("edit", Tool::Edit(EDIT)),
        ("apply_patch", Tool::Patch { text: Some("patchText"), apply: patch::as_opencode }),
        ("task", Tool::Delegate),
        ("glob grep list lsp skill question todowrite todoread webfetch websearch codesearch invalid", Tool::Inert),
    ],
    tilde: Tilde::Literal,
    ending: shim::ending,
    replies: Replies::ToShim,
    can_ask: false,
};

const EDIT: EditFields = EditFields {
    path: "filePath",
    list: None,
    old: "oldString",
    new: "newString",
    all: Some("replaceAll"),
    apply: edit::exactly,
};

pub const FILE: OwnFile = OwnFile {
    client: Client::OpenCode,
    folder: env::opencode_dir,
    variable: "XDG_CONFIG_HOME",
    project_folder: ".opencode",
    name: "plugins/hookguard.js",
    text: |program| shim::starting(include_str!("../shims/opencode.js"), program),
    program_in: shim::program_in,
    needs_trust: false,
    settings: &["opencode.json", "opencode.jsonc"],
    fixer_keys: &["formatter", "plugin"],
};
