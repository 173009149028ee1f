//! A call between its two events.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::Overlap;
use super::file::{FileState, NoCopy};
use super::hash::Hash;
use super::hints::Intent;
use super::path::FilePath;
use super::record::{Client, FORMAT, Record};
use super::threat::Threat;
use super::turn::Turn;

/// Whom a change is put down to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub id: String,
    pub tool: String,
    pub client: Client,
    pub session: String,
    /// Empty for the main agent.
    pub agent: String,
    /// Its id is empty for what belongs to no turn.
    pub turn: Turn,
    pub project: FilePath,
}

impl Caller {
    /// A record of this caller's, with nothing judged yet.
    pub fn record(&self, path: &str, at: Timestamp) -> Record<'static> {
        Record {
            v: FORMAT,
            at,
            id: self.id.clone().into(),
            session: self.session.clone().into(),
            agent: self.agent.clone().into(),
            client: self.client,
            turn: self.turn.id.clone().into(),
            turn_at: (!self.turn.id.is_empty()).then_some(self.turn.at),
            project: self.project.as_str().to_owned().into(),
            tool: self.tool.clone().into(),
            path: path.to_owned().into(),
            ..Record::default()
        }
    }

    /// Stands for a change that no call made. Its id is `name` and the time.
    pub fn nobody(&self, name: &str, at: Timestamp) -> Self {
        Self {
            id: format!("{name}-{}", at.as_microsecond()),
            tool: name.to_owned(),
            agent: String::new(),
            turn: Turn::default(),
            ..self.clone()
        }
    }

    pub fn is_same_agent(&self, other: &Self) -> bool {
        self.session == other.session && self.agent == other.agent
    }

    pub fn is_same_call(&self, other: &Self) -> bool {
        self.session == other.session && self.id == other.id
    }
}

/// How far a call's effects can go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    #[default]
    OnlyReads,
    /// A file tool, which changes its targets and nothing else.
    Targets,
    Anything,
}

/// What is noted before a call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pending {
    pub caller: Caller,
    pub at: Timestamp,
    pub cwd: FilePath,
    pub temp_free: Option<u64>,
    pub reach: Reach,
    pub names: Vec<Name>,
    pub edits_unnamed: bool,
    pub has_inline_script: bool,
    pub outlives: bool,
    pub overlap: Overlap,
    /// Its text holds a heredoc to look at afterwards.
    pub has_heredoc: bool,
    /// Its text speaks of hookguard, so it may be the one that runs `undo`.
    pub may_run_hookguard: bool,
    pub shown: Vec<FilePath>,
    /// The trees that were swept for it.
    pub trees: Vec<SweptTree>,
    /// Its targets, and the files that it names where no sweep looks.
    #[serde(rename = "held")]
    pub snapshots: Vec<Snapshot>,
    /// The folders among those that were listed in full, so that a file which is new in them is known to be.
    pub listed: Vec<FilePath>,
    /// The client's id for it, once it runs in the background.
    #[serde(skip)]
    pub task: String,
    #[serde(skip)]
    pub stakes: Stakes,
    #[serde(skip)]
    pub stage: Stage,
    /// When its closing event came.
    #[serde(skip)]
    pub ended_at: Option<Timestamp>,
    /// Other looks have logged links for it that are yet to be judged.
    #[serde(skip)]
    pub has_links: bool,
    /// Those links, oldest first, once they have been read from the log.
    #[serde(skip)]
    pub links: Vec<Record<'static>>,
}

/// What a call puts at stake beyond the watched tree.
#[derive(Clone, Debug, Default)]
pub struct Stakes {
    /// What traps, searches, scripts and unset variables add to the files that a command names.
    pub found: Vec<Name>,
    pub threats: Vec<Threat>,
    pub forces_push: bool,
    /// No tree is watched, since the project is the home folder or one above it.
    pub is_in_home: bool,
    /// After the call: the file that registered the hook until the call changed it.
    pub unregistered: Option<FilePath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// It is running, or waits for permission.
    #[default]
    Open,
    /// Its closing event has come, and that hook is at work.
    Closing,
    /// Its closing event came at that time, and that hook was killed or ran out of time.
    Unfinished(Timestamp),
    /// Its agent has gone on without it, so it was refused or interrupted, or is not waited for.
    LeftBehind,
    Background,
    /// It runs on in the background after its turn.
    Detached,
    Over,
}

/// What is added to a call's file after its description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// Another look has logged links for it.
    Linked,
    Ended(Timestamp),
    /// It goes on in the background, with the client's id for it if there is one.
    SentOff(String),
    Became(Stage),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub path: FilePath,
    pub intent: Intent,
    pub step: u32,
    pub may_leave_nothing: bool,
    pub is_read_too: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweptTree {
    pub root: FilePath,
    /// The call works in it, rather than in a tree around it.
    pub is_own: bool,
}

/// A file as it was before the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub path: FilePath,
    /// `None` if it did not exist.
    pub state: Option<FileState>,
    pub no_copy: Option<NoCopy>,
    /// Set where the call says what the file is to become.
    #[serde(rename = "goal")]
    pub prediction: Option<Prediction>,
    /// When it had last changed, by its own clock.
    pub changed_at: Timestamp,
}

impl Snapshot {
    pub fn new(path: FilePath, state: Option<FileState>) -> Self {
        Self { path, state, no_copy: None, prediction: None, changed_at: Timestamp::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prediction {
    /// The hash of the text, with LF endings and no BOM.
    Text(Hash),
    Removed,
    /// A patch that does not fit the file, which the client will turn down.
    Misfit,
    /// The change does not apply to the file, or only the client can work it out.
    Unknown,
}

impl Pending {
    pub fn learn(&mut self, news: News) {
        match news {
            News::Linked => self.has_links = true,
            News::Ended(at) => {
                self.stage = Stage::Closing;
                self.ended_at = Some(at);
            }
            News::SentOff(task) => {
                self.learn(News::Became(Stage::Background));
                self.task = task;
            }
            News::Became(stage) => {
                self.stage = stage;
                self.has_links = false;
            }
        }
    }

    /// How long ago it was requested.
    pub fn milliseconds_at(&self, now: Timestamp) -> Option<u64> {
        now.duration_since(self.at).as_millis().try_into().ok()
    }

    pub fn snapshot(&self, path: &str) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| &*snapshot.path == path)
    }

    pub fn targets(&self) -> impl Iterator<Item = &Snapshot> {
        self.snapshots.iter().filter(|snapshot| snapshot.prediction.is_some())
    }

    /// The innermost of its trees that holds the path.
    pub fn tree_of(&self, path: &FilePath) -> Option<&SweptTree> {
        self.trees.iter().filter(|tree| path.is_within(&tree.root)).max_by_key(|tree| tree.root.len())
    }
}
