//! Where a session stands: which turn it is in, and since when the agent has worked without a pause.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::{Event, Moment};
use super::path::FilePath;
use super::process::ClientProcess;

/// All that the agent does in answer to one prompt of the user's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    /// When its first call came.
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Working,
    /// The main agent has stopped, and a subagent works on in the background.
    Waiting,
    /// That subagent has stopped, and its report will come as a prompt.
    Resuming,
    #[default]
    Over,
}

/// Where a session stands, as far as its calls are concerned.
#[derive(Clone, Debug, PartialEq)]
pub enum SessionState {
    InTurn(Turn),
    Idle,
    /// Its client no longer runs.
    Gone,
    /// Its first event is still being served.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub turn: Turn,
    pub phase: Phase,
    prompt: String,
    /// The end of the last pause, in which the user may have changed files.
    pub watched_since: Timestamp,
    /// When the hook first heard of the session.
    pub began: Timestamp,
    pub project: FilePath,
    pub transcript: Option<FilePath>,
    /// The repository's main work tree, if the project is another. A call may remove the project, and with it the way there.
    #[serde(default)]
    pub main_tree: Option<FilePath>,
    #[serde(default)]
    pub client: ClientProcess,
}

impl Progress {
    pub fn new(event: &Event<'_>, project: FilePath, main_tree: Option<FilePath>, now: Timestamp) -> Self {
        let transcript = event.transcript.as_deref().map(FilePath::of);
        Self { began: now, project, main_tree, transcript, ..Self::default() }
    }

    /// Where the session stands while the event is served.
    pub fn during(&self, event: &Event<'_>, now: Timestamp) -> Self {
        let is_outside_turns = matches!(event.moment, Moment::Compacted | Moment::Interrupted | Moment::SessionEnd);
        let continues_turn = event.is_of_subagent() || matches!(event.moment, Moment::After(..));
        if is_outside_turns || (continues_turn && !self.turn.id.is_empty()) {
            return self.clone();
        }
        let is_same_prompt = self.prompt == event.prompt;
        let id =
            if event.prompt.is_empty() { format!("turn-{}", now.as_microsecond()) } else { event.prompt.to_string() };
        let next = Self { phase: Phase::Working, prompt: event.prompt.to_string(), ..self.clone() };
        match self.phase {
            Phase::Working | Phase::Waiting if is_same_prompt => next,
            Phase::Resuming => next,
            Phase::Waiting => Self { turn: Turn { id, at: now }, ..next },
            // The agent was sent back at its stop.
            Phase::Over if id == self.turn.id => Self { watched_since: now, ..next },
            // An interrupted turn has no stop.
            Phase::Working | Phase::Over => Self { turn: Turn { id, at: now }, watched_since: now, ..next },
        }
    }

    /// Where it stands afterwards. Without an id for the turn, only the phase can show that a blocked stop did not end it.
    pub fn after(&self, event: &Event<'_>, is_blocked: bool) -> Self {
        if is_blocked && event.prompt.is_empty() {
            return self.clone();
        }
        Self { phase: self.phase_after(&event.moment, event.is_of_subagent()), ..self.clone() }
    }

    /// What an event means for the session's other calls.
    pub fn state_after(&self, moment: &Moment<'_>, is_of_subagent: bool) -> SessionState {
        match self.phase_after(moment, is_of_subagent) {
            _ if matches!(moment, Moment::SessionEnd) => SessionState::Gone,
            // A subagent that works on shows by its event that the turn has not left it behind.
            Phase::Over if !is_of_subagent => SessionState::Idle,
            _ => SessionState::InTurn(self.turn.clone()),
        }
    }

    fn phase_after(&self, moment: &Moment<'_>, is_of_subagent: bool) -> Phase {
        match moment {
            Moment::Stop(_) if is_of_subagent && self.phase == Phase::Waiting => Phase::Resuming,
            Moment::Stop(_) if is_of_subagent => self.phase,
            Moment::Stop(closing) if closing.has_subagents => Phase::Waiting,
            Moment::Stop(_) | Moment::Interrupted | Moment::SessionEnd => Phase::Over,
            _ => self.phase,
        }
    }

    pub fn is_in_turn(&self) -> bool {
        self.phase != Phase::Over
    }
}
