//! `HOOKGUARD_LOG=FILE`: a line of JSON for each event, with what was observed and decided. It holds no content.

use std::io::Write;

use serde_json::json;

use crate::cmd::invocation::Invocation;
use crate::host::{env, os};
use crate::model::decision::Decision;
use crate::model::event::{Event, Moment};
use crate::rules::facts::Facts;

/// Each list in the trace is cut to this length.
const MOST: usize = 200;

pub fn write(invocation: &Invocation, event: &Event<'_>, facts: &Facts<'_>, decision: &Decision) {
    let Some(path) = env::trace_file() else { return };
    let moment = match event.moment {
        Moment::Before(_) => "before",
        Moment::After(..) => "after",
        Moment::Stop(_) => "stop",
        Moment::Interrupted => "interrupted",
        Moment::Compacted => "compacted",
        Moment::SessionEnd => "session end",
    };
    let call = facts.call.as_ref().map(|call| {
        json!({ "reach": call.reach, "trees": call.trees, "names": first(&call.names), "held": first(&call.snapshots) })
    });
    let others = facts
        .others
        .iter()
        .map(|other| json!({ "id": other.call.caller.id, "stage": other.call.stage, "next": other.next }));
    let targets = facts
        .targets
        .iter()
        .map(|target| json!({ "path": target.path, "before": target.before, "disk": target.disk.state() }));
    let line = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "at": facts.now,
        "microseconds": facts.now.duration_since(invocation.began).as_micros() as i64,
        "moment": moment,
        "caller": facts.caller,
        "observed": {
            "call": call,
            "other_calls": others.collect::<Vec<_>>(),
            "targets": targets.collect::<Vec<_>>(),
            "change_count": facts.changes.len(),
            "changes": first(&facts.changes),
            "gaps": facts.gaps.iter().map(|gap| format!("{gap:?}")).collect::<Vec<_>>(),
        },
        "decided": { "messages": decision.messages, "record_count": decision.records.len(), "records": first(&decision.records) },
    });
    // A trace that cannot be written must not disturb the call.
    let _ = os::options()
        .create(true)
        .append(true)
        .open(path)
        .and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
}

fn first<T>(items: &[T]) -> &[T] {
    &items[..items.len().min(MOST)]
}
