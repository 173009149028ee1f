//! What a step's value only names: staged entries, an operation's files, a stash entry's message, a branch's commit.
//!
//! A note is a line with a key and a value in hex, so that one which was cut short harms no other. Each week has its
//! own file, which expires whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::host::{file, os};
use crate::store::{self, entries};

pub(super) const NOTES: &str = "notes-";
const WEEK: i64 = 7 * 86_400;

pub struct Notes {
    folder: PathBuf,
    unwritten: Vec<u8>,
}

impl Notes {
    pub(super) fn of(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), unwritten: Vec::new() }
    }

    pub fn add(&mut self, part: &str, value: &str, note: &impl Serialize) {
        let encoded = postcard::to_stdvec(note).unwrap_or_default();
        let mut hex = vec![0; encoded.len() * 2];
        if !value.is_empty() && faster_hex::hex_encode(&encoded, &mut hex).is_ok() {
            self.unwritten.extend([b"\n", key(part, value).as_bytes(), &hex].concat());
        }
    }

    pub fn write(self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let path = self.folder.join(format!("{NOTES}{}", Timestamp::now().as_second() / WEEK));
        store::create(&path, os::options().append(true))?.write_all(&self.unwritten)
    }

    /// The latest note on that value of the part.
    pub fn find<T: DeserializeOwned>(&self, part: &str, value: &str) -> Option<T> {
        let key = key(part, value);
        let decode = |line: &[u8]| {
            let hex = line.strip_prefix(key.as_bytes())?;
            let mut encoded = vec![0; hex.len() / 2];
            faster_hex::hex_decode(hex, &mut encoded).ok()?;
            postcard::from_bytes(&encoded).ok()
        };
        self.files().iter().rev().find_map(|path| file::read(path, u64::MAX).ok()?.rsplit_str("\n").find_map(decode))
    }

    /// Drops all notes on the part.
    pub(super) fn forget(&self, part: &str) -> io::Result<()> {
        for path in self.files() {
            let notes = file::read(&path, u64::MAX)?;
            let others: Vec<&[u8]> = notes.split_str("\n").filter(|line| !line.starts_with(part.as_bytes())).collect();
            file::replace(&path, &others.join(&b'\n'), None)?;
        }
        Ok(())
    }

    /// Oldest first.
    fn files(&self) -> Vec<PathBuf> {
        let notes = entries(&self.folder).filter(|entry| entry.file_name().to_string_lossy().starts_with(NOTES));
        let mut files: Vec<PathBuf> = notes.map(|entry| entry.path()).collect();
        files.sort();
        files
    }
}

fn key(part: &str, value: &str) -> String {
    format!("{part}\t{value}\t")
}
