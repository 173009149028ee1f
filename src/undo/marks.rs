//! Which changes have been taken back, worked out while the log is read from its end.

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use crate::model::record::{Kind, Record, Verdict};

/// The reason on the records of an undo that was narrowed to some paths.
pub const BY_PATH: &str = "by path";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undone {
    No,
    Yes,
    /// By an undo that was given paths.
    ByPath,
}

/// A record, and whether its change has been taken back since.
#[derive(Clone, Debug)]
pub struct Marked {
    pub record: Record<'static>,
    pub undone: Undone,
}

/// `records` come latest first. An undo that was itself taken back undoes nothing.
pub fn mark(records: impl Iterator<Item = Record<'static>>) -> impl Iterator<Item = Marked> {
    // By the id of what made a change, and its file.
    let mut marks: HashMap<(String, String), Undone> = HashMap::default();
    records.map(move |record| {
        let key = |id: &str| (id.to_owned(), record.file().as_str().to_owned());
        let mark = if marks.is_empty() { None } else { marks.get(&key(cause(&record))) };
        let undone = mark.copied().unwrap_or(Undone::No);
        if record.kind == Kind::Restore && undone == Undone::No {
            let how = if record.reason == BY_PATH { Undone::ByPath } else { Undone::Yes };
            marks.extend(record.undoes.iter().map(|id| (key(id), how)));
        }
        Marked { record, undone }
    })
}

/// The id of what made the record's change.
pub fn cause<'a>(record: &'a Record<'_>) -> &'a str {
    if record.by.is_empty() { &record.id } else { &record.by }
}

/// Whether the record tells of a later loss of its call's work, rather than of what the call did.
pub fn is_later_verdict(record: &Record<'_>) -> bool {
    !record.by.is_empty() || record.verdict == Some(Verdict::Reverted)
}

/// Whether a call changed a file or a folder by it.
pub fn is_change_by_call(record: &Record<'_>) -> bool {
    matches!(record.kind, Kind::Change | Kind::Discard | Kind::Folder)
        && record.replaced_something()
        && !is_later_verdict(record)
}

/// Tells when the reading has gone past a time. A slow hook's records may stand behind later ones.
#[derive(Default)]
pub struct Horizon {
    /// The times of the last few calls that were read, one for each.
    latest: Vec<(String, Timestamp)>,
}

impl Horizon {
    const CALLS: usize = 4;
    const SLOWEST_HOOK: SignedDuration = SignedDuration::from_secs(15);

    pub fn advance(&mut self, record: &Record<'_>) {
        if self.latest.last().is_none_or(|(id, _)| *id != cause(record)) {
            self.latest.drain(..self.latest.len().saturating_sub(Self::CALLS - 1));
            self.latest.push((cause(record).to_owned(), record.at));
        }
    }

    pub fn is_past(&self, time: Timestamp) -> bool {
        let is_far_past = self.latest.last().is_some_and(|(_, at)| time.duration_since(*at) > Self::SLOWEST_HOOK);
        let are_all_past = self.latest.len() == Self::CALLS && self.latest.iter().all(|(_, at)| *at < time);
        is_far_past || are_all_past
    }
}
