//! Where a session stands: which turn it is in, and whether the user has had the files since.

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
    /// Since when the files have been the agent's, with no pause in which the user could do anything.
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
        let is_same_prompt = self.prompt == event.prompt;
        let has_turn = !self.turn.id.is_empty();
        let id =
            if event.prompt.is_empty() { format!("turn-{}", now.as_microsecond()) } else { event.prompt.to_string() };
        let next = Self { phase: Phase::Working, prompt: event.prompt.to_string(), ..self.clone() };
        match self.phase {
            _ if matches!(event.moment, Moment::Compacted | Moment::SessionEnd) => self.clone(),
            _ if has_turn && (event.is_of_subagent() || matches!(event.moment, Moment::After(..))) => self.clone(),
            Phase::Working if is_same_prompt => next,
            Phase::Resuming => next,
            Phase::Waiting if is_same_prompt => next,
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
            Moment::Stop(_) | Moment::SessionEnd => Phase::Over,
            _ => self.phase,
        };
        Self { phase, ..self.clone() }
    }

    pub fn is_in_turn(&self) -> bool {
        self.phase != Phase::Over
    }
}
