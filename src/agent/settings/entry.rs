//! The events that hookguard wants, and the entries that a file has for them.

use std::fmt;

use super::{Handler, Matcher};

/// In seconds. The hook ends itself well before, even with copying to do.
pub const TIMEOUT: u32 = 30;
/// With less, a client may kill a call that has copying to do.
const LEAST_TIMEOUT: u32 = 10;

/// A matcher that takes all of these is taken to be for every tool.
const SAMPLE_TOOLS: [&str; 5] = ["Edit", "Write", "Bash", "mcp__server__tool", "Unheard"];

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub name: &'static str,
    pub subject: Subject,
    /// In seconds.
    pub timeout: u32,
}

/// What an event's matcher must take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The event needs no matcher.
    Nothing,
    EveryTool,
    Source(&'static str),
}

impl Event {
    pub const fn new(name: &'static str, subject: Subject) -> Self {
        Self { name, subject, timeout: TIMEOUT }
    }

    pub(super) fn matcher(&self) -> Option<&'static str> {
        match self.subject {
            Subject::Source(source) => Some(source),
            Subject::Nothing | Subject::EveryTool => None,
        }
    }

    /// For each kind of occasion for the event, the entries that it sets off.
    fn set_off<'a>(&self, entries: &[&'a Entry]) -> Vec<Vec<&'a Entry>> {
        let present: Vec<_> = entries.iter().copied().filter(|entry| entry.event == self.name).collect();
        let taking = |name: &str| present.iter().copied().filter(|entry| entry.matcher.may_match(name)).collect();
        match self.subject {
            Subject::Nothing => vec![present],
            Subject::EveryTool => SAMPLE_TOOLS.map(taking).into(),
            Subject::Source(source) => vec![taking(source)],
        }
    }

    pub fn is_covered_by(&self, entries: &[&Entry]) -> bool {
        self.set_off(entries).iter().all(|started| !started.is_empty())
    }

    /// Whether one occasion starts the hook twice. Some clients run handlers that are identical only once.
    pub fn is_doubled_by(&self, entries: &[&Entry], merges_identical: bool) -> bool {
        self.set_off(entries).iter().any(|started| match started.as_slice() {
            [] | [_] => false,
            [first, others @ ..] => {
                !merges_identical || others.iter().any(|it| !it.handler.starts_like(&first.handler))
            }
        })
    }

    pub fn is_cut_short_by(&self, entry: &Entry) -> bool {
        let needed = f64::from(self.timeout.min(LEAST_TIMEOUT));
        entry.event == self.name && entry.handler.timeout().is_some_and(|seconds| seconds < needed)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Subject::Nothing => f.write_str(self.name),
            Subject::EveryTool => write!(f, "{} of every tool", self.name),
            Subject::Source(source) => write!(f, "{} on {source}", self.name),
        }
    }
}

/// One handler under one event.
#[derive(Clone, Debug)]
pub struct Entry {
    pub event: String,
    pub matcher: Matcher,
    pub handler: Handler,
    pub position: Position,
    /// Whether its group holds no other handler.
    pub is_alone: bool,
}

/// Among the event's groups, and in that group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub group: usize,
    pub handler: usize,
}

impl Entry {
    /// Stands for a whole file that is hookguard's own.
    pub fn for_every_event(handler: Handler) -> Self {
        let position = Position { group: 0, handler: 0 };
        Self { event: String::new(), matcher: Matcher(None), handler, position, is_alone: true }
    }

    /// Whether `install` would write it no differently, but for fields that do no harm.
    pub(super) fn is_current(&self, event: &Event, handler: &Handler) -> bool {
        self.matcher.0.as_deref() == event.matcher()
            && self.handler.starts_like(handler)
            && handler.fields.iter().all(|(name, value)| self.handler.fields.get(name) == Some(value))
            && self.handler.timeout() == Some(event.timeout.into())
            && self.handler.hindrance().is_none()
    }
}
