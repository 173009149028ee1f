//! Appending to the log.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::host::os;
use crate::model::record::Record;

pub fn folder(state: &Path) -> PathBuf {
    state.join("log")
}

/// The file for records of that time.
pub fn month(state: &Path, at: Timestamp) -> PathBuf {
    let date = Offset::UTC.to_datetime(at);
    folder(state).join(format!("{:04}-{:02}.jsonl", date.year(), date.month()))
}

/// Adds the records to the first one's month, in one write.
pub fn append(state: &Path, records: &[Record<'_>]) -> io::Result<()> {
    let Some(first) = records.first() else { return Ok(()) };
    let mut lines = Vec::with_capacity(1024);
    lines.push(b'\n');
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    let mut file = super::create(&month(state, first.at), os::options().read(true).append(true))?;
    super::lock(&file, super::LOCK_WAIT);
    // After a torn line, start a new one, or the damage would take this record with it.
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    file.write_all(if last == [b'\n'] { &lines[1..] } else { &lines })
}
