//! The log from its end, so that a question about the latest turn costs the same however long the log is.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use memchr::{memchr, memmem};

use super::{History, parse};
use crate::host::parallel;
use crate::model::record::{Record, SLOWEST_HOOK};

const BLOCK: u64 = 256 << 10;
/// Reading starts with one block, and takes twice as many each time up to this.
const MOST_BLOCKS: usize = 16;
/// The cost of reading and parsing a block, in `stat`s.
const EFFORT: usize = 500;
/// A longer line is damage.
const LONGEST_LINE: u64 = 1 << 20;

struct Block {
    /// The time of its first line.
    began: Option<Timestamp>,
    records: Vec<Record<'static>>,
}

pub struct Backwards {
    files: Vec<PathBuf>,
    /// The file at hand, and how much of it is still to be read.
    open: Option<(PathBuf, u64)>,
    blocks_at_once: usize,
    needle: memmem::Finder<'static>,
    since: Timestamp,
    /// The records of each block that has been read, all in the log's order.
    ready: Vec<Vec<Record<'static>>>,
    error: Option<io::Error>,
}

impl History {
    /// Hands `read` the records whose line holds `text`, latest first.
    pub fn backwards<T>(&self, text: &str, read: impl FnOnce(&mut Backwards) -> T) -> Result<T> {
        self.backwards_since(text, Timestamp::MIN, read)
    }

    /// Like `backwards`, but it stops some way past that time, however few of the lines hold `text`.
    pub fn backwards_since<T>(
        &self,
        text: &str,
        since: Timestamp,
        read: impl FnOnce(&mut Backwards) -> T,
    ) -> Result<T> {
        let needle = super::needle(text)?;
        let files = self.files()?;
        let mut records =
            Backwards { files, open: None, blocks_at_once: 1, needle, since, ready: Vec::new(), error: None };
        let result = read(&mut records);
        records.error.map_or(Ok(result), |error| Err(anyhow::Error::new(error).context("cannot read the log")))
    }
}

impl Backwards {
    /// False at the start of the oldest file.
    fn read_more(&mut self) -> io::Result<bool> {
        let (path, end) = match self.open.take() {
            Some(open) => open,
            None => {
                let Some(path) = self.files.pop() else { return Ok(false) };
                let length = path.metadata()?.len();
                (path, length)
            }
        };
        let start = end.saturating_sub(BLOCK * self.blocks_at_once as u64);
        let blocks: Vec<Range<u64>> = (start..end).step_by(BLOCK as usize).map(|at| at..end.min(at + BLOCK)).collect();
        let read = |block: &Range<u64>| records_starting_in(&path, block, &self.needle);
        let read: Vec<Block> =
            parallel::map(&blocks, blocks.len() * EFFORT, read).into_iter().collect::<io::Result<_>>()?;
        let is_past =
            read.iter().any(|block| block.began.is_some_and(|at| self.since.duration_since(at) > SLOWEST_HOOK));
        self.ready = read.into_iter().map(|block| block.records).collect();
        if is_past {
            self.files.clear();
            return Ok(true);
        }
        self.blocks_at_once = MOST_BLOCKS.min(self.blocks_at_once * 2);
        self.open = (start > 0).then_some((path, start));
        Ok(true)
    }
}

fn records_starting_in(path: &Path, block: &Range<u64>, needle: &memmem::Finder<'_>) -> io::Result<Block> {
    // The byte before the block tells whether a line starts with it.
    let from = block.start.saturating_sub(1);
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(from))?;
    let mut bytes = Vec::with_capacity(2 * BLOCK as usize);
    (&file).take(block.end - from).read_to_end(&mut bytes)?;
    if !bytes.ends_with(b"\n") {
        BufReader::new(file).take(LONGEST_LINE).read_until(b'\n', &mut bytes)?;
    }
    let first_line = if block.start == 0 { 0 } else { memchr(b'\n', &bytes).map_or(bytes.len(), |end| end + 1) };
    let (records, _) = parse::records(&bytes[first_line..], needle);
    let first = bytes[first_line..].split(|byte| *byte == b'\n').next().unwrap_or_default();
    let began = serde_json::from_slice::<Record<'_>>(first).ok().map(|record| record.at);
    Ok(Block { began, records: records.into_iter().map(|(record, _)| record.into_owned()).collect() })
}

impl Iterator for Backwards {
    type Item = Record<'static>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.error.is_none() {
            match self.ready.last_mut().map(Vec::pop) {
                Some(Some(record)) => return Some(record),
                Some(None) => drop(self.ready.pop()),
                None => match self.read_more() {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(error) => self.error = Some(error),
                },
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::record::FORMAT;
    use crate::store::log;

    #[test]
    fn each_record_comes_once_wherever_the_blocks_end() {
        let line = |id: usize, length: usize| {
            let record = Record { v: FORMAT, id: id.to_string().into(), ..Record::default() };
            let text = serde_json::to_string(&record).unwrap();
            format!("{text}{}\n", " ".repeat(length - text.len() - 1))
        };
        // Lines that end with a block, lines that straddle one, and lines that are longer than one.
        for (length, count) in [(1024, 2000), (1023, 2000), (300_000, 9)] {
            let state = tempfile::tempdir().unwrap();
            let folder = log::folder(state.path());
            std::fs::create_dir(&folder).unwrap();
            std::fs::write(folder.join("2026-01.jsonl"), line(0, length).trim_end()).unwrap();
            std::fs::write(folder.join("2026-02.jsonl"), "").unwrap();
            std::fs::write(folder.join("2026-03.jsonl"), (1..count).map(|id| line(id, length)).collect::<String>())
                .unwrap();
            let ids =
                |records: &mut Backwards| records.map(|record| record.id.parse().unwrap()).collect::<Vec<usize>>();
            assert_eq!(History::local(state.path()).backwards("", ids).unwrap(), Vec::from_iter((0..count).rev()));
        }
    }
}
