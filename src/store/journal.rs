//! A file of values by key, to which a change is only appended. The last line for a key counts.
//!
//! A line is the key and the day in hex, then the value as JSON. A torn line costs only itself.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{LOCK_WAIT, create, lock};
use crate::host::os;

const KEY_DIGITS: usize = 16;
const DAY_DIGITS: usize = 5;
/// Superseded lines are dropped when the file passes this length, and each doubling of it.
const GROWTH: u64 = 4 << 10;
const DAYS_KEPT: i64 = 30;

#[derive(Default)]
pub struct Journal(Vec<u8>);

pub struct Line<'a> {
    pub key: u64,
    text: &'a [u8],
}

impl Line<'_> {
    pub fn value<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.text[KEY_DIGITS + DAY_DIGITS..]).ok()
    }

    fn day(&self) -> i64 {
        hex(&self.text[KEY_DIGITS..KEY_DIGITS + DAY_DIGITS]).unwrap_or(0).cast_signed()
    }
}

fn hex(digits: &[u8]) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

fn today() -> i64 {
    Timestamp::now().as_second() / 86_400
}

impl Journal {
    /// At most its last `length` bytes. One that is missing is empty.
    pub fn read(path: &Path, length: u64) -> Self {
        let read = os::options().read(true).open(path).and_then(|mut file| {
            lock(&file, LOCK_WAIT);
            Self::read_from(&mut file, length)
        });
        read.unwrap_or_default()
    }

    fn read_from(file: &mut File, length: u64) -> io::Result<Self> {
        let size = file.seek(SeekFrom::End(0))?;
        let mut bytes = vec![0; size.min(length) as usize];
        file.seek(SeekFrom::Start(size - bytes.len() as u64))?;
        file.read_exact(&mut bytes)?;
        Ok(Self(bytes))
    }

    /// The line that counts for each key, latest first.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut known = HashSet::default();
        let mut end = self.0.len();
        // Each line starts with its line break, so what precedes the first is the rest of an earlier one.
        memchr::memrchr_iter(b'\n', &self.0).filter_map(move |start| {
            let text = &self.0[start + 1..end];
            end = start;
            if text.len() <= KEY_DIGITS + DAY_DIGITS {
                return None;
            }
            let key = hex(&text[..KEY_DIGITS])?;
            known.insert(key).then_some(Line { key, text })
        })
    }

    pub fn append<T: Serialize>(path: &Path, values: impl IntoIterator<Item = (u64, T)>) -> io::Result<()> {
        let day = today();
        let mut bytes = Vec::new();
        for (key, value) in values {
            write!(bytes, "\n{key:0KEY_DIGITS$x}{day:0DAY_DIGITS$x}")?;
            serde_json::to_writer(&mut bytes, &value)?;
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let mut file = create(path, os::options().read(true).write(true))?;
        lock(&file, LOCK_WAIT);
        let length = file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes)?;
        let doublings = |length: u64| (length / GROWTH).checked_ilog2();
        if doublings(length + bytes.len() as u64) > doublings(length) { Self::compact(&mut file) } else { Ok(()) }
    }

    /// A long one is left to `append`, so that this takes little time however many keys there are.
    pub fn compact_if_short(path: &Path) -> io::Result<()> {
        if !(GROWTH..16 * GROWTH).contains(&path.metadata()?.len()) {
            return Ok(());
        }
        let mut file = os::options().read(true).write(true).open(path)?;
        if lock(&file, LOCK_WAIT) { Self::compact(&mut file) } else { Ok(()) }
    }

    fn compact(file: &mut File) -> io::Result<()> {
        let journal = Self::read_from(file, u64::MAX)?;
        let oldest = today() - DAYS_KEPT;
        let lines: Vec<Line<'_>> = journal.lines().filter(|line| line.day() >= oldest).collect();
        let mut bytes = Vec::new();
        for line in lines.iter().rev() {
            bytes.push(b'\n');
            bytes.extend(line.text);
        }
        // Short of a quarter, the next few lines would only bring it back here.
        if bytes.len() > journal.0.len() / 4 * 3 {
            return Ok(());
        }
        file.rewind()?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)
    }
}
