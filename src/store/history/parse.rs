//! A block of the log's lines as records.

use memchr::{memchr, memmem, memrchr};
use serde::Deserialize;

use crate::model::record::{FORMAT, Record};
use crate::model::text::BOM;

/// Lines that gave no record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Skipped {
    pub damaged: u64,
    /// In a later format than this version reads.
    pub newer: u64,
}

/// Each record whose line holds the needle, with that line.
pub fn records<'a>(block: &'a [u8], needle: &memmem::Finder<'_>) -> (Vec<(Record<'a>, &'a str)>, Skipped) {
    #[derive(Deserialize)]
    struct Version {
        v: u64,
    }
    let is_newer = |line| serde_json::from_str(line).is_ok_and(|Version { v }| v > FORMAT.into());
    let mut records = Vec::new();
    let mut skipped = Skipped::default();
    let mut rest = block;
    while !rest.is_empty()
        && let Some(hit) = needle.find(rest)
    {
        let start = memrchr(b'\n', &rest[..hit]).map_or(0, |end| end + 1);
        let end = memchr(b'\n', &rest[hit..]).map_or(rest.len(), |end| hit + end + 1);
        let line = str::from_utf8(&rest[start..end]).map(|line| line.trim_start_matches(BOM).trim_ascii());
        rest = &rest[end..];
        match line {
            Ok("") => {}
            Ok(line) => match serde_json::from_str::<Record<'_>>(line) {
                Ok(record) if record.v <= FORMAT => records.push((record, line)),
                _ if is_newer(line) => skipped.newer += 1,
                _ => skipped.damaged += 1,
            },
            Err(_) => skipped.damaged += 1,
        }
    }
    (records, skipped)
}
