//! Appending to the log, and following one file's chain of links back through it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::host::os;
use crate::model::latest::{Latest, Position};
use crate::model::path::FilePath;
use crate::model::record::Record;

/// A longer line is no link.
const LONGEST_LINK: u64 = 64 << 10;

pub fn folder(state: &Path) -> PathBuf {
    state.join("log")
}

/// The file for records of that time.
pub fn month(state: &Path, at: Timestamp) -> PathBuf {
    month_file(state, month_number(at))
}

fn month_number(at: Timestamp) -> u32 {
    let date = Offset::UTC.to_datetime(at);
    u32::from(date.year().unsigned_abs()) * 100 + u32::from(date.month().unsigned_abs())
}

fn month_file(state: &Path, number: u32) -> PathBuf {
    folder(state).join(format!("{:04}-{:02}.jsonl", number / 100, number % 100))
}

/// For records that are no links.
pub fn append(state: &Path, records: &[Record<'_>]) -> io::Result<()> {
    append_linked(state, records, &mut HashMap::default())
}

/// Adds the records to the first one's month, in one write. Each link is joined to the end of its file's chain, which
/// `latest` has, and becomes that end.
pub fn append_linked(state: &Path, records: &[Record<'_>], latest: &mut HashMap<FilePath, Latest>) -> io::Result<()> {
    let Some(first) = records.first() else { return Ok(()) };
    let month = month_number(first.at);
    let mut file = super::create(&month_file(state, month), os::options().read(true).append(true))?;
    super::lock(&file, super::LOCK_WAIT);

    let mut lines = Vec::with_capacity(1024);
    let mut length = 0;
    if let Ok(offset) = file.seek(SeekFrom::End(-1)) {
        length = offset + 1;
        let mut last = [0];
        file.read_exact(&mut last)?;
        // After a torn line, start a new one, or the damage would take this record with it.
        if last != [b'\n'] {
            lines.push(b'\n');
        }
    }
    // A moved file goes on with the chain that its content had before any of these records.
    let end_of = |path: &str| latest.get(path)?.link;
    let origins: Vec<Option<Position>> = records.iter().map(|record| end_of(&record.moved_from)).collect();
    for (record, origin) in records.iter().zip(origins) {
        match latest.get_mut(&*record.path).filter(|_| record.is_link()) {
            Some(latest) => {
                let own = latest.link.replace(Position(month, length + lines.len() as u64));
                let prev = if record.moved_from.is_empty() { own } else { origin };
                serde_json::to_writer(&mut lines, &Record { prev, ..record.clone() })?;
            }
            None => serde_json::to_writer(&mut lines, record)?,
        }
        lines.push(b'\n');
    }
    file.write_all(&lines)
}

/// The links that lead to a file's content, latest first and through moves. It ends early where the log was cut.
pub struct Chain<'a> {
    state: &'a Path,
    /// The next link's place, and the path that it has to be about.
    next: Option<(Position, String)>,
    open: Option<(u32, BufReader<File>)>,
}

impl<'a> Chain<'a> {
    pub fn new(state: &'a Path, path: &FilePath, end: Option<Position>) -> Self {
        Self { state, next: end.map(|end| (end, path.as_str().to_owned())), open: None }
    }

    fn read(&mut self, Position(month, offset): Position) -> io::Result<Record<'static>> {
        let mut reader = match self.open.take() {
            Some((open, reader)) if open == month => reader,
            _ => BufReader::with_capacity(2 << 10, File::open(month_file(self.state, month))?),
        };
        reader.seek(SeekFrom::Start(offset))?;
        let mut line = Vec::new();
        (&mut reader).take(LONGEST_LINK).read_until(b'\n', &mut line)?;
        self.open = Some((month, reader));
        Ok(serde_json::from_str::<Record<'_>>(str::from_utf8(&line).map_err(io::Error::other)?)?.into_owned())
    }
}

impl Iterator for Chain<'_> {
    type Item = Record<'static>;

    fn next(&mut self) -> Option<Self::Item> {
        let (position, path) = self.next.take()?;
        let link = self.read(position).ok().filter(|link| link.path == path)?;
        // In a log that was edited, a link could lead to itself.
        let prev = link.prev.filter(|prev| *prev != position);
        self.next = prev.map(|prev| (prev, link.source_path().to_owned()));
        Some(link)
    }
}
