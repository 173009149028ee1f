//! GitHub Copilot CLI. Under the event names of Claude Code it also uses that client's tool names, with other fields.

pub mod sessions;
pub mod transcript;

use serde_json::{Map, Value, json};

use crate::agent::Replies;
use crate::agent::own_file::OwnFile;
use crate::agent::payload::Payload;
use crate::agent::settings::{TIMEOUT, lines_for_copilot};
use crate::agent::table::{Adapter, EditFields, Occasion, Tilde, Tool, edit, patch};
use crate::host::env;
use crate::model::event::{Ending, Overlap};
use crate::model::hints::Dialect;
use crate::model::record::Client;

const PROJECT: &str = "COPILOT_PROJECT_DIR";

const EVENTS: &[(&str, Occasion)] = &[
    ("PreToolUse", Occasion::Before),
    ("PostToolUse", Occasion::After),
    ("PostToolUseFailure", Occasion::Failure),
    ("UserPromptSubmit", Occasion::Interruption),
    ("Stop", Occasion::Stop),
    ("SubagentStop", Occasion::Stop),
    ("PreCompact", Occasion::Compaction),
    ("SessionEnd", Occasion::SessionEnd),
    // Claude Code's entry asks for it only after a compaction, but this client heeds no such matcher.
    ("SessionStart", Occasion::Needless),
];

pub(super) const ADAPTER: Adapter = Adapter {
    client: Client::Copilot,
    is_own: |payload| {
        payload.has("timestamp") && !payload.has("tool_use_id") && (payload.has("tool_name") || env::is_set(PROJECT))
    },
    session: &["parent_agent_id", "session_id"],
    turn: None,
    // The calls of one message share their time.
    overlap: |payload| Overlap::WithinMessage(payload.id("timestamp").unwrap_or_default().into_owned()),
    project: Some(PROJECT),
    events: EVENTS,
    tools: &[
        ("Bash", Tool::Shell { dialect: Tool::SYSTEM_SHELL, folder: None }),
        ("powershell PowerShell", Tool::Shell { dialect: Dialect::PowerShell, folder: None }),
        ("Read", Tool::Read { path: "path" }),
        ("Write", Tool::Write { path: "path", content: "file_text" }),
        ("Edit", Tool::Either(&Tool::Patch { text: None, apply: patch::as_copilot }, &Tool::Edit(EDIT))),
        ("Agent Task read_agent", Tool::Delegate),
        (
            "Grep Glob WebFetch WebSearch AskUserQuestion TodoWrite Skill skill rg sql session_store_sql report_intent \
             read_bash list_bash stop_bash read_powershell list_powershell stop_powershell list_agents write_agent \
             fetch_copilot_cli_documentation",
            Tool::Inert,
        ),
    ],
    tilde: Tilde::Literal,
    ending,
    replies: Replies::AsCopilot,
    can_ask: true,
};

const EDIT: EditFields =
    EditFields { path: "path", list: None, old: "old_str", new: "new_str", all: None, apply: edit::closing_gaps };

pub const FILE: OwnFile = OwnFile {
    client: Client::Copilot,
    folder: env::copilot_dir,
    variable: "COPILOT_HOME",
    project_folder: ".github",
    name: "hooks/hookguard.json",
    text: hooks_file,
    program_in,
    needs_trust: true,
    settings: &["settings.json", "config.json"],
    fixer_keys: &["hooks"],
};

/// A command that fails counts as a success. Its status is in the last line of its result.
fn ending(payload: &Payload<'_>) -> Ending<'static> {
    let output = payload.fields.object("tool_result").text("text_result_for_llm").unwrap_or_default().into_owned();
    let is_command = payload.input.raw("command").is_some();
    let last_line = output.lines().next_back().filter(|_| is_command).unwrap_or_default();
    let status = last_line.strip_suffix('>').and_then(|line| line.rsplit_once("exit code ")).map(|(_, status)| status);
    Ending {
        failed: status.is_some_and(|status| status != "0"),
        is_status_unknown: is_command && status.is_none(),
        // As in `<command started in background with shellId: 1>`. No later event lists it.
        task: (status.is_none() && last_line.starts_with("<command ")).then(String::new),
        output_was_cut: output.starts_with("Output too large"),
        output,
        ..Ending::default()
    }
}

fn hooks_file(program: &str) -> String {
    let mut entry = Map::from_iter(lines_for_copilot(program));
    entry.insert("type".into(), "command".into());
    entry.insert("timeoutSec".into(), TIMEOUT.into());
    let wanted = EVENTS.iter().filter(|(_, occasion)| *occasion != Occasion::Needless);
    let hooks: Map<String, Value> = wanted.map(|(name, _)| ((*name).into(), json!([entry]))).collect();
    format!("{:#}\n", json!({ "version": 1, "hooks": hooks }))
}

/// The program that the file's entries start, if they are all hookguard's.
fn program_in(text: &str) -> Option<String> {
    let file: Value = serde_json::from_str(text).ok()?;
    let mut entries = file["hooks"].as_object()?.values().filter_map(Value::as_array).flatten().peekable();
    let line = &entries.peek()?["bash"];
    // It is the word after `command -v`.
    let program = shlex::split(line.as_str()?)?.into_iter().nth(2)?;
    let own_line = lines_for_copilot(&program).remove("bash")?;
    entries.all(|entry| entry["bash"] == own_line).then_some(program)
}
