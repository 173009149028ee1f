//! The clients that run hooks written for Claude Code, and that `install` does not register with.
//!
//! Cursor, Devin and VS Code are known only from their documents and source. Their file tools are therefore left out of
//! the tables, and are watched like commands.

use std::path::Path;
use std::time::Duration;

use crate::agent::Replies;
use crate::agent::payload::Payload;
use crate::agent::table::{Adapter, EditFields, Occasion, Tilde, Tool, edit};
use crate::host::{env, file};
use crate::model::event::{Ending, Overlap};
use crate::model::file::MAX_FILE;
use crate::model::record::Client;

const EVENTS: &[(&str, Occasion)] = &[
    ("PreToolUse preToolUse", Occasion::Before),
    ("PostToolUse postToolUse", Occasion::After),
    ("PostToolUseFailure postToolUseFailure", Occasion::Failure),
    ("Stop stop", Occasion::Stop),
    ("StopFailure Interrupt UserPromptSubmit beforeSubmitPrompt", Occasion::Interruption),
    ("PreCompact preCompact", Occasion::Compaction),
    ("SessionEnd sessionEnd", Occasion::SessionEnd),
    // Not all of these clients say which subagent has stopped, and it must not be taken for the main agent.
    ("SessionStart sessionStart SubagentStop subagentStop", Occasion::Needless),
];

const GUEST: Adapter = Adapter {
    client: Client::VsCode,
    is_own: |_| false,
    session: &["session_id"],
    turn: None,
    overlap: |_| Overlap::AfterWaiting,
    project: None,
    events: EVENTS,
    tools: &[],
    tilde: Tilde::Home,
    ending: |_| Ending { is_status_unknown: true, ..Ending::default() },
    replies: Replies::AsClaude,
    can_ask: false,
};

const fn shell(folder: Option<&'static str>) -> Tool {
    Tool::Shell { dialect: Tool::SYSTEM_SHELL, folder }
}

const WRITE: Tool = Tool::Write { path: "file_path", content: "content" };
const EDIT: EditFields = EditFields {
    path: "file_path",
    list: None,
    old: "old_string",
    new: "new_string",
    all: Some("replace_all"),
    apply: edit::exactly,
};

pub const CURSOR: Adapter = Adapter {
    client: Client::Cursor,
    is_own: |payload| payload.has("cursor_version"),
    session: &["conversation_id", "session_id"],
    turn: Some("generation_id"),
    project: Some("CLAUDE_PROJECT_DIR"),
    tools: &[
        ("Shell", shell(Some("working_directory"))),
        ("Task", Tool::Delegate),
        ("Read Grep Glob List ReadLints WebFetch WebSearch TodoWrite", Tool::Inert),
    ],
    ..GUEST
};

pub const DEVIN: Adapter = Adapter {
    client: Client::Devin,
    // A Claude Code that one of its commands has started may inherit the variable.
    is_own: |payload| !payload.has("transcript_path") && !payload.has("cwd") && env::is_set("DEVIN_PROJECT_DIR"),
    turn: Some("prompt_id"),
    project: Some("DEVIN_PROJECT_DIR"),
    tools: &[("exec", shell(Some("workdir"))), ("read grep glob webfetch todo_write", Tool::Inert)],
    ..GUEST
};

pub const VS_CODE: Adapter = Adapter {
    client: Client::VsCode,
    // The absent fields keep Claude Code and Codex apart from it, should they ever send a time.
    is_own: |payload| {
        payload.has("timestamp") && !["permission_mode", "prompt_id", "turn_id"].iter().any(|key| payload.has(key))
    },
    tools: &[
        ("run_in_terminal", shell(None)),
        ("runSubagent", Tool::Delegate),
        (
            "read_file list_dir file_search grep_search semantic_search get_errors get_terminal_output view_image \
             get_changed_files fetch_webpage manage_todo_list",
            Tool::Inert,
        ),
    ],
    ..GUEST
};

pub const GROK: Adapter = Adapter {
    client: Client::Grok,
    is_own: |payload| payload.has("hookEventName"),
    project: Some("CLAUDE_PROJECT_DIR"),
    tools: &[
        ("run_terminal_command monitor", shell(None)),
        ("read_file", Tool::Read { path: "target_file" }),
        ("write", WRITE),
        ("search_replace", Tool::Edit(EDIT)),
        ("spawn_subagent get_command_or_subagent_output workflow", Tool::Delegate),
        (
            "list_dir grep todo_write search_tool web_search web_fetch ask_user_question enter_plan_mode exit_plan_mode \
             kill_command_or_subagent scheduler_list",
            Tool::Inert,
        ),
    ],
    ending: ending_of_grok,
    ..GUEST
};

const QWEN_EDIT: Tool = Tool::Edit(EditFields { apply: edit::joining_lines, ..EDIT });

pub const QWEN: Adapter = Adapter {
    client: Client::Qwen,
    is_own: |payload| payload.has("timestamp") && (payload.has("tool_call_id") || env::is_set("QWEN_PROJECT_DIR")),
    turn: Some("prompt_id"),
    project: Some("QWEN_PROJECT_DIR"),
    tools: &[
        ("run_shell_command", shell(Some("directory"))),
        ("read_file", Tool::Read { path: "file_path" }),
        ("write_file", Tool::UnknownIf(has_other_encoding, &WRITE)),
        ("edit", Tool::UnknownIf(has_other_encoding, &QWEN_EDIT)),
        ("agent", Tool::Delegate),
        (
            "glob grep_search list_directory list_agents skill tool_search todo_write web_fetch get_goal update_goal \
             ask_user_question exit_plan_mode",
            Tool::Inert,
        ),
    ],
    ending: ending_of_qwen,
    ..GUEST
};

/// Qwen Code keeps other encodings than UTF-8, which the rules cannot read.
fn has_other_encoding(path: &Path) -> bool {
    file::read(path, MAX_FILE).is_ok_and(|bytes| str::from_utf8(&bytes).is_err())
}

/// A call that fails has an ordinary closing event, whose response is of another shape.
fn ending_of_grok(Payload { fields, response, .. }: &Payload<'_>) -> Ending<'static> {
    let is_failed_edit =
        response.text("type").is_some_and(|kind| kind == "SearchReplace") && response.raw("EditsApplied").is_none();
    let output = response.text("output_for_prompt").or_else(|| response.object("FileContent").text("content"));
    Ending {
        failed: is_failed_edit || response.get::<i64>("exit_code").is_some_and(|status| status != 0),
        duration: fields.get("duration_ms").map(Duration::from_millis),
        task: fields.flag("isBackgrounded").then(String::new),
        output: output.unwrap_or_default().into_owned(),
        ..Ending::default()
    }
}

fn ending_of_qwen(Payload { fields, input, response, .. }: &Payload<'_>) -> Ending<'static> {
    Ending {
        duration: fields.get("duration_ms").map(Duration::from_millis),
        task: input.flag("is_background").then(String::new),
        output: response.text("llmContent").unwrap_or_default().into_owned(),
        ..Ending::default()
    }
}
