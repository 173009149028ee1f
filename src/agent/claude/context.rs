//! What a live transcript tells about its session.

use std::path::{Path, PathBuf};

use crate::agent::json;
use crate::agent::transcript::{self, records};
use crate::host::file;
use crate::model::event::Event;

/// Inside a string the quotes would be escaped, so this matches only a record's own field.
const COMPACTION: &str = "\"compact_boundary\"";

/// Whether the user has stopped the turn that the transcript ends with, for which there is no event.
pub fn ends_interrupted(transcript: &Path) -> bool {
    let tail = file::read_part(transcript, 256 << 10, true).unwrap_or_default();
    let Some(last) = records(&tail).filter_map(|record| record.object("message").raw("content")).last() else {
        return false;
    };
    let mut is_interrupted = false;
    json::strings(last, &mut |text| is_interrupted |= text.starts_with("[Request interrupted by user"));
    is_interrupted
}

/// Visits each text that the agent has been shown or has written since its context was last compacted.
pub fn visit(event: &Event<'_>, found: &mut dyn FnMut(&str)) {
    let Some(main) = &event.transcript else { return };
    if event.is_of_subagent() {
        let was_compacted = of_subagent(main, &event.agent).is_some_and(|own| visit_file(&own, true, found));
        if was_compacted || !event.is_fork {
            return;
        }
    }
    visit_file(main, false, found);
}

fn of_subagent(main: &Path, agent: &str) -> Option<PathBuf> {
    let name = Path::new(&format!("agent-{agent}.jsonl")).file_name()?.to_owned();
    Some(main.with_extension("").join("subagents").join(name))
}

/// Returns whether it met a compaction.
fn visit_file(path: &Path, is_subagents: bool, found: &mut dyn FnMut(&str)) -> bool {
    transcript::since_compaction(path, COMPACTION, &mut |piece| texts(piece, is_subagents, found))
}

/// Each text that reached the agent or came from it. A record's `toolUseResult` did not, and holds whole files.
pub fn texts(piece: &str, is_subagents: bool, found: &mut dyn FnMut(&str)) {
    for record in records(piece).filter(|record| is_subagents || !record.flag("isSidechain")) {
        if let Some(value) = record.object("message").raw("content").or_else(|| record.raw("attachment")) {
            json::strings(value, found);
        }
    }
}
