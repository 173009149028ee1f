//! Claude Code's payloads as events.

use std::borrow::Cow;
use std::ops::Range;
use std::time::Duration;

use super::edit;
use crate::agent::json::{Lossy, Object};
use crate::agent::payload::Payload;
use crate::host::env;
use crate::model::change::{Change, Replacement, Request};
use crate::model::event::{Action, Call, Closing, Deferred, Ending, Event, Moment, Overlap};
use crate::model::hints::Dialect;
use crate::model::record::Client;
use crate::model::words::among;

/// The client's own tools that change no file, or only wait for the user. Any other may do anything.
const INERT: &str = "Glob Grep LS NotebookRead WebFetch WebSearch ToolSearch Skill SlashCommand LSP TodoWrite TodoRead \
                     TaskCreate TaskGet TaskUpdate TaskList TaskOutput TaskStop BashOutput KillShell KillBash \
                     AskUserQuestion EnterPlanMode ExitPlanMode ListMcpResourcesTool ReadMcpResourceTool ListAgents \
                     SendMessage ReportFindings StructuredOutput ScheduleWakeup CronList PushNotification \
                     ReadNotifications Workflow";

pub fn is_needless(payload: &Payload<'_>) -> bool {
    // A subagent of no type is the client's own, such as the one that sums up for a compaction.
    let has_no_type = || payload.fields.text("agent_type").is_some_and(|kind| kind.is_empty());
    (payload.event_name == "SubagentStop" && has_no_type()) || payload.is_plain_start()
}

pub fn decode(payload: Payload<'_>) -> Option<Event<'_>> {
    let call = || payload.call(|tool| action(&payload, tool));
    let moment = match &*payload.event_name {
        "PreToolUse" => Moment::Before(call()?),
        // A skill's lines all start at once.
        "PreSkillShellCommand" => Moment::Before(Call { overlap: Overlap::AfterWaiting, ..call()? }),
        "PostToolUse" | "PostToolUseFailure" => {
            let call = call()?;
            let ending = ending(&payload, &call.action);
            Moment::After(call, ending)
        }
        "Stop" | "SubagentStop" => Moment::Stop(closing(&payload)),
        "SessionStart" => Moment::Compacted,
        "Interrupt" | "StopFailure" => Moment::Interrupted,
        "SessionEnd" => Moment::SessionEnd,
        _ => return None,
    };
    let mut event = payload.event(Client::Claude, moment)?;
    if payload.event_name == "SubagentStop" && event.agent.is_empty() {
        event.agent = "subagent".into();
    }
    Some(Event {
        client_process: env::claude_process(),
        is_fork: payload.fields.text("agent_type").is_some_and(|kind| kind == "fork"),
        prompt: payload.id("prompt_id").unwrap_or_default(),
        project: env::claude_project(),
        temp: Some(env::client_temp()),
        ..event
    })
}

/// How the ids of the calls start that end with this event, and have no closing event of their own: a skill's `!` lines.
pub fn inner_calls(event: &Event<'_>) -> Option<String> {
    let Moment::After(call, _) = &event.moment else { return None };
    (call.tool == "Skill").then(|| format!("{}:", call.id))
}

fn action<'a>(payload: &Payload<'a>, tool: &str) -> Action<'a> {
    let target = || payload.path(&payload.input.text("file_path").or_else(|| payload.input.text("notebook_path"))?);
    let shell = |dialect| {
        payload.input.text("command").map_or(Action::Unknown(Vec::new()), |text| Action::Shell(text, dialect))
    };
    match tool {
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => match (target(), change(payload, tool)) {
            (Some(path), Some(change)) => {
                Action::Edit(vec![Request { path, source: None, change, apply: edit::apply }])
            }
            (path, _) => Action::Garbled(path),
        },
        "Bash" | "Monitor" => shell(Dialect::Posix),
        "PowerShell" => shell(Dialect::PowerShell),
        "Read" => target().map_or(Action::Inert, Action::Read),
        "Agent" | "Task" => Action::Delegate,
        _ if among(INERT, tool) => Action::Inert,
        _ => Action::Unknown(payload.mentions()),
    }
}

/// What was asked for. The response overrules the input, since it has what the client really used.
fn change<'a>(Payload { input, response, .. }: &Payload<'a>, tool: &str) -> Option<Change<'a>> {
    let replacement = |input: &Object<'a>, response: &Object<'a>| {
        Some(Replacement {
            old: response.text("oldString").or_else(|| input.text("old_string"))?,
            new: response.text("newString").or_else(|| input.text("new_string"))?,
            all: input.flag("replace_all") || response.flag("replaceAll"),
        })
    };
    Some(match tool {
        "Edit" => Change::Replace(vec![replacement(input, response)?]),
        "MultiEdit" => {
            let edits: Vec<Object<'a>> = input.get("edits")?;
            Change::Replace(edits.iter().map(|edit| replacement(edit, &Object::default())).collect::<Option<_>>()?)
        }
        "Write" => Change::Write(response.text("content").or_else(|| input.text("content"))?),
        _ => Change::Cell {
            source: input.text("new_source").unwrap_or_default(),
            replaces: match input.text("edit_mode").as_deref() {
                None | Some("replace") => input.text("cell_id"),
                Some(_) => None,
            },
            notebook: response.text("updated_file"),
        },
    })
}

fn ending<'a>(payload: &Payload<'a>, action: &Action<'_>) -> Ending<'a> {
    let Payload { fields, response, .. } = payload;
    let failed =
        payload.event_name == "PostToolUseFailure" || response.text("error").is_some_and(|error| !error.is_empty());
    let ending = Ending { failed, duration: fields.get("duration_ms").map(Duration::from_millis), ..Ending::default() };
    match action {
        Action::Edit(_) => Ending {
            user_modified: response.flag("userModified"),
            staged: response.flag("staged"),
            original: original(response),
            ..ending
        },
        Action::Shell(..) => {
            let output = joined([fields.text("error"), response.text("stdout"), response.text("stderr")]);
            Ending {
                task: if failed { None } else { task(payload) },
                output_was_cut: response.text("persistedOutputPath").is_some(),
                says_temp_is_full: says_temp_is_full(&output),
                output,
                ..ending
            }
        }
        Action::Read(_) => Ending { lines_read: lines_read(response), ..ending },
        Action::Delegate => {
            let blocks: Vec<Object<'a>> = response.get("content").unwrap_or_default();
            let texts = blocks.iter().map(|block| block.text("text")).chain([response.text("content")]);
            Ending {
                output: joined(texts),
                subagent: response.text("agentId").unwrap_or_default().into_owned(),
                ..ending
            }
        }
        Action::Unknown(_) | Action::Inert | Action::Garbled(_) => ending,
    }
}

fn joined<'a>(texts: impl IntoIterator<Item = Option<Cow<'a, str>>>) -> String {
    texts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn original<'a>(response: &Object<'a>) -> Option<Deferred<'a>> {
    let raw =
        ["originalFile", "originalFileContents", "original_file"].into_iter().find_map(|key| response.raw(key))?;
    Some(Deferred {
        encoded: raw.get(),
        decode: |json| serde_json::from_str::<Lossy<'_>>(json).ok().map(|text| text.0),
    })
}

/// A command goes on if it was asked to, or if it outlasted its timeout. A monitor always does.
fn task(payload: &Payload<'_>) -> Option<String> {
    let id = payload.response.text("backgroundTaskId").or_else(|| payload.response.text("taskId"));
    let goes_on =
        payload.input.flag("run_in_background") || payload.id("tool_name").is_some_and(|tool| tool == "Monitor");
    id.map(Cow::into_owned).or_else(|| goes_on.then(String::new))
}

fn lines_read(response: &Object<'_>) -> Option<Range<usize>> {
    if response.text("type").is_some_and(|kind| kind == "notebook") {
        return Some(0..usize::MAX);
    }
    let file = response.object("file");
    let start = file.get::<usize>("startLine")?.saturating_sub(1);
    Some(start..start.saturating_add(file.get("numLines")?))
}

fn says_temp_is_full(output: &str) -> bool {
    let says_so = |line: &str| {
        let is_old_notice = line.contains("temp filesystem") && line.contains(" is full (");
        let is_new_notice = line.starts_with("Disk full:") && line.contains("temporary directory");
        is_old_notice || is_new_notice
    };
    output.len() < 2000 && output.lines().any(says_so)
}

fn closing(payload: &Payload<'_>) -> Closing {
    let mut tasks: Vec<Object<'_>> = payload.fields.get("background_tasks").unwrap_or_default();
    tasks.retain(|task| task.text("status").is_none_or(|status| matches!(&*status, "running" | "pending")));
    let is_agent =
        |task: &Object<'_>| task.text("type").is_some_and(|kind| kind.contains("agent") || kind == "workflow");
    Closing {
        at: None,
        message: payload.fields.text("last_assistant_message").unwrap_or_default().into_owned(),
        tasks: tasks.iter().filter_map(|task| task.text("id")).map(Cow::into_owned).collect(),
        has_subagents: tasks.iter().any(is_agent),
    }
}
