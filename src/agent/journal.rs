//! The transcripts of a client whose adapter is a table: one file of JSON lines for each session, two folders deep.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::json::Object;
use super::sessions::{self, Prompt, Session};
use super::table::typable;

/// A text that only one kind of record has outside its strings, and how such a record is read.
type Reader<T> = (&'static str, fn(&Object<'_>) -> T);

pub struct Journal {
    pub folder: fn() -> Option<PathBuf>,
    /// The session's id and its folder, from the first record.
    pub opening: fn(&Object<'_>) -> Option<(String, PathBuf)>,
    pub prompt: Reader<Option<String>>,
    /// Whether a call's result is a success.
    pub success: Reader<bool>,
    /// The id and the command of each shell call that a record asks for.
    pub commands: Option<Reader<Vec<(String, String)>>>,
}

impl Journal {
    pub const DEPTH: usize = 2;

    /// Latest written first. A transcript is opened only when its turn comes.
    pub fn sessions(&'static self) -> impl Iterator<Item = Session> {
        let transcripts = sessions::transcripts((self.folder)(), Self::DEPTH);
        transcripts.into_iter().filter_map(|(path, written)| self.open(path, written))
    }

    fn open(&self, transcript: PathBuf, last_written: Timestamp) -> Option<Session> {
        let line = sessions::lines(&transcript).next()?;
        let record = sessions::record(&line);
        let (id, cwd) = (self.opening)(&record)?;
        Some(Session { id, transcript, cwd, started: record.get("timestamp")?, last_written })
    }

    pub fn has_tool_calls(&self, session: &Session) -> bool {
        let (sign, is_success) = self.success;
        session.has_record(sign, is_success)
    }

    /// By the id that the log has for each call.
    pub fn commands(&self, transcript: &Path) -> HashMap<String, String> {
        let Some((sign, commands_of)) = self.commands else { return HashMap::default() };
        let lines = sessions::lines(transcript).filter(|line| line.contains(sign));
        let commands = lines.flat_map(|line| commands_of(&sessions::record(&line)));
        commands.map(|(id, command)| (typable(id.into()).into_owned(), command)).collect()
    }

    /// Oldest first.
    pub fn prompts(&self, transcript: &Path) -> Vec<Prompt> {
        let (sign, text_of) = self.prompt;
        let prompt = |line: String| {
            let record = sessions::record(&line);
            Some(Prompt { turn: String::new(), at: record.get("timestamp")?, text: text_of(&record)? })
        };
        sessions::lines(transcript).filter(|line| line.contains(sign)).filter_map(prompt).collect()
    }
}
