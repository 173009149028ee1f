//! Reading a file in blocks of whole lines.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;

use memchr::{memchr, memrchr};

#[derive(Clone, Copy)]
pub struct Limits {
    /// Bytes read at a time.
    pub block: usize,
    /// A longer line is passed over without being held in memory.
    pub line: usize,
}

pub struct Blocks {
    file: File,
    limits: Limits,
    /// The start of the line that the last read ended in.
    tail: Vec<u8>,
    is_growing: bool,
    read: u64,
    /// The lines that were passed over.
    pub too_long: u64,
}

impl Blocks {
    /// In a file that `is_growing`, a last line without its newline is left out: its writer may be at work.
    pub fn new(file: File, limits: Limits, is_growing: bool) -> Self {
        Self { file, limits, tail: Vec::new(), is_growing, read: 0, too_long: 0 }
    }

    /// The bytes that were given out or passed over.
    pub fn consumed(&self) -> u64 {
        self.read - self.tail.len() as u64
    }

    /// Reads the next lines into a buffer that can serve again, and says where in it they are.
    pub fn next(&mut self, buffer: &mut Vec<u8>) -> io::Result<Option<Range<usize>>> {
        // The bytes at the buffer's start that belong to a line whose end has not come yet.
        let mut held = self.tail.len();
        let mut is_in_long_line = false;
        buffer.resize(buffer.len().max(held), 0);
        buffer[..held].copy_from_slice(&self.tail);
        self.tail.clear();
        loop {
            if buffer.len() < held + self.limits.block {
                buffer.resize(held + self.limits.block, 0);
            }
            let end = match self.file.read(&mut buffer[held..held + self.limits.block]) {
                Ok(0) if self.is_growing => {
                    self.tail.extend_from_slice(&buffer[..held]);
                    return Ok(None);
                }
                Ok(0) => return Ok((held > 0).then_some(0..held)),
                Ok(count) => held + count,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            self.read += (end - held) as u64;
            held = match memrchr(b'\n', &buffer[held..end]).map(|at| held + at + 1) {
                Some(cut) => {
                    self.tail.extend_from_slice(&buffer[cut..end]);
                    let start = if is_in_long_line { memchr(b'\n', buffer).unwrap_or(0) } else { 0 };
                    return Ok(Some(start..cut));
                }
                None if is_in_long_line || end > self.limits.line => {
                    self.too_long += u64::from(!is_in_long_line);
                    is_in_long_line = true;
                    0
                }
                None => end,
            };
        }
    }
}
