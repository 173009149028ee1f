//! Sessions as their transcripts show them. Each client that writes JSON lines has a table of how to read them.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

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

/// What the first records of a transcript say of its session.
pub(super) struct Opening {
    pub id: String,
    pub cwd: PathBuf,
    pub started: Timestamp,
}

pub struct Prompt {
    /// The id of the turn that it began; empty if the transcript has none.
    pub turn: String,
    pub at: Timestamp,
    pub text: String,
}

/// A shell call's id, as the log has it, and its text.
pub(super) type Command = (String, String);

/// Where a client keeps its transcripts, and how they are read.
pub struct Format {
    pub(super) folder: fn() -> Option<PathBuf>,
    /// How far below the folder a session's transcript lies.
    pub(super) depth: usize,
    /// How far below the folder a subagent's transcript may lie.
    pub(super) subagent_depth: usize,
    /// `None` for a subagent's transcript.
    pub(super) opening: fn(&Path) -> Option<Opening>,
    pub(super) prompt: Reader<fn(&Object<'_>) -> Option<Prompt>>,
    /// Whether a record is of a call of this session that succeeded. One that the client rejects reaches no hook.
    pub(super) success: Reader<fn(&Object<'_>, &Session) -> bool>,
    pub(super) commands: Option<Reader<ReadCommands>>,
}

type ReadCommands = fn(&Object<'_>) -> Vec<Command>;

/// Reads one kind of record.
pub(super) struct Reader<F> {
    /// Only the lines that pass are parsed. A word in quotes makes a good test, since a string has its quotes escaped.
    pub may_hold: fn(&str) -> bool,
    pub read: F,
}

impl<F> Reader<F> {
    fn lines(&self, transcript: &Path) -> impl Iterator<Item = String> {
        lines(transcript).filter(|line| (self.may_hold)(line))
    }
}

impl Format {
    /// Latest written first. A transcript is opened only when its turn comes.
    pub fn sessions(&self) -> impl Iterator<Item = Session> {
        self.transcripts(self.depth).into_iter().filter_map(|(transcript, last_written)| {
            let Opening { id, cwd, started } = (self.opening)(&transcript)?;
            Some(Session { id, transcript, cwd, started, last_written })
        })
    }

    /// Latest written first, and with those of subagents.
    pub(super) fn all_transcripts(&self) -> Vec<PathBuf> {
        self.transcripts(self.subagent_depth).into_iter().map(|(path, _)| path).collect()
    }

    /// Each with the time of its last write, latest first.
    fn transcripts(&self, depth: usize) -> Vec<(PathBuf, Timestamp)> {
        let sources = (self.folder)().and_then(|folder| jsonl::find(&folder, depth).ok()).unwrap_or_default();
        let dated = |source: jsonl::Source| {
            let written = source.path.metadata().ok()?.modified().ok()?;
            Some((source.path, written.try_into().ok()?))
        };
        let mut found: Vec<(PathBuf, Timestamp)> = sources.into_iter().flatten().filter_map(dated).collect();
        found.sort_by_key(|(_, written)| Reverse(*written));
        found
    }

    /// A fork's transcript also holds earlier calls, which are older than the file and do not count.
    pub fn has_tool_calls(&self, session: &Session) -> bool {
        let created = session.transcript.metadata().and_then(|file| file.created()).ok();
        let created = created.and_then(|at| Timestamp::try_from(at).ok());
        let own_since = created.map_or(session.started, |created| session.started.max(created - WRITE_DELAY));
        self.success.lines(&session.transcript).any(|line| {
            let record = record(&line);
            let is_own = record.get::<Timestamp>("timestamp").is_some_and(|at| at >= own_since);
            is_own && (self.success.read)(&record, session)
        })
    }

    /// Oldest first.
    pub(super) fn prompts(&self, transcript: &Path) -> Vec<Prompt> {
        self.prompt.lines(transcript).filter_map(|line| (self.prompt.read)(&record(&line))).collect()
    }

    /// The text of each shell call, by the call's id.
    pub(super) fn commands(&self, transcript: &Path) -> HashMap<String, String> {
        let Some(reader) = &self.commands else { return HashMap::default() };
        reader.lines(transcript).flat_map(|line| (reader.read)(&record(&line))).collect()
    }
}

pub(super) fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| String::from_utf8(line).ok())
}

/// Empty for a damaged line.
pub(super) fn record(line: &str) -> Object<'_> {
    serde_json::from_str(line.trim_start_matches(BOM)).unwrap_or_default()
}
