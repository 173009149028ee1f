//! What Copilot CLI leaves out of its payloads and has in its transcript, which it writes about every 0.1 s.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::agent::json::Object;
use crate::agent::transcript;
use crate::host::{env, file};
use crate::model::event::{Action, Call};

const LONGEST_WAIT: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(10);
/// Room for the records of one message's calls.
const END: u64 = 1 << 20;

pub fn folder() -> Option<PathBuf> {
    Some(env::copilot_dir()?.join("session-state"))
}

pub fn of_session(id: &str) -> Option<PathBuf> {
    Some(folder()?.join(id).join("events.jsonl"))
}

/// The main agent's answer. The client records the start of each hook, so the answer is there once `Stop` is.
pub fn last_message(path: &Path, stopped: Timestamp) -> Option<String> {
    let is_of_stop = |record: &Object<'_>| is_a(record, "hook.start") && time(record) >= Some(stopped);
    let is_speech = |record: &&Object<'_>| {
        record.raw("agentId").is_none() && (is_a(record, "assistant.message") || is_a(record, "user.message"))
    };
    read_when_written(
        path,
        |records| records.iter().any(is_of_stop),
        |records| {
            let answer = records.iter().rfind(is_speech).filter(|record| is_a(record, "assistant.message"))?;
            answer.object("data").get("content")
        },
    )
}

/// When the user let the call run, if they were asked.
pub fn permitted_at(path: &Path, call: &Call<'_>) -> Option<Timestamp> {
    read_when_written(
        path,
        |records| last_permission(records, call).is_none_or(|record| is_a(record, "permission.completed")),
        |records| time(last_permission(records, call)?),
    )
}

/// The latest question about the call, or the answer to it.
fn last_permission<'a, 'b>(records: &'a [Object<'b>], call: &Call<'_>) -> Option<&'a Object<'b>> {
    let is_the_call = |data: &Object<'_>| match &call.action {
        Action::Shell(command, _) => data.object("arguments").text("command").as_ref() == Some(command),
        _ => data.text("toolName").as_ref() == Some(&call.tool),
    };
    let starts = records.iter().filter(|record| is_a(record, "tool.execution_start"));
    let id = starts.map(|record| record.object("data")).rfind(is_the_call)?.text("toolCallId")?;
    records.iter().rfind(|record| {
        let data = record.object("data");
        let about = if is_a(record, "permission.completed") { data } else { data.object("permissionRequest") };
        about.text("toolCallId").as_ref() == Some(&id)
    })
}

/// Reads the latest records as soon as they pass the test. `None` if they do not in time.
fn read_when_written<T>(
    path: &Path,
    is_written: impl Fn(&[Object<'_>]) -> bool,
    read: impl Fn(&[Object<'_>]) -> Option<T>,
) -> Option<T> {
    let deadline = Instant::now() + LONGEST_WAIT;
    while Instant::now() < deadline && path.parent()?.is_dir() {
        let end = file::read_part(path, END, true).unwrap_or_default();
        let records: Vec<_> = transcript::records(&end).collect();
        if is_written(&records) {
            return read(&records);
        }
        std::thread::sleep(POLL);
    }
    None
}

fn is_a(record: &Object<'_>, kind: &str) -> bool {
    record.text("type").is_some_and(|found| found == kind)
}

fn time(record: &Object<'_>) -> Option<Timestamp> {
    record.get("timestamp")
}
