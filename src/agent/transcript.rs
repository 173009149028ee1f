//! Reading a live transcript of either client. Only its two ends are read, which may be cut in mid-line.

use std::path::Path;

use jiff::Timestamp;

use super::json::Object;
use crate::host::file;
use crate::model::lines;
use crate::model::text::BOM;

/// The start has the project's instructions and the first prompt, and the end has what the agent still remembers.
const HEAD: u64 = 1 << 20;
const TAIL: u64 = 8 << 20;

pub fn records(piece: &str) -> impl Iterator<Item = Object<'_>> {
    let parse = |line| serde_json::from_str(str::trim_start_matches(line, BOM).trim_start_matches('\0')).ok();
    lines::split(piece).filter_map(parse)
}

pub fn started(transcript: &Path) -> Option<Timestamp> {
    records(&file::read_part(transcript, 256 << 10, false).ok()?).find_map(|record| record.get("timestamp"))
}

/// Visits the pieces that follow the last `sign` of a compaction. Returns whether there was one.
pub fn since_compaction(path: &Path, sign: &str, visit: &mut dyn FnMut(&str)) -> bool {
    let is_long = path.metadata().is_ok_and(|metadata| metadata.len() > TAIL);
    for (length, from_end) in [(TAIL, true), (HEAD, false)].into_iter().take(1 + usize::from(is_long)) {
        let piece = file::read_part(path, length, from_end).unwrap_or_default();
        let compacted = piece.rfind(sign);
        visit(&piece[compacted.unwrap_or(0)..]);
        if compacted.is_some() {
            return true;
        }
    }
    false
}
