//! What later records say of earlier links, worked out while the log is read from its end.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::model::actor::Actor;
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record, SLOWEST_HOOK};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undone {
    No,
    /// An undo of its turn left it, and said so.
    Left,
    /// An undo took back some of its lines. That undo's link leads from the change to what is left of it.
    InPart,
    /// By an undo that was given paths.
    ByPath,
    Yes,
}

impl Undone {
    /// The reason on the record that leaves a change so.
    pub fn reason(self) -> &'static str {
        match self {
            Self::No | Self::Yes => "",
            Self::Left => "left",
            Self::InPart => "in part",
            Self::ByPath => "by path",
        }
    }

    fn by(record: &Record<'_>) -> Self {
        [Self::Left, Self::InPart, Self::ByPath]
            .into_iter()
            .find(|undone| undone.reason() == record.reason)
            .unwrap_or(Self::Yes)
    }
}

/// Whether the record is the link by which an undo took back only some lines of a file.
pub fn is_partial_undo(record: &Record<'_>) -> bool {
    record.kind == Kind::Restore && Undone::by(record) == Undone::InPart
}

/// A record, and whether its change has been taken back since.
#[derive(Clone, Debug)]
pub struct Marked {
    pub record: Record<'static>,
    pub undone: Undone,
    /// How many of the records that were read are later.
    pub age: usize,
}

impl Marked {
    /// Whether its change has not been taken back.
    pub fn is_live(&self) -> bool {
        matches!(self.undone, Undone::No | Undone::Left | Undone::InPart)
    }
}

/// The changes that one mark is about.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    cause: String,
    path: FilePath,
    is_unsure: bool,
}

impl Key {
    fn new(cause: &str, record: &Record<'_>, is_unsure: bool) -> Self {
        // A repository is marked under the name of its store.
        let path = if record.kind == Kind::Git || !record.commits.is_empty() {
            record.file().join(".git")
        } else {
            record.file()
        };
        Self { cause: cause.to_owned(), path, is_unsure }
    }
}

/// `records` come latest first. An undo that was itself taken back undoes nothing, and the links of a call that was
/// not seen to end become unsure.
pub fn mark(records: impl Iterator<Item = Record<'static>>) -> impl Iterator<Item = Marked> {
    let mut marks: HashMap<Key, Undone> = HashMap::default();
    let mut doubted: HashSet<String> = HashSet::default();
    records.enumerate().map(move |(age, mut record)| {
        if record.kind == Kind::Unended {
            doubted.insert(record.id.to_string());
        }
        record.unsure |= record.unnamed && doubted.contains(&*record.id);
        let mark = if marks.is_empty() { None } else { marks.get(&Key::new(record.cause(), &record, record.unsure)) };
        let undone = mark.copied().unwrap_or(Undone::No);
        if record.actor() == Actor::Hookguard && undone == Undone::No {
            // A record that is itself unsure is about the unsure changes alone.
            let certainties: &[bool] = if record.unsure { &[true] } else { &[false, true] };
            for (id, is_unsure) in record.undoes.iter().flat_map(|id| certainties.iter().map(move |it| (id, *it))) {
                marks.entry(Key::new(id, &record, is_unsure)).or_insert(Undone::by(&record));
            }
        }
        Marked { record, undone, age }
    })
}

/// Tells when the reading has gone past a time. A slow hook's records may stand behind later ones.
#[derive(Default)]
pub struct Reading {
    /// The times of the last few calls that were read, one for each.
    latest: Vec<(String, Timestamp)>,
}

impl Reading {
    const CALLS: usize = 24;

    pub fn advance(&mut self, record: &Record<'_>) {
        if self.latest.last().is_none_or(|(id, _)| id != record.cause()) {
            self.latest.drain(..self.latest.len().saturating_sub(Self::CALLS - 1));
            self.latest.push((record.cause().to_owned(), record.at));
        }
    }

    pub fn is_past(&self, time: Timestamp) -> bool {
        let is_far_past = self.latest.last().is_some_and(|(_, at)| time.duration_since(*at) > SLOWEST_HOOK);
        let are_all_past = self.latest.len() == Self::CALLS && self.latest.iter().all(|(_, at)| *at < time);
        is_far_past || are_all_past
    }
}
