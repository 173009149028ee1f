//! One process's right to serve an event of a call.

use std::io;

use crate::cmd::invocation::Invocation;
use crate::model::call::{News, Pending};
use crate::model::event::{Event, Moment};
use crate::rules::facts::Facts;
use crate::store::calls::{CallFile, Closing, Opening, Twin};

pub enum Ticket {
    /// The event has no call, or one of which nothing is noted.
    Needless,
    Opening(CallFile, Opening),
    /// With what was noted before the call, if anything was.
    Closing(CallFile, Option<Box<Closing>>),
}

impl Ticket {
    pub fn take(invocation: &Invocation, event: &Event<'_>) -> Result<Self, Twin> {
        if !event.call().is_some_and(|call| call.action.may_write()) {
            return Ok(Self::Needless);
        }
        let file = CallFile::of(&invocation.state, &invocation.caller);
        if matches!(event.moment, Moment::Before(_)) {
            let opening = file.open()?;
            Ok(Self::Opening(file, opening))
        } else {
            let closing = file.close(invocation.began)?;
            Ok(Self::Closing(file, closing.map(Box::new)))
        }
    }

    /// What was noted before the call that is ending.
    pub fn pending(&self) -> Option<&Pending> {
        let Self::Closing(_, Some(closing)) = self else { return None };
        Some(&closing.pending)
    }

    /// Moves the call on to its next stage.
    pub fn commit(self, event: &Event<'_>, facts: &Facts<'_>, is_blocked: bool) -> io::Result<()> {
        match self {
            Self::Needless => Ok(()),
            Self::Opening(file, opening) => match &facts.call {
                Some(_) if is_blocked => Ok(()),
                Some(call) => opening.describe(call),
                None => file.settle(),
            },
            Self::Closing(file, _lock) => close(&file, event, facts),
        }
    }
}

fn close(file: &CallFile, event: &Event<'_>, facts: &Facts<'_>) -> io::Result<()> {
    if facts.is_unfinished() {
        return Ok(());
    }
    if let (Some(call), Moment::After(_, ending)) = (&facts.call, &event.moment)
        && (ending.task.is_some() || call.outlives)
    {
        return file.tell(&News::SentOff(ending.task.clone().unwrap_or_default()));
    }
    file.finish()
}
