//! Where a session stands: which turn it is in, and since when the agent has worked without a pause.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::{Event, Moment};
use super::path::FilePath;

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
}

impl Progress {
    pub fn new(event: &Event<'_>, project: FilePath, now: Timestamp) -> Self {
        Self { began: now, project, transcript: event.transcript.as_deref().map(FilePath::of), ..Self::default() }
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

    /// Where it stands afterwards.
    pub fn after(&self, event: &Event<'_>) -> Self {
        let phase = match &event.moment {
            Moment::Stop(_) if event.is_of_subagent() && self.phase == Phase::Waiting => Phase::Resuming,
            Moment::Stop(_) if event.is_of_subagent() => self.phase,
            Moment::Stop(closing) if closing.has_subagents => Phase::Waiting,
            Moment::Stop(_) | Moment::Interrupted | Moment::SessionEnd => Phase::Over,
            _ => self.phase,
        };
        Self { phase, ..self.clone() }
    }

    pub fn is_in_turn(&self) -> bool {
        self.phase != Phase::Over
    }
}
