//! The log from its end, so that a question about the latest turn costs the same however long the log is.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::Result;
use memchr::{memchr, memmem};

use super::{History, parse};
use crate::model::record::Record;

const BLOCK: u64 = 256 << 10;
/// A longer line is damage.
const LONGEST_LINE: usize = 1 << 20;

pub struct Backwards {
    files: Vec<PathBuf>,
    /// The file at hand, and how much of it is still to be read.
    open: Option<(File, u64)>,
    /// The end of the line that the last block started in.
    rest: Vec<u8>,
    needle: memmem::Finder<'static>,
    ready: Vec<Record<'static>>,
    error: Option<io::Error>,
}

impl History {
    /// Hands `read` the records whose line holds `text`, latest first.
    pub fn backwards<T>(&self, text: &str, read: impl FnOnce(&mut Backwards) -> T) -> Result<T> {
        let needle = super::needle(text)?;
        let mut records =
            Backwards { files: self.files()?, open: None, rest: Vec::new(), needle, ready: Vec::new(), error: None };
        let result = read(&mut records);
        records.error.map_or(Ok(result), |error| Err(anyhow::Error::new(error).context("cannot read the log")))
    }
}

impl Backwards {
    /// False at the start of the oldest file.
    fn read_block(&mut self) -> io::Result<bool> {
        let (mut file, end) = match self.open.take() {
            Some(open) => open,
            None => {
                let Some(path) = self.files.pop() else { return Ok(false) };
                let file = File::open(path)?;
                let length = file.metadata()?.len();
                (file, length)
            }
        };
        let start = end.saturating_sub(BLOCK);
        let mut block = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut block)?;
        block.append(&mut self.rest);
        let first_line = if start == 0 { 0 } else { memchr(b'\n', &block).unwrap_or(block.len()) };
        let (records, _) = parse::records(&block[first_line..], &self.needle);
        self.ready = records.into_iter().map(|(record, _)| record.into_owned()).collect();
        self.rest = block[..first_line.min(LONGEST_LINE)].to_vec();
        self.open = (start > 0).then_some((file, start));
        Ok(true)
    }
}

impl Iterator for Backwards {
    type Item = Record<'static>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && self.error.is_none() {
            match self.read_block() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.error = Some(error),
            }
        }
        self.ready.pop()
    }
}
