//! What a piece of a live transcript tells about its session. The piece may start and end in mid-line.

use jiff::Timestamp;

use crate::agent::json::{self, Object};
use crate::model::lines;
use crate::model::text::BOM;

fn records(piece: &str) -> impl Iterator<Item = Object<'_>> {
    lines::split(piece)
        .filter_map(|line| serde_json::from_str(line.trim_start_matches(BOM).trim_start_matches('\0')).ok())
}

pub fn started(head: &str) -> Option<Timestamp> {
    records(head).find_map(|record| record.get("timestamp"))
}

/// Each text that reached the agent or came from it. A record's `toolUseResult` did not, and holds whole files.
pub fn texts(piece: &str, of_subagent: bool, found: &mut dyn FnMut(&str)) {
    for record in records(piece).filter(|record| of_subagent || !record.flag("isSidechain")) {
        if let Some(value) = record.object("message").raw("content").or_else(|| record.raw("attachment")) {
            json::strings(value, found);
        }
    }
}
