//! A session as its transcript shows it, and the reading that the clients' listings share.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use memchr::memmem::Finder;

use super::json::Object;
use crate::host::jsonl;
use crate::model::text::BOM;

/// A client writes a record up to a second after its time.
const WRITE_DELAY: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub transcript: PathBuf,
    /// Where it was started.
    pub cwd: PathBuf,
    pub started: Timestamp,
    pub last_written: Timestamp,
}

pub struct Prompt {
    /// The id of the turn that it began; empty in an old client's transcript.
    pub turn: String,
    pub at: Timestamp,
    pub text: String,
}

impl Session {
    /// Whether a record of the session's own passes the test. A fork's transcript also holds earlier ones, which are
    /// older than the file. Only lines with `sign` in them are parsed.
    pub(super) fn has_record(&self, sign: &str, test: impl Fn(&Object<'_>) -> bool) -> bool {
        let created = self.transcript.metadata().and_then(|file| file.created()).ok();
        let created = created.and_then(|at| Timestamp::try_from(at).ok());
        let own_since = created.map_or(self.started, |created| self.started.max(created - WRITE_DELAY));
        let sign = Finder::new(sign);
        lines(&self.transcript).filter(|line| sign.find(line.as_bytes()).is_some()).any(|line| {
            let record = record(&line);
            record.get::<Timestamp>("timestamp").is_some_and(|at| at >= own_since) && test(&record)
        })
    }
}

/// The transcripts down to that depth with the time of their last write, latest first.
pub(super) fn transcripts(folder: Option<PathBuf>, depth: usize) -> Vec<(PathBuf, Timestamp)> {
    let sources = folder.and_then(|folder| jsonl::find(&folder, depth).ok()).unwrap_or_default();
    let dated = |source: jsonl::Source| {
        let written = source.path.metadata().ok()?.modified().ok()?;
        Some((source.path, written.try_into().ok()?))
    };
    let mut found: Vec<(PathBuf, Timestamp)> = sources.into_iter().flatten().filter_map(dated).collect();
    found.sort_by_key(|(_, written)| std::cmp::Reverse(*written));
    found
}

pub(super) fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| String::from_utf8(line).ok())
}

/// Empty for a damaged line.
pub(super) fn record(line: &str) -> Object<'_> {
    serde_json::from_str(line.trim_start_matches(BOM)).unwrap_or_default()
}
