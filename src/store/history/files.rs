//! The log's files, and their unread lines.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use crate::host::stream::{Blocks, Limits};
use crate::host::{file, jsonl};
use crate::model::path::show;

/// A block and its records stay in one core's cache. A line of a megabyte is damage.
const LIMITS: Limits = Limits { block: 256 << 10, line: 1 << 20 };

/// Oldest month first, each file once. Only of this machine's own log may any part be missing.
pub fn list(sources: &[PathBuf], are_gathered: bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for source in sources {
        let before = files.len();
        let found = jsonl::find(source, if are_gathered { usize::MAX } else { 1 });
        for found in found.unwrap_or_else(|error| vec![Err((source.clone(), error))]) {
            match found {
                // The log is read more than once, so a pipe will not do.
                Ok(found) => files.extend(Some(found.path).filter(|path| path.is_file())),
                Err((_, error)) if !are_gathered && file::is_absent(&error) => {}
                Err((path, error)) => return Err(error).context(unreadable(&path)),
            }
        }
        ensure!(!are_gathered || files.len() > before, "{} holds no log: no file in it ends in .jsonl", show(source));
    }
    files.sort_by(|a, b| (a.file_name(), a).cmp(&(b.file_name(), b)));
    files.dedup();
    Ok(files)
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the log at {}", show(path))
}

/// How far each file has been read.
#[derive(Default)]
pub struct Position {
    offsets: HashMap<PathBuf, u64>,
    pub is_growing: bool,
}

/// The files' blocks, one file after another.
pub struct Reader<'a> {
    files: &'a [PathBuf],
    open: Option<Blocks>,
    position: &'a mut Position,
    pub too_long: u64,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a [PathBuf], position: &'a mut Position) -> Self {
        Self { files, open: None, position, too_long: 0 }
    }

    pub fn next(&mut self, buffer: &mut Vec<u8>) -> Result<Option<Range<usize>>> {
        while let [path, later @ ..] = self.files {
            match self.next_of(path, buffer).with_context(|| unreadable(path))? {
                None => self.files = later,
                block => return Ok(block),
            }
        }
        Ok(None)
    }

    fn next_of(&mut self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<Option<Range<usize>>> {
        let offset = self.position.offsets.entry(path.to_owned()).or_default();
        let mut blocks = match self.open.take() {
            Some(open) => open,
            None => Blocks::new(resume(path, offset)?, LIMITS, self.position.is_growing),
        };
        let block = blocks.next(buffer)?;
        if block.is_some() {
            self.open = Some(blocks);
        } else {
            *offset += blocks.consumed();
            self.too_long += blocks.too_long;
        }
        Ok(block)
    }
}

fn resume(path: &Path, offset: &mut u64) -> io::Result<File> {
    let mut file = File::open(path)?;
    // A file that has shrunk was emptied or replaced.
    if file.metadata()?.len() < *offset {
        *offset = 0;
    }
    file.seek(SeekFrom::Start(*offset))?;
    Ok(file)
}
