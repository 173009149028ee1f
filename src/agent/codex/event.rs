//! Codex's payloads as events.

use std::path::Path;

use jiff::Timestamp;

use super::context;
use super::patch;
use crate::agent::payload::Payload;
use crate::host::env;
use crate::model::event::{Action, Call, Closing, Ending, Event, Moment, Overlap};
use crate::model::hints::Dialect;
use crate::model::record::Client;
use crate::model::words::among;

/// The client's own tools that change no file, or only wait. Any other may do anything.
const INERT: &str = "view_image update_plan request_user_input request_user_input_async request_permissions \
                     send_message_to_user_async list_agent_models list_mcp_resources list_mcp_resource_templates \
                     read_mcp_resource tool_search web_search wait create_goal get_goal update_goal spawn_agent \
                     send_input resume_agent close_agent";
/// Groups of such tools. A tool's name follows its group's with nothing in between.
const INERT_GROUPS: [&str; 3] = ["clock", "collaboration", "multi_agent_v1"];
/// Whatever the shell, its calls are named `Bash`.
const DIALECT: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };

/// No payload names its client.
pub fn is_own(payload: &Payload<'_>) -> bool {
    let has = |key| payload.has(key);
    match payload.fields.text("transcript_path") {
        _ if has("turn_id") && !has("prompt_id") => true,
        Some(path) => context::is_transcript(Path::new(&*path)),
        // It is null in a session that is not saved.
        None => has("transcript_path") && payload.event_name.starts_with("Session"),
    }
}

pub fn is_needless(payload: &Payload<'_>) -> bool {
    // Such a call is only being looked over, and will not run.
    let is_review = payload.event_name == "PreToolUse" && payload.fields.flag("review_only");
    is_review || payload.is_plain_start()
}

pub fn decode(payload: Payload<'_>) -> Option<Event<'_>> {
    let moment = match &*payload.event_name {
        "PreToolUse" => Moment::Before(call(&payload)?),
        "PostToolUse" => {
            let call = call(&payload)?;
            let ending = ending(&payload, &call);
            Moment::After(call, ending)
        }
        "Stop" | "SubagentStop" => {
            let message = payload.fields.text("last_assistant_message").unwrap_or_default().into_owned();
            Moment::Stop(Closing { message, ..Closing::default() })
        }
        "SessionStart" => Moment::Compacted,
        "SessionEnd" => Moment::SessionEnd,
        _ => return None,
    };
    Some(Event {
        prompt: payload.id("turn_id").unwrap_or_default(),
        // The payload's `cwd` is that of the call, and hooks are started in the session's.
        project: env::start_folder(),
        ..payload.event(Client::Codex, moment)?
    })
}

/// Commands run side by side, and the agent goes on after a while even if one has not ended. A command that is just
/// `apply_patch` is carried out as a call of that tool, which then runs beside the other commands too.
fn call<'a>(payload: &Payload<'a>) -> Option<Call<'a>> {
    let call = payload.call(|tool| action(payload, tool))?;
    let replaces = payload.id("parent_tool_use_id");
    let overlap = if call.tool == "Bash" || replaces.is_some() { Overlap::AfterWaiting } else { Overlap::Never };
    Some(Call { overlap, replaces, ..call })
}

fn action<'a>(payload: &Payload<'a>, tool: &str) -> Action<'a> {
    let unknown = || Action::Unknown(Vec::new());
    let command = || payload.input.text("command");
    match tool {
        // Its paths are those of another machine.
        _ if payload.fields.flag("tool_target_is_remote") => unknown(),
        "apply_patch" => {
            command().and_then(|text| patch::requests(payload, &text, patch::apply)).map_or_else(unknown, Action::Edit)
        }
        "Bash" => command().map_or_else(unknown, |text| Action::Shell(text, DIALECT)),
        "wait_agent" | "collaborationwait_agent" | "multi_agent_v1wait_agent" => Action::Delegate,
        _ if among(INERT, tool) || INERT_GROUPS.iter().any(|group| tool.starts_with(group)) => Action::Inert,
        _ => Action::Unknown(payload.mentions()),
    }
}

/// A tool that fails has no closing event, but a command that fails has one like any other.
fn ending(payload: &Payload<'_>, call: &Call<'_>) -> Ending<'static> {
    if !matches!(call.action, Action::Shell(..)) {
        return Ending::default();
    }
    let transcript = payload.fields.text("transcript_path");
    let exit = transcript.and_then(|path| context::exit(Path::new(&*path), &call.id));
    let started = exit.as_ref().and_then(|exit| exit.started);
    Ending {
        failed: exit.as_ref().is_some_and(|exit| exit.code != 0),
        is_status_unknown: exit.is_none(),
        duration: started.and_then(|started| Timestamp::now().duration_since(started).try_into().ok()),
        output: payload.fields.text("tool_response").unwrap_or_default().into_owned(),
        ..Ending::default()
    }
}
