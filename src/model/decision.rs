//! All that the rules want stored and said after one event.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::call::{Caller, News};
use super::file::{FileState, Stamp};
use super::hash::Hash;
use super::latest::Latest;
use super::path::FilePath;
use super::record::Record;

#[derive(Default)]
pub struct Decision {
    pub messages: Vec<Message>,
    /// The parts of the call's one receipt.
    pub receipt: Vec<String>,
    /// For other sessions, or for a subagent's parent.
    pub notes: Vec<Note>,
    pub records: Vec<Record<'static>>,
    pub latest: HashMap<FilePath, Latest>,
    /// What became of this session's writes.
    pub writes: Vec<Written>,
    /// Content that is nowhere else now, and whose copy therefore goes last.
    pub lost: Vec<Hash>,
    /// Files whose copies are to be destroyed.
    pub shredded: Vec<FilePath>,
    /// The marks of the lines that the agent has now seen, for each file.
    pub seen: Vec<(FilePath, Vec<u32>)>,
    /// What is to be remembered for the rest of the session.
    pub marks: Vec<String>,
    /// What no longer holds.
    pub unmarks: Vec<String>,
    /// For other calls than the event's own.
    pub news: Vec<(Caller, News)>,
    /// The files that a file tool has just written, and that a formatter may be about to change.
    pub edited: Vec<Written>,
    /// Files that look damaged, and whose writer may only be in mid-write.
    pub doubted: Vec<(FilePath, Option<FileState>)>,
}

impl Decision {
    pub fn blocks(&self) -> bool {
        self.messages.iter().any(|message| message.voice == Voice::Block)
    }

    /// All that is said in one of these voices.
    pub fn said(&self, voices: &[Voice]) -> Vec<&str> {
        let messages = self.messages.iter().filter(|message| voices.contains(&message.voice));
        messages.map(|message| message.text.as_str()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub voice: Voice,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Voice {
    /// For the user to answer before the call runs. Where nobody can, the call is refused.
    Ask,
    /// For both, with exit 2: the call is stopped, has failed, or the turn goes on.
    Block,
    /// For the model and the user.
    Warn,
    Model,
    User,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub session: String,
    pub message: Message,
}

/// The session's latest write to a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub path: FilePath,
    pub fate: WriteFate,
    pub turn: String,
    /// Set while the file is there. It spares a recheck the table of latest versions.
    pub stamp: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteFate {
    Landed,
    Blocked,
    Failed,
    /// Also an edit that changed nothing.
    Lost,
    /// Also reverted.
    Discarded,
}
