//! One process's right to serve an event of a call.

use std::io;

use crate::cmd::invocation::Invocation;
use crate::model::call::Pending;
use crate::model::coverage::Gap;
use crate::model::event::{Action, Event, Moment};
use crate::rules::facts::Facts;
use crate::store::calls::{CallFile, Closing, Opening, Twin};

pub enum Claim {
    /// The event has no call, or one of which nothing is noted.
    None,
    Opening(CallFile, Opening),
    /// With what was noted before the call, if anything was.
    Closing(CallFile, Option<Box<(Pending, Closing)>>),
}

impl Claim {
    pub fn of(invocation: &Invocation, event: &Event<'_>) -> Result<Self, Twin> {
        let is_noted = |action: &Action<'_>| !matches!(action, Action::Read(_) | Action::Delegate | Action::Inert);
        if !event.call().is_some_and(|call| is_noted(&call.action)) {
            return Ok(Self::None);
        }
        let file = CallFile::of(&invocation.state, &invocation.caller);
        Ok(match event.moment {
            Moment::Before(_) => {
                let opening = file.open()?;
                Self::Opening(file, opening)
            }
            _ => {
                let noted = file.close()?;
                Self::Closing(file, noted.map(Box::new))
            }
        })
    }

    /// What was noted before the call that is ending.
    pub fn pending(&self) -> Option<Pending> {
        let Self::Closing(_, Some(noted)) = self else { return None };
        Some(noted.0.clone())
    }

    /// Moves the call on to its next stage.
    pub fn commit(self, event: &Event<'_>, facts: &Facts<'_>, is_blocked: bool) -> io::Result<()> {
        match (self, &facts.call, &event.moment) {
            (Self::Opening(_, opening), Some(call), _) if !is_blocked => opening.describe(call),
            (Self::Opening(file, _), None, _) => file.settle(),
            // The next sweep goes on with what this one left.
            (Self::Closing(..), ..) if facts.gaps.iter().any(|gap| matches!(gap, Gap::Unfinished(_))) => Ok(()),
            (Self::Closing(file, _), Some(call), Moment::After(_, ending)) => {
                if ending.task.is_some() || call.outlives {
                    file.send_to_background(&Pending {
                        task: ending.task.clone().unwrap_or_default(),
                        ..call.clone()
                    })?;
                }
                file.finish()
            }
            (Self::Closing(file, _), ..) => file.finish(),
            _ => Ok(()),
        }
    }
}
