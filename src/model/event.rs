//! What a client tells the hook, in words that belong to no client.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::change::Request;
use super::hints::Dialect;
use super::record::Client;

pub struct Event<'a> {
    pub client: Client,
    /// The id of the client's process, if the client gives it.
    pub client_process: Option<u32>,
    pub session: Cow<'a, str>,
    /// Empty for the main agent.
    pub agent: Cow<'a, str>,
    /// The subagent began with all that its parent had seen.
    pub is_fork: bool,
    /// The id of the prompt at hand; empty with old clients.
    pub prompt: Cow<'a, str>,
    pub cwd: PathBuf,
    /// The project's folder, if the client names it.
    pub project: Option<PathBuf>,
    /// The directory through which the client passes commands' output, if it has one. It may not exist yet.
    pub temp: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub moment: Moment<'a>,
}

pub enum Moment<'a> {
    Before(Call<'a>),
    After(Call<'a>, Ending<'a>),
    /// The main agent or a subagent has given its answer.
    Stop(Closing),
    /// The turn is over without an answer: the user stopped it, the service failed, or the next prompt has come.
    Interrupted,
    /// What the agent had read has given way to a summary.
    Compacted,
    SessionEnd,
}

pub struct Call<'a> {
    pub id: Cow<'a, str>,
    pub tool: Cow<'a, str>,
    pub action: Action<'a>,
    pub overlap: Overlap,
    /// The id of a call that the client has turned into this one, and that gets no closing event.
    pub replaces: Option<Cow<'a, str>>,
}

/// Whether the agent may make other calls while one runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Overlap {
    #[default]
    Never,
    /// The client waits a while for the call, and then lets the agent go on.
    AfterWaiting,
    /// The calls of the model's message with this id run at once, and all end before its next message.
    WithinMessage(String),
}

pub enum Action<'a> {
    /// A file tool.
    Edit(Vec<Request<'a>>),
    Shell(Cow<'a, str>, Dialect),
    /// A tool that may do anything, with the paths among its arguments.
    Unknown(Vec<PathBuf>),
    Read(PathBuf),
    /// It runs a subagent, whose calls come by themselves.
    Delegate,
    /// It changes no file.
    Inert,
    /// A file tool whose arguments make no sense, with its target if that does.
    Garbled(Option<PathBuf>),
}

impl Action<'_> {
    /// Whether it is of a kind that is followed from its first event to its last.
    pub fn may_write(&self) -> bool {
        !matches!(self, Self::Read(_) | Self::Delegate | Self::Inert)
    }
}

/// What the client says of a call that has ended.
#[derive(Default)]
pub struct Ending<'a> {
    pub failed: bool,
    /// The client does not say whether it failed.
    pub is_status_unknown: bool,
    /// How long the tool itself ran, without the wait for permission.
    pub duration: Option<Duration>,
    /// The id of the task, if the command goes on in the background.
    pub task: Option<String>,
    /// A command's output, or a subagent's report.
    pub output: String,
    /// The model got only a preview of it.
    pub output_was_cut: bool,
    /// The output is the client's own notice that its temp directory is full.
    pub says_temp_is_full: bool,
    /// The user changed the proposal, so the call does not tell all that was written.
    pub user_modified: bool,
    /// The change was put aside for review, and the file is rightly as it was.
    pub staged: bool,
    /// The text that the client found in the file just before it wrote. It is large and seldom needed.
    pub original: Option<Deferred<'a>>,
    /// The lines that a Read showed, counted from 0.
    pub lines_read: Option<Range<usize>>,
    /// The subagent that the call ran.
    pub subagent: String,
}

/// A text that is decoded only when it is asked for.
#[derive(Clone, Copy)]
pub struct Deferred<'a> {
    pub encoded: &'a str,
    pub decode: fn(&str) -> Option<Cow<'_, str>>,
}

#[derive(Default)]
pub struct Closing {
    pub message: String,
    /// When the client sent it, if it says so.
    pub at: Option<jiff::Timestamp>,
    /// The ids of the commands that are still running in the background.
    pub tasks: Vec<String>,
    /// Whether a subagent still is.
    pub has_subagents: bool,
}

impl<'a> Event<'a> {
    pub fn call(&self) -> Option<&Call<'a>> {
        match &self.moment {
            Moment::Before(call) | Moment::After(call, _) => Some(call),
            _ => None,
        }
    }

    /// Another moment of the same agent's.
    pub fn at(&self, moment: Moment<'a>) -> Self {
        Self {
            session: self.session.clone(),
            agent: self.agent.clone(),
            prompt: self.prompt.clone(),
            cwd: self.cwd.clone(),
            project: self.project.clone(),
            temp: self.temp.clone(),
            transcript: self.transcript.clone(),
            moment,
            ..*self
        }
    }

    pub fn is_of_subagent(&self) -> bool {
        !self.agent.is_empty()
    }
}
