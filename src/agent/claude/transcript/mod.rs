//! The file calls in a transcript, and their results.
//!
//! Most of a transcript's bytes are output that nobody asked about, so a line is parsed only if its bytes show that it
//! may matter or may be damaged.

mod failure;
mod record;

use std::borrow::Cow;

use memchr::memchr_iter;
use memchr::memmem::Finder;
use serde_json::Deserializer;

use crate::agent::json::Object;
use crate::model::change::Change;
use crate::model::text::BOM;
pub use failure::Failure;
use record::Record;

pub enum Entry<'a> {
    Call {
        id: &'a str,
        call: Call,
    },
    Failed {
        id: &'a str,
        failure: Failure,
    },
    /// A call succeeded, and its result tells what the file held.
    Succeeded {
        id: &'a str,
        before: Before,
    },
}

pub struct Call {
    pub tool: Tool,
    pub path: String,
    pub change: Change<'static>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub enum Tool {
    Edit,
    Write,
    MultiEdit,
    NotebookEdit,
}

pub enum Before {
    Whole(String),
    /// The lines around the change at their own numbers, with empty lines between them and two spaces for a tab.
    /// Newer clients keep no more than this of a large file.
    Excerpt(String),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lines {
    pub sound: u64,
    pub damaged: u64,
}

pub struct Scanner {
    edit: Finder<'static>,
    write: Finder<'static>,
    error: Finder<'static>,
    object: Finder<'static>,
    result: Finder<'static>,
    message: Finder<'static>,
    patch: Option<Finder<'static>>,
}

impl Scanner {
    /// `Entry::Succeeded` costs a parse of nearly everything, and comes only if it is asked for.
    pub fn new(with_successes: bool) -> Self {
        // A quote inside a string is escaped, so these match the structure and hardly ever the content.
        Self {
            edit: Finder::new("Edit\""),
            write: Finder::new("Write\""),
            error: Finder::new("is_error\""),
            object: Finder::new("{\""),
            result: Finder::new("toolUseResult\""),
            message: Finder::new("\"message\""),
            patch: with_successes.then(|| Finder::new("structuredPatch\"")),
        }
    }

    /// Visits the entries in some whole lines. Whole records on a damaged line are visited too.
    pub fn scan(&self, block: &[u8], lines: &mut Lines, visit: &mut impl FnMut(Entry<'_>)) {
        let mut start = 0;
        for end in memchr_iter(b'\n', block).chain([block.len()]) {
            let line = &block[start..end];
            let line = line.strip_prefix(BOM.as_bytes()).unwrap_or(line).trim_ascii();
            start = end + 1;
            if line.is_empty() {
                continue;
            }
            let looks_whole = line.starts_with(b"{") && line.ends_with(b"}") && self.seams(line).next().is_none();
            let needs_no_parse = looks_whole && !self.matters(line);
            if needs_no_parse || self.parse(line, visit) == Some(line.len()) {
                lines.sound += 1;
                continue;
            }
            lines.damaged += 1;
            let mut done = 0;
            for seam in self.seams(line) {
                if seam >= done {
                    done = seam + self.parse(&line[seam..], visit).unwrap_or(0);
                }
            }
        }
    }

    fn matters(&self, line: &[u8]) -> bool {
        if self.patch.as_ref().is_some_and(|patch| patch.find(line).is_some()) {
            return true;
        }
        // The bulk of a long line is the result's details, which come after the message.
        let head = self.result.find(line).map(|end| &line[..end]);
        let line = head.filter(|head| self.message.find(head).is_some()).unwrap_or(line);
        let is_true = |at: usize| {
            let value = line[at + self.error.needle().len()..].trim_ascii_start().strip_prefix(b":");
            value.is_some_and(|value| value.trim_ascii_start().starts_with(b"true"))
        };
        self.edit.find(line).is_some() || self.write.find(line).is_some() || self.error.find_iter(line).any(is_true)
    }

    /// Where an object starts in a place that has no room for one: after NULs, another record or a piece of one.
    fn seams(&self, line: &[u8]) -> impl Iterator<Item = usize> {
        self.object.find_iter(line).filter(|at| {
            let has_key = line.get(at + 2).is_some_and(u8::is_ascii_alphabetic);
            has_key && !matches!(line[..*at].trim_ascii_end().last(), None | Some(b':' | b'[' | b','))
        })
    }

    /// Visits the record that these bytes start with, and returns its length.
    fn parse(&self, bytes: &[u8], visit: &mut impl FnMut(Entry<'_>)) -> Option<usize> {
        if !bytes.starts_with(b"{") {
            return None;
        }
        let mut records = Deserializer::from_slice(bytes).into_iter::<Record<'_>>();
        match records.next()? {
            Ok(record) => {
                record.entries(self.patch.is_some(), visit);
                Some(records.byte_offset())
            }
            // A field of another type is no damage, and must not cost the calls beside it.
            Err(error) if !error.is_eof() => {
                let mut objects = Deserializer::from_slice(bytes).into_iter::<Object<'_>>();
                Record::salvage(&objects.next()?.ok()?, 0).entries(self.patch.is_some(), visit);
                Some(objects.byte_offset())
            }
            Err(_) => None,
        }
    }
}

/// One spelling for `C:\a`, `c:/a` and `/c/a`, which clients on Windows use side by side.
pub fn same_file_key(path: &str) -> Cow<'_, str> {
    match path.as_bytes() {
        [drive, b':', b'\\' | b'/', ..] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("/{}/{}", char::from(drive.to_ascii_lowercase()), path[3..].replace('\\', "/")).into()
        }
        _ => path.into(),
    }
}
