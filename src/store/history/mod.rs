//! The log, read back.

mod backwards;
mod files;
mod ids;
mod parse;
mod relay;

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Result, ensure};
use foldhash::{HashSet, quality};
use memchr::memmem;

use self::files::{Position, Reader};
pub use self::parse::Skipped;
use crate::model::path::show;
use crate::model::record::Record;

pub struct History {
    sources: Vec<PathBuf>,
    /// Named by the user: each must exist, and they may overlap.
    is_gathered: bool,
}

/// How far reading has come, so that it can go on from there.
#[derive(Default)]
pub struct Cursor {
    position: Position,
    seen: Seen,
}

impl Cursor {
    /// Leaves a last line without its newline for later.
    pub fn following() -> Self {
        let mut cursor = Self::default();
        cursor.position.is_growing = true;
        cursor
    }
}

#[derive(Default)]
struct Seen {
    hasher: quality::RandomState,
    digests: HashSet<u64>,
}

impl Seen {
    fn is_new(&mut self, record: &Record<'_>) -> bool {
        let Record { at, kind, id, session, path, verdict, reason, .. } = record;
        self.digests.insert(self.hasher.hash_one((at, *kind as u8, id, session, path, verdict, reason)))
    }
}

impl History {
    /// This machine's log. It need not exist yet.
    pub fn local(state: &Path) -> Self {
        Self { sources: vec![super::log::folder(state)], is_gathered: false }
    }

    /// Log files, and folders that hold them at any depth. A record that is in several of them is read once.
    pub fn gathered(sources: &[PathBuf]) -> Self {
        Self { sources: sources.to_vec(), is_gathered: true }
    }

    /// Gathered logs, but it refuses a source that has lines but not one record, such as a folder of transcripts.
    pub fn checked(sources: &[PathBuf]) -> Result<Self> {
        for source in sources {
            let mut has_record = false;
            let skipped = Self::gathered(slice::from_ref(source)).scan("", &mut Cursor::default(), |_, _| {
                has_record = true;
                Ok(ControlFlow::Break(()))
            })?;
            let name = show(source);
            ensure!(has_record || skipped.newer == 0, "the log at {name} is in a newer format; upgrade hookguard");
            ensure!(has_record || skipped.damaged == 0, "{name} holds no log: no line in it is a hookguard record");
        }
        Ok(Self::gathered(sources))
    }

    /// The files that it reads.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        files::list(&self.sources, self.is_gathered)
    }

    /// In log order, the records whose line holds `text` (empty for all lines) and that pass `keep`.
    pub fn select(&self, text: &str, keep: impl Fn(&Record<'_>) -> bool + Sync) -> Result<Vec<Record<'static>>> {
        let mut records = Vec::new();
        self.scan(text, &mut Cursor::default(), |record, _| {
            if keep(record) {
                records.push(record.clone().into_owned());
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(records)
    }

    /// Visits each record whose line holds `text`, with that line, in log order. Parsing runs ahead on all cores.
    pub fn scan(
        &self,
        text: &str,
        cursor: &mut Cursor,
        mut visit: impl FnMut(&Record<'_>, &str) -> Result<ControlFlow<()>> + Send,
    ) -> Result<Skipped> {
        let needle = needle(text)?;
        let files = self.files()?;
        let mut reader = Reader::new(&files, &mut cursor.position);
        let mut skipped = Skipped::default();
        let state = (&mut visit, &mut skipped, &mut cursor.seen);
        relay::run(
            |buffer| reader.next(buffer),
            state,
            |block, ticket| {
                let (records, missed) = parse::records(block, &needle);
                ticket.step(|(visit, skipped, seen)| {
                    skipped.damaged += missed.damaged;
                    skipped.newer += missed.newer;
                    for (record, line) in &records {
                        let is_repeat = self.is_gathered && !seen.is_new(record);
                        if !is_repeat && visit(record, line)?.is_break() {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                    Ok(ControlFlow::Continue(()))
                })
            },
        )?;
        Ok(Skipped { damaged: skipped.damaged + reader.too_long, ..skipped })
    }
}

/// Finds a text as the log writes it.
fn needle(text: &str) -> Result<memmem::Finder<'static>> {
    let quoted = serde_json::to_string(text)?;
    Ok(memmem::Finder::new(&quoted[1..quoted.len() - 1]).into_owned())
}
