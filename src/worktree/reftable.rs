//! Refs and reflogs in git's reftable format, which gix does not read. A table that is damaged gives what it has up to there.

use std::collections::BTreeMap;
use std::path::Path;

use gix::ObjectId;

use super::reflog::LogEntry;
use crate::host::file;
use crate::model::file::MAX_FILE;

/// The length of the header in version 1. Version 2 adds the name of the hash.
const HEADER: usize = 24;
/// A block's type and length.
const BLOCK_HEADER: usize = 4;
/// After the ref's name, the key of a log entry has a NUL and a number that falls with time.
const LOG_KEY_END: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Object(ObjectId),
    Symbolic(String),
}

/// The tables of one folder, oldest first.
#[derive(Default)]
pub struct Stack(Vec<Vec<u8>>);

/// Reads a record's value by its type. `Some(None)` is a deletion.
type ReadValue<T> = fn(&mut Reader<'_>, usize) -> Option<Option<T>>;

impl Stack {
    pub fn read(git_dir: &Path) -> Self {
        Self::of(|name| file::read(&git_dir.join("reftable").join(name), MAX_FILE).ok())
    }

    /// `read` gives the content of a file in the `reftable` folder.
    pub fn of(read: impl Fn(&str) -> Option<Vec<u8>>) -> Self {
        let list = read("tables.list").unwrap_or_default();
        Self(String::from_utf8_lossy(&list).lines().filter_map(read).collect())
    }

    pub fn refs(&self) -> BTreeMap<Vec<u8>, Target> {
        self.merged(b'r', ref_value)
    }

    /// Oldest first.
    pub fn log(&self, name: &str) -> Vec<LogEntry> {
        self.logs().remove(name.as_bytes()).unwrap_or_default()
    }

    /// Each ref's log.
    pub fn logs(&self) -> BTreeMap<Vec<u8>, Vec<LogEntry>> {
        let mut logs: BTreeMap<Vec<u8>, Vec<LogEntry>> = BTreeMap::new();
        for (mut key, entry) in self.merged(b'g', log_value).into_iter().rev() {
            key.truncate(key.len().saturating_sub(LOG_KEY_END));
            logs.entry(key).or_default().push(entry);
        }
        logs
    }

    /// The records of one kind of block. A later table overrules an earlier one.
    fn merged<T>(&self, kind: u8, read_value: ReadValue<T>) -> BTreeMap<Vec<u8>, T> {
        let mut records = BTreeMap::new();
        for table in &self.0 {
            visit_blocks(table, kind, &mut |mut block| {
                let mut key = Vec::new();
                while let Some(value) = block.next_key(&mut key).and_then(|kind| read_value(&mut block, kind)) {
                    match value {
                        Some(value) => records.insert(key.clone(), value),
                        None => records.remove(&key),
                    };
                }
            });
        }
        records
    }
}

/// Gives `visit` the records of each block of refs (`r`) or of log entries (`g`).
fn visit_blocks(table: &[u8], kind: u8, visit: &mut dyn FnMut(Reader<'_>)) -> Option<()> {
    let is_version_2 = table.strip_prefix(b"REFT")?.first()? == &2;
    let header = if is_version_2 { HEADER + 4 } else { HEADER };
    let hash_length = if is_version_2 && table.get(HEADER..header)? == b"s256" { 32 } else { 20 };
    // The footer ends with the positions of the log and of its index, and a checksum.
    let log_position = number(table.get(table.len().checked_sub(20)?..)?.get(..8)?);
    let mut start = if kind == b'g' { log_position } else { 0 };
    loop {
        // The first block's length includes the table's header.
        let at = start.max(header);
        let block_header = table.get(at..at + BLOCK_HEADER).filter(|found| found[0] == kind)?;
        let length = (start + number(&block_header[1..])).checked_sub(at + BLOCK_HEADER)?;
        let rest = &table[at + BLOCK_HEADER..];
        let mut body = vec![0; length];
        let taken = if kind == b'g' {
            gix::zlib::Inflate::default().once(rest, &mut body).ok()?.1
        } else {
            body.copy_from_slice(rest.get(..length)?);
            length
        };
        // A block ends with three bytes for each restart point, and two for their count.
        let restarts = number(body.get(length.checked_sub(2)?..)?);
        visit(Reader { rest: body.get(..length.checked_sub(2 + restarts * 3)?)?, hash_length });
        let padding = rest[taken..].iter().take_while(|byte| **byte == 0).count();
        start = at + BLOCK_HEADER + taken + padding;
    }
}

fn number(big_endian: &[u8]) -> usize {
    big_endian.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

fn ref_value(reader: &mut Reader<'_>, kind: usize) -> Option<Option<Target>> {
    let _update = reader.varint()?;
    Some(match kind {
        0 => None,
        1 => Some(Target::Object(reader.id()?)),
        // A tag, and then what it stands for.
        2 => Some(Target::Object(reader.id().zip(reader.id())?.0)),
        _ => Some(Target::Symbolic(String::from_utf8_lossy(reader.string()?).into_owned())),
    })
}

fn log_value(reader: &mut Reader<'_>, kind: usize) -> Option<Option<LogEntry>> {
    if kind == 0 {
        return Some(None);
    }
    let from = reader.id()?;
    let to = reader.id()?;
    let _name = reader.string()?;
    let _email = reader.string()?;
    let time = reader.varint()? as i64;
    let _zone = reader.bytes(2)?;
    Some(Some(LogEntry { from, to, time, message: reader.string()?.to_vec() }))
}

struct Reader<'a> {
    rest: &'a [u8],
    hash_length: usize,
}

impl<'a> Reader<'a> {
    /// Turns one record's key into the next one's, and returns the type of its value.
    fn next_key(&mut self, key: &mut Vec<u8>) -> Option<usize> {
        key.truncate(self.varint()?);
        let length_and_type = self.varint()?;
        key.extend(self.bytes(length_and_type >> 3)?);
        Some(length_and_type & 7)
    }

    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn varint(&mut self) -> Option<usize> {
        let mut value: usize = 0;
        loop {
            let byte = *self.rest.split_off_first()?;
            value |= usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.varint()?;
        self.bytes(length)
    }

    fn id(&mut self) -> Option<ObjectId> {
        ObjectId::try_from(self.bytes(self.hash_length)?).ok()
    }
}
